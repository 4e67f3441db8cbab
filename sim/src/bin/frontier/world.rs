//! Loads the world of a mission: built in, generated, or from a map file.

use crate::options::has_extension;
use crate::output::get_map_name;
use crate::start_poses::{self, StartPose};
use crate::Result;
use frontier_explorer::{Grid, Point, Pose};
use frontier_sim::{Building, FloorPlan, InFile, MapFile};
use std::path::{Path, PathBuf};

/// The default area of a generated building.
pub(crate) const DEFAULT_AREA_M2: f64 = 400.0;
/// Limits memory: the simulator uses about 30 bytes per floor plan cell.
const MAX_CELLS: usize = 8192 * 8192;

pub(crate) struct World {
    pub(crate) name: String,
    pub(crate) plan: FloorPlan,
    /// Never empty.
    pub(crate) starts: Vec<Pose>,
    /// The files that it was read from.
    pub(crate) sources: Vec<PathBuf>,
}

impl World {
    pub(crate) fn create_built_in() -> Self {
        Self::from_building("studio".into(), Building::create_built_in())
    }

    pub(crate) fn generate(area: f64, seed: u64) -> Self {
        Self::from_building(format!("generated_{seed}"), Building::generate_any_layout(area, seed))
    }

    /// Loads a map file. The start is `start` if given; otherwise `starts.csv` provides the starts.
    pub(crate) fn load_file(path: &Path, start: Option<Pose>, radius: f64) -> Result<Self> {
        let starts = match start {
            Some(start) => vec![start],
            None => {
                filter_starts(path, &start_poses::read_start_poses(path.parent().unwrap_or(path))?)
            }
        };
        Self::load_with_starts(path, starts, radius)
    }

    /// Loads the maps in `directory` whose names satisfy `is_selected`, sorted by name.
    pub(crate) fn load_directory(
        directory: &Path,
        is_selected: impl Fn(&str) -> bool,
        radius: f64,
    ) -> Result<Vec<Self>> {
        let mut paths = Vec::new();
        for entry in directory.read_dir().in_file(directory)? {
            let path = entry.in_file(directory)?.path();
            let is_yaml = has_extension(&path, "yaml") || has_extension(&path, "yml");
            if is_yaml && !get_map_name(&path).starts_with('.') {
                paths.push(path);
            }
        }
        if paths.is_empty() {
            Err("contains no map YAML file").in_file(directory)?
        }
        paths.sort();
        let starts = start_poses::read_start_poses(directory)?;
        if let Some(unmatched) =
            starts.iter().find(|start| !paths.iter().any(|path| start.matches_map(path)))
        {
            let cause = format!("line {}: there is no map `{:.60}`", unmatched.line, unmatched.map);
            Err(cause).in_file(&directory.join(start_poses::FILE_NAME))?
        }
        paths.retain(|path| is_selected(&get_map_name(path)));
        paths
            .iter()
            .map(|path| Self::load_with_starts(path, filter_starts(path, &starts), radius))
            .collect()
    }

    fn load_with_starts(path: &Path, mut starts: Vec<Pose>, radius: f64) -> Result<Self> {
        let map = MapFile::load_with_limit(path, MAX_CELLS)?;
        let plan = FloorPlan::from_grid(map.as_grid());
        if starts.is_empty() {
            starts = plan.select_start_poses(radius, 1);
        }
        if starts.is_empty() {
            Err(format!("has no floor with clearance for a robot of radius {radius} m"))
                .in_file(path)?
        }
        Ok(Self { name: get_map_name(path), plan, starts, sources: map.sources.into() })
    }

    fn from_building(name: String, Building { plan, start }: Building) -> Self {
        Self { name, plan, starts: vec![start], sources: Vec::new() }
    }

    /// Converts the floor plan to occupancy values.
    pub(crate) fn to_cells(&self) -> Vec<i8> {
        self.plan.get_walls().iter().map(|&is_wall| if is_wall { 100 } else { 0 }).collect()
    }
}

/// Returns the value of the cell that contains `point`, if it is inside the map.
pub(crate) fn get_cell_value(map: Grid, point: Point) -> Option<i8> {
    let (column, row) = map.info.to_cells(point);
    let to_index = |coordinate: f64, cell_count: usize| {
        (0.0..cell_count as f64).contains(&coordinate).then_some(coordinate as usize)
    };
    Some(
        map.cells
            [to_index(row, map.info.height)? * map.info.width + to_index(column, map.info.width)?],
    )
}

fn filter_starts(map: &Path, starts: &[StartPose]) -> Vec<Pose> {
    starts.iter().filter(|start| start.matches_map(map)).map(|start| start.pose).collect()
}

/// Parses the area of a generated building.
pub(crate) fn parse_area(text: &str) -> Result<f64, &'static str> {
    let area = text.parse().ok().filter(|area| (30.0..=20_000.0).contains(area));
    area.ok_or("expected 30 to 20000 square metres")
}
