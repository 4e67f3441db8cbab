//! `frontier checkpoint`.

use crate::test_directory::{assert_contains, TestDirectory};
use frontier_explorer::Checkpoint;
use serde_json::{json, Value};
use std::fs;

/// Writes a checkpoint of a mission of `duration_s` at `name`, with a pose graph.
fn write_checkpoint(directory: &TestDirectory, name: &str, duration_s: u32) {
    directory.run_for_text(&format!(
        "sim apartment.yaml --start 2,2,1 --no-picture --set save_map={name} --set time_limit={duration_s}"
    ));
    let checksums = Checkpoint::POSE_GRAPH_SUFFIXES.map(|suffix| {
        let content = format!("{suffix} after {duration_s} s");
        directory.write_file(&format!("{name}{suffix}"), &content);
        Checkpoint::update_checksum(0, content.as_bytes())
    });
    let path = directory.get_path(&format!("{name}.mission.json"));
    let mission = Checkpoint::add_pose_graph(&fs::read_to_string(&path).unwrap(), checksums);
    fs::write(path, mission.unwrap()).unwrap();
}

#[test]
fn prints_the_request_for_each_kind_of_pose() {
    let directory = TestDirectory::with_apartment();
    write_checkpoint(&directory, "lab", 8);
    let get_request = |pose| -> Value {
        let text = directory.run_for_text(&format!("checkpoint lab --slam-request {pose}"));
        serde_json::from_str(&text).unwrap()
    };
    let filename = directory.get_path("").canonicalize().unwrap().join("lab");
    let pose = json!({"x": -1.0, "y": 2.0, "theta": 0.5});
    let expected = json!({"filename": filename, "match_type": 2, "initial_pose": pose});
    assert_eq!(get_request("-1,2,0.5"), expected);
    assert_eq!(get_request("start")["initial_pose"], json!({"x": 2.0, "y": 2.0, "theta": 1.0}));
    assert_ne!(get_request("last"), get_request("start"));
}

#[test]
fn names_a_missing_or_damaged_file() {
    let directory = TestDirectory::with_apartment();
    directory.assert_rejected("checkpoint lab", "lab.mission.json");
    directory.run_for_text("sim apartment.yaml --no-picture --set save_map=lab --set time_limit=1");
    directory
        .assert_rejected("checkpoint lab --slam-request last", "without slam_toolbox's pose graph");
    write_checkpoint(&directory, "lab", 1);
    directory.write_file("lab.posegraph", "");
    directory.assert_rejected("checkpoint lab", "lab.posegraph is damaged");
    fs::remove_file(directory.get_path("lab.data")).unwrap();
    directory.assert_rejected("checkpoint lab", "lab.data cannot be read");
}

#[test]
fn finds_a_whole_set_after_each_step_of_a_commit() {
    let directory = TestDirectory::with_apartment();
    let suffixes = [".data", ".posegraph", ".pgm", ".yaml", ".report.html", ".mission.json"];
    let rename =
        |from: &str, to: &str| fs::rename(directory.get_path(from), directory.get_path(to));
    for rename_count in 0..=suffixes.len() {
        write_checkpoint(&directory, "lab", 1);
        write_checkpoint(&directory, "lab.partial", 2);
        rename("lab.partial.mission.json", "lab.partial.tmp").unwrap();
        assert_contains(&directory.run_for_text("checkpoint lab"), "in 0:01");
        rename("lab.partial.tmp", "lab.partial.mission.json").unwrap();
        for suffix in &suffixes[..rename_count] {
            rename(&format!("lab.partial{suffix}"), &format!("lab{suffix}")).unwrap();
        }
        assert_contains(&directory.run_for_text("checkpoint lab"), "in 0:02");
        assert!(!directory.list_files().iter().any(|name| name.contains("partial")));
    }
}
