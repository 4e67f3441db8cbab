//! Invalid input produces one error line that names the cause.

use crate::test_directory::{assert_contains, TestDirectory, HEADER};
use std::fs;

const COMMANDS: [&str; 3] = ["sim apartment.yaml", "plan apartment.yaml --pose 2,2", "bench ."];

#[test]
fn rejects_invalid_parameters_and_picture_paths_in_each_subcommand() {
    let directory = TestDirectory::with_apartment();
    directory.write_file("typo.txt", "frontier_explorer:\n  ros__parameters:\n    time_limt: 1\n");
    let cases = [
        ("--set sensor_range=0.1", "`sensor_range` must be 0 or at least 0.5"),
        ("--set return_home=7", "`return_home` must be true or false"),
        ("--set max_goal_distance=0.1", "must be 0 or above `min_goal_distance`"),
        ("--set boundary=0,0,2,2,2,0,0,2", "crosses itself"),
        ("--params typo.txt", "the nearest is `time_limit`"),
        ("--params missing.yaml", "missing.yaml: "),
        ("--picture run.jpg", "must end in"),
        ("--picture missing/run.png", "its directory does not exist"),
    ];
    for command in COMMANDS {
        for (options, expected_error) in cases {
            directory.assert_rejected(&format!("{command} {options}"), expected_error);
        }
    }
    assert_eq!(directory.list_files(), ["apartment.pgm", "apartment.yaml", "typo.txt"]);
}

#[test]
fn rejects_missing_map_image_and_never_overwrites_input_image() {
    let directory = TestDirectory::with_apartment();
    fs::rename(directory.get_path("apartment.pgm"), directory.get_path("apartment.png")).unwrap();
    for command in COMMANDS {
        directory.assert_rejected(command, "apartment.pgm: ");
    }
    directory.write_file(
        "apartment.yaml",
        format!("image: apartment.png\n{}", HEADER.replace("1.0", "0.1")),
    );
    for command in COMMANDS {
        directory.assert_rejected(&format!("{command} --picture apartment.png"), "is an input");
    }
}

#[test]
fn rejects_invalid_start_poses_and_worlds() {
    let directory = TestDirectory::with_apartment();
    directory.write_map("occupied", 10, &["##", "##"]);
    directory.write_file("empty/notes.txt", "");
    let cases = [
        ("sim apartment.yaml --start 0.5,0.5", "inside a wall"),
        ("sim apartment.yaml --start -1,2", "outside the floor plan"),
        ("sim apartment.yaml --start 2,2 --set robot_radius=3", "does not fit"),
        ("sim occupied.yaml", "has no floor"),
        ("sim apartment.pgm", "expected the map's YAML file"),
        ("sim --range -1", "--range: "),
        ("plan apartment.yaml --pose 0.5,0.5", "inside a wall"),
        (
            "plan apartment.yaml --pose -1,2",
            "outside the map, which extends from (0.00, 0.00) to (13.00, 6.00)",
        ),
        ("bench empty", "contains no map"),
        ("bench --generated 9999999", "exceeds the limit"),
        ("bench missing", "missing: "),
    ];
    for (command_line, expected_error) in cases {
        directory.assert_rejected(command_line, expected_error);
    }
}

#[test]
fn rejects_floor_plan_above_size_limit() {
    let directory = TestDirectory::with_apartment();
    directory.write_file("apartment.pgm", "P5 8193 8192 255\n");
    directory
        .assert_rejected("sim apartment.yaml", "8193 x 8192 cells exceeds this command's limit");
}

#[test]
fn reports_expected_format_for_malformed_option() {
    let cases = [
        ("sim --start 1", "expected X,Y or X,Y,YAW"),
        ("sim --start nan,0", "expected X,Y or X,Y,YAW"),
        ("sim --call 5:stop", "SECONDS:pause"),
        ("sim --fault fire", "rejected-goals"),
        ("bench --generated 1 --area 5", "30 to 20000"),
        ("bench --generated 1 --strategy best", "nearest"),
    ];
    for (command_line, expected_error) in cases {
        let output = TestDirectory::new().run_command(command_line);
        assert_eq!(output.status.code(), Some(2), "{command_line}");
        assert_contains(&String::from_utf8(output.stderr).unwrap(), expected_error);
    }
}

#[test]
fn escapes_control_characters_in_file_names() {
    let directory = TestDirectory::with_apartment();
    fs::rename(directory.get_path("apartment.yaml"), directory.get_path("\u{1b}[2J.yaml")).unwrap();
    for command_line in ["sim \u{1b}[2J.yaml", "bench ."] {
        let text = directory.run_for_text(&format!("{command_line} --set time_limit=1"));
        assert!(!text.contains('\u{1b}') && text.contains("\\u{1b}[2J"), "{text}");
    }
}
