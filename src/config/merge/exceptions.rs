//! `exceptions`, `allowPaths` and `protectPaths`.

use std::path::{Component, Path, PathBuf};

use guard_core::policy::{CommandShape, Exception, ExceptionScope, PathShape};

use super::Merge;
use super::rules::resolve_alias;
use crate::config::find::real_path;
use crate::config::layer::{AllowedPath, CommandException};
use crate::system::{native_path, shell_path};

impl Merge<'_> {
    pub(super) fn exceptions(&mut self, commands: &[CommandException], paths: &[AllowedPath]) {
        for CommandException { rule, command } in commands {
            let scope = || ExceptionScope::Command(CommandShape::new(command));
            self.except_rules(rule, &format!("for `{command}`"), scope);
        }
        for allowed in paths {
            let (written, rules) = match allowed {
                AllowedPath::ForEveryRule(path) => (path, None),
                AllowedPath::ForSomeRules(entry) => (&entry.path, Some(&entry.rule)),
            };
            let Some(shape) = self.shape(written) else { continue };
            let scope = || ExceptionScope::Path(shape.clone());
            if let Some(rules) = rules {
                self.except_rules(rules, &format!("at and below {shape}"), scope);
            } else if self.may_loosen(|| format!("allow anything at and below {shape}")) {
                self.policy.exceptions.push(Exception { rule: None, scope: scope() });
            }
        }
    }

    fn except_rules(&mut self, ids: &[String], extent: &str, scope: impl Fn() -> ExceptionScope) {
        // Each rule gets a copy of the shape, so a list of repeats must not multiply it.
        let ids: std::collections::BTreeSet<_> =
            ids.iter().flat_map(|id| resolve_alias(id)).collect();
        for id in ids {
            if let Some(target) = self.target(id)
                && self.may_loosen_rule(id, target, || format!("clear rule `{id}` {extent}"))
            {
                self.policy.exceptions.push(Exception { rule: Some(id.into()), scope: scope() });
            }
        }
    }

    pub(super) fn protect(&mut self, paths: &[String]) {
        for written in paths {
            let Some(shape) = self.shape(written) else { continue };
            // Both a link and what it leads to are protected.
            let start = shell_path(&real_path(&native_path(&shape.start)));
            if start != shape.start {
                self.policy.protected.push(PathShape { start, rest: shape.rest.clone() });
            }
            self.policy.protected.push(shape);
        }
    }

    /// The paths that `written` stands for, spelled as the analysis resolves them.
    ///
    /// A link inside the project, or at the path's own end, is not followed: a
    /// clone or the agent could point it anywhere, and be allowed that place.
    fn shape(&mut self, written: &str) -> Option<PathShape> {
        const MAX_LENGTH: usize = 4096;
        let path = native_path(written);
        let in_home =
            ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.strip_prefix(home).ok());
        let is_unexpanded = in_home.is_none() && written.starts_with(['~', '$']);
        if written.trim().is_empty() || written.len() > MAX_LENGTH || is_unexpanded {
            self.report(
                written,
                format!("`{written}` is no absolute path, relative path or path below `~`"),
            );
            return None;
        }
        let (mut start, path) = match in_home {
            Some(below) => (real_path(self.home?), below),
            None if path.has_root() => (PathBuf::new(), &*path),
            None => (real_path(self.directory), &*path),
        };
        let mut rest = Vec::new();
        for component in path.components() {
            let name = component.as_os_str().to_string_lossy();
            match component {
                Component::CurDir => {}
                Component::ParentDir if rest.is_empty() => drop(start.pop()),
                Component::ParentDir => drop(rest.pop()),
                _ if name.contains('*') || !rest.is_empty() => rest.push(name.into_owned()),
                _ => start.push(component),
            }
        }
        if in_home.is_some() || path.has_root() {
            start = resolve_parent(&start);
        }
        Some(PathShape { start: shell_path(&start), rest })
    }
}

fn resolve_parent(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        // Only the system can place a link in the root, such as macOS's `/tmp`.
        (Some(parent), Some(name)) if parent.parent().is_some() => real_path(parent).join(name),
        _ => real_path(path),
    }
}
