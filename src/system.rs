//! The real file system and environment, as the analysis sees them.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use guard_core::world::{FileInfo, FileKind, World};

use crate::Created;
use crate::git::{self, Running};

/// The few variables that an agent's shell is sure to share with us.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: Option<String>,
    pub temporary: Option<String>,
    pub user: Option<String>,
}

impl Environment {
    pub fn of_process() -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        Self {
            home: std::env::home_dir().map(|home| shell_path(&home)),
            temporary: variable("TMPDIR").map(|directory| shell_path(directory.as_ref())),
            user: variable("USER"),
        }
    }
}

/// Where cmdguard keeps what it remembers: trust, the log and sessions.
pub fn state_directory() -> Option<PathBuf> {
    let configured =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(configured.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("cmdguard"))
}

/// A path as bash spells it. On Windows that is Git Bash's `/c/Users`.
pub fn shell_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { guard_core::path::from_windows(&text) } else { text.into_owned() }
}

/// The reverse of [`shell_path`].
pub fn native_path(path: &str) -> Cow<'_, Path> {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => {
            PathBuf::from(format!("{}:/{}", char::from(*drive), path[2..].trim_start_matches('/')))
                .into()
        }
        _ => Path::new(path).into(),
    }
}

/// This machine, for the length of one check.
pub struct System<'a> {
    environment: &'a Environment,
    created: &'a Created,
    /// All git calls of a check share one deadline, which starts with the first.
    git_deadline: OnceCell<Instant>,
    started: RefCell<Vec<Started>>,
}

/// A question that git is already working on.
struct Started {
    directory: String,
    arguments: Vec<String>,
    git: io::Result<Running>,
}

impl<'a> System<'a> {
    pub fn new(environment: &'a Environment, created: &'a Created) -> Self {
        Self { environment, created, git_deadline: OnceCell::new(), started: RefCell::default() }
    }

    fn git_deadline(&self) -> Instant {
        *self.git_deadline.get_or_init(|| Instant::now() + git::TIME_LIMIT)
    }
}

fn kind(file_type: fs::FileType) -> FileKind {
    match (file_type.is_file(), file_type.is_dir(), file_type.is_symlink()) {
        (true, ..) => FileKind::File,
        (_, true, _) => FileKind::Directory,
        (.., true) => FileKind::Symlink,
        _ => FileKind::Special,
    }
}

impl World for System<'_> {
    fn variable(&self, name: &str) -> Option<&str> {
        match name {
            "HOME" => self.environment.home.as_deref(),
            "TMPDIR" => self.environment.temporary.as_deref(),
            "USER" => self.environment.user.as_deref(),
            _ => None,
        }
    }

    fn info(&self, path: &str) -> io::Result<Option<FileInfo>> {
        match fs::symlink_metadata(native_path(path)) {
            Ok(metadata) => {
                Ok(Some(FileInfo { kind: kind(metadata.file_type()), size: metadata.len() }))
            }
            // The name was not UTF-8, so it is some other file that is missing.
            Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
                Err(io::Error::other("its name is not UTF-8"))
            }
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                    Ok(None)
                }
                _ => Err(error),
            },
        }
    }

    fn link_target(&self, path: &str) -> io::Result<String> {
        Ok(shell_path(&fs::read_link(native_path(path))?))
    }

    fn may_ignore_case(&self) -> bool {
        cfg!(any(target_os = "macos", windows))
    }

    fn respell(&self, path: &str) -> Option<String> {
        self.may_ignore_case()
            .then(|| fs::canonicalize(native_path(path)).ok())
            .flatten()
            .map(|real| shell_path(&real))
    }

    fn list(&self, directory: &str) -> io::Result<Vec<(String, FileKind)>> {
        let named = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name().to_string_lossy().into_owned(), kind(entry.file_type()?)))
        };
        fs::read_dir(native_path(directory))?.map(named).collect()
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        let path = native_path(path);
        // Opening a FIFO would wait for a writer.
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::with_capacity(limit.min(metadata.len() as usize));
        fs::File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn git(&self, directory: &str, arguments: &[&str]) -> io::Result<String> {
        let is_same = |one: &Started| one.directory == directory && one.arguments == arguments;
        let mut started = self.started.borrow_mut();
        match started.iter().position(is_same) {
            Some(position) => started.swap_remove(position).git,
            None => Running::start(&native_path(directory), arguments, self.git_deadline()),
        }?
        .answer(self.git_deadline())
    }

    fn start_git(&self, directory: &str, arguments: &[&str]) {
        self.started.borrow_mut().push(Started {
            git: Running::start(&native_path(directory), arguments, self.git_deadline()),
            directory: directory.into(),
            arguments: arguments.iter().map(|&argument| argument.into()).collect(),
        });
    }

    fn created_by_session(&self, path: &str) -> bool {
        self.created.covers(path)
    }
}
