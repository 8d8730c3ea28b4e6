//! Files below the state directory, which only their owner may read.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

/// Opens a file for appending. It and its folders are created if they are missing.
pub fn append_to(path: &Path) -> io::Result<File> {
    let (mut folders, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    // Windows locks only a file that is open for reading.
    options.create(true).read(true).append(true).open(path)
}

/// Deletes the files in `folder` that were last written more than `age` ago.
pub fn remove_older_than(age: Duration, folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|written| written.elapsed().is_ok_and(|elapsed| elapsed > age)) {
            // Another process may have been quicker.
            let _ = fs::remove_file(entry.path());
        }
    }
}
