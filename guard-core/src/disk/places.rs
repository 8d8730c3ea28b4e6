//! Where a real path lies: in the project, in scratch space, or elsewhere.

use super::Disk;
use crate::path;
use crate::rules::keywords::Place;

/// The directories that places are measured from, as real paths.
pub(super) struct Landmarks<'a> {
    project: Option<&'a str>,
    home: Option<&'a str>,
    temporary: Option<&'a str>,
}

impl<'a> Disk<'a> {
    fn landmarks(&self) -> &Landmarks<'a> {
        self.landmarks.get_or_init(|| {
            let real = |directory: &'a str| {
                directory.starts_with('/').then(|| self.real(directory, true).ok()).flatten()
            };
            let home = self.world.variable("HOME").and_then(real);
            let start = real(self.start);
            // A repository of dotfiles does not make the whole home directory the project.
            let top = |start| self.repository(start).filter(|&top| Some(top) != home);
            let project = start.map(|start| top(start).unwrap_or(start));
            // A TMPDIR that is the root or holds the home directory's own files would turn everything into scratch.
            let temporary = self.world.variable("TMPDIR").and_then(real).filter(|&directory| {
                !self.rules.fits(self.rules.paths.system, directory)
                    && Some(directory) != home
                    && Some(directory) != project
            });
            let is_shared = |directory| {
                self.rules.fits(self.rules.paths.scratch, directory)
                    && self.repository(directory).is_none()
            };
            Landmarks {
                project: project.filter(|&directory| !is_shared(directory)),
                home,
                temporary,
            }
        })
    }

    pub fn project(&self) -> Option<&'a str> {
        self.landmarks().project
    }

    pub fn home(&self) -> Option<&'a str> {
        self.landmarks().home
    }

    /// The guard's own paths, each as it is named and as its symlinks resolve.
    pub fn guard_paths(&self, named: &[String]) -> &[&'a str] {
        self.guard_paths.get_or_init(|| {
            let named = named.iter().map(|path| &*self.arena.alloc_str(path));
            named
                .flat_map(|path| {
                    [Some(path), self.real(path, false).ok(), self.real(path, true).ok()]
                })
                .flatten()
                .collect()
        })
    }

    /// The top of the work tree that holds `directory`.
    pub fn repository(&self, directory: &'a str) -> Option<&'a str> {
        path::ancestors(directory).find(|above| self.exists(self.child(above, ".git")))
    }

    pub fn is_temporary_directory(&self, directory: &str) -> bool {
        self.rules.fits(self.rules.paths.scratch, directory)
            || Some(directory) == self.landmarks().temporary
    }

    /// The project and the home directory win when they lie inside a temporary directory, and so do the folders that hold them.
    pub fn place(&self, real: &str) -> Place {
        let Landmarks { project, home, .. } = *self.landmarks();
        let temporary =
            path::ancestors(real).skip(1).find(|above| self.is_temporary_directory(above));
        let wins =
            |landmark: &str| temporary.is_none_or(|temporary| path::is_within(landmark, temporary));
        if project.is_some_and(|project| path::is_within(real, project) && wins(project)) {
            return Place::Project;
        }
        let is_personal = home.is_some_and(|home| {
            path::is_within(real, home) && wins(home) && Some(home) != temporary
        });
        if temporary.is_some() && !is_personal && !self.holds_landmark(real) {
            Place::Scratch
        } else {
            Place::Outside
        }
    }

    /// Whether the project or the home directory lies at or below `real`.
    pub fn holds_landmark(&self, real: &str) -> bool {
        [self.project(), self.home()]
            .into_iter()
            .flatten()
            .any(|landmark| path::is_within(landmark, real))
    }

    /// Whether a folder is never anyone's work, by its name or by a marker file in it.
    pub fn is_cache(&self, directory: &'a str) -> bool {
        let paths = &self.rules.paths;
        self.rules.fits(paths.caches, path::file_name(directory))
            || self
                .rules
                .strings(paths.cache_markers)
                .any(|marker| self.exists(self.child(directory, marker)))
    }

    /// A path for people: relative to the project, or to `~`.
    pub fn shown(&self, real: &str) -> String {
        let relative =
            |landmark: Option<&str>| path::below(real, landmark?).filter(|rest| !rest.is_empty());
        crate::hole::shown(&match (relative(self.project()), relative(self.home())) {
            (Some(rest), _) => rest.into(),
            (_, Some(rest)) => format!("~/{rest}"),
            _ if Some(real) == self.home() => "~".into(),
            _ => real.into(),
        })
    }
}
