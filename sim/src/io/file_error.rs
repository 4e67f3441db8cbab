//! An error type that names the affected file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A failure to read or write a file, with its cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

/// Converts any error into a [`FileError`].
pub trait InFile<T> {
    /// Attaches `path` to the error.
    fn in_file(self, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|cause| FileError { path: path.into(), cause: cause.to_string() })
    }
}
