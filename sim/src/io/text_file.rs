//! Reads text files of limited size.

use crate::{FileError, InFile};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// About 50 times the size of Nav2's stock parameter file.
const MAX_FILE_SIZE_BYTES: u64 = 1 << 20;

/// Reads UTF-8, or UTF-16 with a byte-order mark. Rejects a file larger than 1 MiB.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_SIZE_BYTES + 1).read_to_end(&mut bytes))
        .in_file(path)?;
    if bytes.len() as u64 > MAX_FILE_SIZE_BYTES {
        return Err("exceeds the limit of 1 MiB for a text file").in_file(path);
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
