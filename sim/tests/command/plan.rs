//! `frontier plan`.

use crate::test_directory::{assert_contains, to_f64, TestDirectory};
use serde_json::json;

/// Creates a directory with the map of a corridor that has a frontier at each end.
fn create_corridor_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    let (occupied_row, corridor_row) = ("##################", "???............???");
    directory.write_map("hall", 10, &[occupied_row, corridor_row, corridor_row, occupied_row]);
    directory
}

#[test]
fn reproduces_documented_classic_example() {
    let directory = TestDirectory::new();
    directory.write_map("map", 1, &["#####", "#####", "#..?#", "#..?#", "#####"]);
    let plan = directory.run_for_record(
        "plan map.yaml --pose 1.5,1.5 --set strategy=classic --set min_frontier_size=2",
    );
    assert_eq!(plan["goal"], json!({"x": 2.5, "y": 2.0, "yaw": 0.0}));
    assert_eq!(plan["frontiers"].as_array().unwrap().len(), 1);
    assert_eq!(plan["frontiers"][0]["size"], 2);
    assert!(to_f64(&plan["plan_ms"]) >= 0.0);
    assert_eq!(directory.list_files(), ["map.pgm", "map.yaml"]);
}

#[test]
fn selects_nearer_frontier_unless_boundary_or_keepout_excludes_it() {
    let directory = create_corridor_directory();
    let plan_goal_x = |options: &str| {
        to_f64(
            &directory.run_for_record(&format!("plan hall.yaml --pose 12,2{options}"))["goal"]["x"],
        )
    };
    assert!(plan_goal_x("") > 12.0);
    assert!(plan_goal_x(" --set boundary=0,0,13,0,13,4,0,4") < 12.0);
    directory.write_map("mask", 1, &[".............#...."; 4]);
    assert!(plan_goal_x(" --keepout mask.yaml") < 12.0);
}

#[test]
fn overrides_parameter_file_with_command_line() {
    let directory = create_corridor_directory();
    directory.write_file("p.yaml", "/**:\n  ros__parameters:\n    min_frontier_size: 500\n");
    let command_line = "plan hall.yaml --pose 12,2 --params p.yaml";
    assert!(directory.run_for_record(command_line)["goal"].is_null());
    assert!(directory.run_for_record(&format!("{command_line} --set min_frontier_size=3"))["goal"]
        .is_object());
}

#[test]
fn prints_table_and_draws_frontiers() {
    let directory = create_corridor_directory();
    let text = directory.run_for_text("plan hall.yaml --pose 12,2,3.14");
    for expected in ["24 m² mapped; frontiers: 2 open", "metres away", "Goal: ("] {
        assert_contains(&text, expected);
    }
    assert!(directory.count_pixels("frontier-plan.png", 0x22dda0) > 500);
}

#[test]
fn reports_no_goal_for_complete_map() {
    let directory = TestDirectory::new();
    directory.write_map("apartment", 10, &["#####?", "#...#?", "#...#?", "#...#?", "#####?"]);
    let plan = directory.run_for_record("plan apartment.yaml --pose 2,2");
    assert_eq!((&plan["goal"], &plan["frontiers"]), (&json!(null), &json!([])));
    let command_line =
        "plan apartment.yaml --pose 2,2 --set return_home=true --set home=3,3 --set save_map=x";
    assert_contains(&directory.run_for_text(command_line), "Goal: none (complete");
}
