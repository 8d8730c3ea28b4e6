//! Finds the layer files, and notices when one has changed.
//!
//! It runs on every hook call, so a folder that is missing costs one system call
//! however many files it could hold.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use super::write::BYTE_ORDER_MARK;
use crate::system::{native_path, shell_path, state_directory};

const MAX_FILE_SIZE: u64 = 1024 * 1024;
/// File times are coarse, so a file this young could change again and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub const PROJECT_FOLDER: &str = ".cmdguard";
pub const PI_FOLDER: &str = ".pi";
pub const OWN_FILES: [&str; 2] = ["rules.toml", "rules.json"];
pub const GUARD_FILE: &str = "guard.json";
pub const GIT_GUARDS_FILE: &str = "prevent-destructive-commands.json";
const RULES_FOLDER: &str = "command-guard";
const MANAGED_FILE: &str = "managed.json";
const DEFAULT_AGENT_DIRECTORY: &str = ".pi/agent";

/// Whose a layer is. Later ones apply over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    User,
    Project,
    /// Named by `PI_GUARD_CONFIG`.
    Explicit,
    Managed,
}

/// pi's own folder: `PI_CODING_AGENT_DIR`, or `~/.pi/agent`.
pub fn agent_directory() -> Option<PathBuf> {
    path_variable("PI_CODING_AGENT_DIR")
        .or_else(|| Some(env::home_dir()?.join(DEFAULT_AGENT_DIRECTORY)))
}

fn path_variable(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(
        env::var_os(name).filter(|value| !value.as_encoded_bytes().trim_ascii().is_empty())?,
    );
    match path.strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => std::path::absolute(path).ok(),
    }
}

/// Where layers can be, as the environment says.
#[derive(Clone, Debug)]
pub struct Locations {
    pub working_directory: PathBuf,
    pub home: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub agent: Option<PathBuf>,
    pub explicit: Option<PathBuf>,
    pub state: Option<PathBuf>,
}

impl Locations {
    pub fn of_process(working_directory: &str) -> Self {
        let home = env::home_dir();
        let configured =
            env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let config = configured.or_else(|| Some(home.as_ref()?.join(".config")));
        Self {
            working_directory: native_path(working_directory).into(),
            home,
            config: config.map(|config| config.join("cmdguard")),
            agent: agent_directory(),
            explicit: path_variable("PI_GUARD_CONFIG"),
            state: state_directory(),
        }
    }

    pub fn managed(&self) -> Option<PathBuf> {
        Some(self.agent.as_ref()?.join(RULES_FOLDER).join(MANAGED_FILE))
    }

    pub fn trust_store(&self) -> Option<PathBuf> {
        Some(self.state.as_ref()?.join("trust.json"))
    }

    /// All that the agent must not change. A file that exists is named itself, since it may be a symlink.
    pub fn guard_paths(&self, survey: &Survey) -> Vec<String> {
        let mut paths: Vec<_> =
            [&self.config, &self.state].into_iter().flatten().cloned().collect();
        // The usual folders count even when a variable moves them, since the next session may not set it.
        let usual = |folder| self.home.as_ref().map(|home| home.join(folder));
        paths.extend([".config/cmdguard", ".local/state/cmdguard"].into_iter().filter_map(usual));
        for agent in self.agent.iter().chain(&usual(DEFAULT_AGENT_DIRECTORY)) {
            paths.extend([agent.join(RULES_FOLDER), agent.join(GUARD_FILE)]);
        }
        paths.extend(survey.files.iter().map(|file| file.path.clone()));
        // The pi package that has started us decides what is checked, unless it is the project that is being worked on.
        paths.extend(path_variable("CMDGUARD_PACKAGE").filter(|package| {
            !package.starts_with(&survey.root) && !survey.root.starts_with(package)
        }));
        let called_as = env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
        paths.extend(called_as.or_else(|| env::current_exe().ok()));
        let mut paths: Vec<_> = paths.iter().map(|path| shell_path(path)).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    pub fn survey(&self) -> Survey {
        let directories = project_directories(&self.working_directory);
        let mut survey = Survey { root: directories[0].clone(), files: Vec::new(), trust: None };
        if let Some(config) = &self.config {
            survey.look_in(config, &OWN_FILES, Origin::User, None);
        }
        if let Some(agent) = &self.agent {
            survey.look_in_pi_folder(agent, Origin::User, None);
        }
        for directory in &directories {
            let (origin, directory_given) = (Origin::Project, Some(&**directory));
            survey.look_in(&directory.join(PROJECT_FOLDER), &OWN_FILES, origin, directory_given);
            survey.look_in_pi_folder(&directory.join(PI_FOLDER), origin, directory_given);
        }
        if let Some(path) = self.explicit.clone() {
            let stamp = Stamp::of(&path)
                .unwrap_or_else(|| Err("PI_GUARD_CONFIG names it, but it does not exist".into()));
            survey.files.retain(|file| file.path != path);
            survey.files.push(Found { path, origin: Origin::Explicit, directory: None, stamp });
        }
        survey.files.sort_by_key(|file| file.origin);
        if survey.files.iter().any(|file| file.origin == Origin::Project) {
            survey.trust = self.trust_store().and_then(|path| Stamp::of(&path));
        }
        survey
    }
}

/// From the repository's root down to `start`, or `start` alone outside a repository.
fn project_directories(start: &Path) -> Vec<PathBuf> {
    let is_root = |directory: &Path| directory.join(".git").symlink_metadata().is_ok();
    if is_root(start) {
        return vec![start.into()];
    }
    let start = real_path(start);
    let depth = start.ancestors().skip(1).position(is_root).map_or(0, |above| above + 1);
    let mut directories: Vec<_> = start.ancestors().take(depth + 1).map(PathBuf::from).collect();
    directories.reverse();
    directories
}

/// `path` with the symlinks resolved in as much of it as exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolve = |known: &Path| {
        let mut real = fs::canonicalize(known).ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.into())
}

