//! Loading of ROS parameter files and command-line assignments.

use crate::test_directory::{assert_contains, TestDirectory};
use frontier_explorer::{Params, Strategy};
use frontier_sim::{assign_param, load_params};
use std::path::Path;

fn parse_params(text: &str) -> Result<Params, String> {
    let directory = TestDirectory::new();
    load_params(&directory.write_file("params.yaml", text), Params::default())
        .map(|(params, _)| params)
        .map_err(|error| error.to_string())
}

fn format_section(name: &str, line: &str) -> String {
    format!("{name}:\n  ros__parameters:\n    {line}\n")
}

#[test]
fn loads_shipped_configuration_files() {
    let config_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../config");
    let load_config =
        |name| load_params(&config_directory.join(name), Params::default()).unwrap().0;
    assert_eq!(load_config("defaults.yaml"), Params::default());
    assert_eq!(load_config("classic.yaml").strategy, Strategy::Classic);
}

#[test]
fn accepts_any_section_name_matching_node() {
    let names = [
        "/**",
        "frontier_explorer",
        "/frontier_explorer",
        "/tb1/frontier_explorer",
        "/tb1/**",
        "/*",
    ];
    let mut files = names.map(|name| format_section(name, "time_limit: 60")).to_vec();
    files.push("tb1:\n  frontier_explorer:\n    ros__parameters: {time_limit: 6e1}".into());
    files.push(
        "x: &x {time_limit: 60}\n".to_owned() + &format_section("/**/frontier_explorer", "<<: *x"),
    );
    for file in files {
        let other_sections = format_section("amcl", "time_limit: never")
            + &format_section("/**", "use_sim_time: true");
        let expected = Params { time_limit: 60.0, ..Params::default() };
        assert_eq!(parse_params(&(other_sections + &file)), Ok(expected), "{file}");
    }
}

#[test]
fn overrides_earlier_section_with_later_section() {
    let node_section = format_section("frontier_explorer", "time_limit: 1.0");
    let wildcard_section =
        format_section("/**", "time_limit: 2.0\n    return_home: True\n    odom_frame: odom");
    for (file, time_limit) in [
        (format!("{node_section}{wildcard_section}"), 2.0),
        (format!("{wildcard_section}{node_section}"), 1.0),
    ] {
        let params = parse_params(&file).unwrap();
        assert_eq!((params.time_limit, params.return_home), (time_limit, true));
    }
}

#[test]
fn accepts_multi_robot_file_only_with_equal_exploration_parameters() {
    let parse_two_robots = |first_line, second_line| {
        parse_params(
            &(format_section("/a/frontier_explorer", first_line)
                + &format_section("/b/frontier_explorer", second_line)),
        )
    };
    assert!(parse_two_robots("base_frame: a/base", "base_frame: b/base").is_ok());
    assert_contains(
        &parse_two_robots("time_limit: 1", "time_limit: 2").unwrap_err(),
        "differ in `time_limit`",
    );
}

#[test]
fn rejects_invalid_parameter_file_with_cause() {
    let format_node_section = |line| format_section("frontier_explorer", line);
    let cases = [
        (format_node_section("goal_timout: 5.0"), "`goal_timout`; the nearest is `goal_timeout`"),
        (format_section("/**", "retrun_home: true"), "`retrun_home`; the nearest is `return_home`"),
        (format_node_section("timeout_of_goal: 5.0"), "unknown parameter `timeout_of_goal`"),
        (
            format_node_section("sensor_range: -1"),
            "`sensor_range` must be a number from 0 to 200 m, not -1",
        ),
        (format_node_section("sensor_range: '3.5'"), "must be a number"),
        (format_node_section("sensor_range: 3,5"), "not \"3,5\""),
        (format_node_section("sensor_range:"), "not an empty value"),
        (format_node_section("boundary: [[0, 0], [1, 1]]"), "must be a list of numbers"),
        (format_node_section("sensor_range:3.5"), "must contain `name: value` entries"),
        (format_node_section("time_limit: 1").replace("__", "_"), "expected `ros__parameters`"),
        ("frontier_explorer:\n  time_limit: 1\n".into(), "expected `ros__parameters`"),
        (format_section("explorer", "time_limit: 1"), "has no `ros__parameters` under"),
        (format_node_section("time_limit: 1").repeat(257), "limit of 256 sections"),
        (format_section("/**", "\u{a0}time_limit: 1"), "line 3: has a no-break space"),
        (String::new(), "has no `ros__parameters` under"),
    ];
    for (file, expected_error) in cases {
        assert_contains(&parse_params(&file).unwrap_err(), expected_error);
    }
}

#[test]
fn parses_common_assignment_syntaxes() {
    let mut params = Params::default();
    let lines = ["strategy:=nearest", "home=1, -2.5", "save_map=2027", "return_home = True"];
    for line in lines {
        assign_param(&mut params, line).unwrap();
    }
    let expected = Params {
        strategy: Strategy::Nearest,
        home: vec![1.0, -2.5],
        save_map: "2027".into(),
        return_home: true,
        ..Params::default()
    };
    assert_eq!(params, expected);
    assign_param(&mut params, "home=[]").unwrap();
    assert!(params.home.is_empty());
    assert_contains(&assign_param(&mut params, "strategy").unwrap_err(), "name=value");
    assert_contains(&assign_param(&mut params, "strategy=best").unwrap_err(), "tour, nearest");
}

#[test]
fn names_each_explore_lite_parameter_with_its_equivalent() {
    for node in ["/**", "frontier_explorer"] {
        let text = format_section(node, "{return_to_init: true, gain_scale: 1.0}");
        let directory = TestDirectory::new();
        let path = directory.write_file("params.yaml", &text);
        let (params, warnings) = load_params(&path, Params::default()).unwrap();
        assert_eq!(params, Params::default());
        assert_eq!(
            warnings[..2],
            [
                "ignoring explore_lite's parameter `return_to_init`: use `return_home`",
                "ignoring explore_lite's parameter `gain_scale`: no equivalent; `strategy` ranks the frontiers"
            ]
        );
        assert_contains(&warnings[2], "frontier convert");
        assert_eq!(Params::check_unknown_name("return_to_init").unwrap(), warnings[0]);
    }
}
