//! The parameters of explore_lite, for users who bring its parameter file.

use super::{Params, Value};
use crate::api::Error;

/// The cell size of slam_toolbox and Cartographer. A coarser cell counts as several of these.
const CELL_SIZE_M: f64 = 0.05;
/// Nav2's nodes have none of these names, so each identifies a file of explore_lite.
const DISTINCTIVE_NAMES: [&str; 5] =
    ["return_to_init", "progress_timeout", "potential_scale", "orientation_scale", "gain_scale"];
const RENAMED: [(&str, &str); 3] = [
    ("robot_base_frame", "base_frame"),
    ("return_to_init", "return_home"),
    ("progress_timeout", "goal_timeout"),
];
const RANKING_NOTE: &str = "`strategy` ranks the frontiers";
/// Each name without an equivalent, and what replaces it.
const DROPPED: [(&str, &str); 7] = [
    ("planner_frequency", "each map triggers a plan, regardless of `exploration_period`"),
    ("costmap_updates_topic", "patches are read from `map_topic` plus _updates"),
    ("visualize", "~/frontiers is published while it has a subscriber"),
    ("potential_scale", RANKING_NOTE),
    ("orientation_scale", RANKING_NOTE),
    ("gain_scale", RANKING_NOTE),
    ("transform_tolerance", "the latest transform is used"),
];

impl Params {
    /// Names the equivalent of `name`, if that is a parameter of explore_lite only.
    pub fn describe_explore_lite_name(name: &str) -> Option<String> {
        let renamed = find_entry(&RENAMED, name).map(|equivalent| format!("use `{equivalent}`"));
        let advice =
            renamed.or(find_entry(&DROPPED, name).map(|n| format!("no equivalent; {n}")))?;
        Some(format!("explore_lite's parameter `{name}`: {advice}"))
    }

    /// If `names` are from a file of explore_lite, explains the names that both nodes have.
    pub fn describe_explore_lite_file<'a>(
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'static str> {
        names.into_iter().any(|name| DISTINCTIVE_NAMES.contains(&name)).then_some(
            "these are parameters of explore_lite, whose `min_frontier_size` is in metres instead \
             of cells and whose `costmap_topic` is `map_topic` here: run `frontier convert FILE`",
        )
    }

    /// The validated equivalent of a parameter of explore_lite, if it has one.
    pub fn convert_explore_lite_param(
        name: &str,
        value: &Value,
    ) -> Result<Option<(&'static str, Value)>, Error> {
        let to_cells = |metres: f64| Value::Integer((metres / CELL_SIZE_M).round().max(1.0) as i64);
        let (equivalent, value) = match (name, value) {
            ("min_frontier_size", &Value::Double(m)) if m >= 0.0 => {
                ("min_frontier_size", to_cells(m))
            }
            ("min_frontier_size", &Value::Integer(m @ 0..)) => {
                ("min_frontier_size", to_cells(m as f64))
            }
            ("min_frontier_size", _) => {
                let problem = format!("must be a length in metres, not {value}");
                return Err(Error::Parameter { name: "min_frontier_size", problem });
            }
            // Frontiers come from SLAM's map here, and a costmap only vetoes goals.
            ("costmap_topic", Value::String(topic)) if topic.ends_with("costmap") => {
                ("costmap_topic", value.clone())
            }
            ("costmap_topic", _) => ("map_topic", value.clone()),
            _ => match find_entry(&RENAMED, name) {
                Some(equivalent) => (equivalent, value.clone()),
                None => return Ok(None),
            },
        };
        Self::default().set(equivalent, &value)?;
        Ok(Some((equivalent, value)))
    }
}

fn find_entry(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(key, _)| *key == name).map(|&(_, value)| value)
}