/// The layer files that exist now, in the order in which they apply.
#[derive(Debug, PartialEq)]
pub struct Survey {
    /// The repository's root, or else the working directory.
    pub root: PathBuf,
    pub files: Vec<Found>,
    /// The trust store's stamp, if the project has a layer.
    pub trust: Option<Result<Stamp, String>>,
}

#[derive(Debug, PartialEq)]
pub struct Found {
    pub path: PathBuf,
    pub origin: Origin,
    /// For a project's layer, the directory that it belongs to.
    pub directory: Option<PathBuf>,
    stamp: Result<Stamp, String>,
}

impl Survey {
    fn look_in_pi_folder(&mut self, folder: &Path, origin: Origin, directory: Option<&Path>) {
        if !self.enter(folder, origin, directory) {
            return;
        }
        let rules = folder.join(RULES_FOLDER);
        if self.look_in(&rules, &["rules.json", "rules.toml"], origin, directory)
            && origin == Origin::User
        {
            self.look_at(rules.join(MANAGED_FILE), Origin::Managed, None);
        }
        self.look_at(folder.join(GUARD_FILE), origin, directory);
        if origin == Origin::Project {
            self.look_at(folder.join(GIT_GUARDS_FILE), origin, directory);
        }
    }

    fn look_in(
        &mut self,
        folder: &Path,
        names: &[&str],
        origin: Origin,
        directory: Option<&Path>,
    ) -> bool {
        let exists = self.enter(folder, origin, directory);
        for name in names.iter().filter(|_| exists) {
            self.look_at(folder.join(name), origin, directory);
        }
        exists
    }

    /// Whether there is a folder to look in. One that cannot be entered counts as an unreadable layer.
    fn enter(&mut self, folder: &Path, origin: Origin, directory: Option<&Path>) -> bool {
        let stamp = Stamp::of(folder);
        if matches!(stamp, Some(Err(_))) {
            self.look_at(folder.into(), origin, directory);
        }
        matches!(stamp, Some(Ok(_)))
    }

    fn look_at(&mut self, path: PathBuf, origin: Origin, directory: Option<&Path>) {
        if let Some(stamp) =
            Stamp::of(&path).filter(|_| self.files.iter().all(|file| file.path != path))
        {
            self.files.push(Found { path, origin, directory: directory.map(PathBuf::from), stamp });
        }
    }

    /// Whether an equal survey later on proves that nothing has changed.
    pub fn is_settled(&self) -> bool {
        let mut stamps = self.files.iter().map(|file| &file.stamp).chain(&self.trust).flatten();
        !stamps.any(|stamp| {
            stamp.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < CLOCK_TICK)
        })
    }
}

impl Found {
    /// The text without a byte order mark, or why there is none.
    pub fn read(&self) -> Result<String, String> {
        let stamp = self.stamp.as_ref()?;
        // Opening a FIFO would wait for a writer.
        if !stamp.is_file {
            return Err("it is not a regular file".into());
        }
        let mut bytes = Vec::with_capacity(stamp.size.min(MAX_FILE_SIZE) as usize + 1);
        fs::File::open(&self.path)
            .and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
            .map_err(|error| error.to_string())?;
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err("it is larger than 1 MiB".into());
        }
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let mut text = text.ok_or("its encoding is not UTF-8; save it as UTF-8")?;
        text.drain(..text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len());
        Ok(text)
    }
}

/// What changes when a file does.
#[derive(Debug, PartialEq)]
pub struct Stamp {
    is_file: bool,
    size: u64,
    modified: Option<SystemTime>,
    /// The inode and the time of its last change, which show a swap, a `chmod` or a forged time.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// `None` if nothing is there.
    fn of(path: &Path) -> Option<Result<Self, String>> {
        let is_missing = |error: &io::Error| {
            matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
            )
        };
        let metadata = match fs::symlink_metadata(path) {
            Ok(link) if link.is_symlink() => fs::metadata(path)
                .map_err(|error| format!("its symlink cannot be followed: {error}")),
            Err(error) if is_missing(&error) => return None,
            other => other.map_err(|error| error.to_string()),
        };
        Some(metadata.map(|metadata| Self {
            is_file: metadata.is_file(),
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: {
                use std::os::unix::fs::MetadataExt;
                (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
            },
        }))
    }
}
