//! The map format of Nav2's map_server: a YAML file and an image.

use super::map_image::MapImage;
use super::yaml::{self, Node};
use crate::{FileError, InFile};
use frontier_explorer::{Grid, GridInfo, Pose, MAX_GRID_CELLS};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

const FREE: i8 = 0;
const OCCUPIED: i8 = 100;
const UNKNOWN: i8 = -1;
/// The gray level that map savers write for an unknown cell.
const UNKNOWN_GRAY: u8 = 205;

/// An occupancy grid from a map file.
#[derive(Clone, Debug, PartialEq)]
pub struct MapFile {
    /// The size, resolution and origin.
    pub info: GridInfo,
    /// Row-major occupancy values: 0 (free) to 100 (occupied), or -1 (unknown).
    pub cells: Vec<i8>,
    /// The YAML file and the image that it was read from.
    pub sources: [PathBuf; 2],
}

impl MapFile {
    /// Loads the same cell values as map_server of Nav2 1.3.7 and later, except that gray level 205
    /// in a trinary map is unknown even if `free_thresh` would make it free.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        Self::load_with_limit(path, MAX_GRID_CELLS)
    }

    /// Like [`load`](Self::load), but rejects an image larger than `max_cells` before decoding it.
    pub fn load_with_limit(path: &Path, max_cells: usize) -> Result<Self, FileError> {
        if image::ImageFormat::from_path(path).is_ok() {
            return Err("is an image; expected the map's YAML file, which refers to the image")
                .in_file(path);
        }
        let metadata = MapMetadata::parse(&yaml::read_file(path)?).in_file(path)?;
        metadata.get_geometry().validate().in_file(path)?;
        let image = path.with_file_name(&metadata.image);
        let (info, cells) = metadata.load(&image, max_cells).in_file(&image).in_file(path)?;
        Ok(Self { info, cells, sources: [path.into(), image] })
    }

    /// Borrows the map as the explorer's grid type.
    pub fn as_grid(&self) -> Grid<'_> {
        Grid { frame: "", info: self.info, cells: &self.cells }
    }

    /// Returns the paths of the YAML file and the image that [`save`](Self::save) writes.
    pub fn get_paths(stem: &Path) -> [PathBuf; 2] {
        [".yaml", ".pgm"].map(|extension| {
            let mut path = stem.as_os_str().to_owned();
            path.push(extension);
            path.into()
        })
    }

    /// Writes `stem`.pgm and `stem`.yaml as a trinary map whose unknown cells load as unknown.
    pub fn save(grid: Grid, stem: &Path) -> Result<(), FileError> {
        let GridInfo { width, height, resolution, origin: Pose { x, y, yaw } } = grid.info;
        let [metadata, image] = Self::get_paths(stem);
        grid.info.validate().in_file(&image)?;
        let mut bytes = format!("P5\n{width} {height}\n255\n").into_bytes();
        for row in grid.cells.chunks(width).rev() {
            bytes.extend(row.iter().map(|cell| match cell {
                0..=49 => 254,
                50.. => 0,
                _ => UNKNOWN_GRAY,
            }));
        }
        fs::write(&image, bytes).in_file(&image)?;
        let name = image.file_name().unwrap_or_default().to_string_lossy().replace('\'', "''");
        let text = format!(
            "image: '{name}'\nmode: trinary\nresolution: {resolution}\n\
             origin: [{x:?}, {y:?}, {yaw:?}]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
        );
        fs::write(&metadata, text).in_file(&metadata)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

/// The content of a map's YAML file.
struct MapMetadata {
    image: PathBuf,
    resolution: f64,
    origin: Pose,
    mode: Mode,
    negate: bool,
    free_thresh: f32,
    occupied_thresh: f32,
}

impl MapMetadata {
    fn parse(document: &Node) -> Result<Self, String> {
        let parse_path =
            |node: &Node| node.as_text().filter(|text| !text.is_empty()).map(PathBuf::from);
        let parse_pose = |node: &Node| match node.as_numbers()?[..] {
            [x, y, yaw] => Some(Pose::new(x, y, yaw)),
            _ => None,
        };
        let parse_mode = |node: &Node| match node.as_text()?.to_ascii_lowercase().as_str() {
            "trinary" => Some(Mode::Trinary),
            "scale" => Some(Mode::Scale),
            "raw" => Some(Mode::Raw),
            _ => None,
        };
        let parse_flag =
            |node: &Node| node.as_number().map(|number| number != 0.0).or_else(|| node.as_bool());
        let read_threshold = |key| {
            read_required_key(document, key, "a number", Node::as_number)
                .map(|number| number as f32)
        };
        Ok(Self {
            image: read_required_key(document, "image", "a file name", parse_path)?,
            resolution: read_required_key(
                document,
                "resolution",
                "a number of metres",
                Node::as_number,
            )?,
            origin: read_required_key(document, "origin", "[x, y, yaw]", parse_pose)?,
            mode: read_optional_key(document, "mode", "trinary, scale or raw", parse_mode)?
                .unwrap_or(Mode::Trinary),
            negate: read_required_key(document, "negate", "0, 1, true or false", parse_flag)?,
            free_thresh: read_threshold("free_thresh")?,
            occupied_thresh: read_threshold("occupied_thresh")?,
        })
    }

    /// Returns the resolution and origin with a size of 1 x 1; the image determines the real size.
    fn get_geometry(&self) -> GridInfo {
        GridInfo { width: 1, height: 1, resolution: self.resolution, origin: self.origin }
    }

    fn load(&self, image: &Path, max_cells: usize) -> Result<(GridInfo, Vec<i8>), Box<dyn Error>> {
        let image = MapImage::open(image, self.get_geometry())?;
        let info @ GridInfo { width, height, .. } = image.info;
        if width * height > max_cells {
            Err(format!("{width} x {height} cells exceeds this command's limit of {max_cells}"))?
        }
        let values: [i8; 256] = std::array::from_fn(|gray| self.to_cell_value(gray as u8));
        let cells =
            image.decode_cells(|gray, is_opaque| match is_opaque || self.mode == Mode::Raw {
                true => values[usize::from(gray)],
                false => UNKNOWN,
            })?;
        Ok((info, cells))
    }

    /// Returns the cell value of an opaque pixel. Uses `f32`, as map_server does, so that values at
    /// a threshold round identically.
    fn to_cell_value(&self, gray: u8) -> i8 {
        let (free, occupied) = (self.free_thresh, self.occupied_thresh);
        let brightness = f32::from(gray) / 255.0;
        let occupancy = if self.negate { brightness } else { 1.0 - brightness };
        match self.mode {
            Mode::Raw if gray <= 100 => gray as i8,
            Mode::Raw => UNKNOWN,
            Mode::Trinary if occupancy <= free && gray == UNKNOWN_GRAY && !self.negate => UNKNOWN,
            _ if occupancy <= free => FREE,
            _ if occupancy >= occupied => OCCUPIED,
            Mode::Trinary => UNKNOWN,
            Mode::Scale => ((occupancy - free) / (occupied - free) * 100.0).round() as i8,
        }
    }
}

fn read_optional_key<T>(
    document: &Node,
    key: &str,
    expected: &str,
    parse: impl Fn(&Node) -> Option<T>,
) -> Result<Option<T>, String> {
    let mut occurrences =
        document.get_entries().iter().filter(|(name, _)| **name == *key).map(|(_, node)| node);
    let Some(node) = occurrences.next() else { return Ok(None) };
    if let Some(other) = occurrences.find(|other| *other != node) {
        return Err(format!("`{key}` is defined twice, as {node} and as {other}"));
    }
    parse(node).map(Some).ok_or_else(|| format!("`{key}` must be {expected}, not {node}"))
}

fn read_required_key<T>(
    document: &Node,
    key: &str,
    expected: &str,
    parse: impl Fn(&Node) -> Option<T>,
) -> Result<T, String> {
    read_optional_key(document, key, expected, parse)?
        .ok_or_else(|| format!("`{key}` ({expected}) is missing"))
}
