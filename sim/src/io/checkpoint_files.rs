//! Reads the checkpoints that the node writes, and writes those of a simulation.

use crate::{FileError, InFile};
use frontier_explorer::{Checkpoint, CheckpointFiles};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

const REPORT_SUFFIX: &str = ".report.html";
/// In the order of the node's renames.
const SUFFIXES: [&str; 6] =
    [".data", ".posegraph", ".pgm", ".yaml", REPORT_SUFFIX, Checkpoint::MISSION_SUFFIX];

/// The files of a checkpoint, read but not verified.
pub struct StoredCheckpoint {
    mission: Vec<u8>,
    pose_graph_checksums: [Option<u32>; 2],
}

impl StoredCheckpoint {
    /// Reads the files at `path`, a path without extension.
    pub fn load(path: &str) -> io::Result<Self> {
        complete_interrupted_commit(path)?;
        let mut mission = Vec::new();
        open_regular_file(path, Checkpoint::MISSION_SUFFIX)?
            .take(Checkpoint::MAX_BYTES as u64 + 1)
            .read_to_end(&mut mission)?;
        let pose_graph_checksums = Checkpoint::POSE_GRAPH_SUFFIXES
            .map(|suffix| open_regular_file(path, suffix).and_then(compute_checksum).ok());
        Ok(Self { mission, pose_graph_checksums })
    }

    /// Borrows the files for the library.
    pub fn as_files(&self) -> CheckpointFiles<'_> {
        CheckpointFiles { mission: &self.mission, pose_graph_checksums: self.pose_graph_checksums }
    }

    /// The paths of the mission file and the report.
    pub fn get_paths(path: &str) -> [PathBuf; 2] {
        [Checkpoint::MISSION_SUFFIX, REPORT_SUFFIX].map(|suffix| format!("{path}{suffix}").into())
    }

    /// Writes the mission file and the report in place: a simulation has no SLAM to restore.
    pub(crate) fn save(path: &str, checkpoint: &str, report: &str) -> Result<(), FileError> {
        let mut files = Self::get_paths(path).into_iter().zip([checkpoint, report]);
        files.try_for_each(|(file, content)| fs::write(&file, content).in_file(&file))
    }
}

/// A staged mission file commits the other staged files: see `cpp_shim/outputs/checkpoint_files.hpp`.
fn complete_interrupted_commit(path: &str) -> io::Result<()> {
    if Path::new(&format!("{path}.partial{}", Checkpoint::MISSION_SUFFIX)).exists() {
        for suffix in SUFFIXES {
            match fs::rename(format!("{path}.partial{suffix}"), format!("{path}{suffix}")) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Opening a FIFO would block.
fn open_regular_file(path: &str, suffix: &str) -> io::Result<File> {
    let file = format!("{path}{suffix}");
    match fs::metadata(&file)?.is_file() {
        true => File::open(file),
        false => Err(io::Error::other("not a regular file")),
    }
}

fn compute_checksum(file: File) -> io::Result<u32> {
    let (mut reader, mut checksum) = (BufReader::with_capacity(1 << 16, file), 0);
    while !reader.fill_buf()?.is_empty() {
        checksum = Checkpoint::update_checksum(checksum, reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(checksum)
}
