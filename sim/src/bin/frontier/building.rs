//! `frontier building`: writes the built-in or a generated building as a map file.

use crate::options::{has_extension, validate_output_path};
use crate::output::{escape_control_characters, print_stdout, round_to_3_decimals};
use crate::world::{parse_area, World, DEFAULT_AREA_M2};
use crate::Result;
use frontier_explorer::Grid;
use frontier_sim::{InFile, MapFile};
use serde_json::json;
use std::path::PathBuf;

/// Write the built-in building, or a generated one, as a map file
#[derive(clap::Args)]
pub(crate) struct BuildingArgs {
    /// The YAML file to write; the image is written to the same directory
    #[arg(value_name = "MAP.yaml")]
    map: PathBuf,
    /// Generate the building that `bench` calls generated_N
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The area of the generated building, in square metres
    #[arg(long, value_name = "M2", requires = "seed", value_parser = parse_area)]
    #[arg(default_value_t = DEFAULT_AREA_M2)]
    area: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl BuildingArgs {
    pub(crate) fn run(self) -> Result {
        let has_yaml_extension = has_extension(&self.map, "yaml");
        let stem = if has_yaml_extension { self.map.with_extension("") } else { self.map };
        let paths = MapFile::get_paths(&stem);
        for path in &paths {
            validate_output_path(path, &[])?;
            if path.exists() {
                Err("exists; remove it or choose another output path").in_file(path)?
            }
        }
        let world =
            self.seed.map_or_else(World::create_built_in, |seed| World::generate(self.area, seed));
        MapFile::save(
            Grid { frame: "", info: world.plan.get_info(), cells: &world.to_cells() },
            &stem,
        )?;

        let (map, start) = (paths[0].to_string_lossy(), world.starts[0]);
        let [x, y, yaw] = [start.x, start.y, start.yaw].map(round_to_3_decimals);
        Ok(print_stdout(match self.json {
            true => json!({"map": map, "start": [x, y, yaw]}).to_string(),
            false => format!("Wrote {}; start at {x},{y},{yaw}", escape_control_characters(&map)),
        })?)
    }
}
