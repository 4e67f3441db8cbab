//! `frontier convert`.

use crate::test_directory::{assert_contains, TestDirectory};
use frontier_explorer::Params;
use frontier_sim::load_params;

/// Every parameter of explore_lite.
const ENTRIES: &str = "{robot_base_frame: base_footprint, return_to_init: true, costmap_topic: \
    slam_map, costmap_updates_topic: slam_map_updates, visualize: false, planner_frequency: 0.2, \
    progress_timeout: 45.0, potential_scale: 2.0, orientation_scale: 0.0, gain_scale: 1.0, \
    transform_tolerance: 0.5, min_frontier_size: 0.4, use_sim_time: true}";

fn convert_section(directory: &TestDirectory, node: &str, entries: &str) -> (String, Params) {
    directory.write_file("old.yaml", format!("{node}:\n  ros__parameters: {entries}\n"));
    let text = directory.run_for_text("convert old.yaml");
    let path = directory.write_file("new.yaml", &text);
    let (params, warnings) = load_params(&path, Params::default()).unwrap();
    assert_eq!(warnings, Vec::<String>::new());
    (text, params)
}

#[test]
fn converts_or_explains_every_parameter_and_the_result_runs() {
    let directory = TestDirectory::with_apartment();
    let expected = Params {
        base_frame: "base_footprint".into(),
        return_home: true,
        map_topic: "slam_map".into(),
        goal_timeout: 45.0,
        min_frontier_size: 8,
        ..Params::default()
    };
    let nodes = [
        ("/**", "\"/**/frontier_explorer\":"),
        ("explore_node", "frontier_explorer:"),
        ("/robot1/explore_node", "\"/robot1/frontier_explorer\":"),
    ];
    for (node, expected_key) in nodes {
        let (text, params) = convert_section(&directory, node, ENTRIES);
        assert_eq!((text.lines().next(), &params), (Some(expected_key), &expected));
        let names = ENTRIES.split(['{', ',']).filter_map(|entry| entry.split_once(':'));
        names.for_each(|(name, _)| assert_contains(&text, name.trim()));
        directory.assert_rejected("sim --params old.yaml", "run `frontier convert FILE`");
    }
    let record = directory.run_for_record("sim apartment.yaml --params new.yaml");
    assert!(record["finished"] == true && record["metres_from_home"].as_f64() < Some(0.5));
}

#[test]
fn keeps_frontiers_on_the_slam_map_if_explore_lite_used_a_costmap() {
    let entries = "{costmap_topic: /global_costmap/costmap}";
    let (_, params) = convert_section(&TestDirectory::new(), "explore_node", entries);
    assert_eq!((&*params.map_topic, &*params.costmap_topic), ("map", "/global_costmap/costmap"));
}

#[test]
fn rejects_another_file_and_an_invalid_value() {
    let directory = TestDirectory::new();
    for (text, expected_error) in [
        ("/**: {ros__parameters: {robot_base_frame: base}}", "has no parameters of explore_lite"),
        (
            "explore_node: {ros__parameters: {progress_timeout: -1}}",
            "cannot convert `progress_timeout`",
        ),
        ("explore_node: {ros__parameters: {min_frontier_size: big}}", "a length in metres"),
    ] {
        directory.write_file("old.yaml", text);
        directory.assert_rejected("convert old.yaml", expected_error);
    }
}
