//! Where this program is, and which others are installed.

use std::env;

use crate::Failure;

/// The native binary, even when it was started through npm's launcher.
pub fn this_program() -> Result<String, Failure> {
    let path = env::current_exe()?.into_os_string();
    Ok(path.into_string().map_err(|_| "the path of this program is not valid UTF-8")?)
}

/// What the user types to run this program.
pub fn typed_name() -> String {
    let path = this_program().ok().filter(|_| !is_on_path("cmdguard"));
    let quoted = path.as_deref().and_then(|path| shlex::try_quote(path).ok());
    quoted.unwrap_or("cmdguard".into()).into_owned()
}

pub fn is_on_path(name: &str) -> bool {
    let endings: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| {
        endings.iter().any(|ending| folder.join(name).with_extension(ending).is_file())
    })
}
