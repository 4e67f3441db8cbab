//! Readers and writers of map, parameter and YAML files.

mod checkpoint_files;
mod explore_lite_file;
mod file_error;
mod map_file;
mod map_image;
mod params_file;
mod text_file;
mod yaml;

pub use checkpoint_files::StoredCheckpoint;
pub use explore_lite_file::convert_explore_lite_file;
pub use file_error::{FileError, InFile};
pub use map_file::MapFile;
pub use params_file::{assign_param, load_params};
pub use text_file::read_text;
