//! The `frontier` command, and the files that it reads and writes.

mod bad_input;
mod bench;
mod checkpoint;
mod convert;
mod map_files;
mod params_files;
mod plan;
mod sim;
mod test_directory;
