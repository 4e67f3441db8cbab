//! `frontier sim` and `frontier building`.

use crate::test_directory::{assert_contains, to_f64, TestDirectory};
use frontier_sim::{Fault, MapFile};
use serde_json::Value;
use std::fs::{self, File};

const SIM_COMMAND: &str = "sim apartment.yaml --start 2,4";

fn run_mission(directory: &TestDirectory, options: &str) -> Value {
    directory.run_for_record(format!("{SIM_COMMAND} {options}").trim_end())
}

#[test]
fn maps_built_in_building_and_its_exported_file_identically() {
    let directory = TestDirectory::new();
    let record = directory.run_for_record("sim");
    assert!(record["reason"] == "complete" && record["finished"] == true, "{record}");
    assert!(to_f64(&record["m99"]) <= to_f64(&record["metres"]) && to_f64(&record["goals"]) > 3.0);
    assert!(directory.list_files().is_empty());

    assert_eq!(directory.run_for_record("building studio.yaml")["start"], record["start"]);
    assert_eq!(directory.run_for_record("sim studio.yaml --start 2.5,2.5"), record);
}

#[test]
fn prints_summary_and_writes_animation_ending_in_final_image() {
    let directory = TestDirectory::with_apartment();
    assert_contains(&directory.run_for_text(SIM_COMMAND), "apartment: complete");
    let final_image = image::open(directory.get_path("frontier-sim.png")).unwrap().into_rgb8();

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let animation =
        options.read_info(File::open(directory.get_path("frontier-sim.gif")).unwrap()).unwrap();
    let mut composite = image::RgbImage::new(animation.width().into(), animation.height().into());
    let frames: Vec<_> = animation.into_iter().map(Result::unwrap).collect();
    for frame in &frames {
        for (index, pixel) in (0..).zip(frame.buffer.chunks(4)).filter(|(_, pixel)| pixel[3] > 0) {
            let [left, top, width] = [frame.left, frame.top, frame.width].map(u32::from);
            composite[(left + index % width, top + index / width)].0.copy_from_slice(&pixel[..3]);
        }
    }
    assert!(frames.len() > 20);
    let mismatch_count = composite
        .iter()
        .zip(final_image.iter())
        .filter(|(actual, expected)| actual.abs_diff(**expected) > 24)
        .count();
    assert!(mismatch_count < final_image.len() / 1000, "{mismatch_count} values differ");
}

#[test]
fn writes_log_to_stderr_and_result_to_stdout() {
    let output =
        TestDirectory::with_apartment().run_command(&format!("{SIM_COMMAND} --json --log"));
    assert!(serde_json::from_slice::<Value>(&output.stdout).is_ok());
    assert_contains(&String::from_utf8(output.stderr).unwrap(), "complete");
}

#[test]
fn applies_sensor_and_slam_options() {
    let directory = TestDirectory::with_apartment();
    let default_record = run_mission(&directory, "");
    for options in ["--range 2", "--set sensor_range=2", "--slam toolbox", "--set sensor_fov=90"] {
        let record = run_mission(&directory, options);
        assert!(
            record["finished"] == true && record["curve"] != default_record["curve"],
            "{options}: {record}"
        );
    }
}

#[test]
fn accepts_each_fault_and_is_deterministic_per_seed() {
    let directory = TestDirectory::with_apartment();
    for fault in Fault::list_all() {
        let record = run_mission(&directory, &format!("--fault {fault} --set time_limit=30"));
        assert!(
            record["faults"][0] == fault.to_string() && record["state"] == "finished",
            "{record}"
        );
    }
    let get_curve = |seed: u64| {
        run_mission(&directory, &format!("--fault aborted-goals,noisy-map --seed {seed}"))["curve"]
            .take()
    };
    assert_eq!(get_curve(1), get_curve(1));
    assert_ne!(get_curve(1), get_curve(2));
}

#[test]
fn applies_and_draws_boundary_and_keepout() {
    let directory = TestDirectory::with_apartment();
    directory.write_map("mask", 10, &["......#......"; 6]);
    for (options, colour) in
        [("--set boundary=0,0,6,0,6,6,0,6", 0xe58bc0), ("--keepout mask.yaml", 0xff6238)]
    {
        let record = run_mission(&directory, &format!("{options} --picture run.png"));
        assert!(
            record["state"] == "finished" && to_f64(&record["largest_unseen_m2"]) > 6.0,
            "{record}"
        );
        assert!(directory.count_pixels("run.png", colour) > 300, "{options}");
    }
}

#[test]
fn returns_home_on_completion_time_limit_or_request() {
    let directory = TestDirectory::with_apartment();
    let run_and_assert_at_home = |options| {
        let record = run_mission(&directory, options);
        assert!(
            to_f64(&record["metres_from_home"]) < 0.5 && to_f64(&record["metres"]) > 2.0,
            "{record}"
        );
        record
    };
    assert_eq!(run_and_assert_at_home("--set return_home=true")["reason"], "complete");
    assert_eq!(run_and_assert_at_home("--call 10:return_home")["reason"], "requested");
    let time_limited_record = run_and_assert_at_home("--set return_home=true --set time_limit=30");
    assert!(
        time_limited_record["reason"] == "time_limit"
            && to_f64(&time_limited_record["seconds"]) < 31.5,
        "{time_limited_record}"
    );
}

#[test]
fn stays_paused_until_start_call() {
    let directory = TestDirectory::with_apartment();
    assert_eq!(run_mission(&directory, "--call 5:pause")["state"], "paused");
    let record = run_mission(&directory, "--call 65:start,5:pause");
    assert!(
        record["finished"] == true && to_f64(&record["longest_idle_seconds"]) > 55.0,
        "{record}"
    );
}

#[test]
fn completes_with_suggest_only() {
    assert_eq!(
        run_mission(&TestDirectory::with_apartment(), "--set suggest_only=true")["finished"],
        true
    );
}

#[test]
fn saves_partial_map_usable_by_plan() {
    let directory = TestDirectory::with_apartment();
    assert_eq!(
        run_mission(&directory, "--set save_map=part --set time_limit=5")["saved_map"],
        "part"
    );
    let cells = MapFile::load(&directory.get_path("part.yaml")).unwrap().cells;
    assert!([-1, 0, 100].iter().all(|value| cells.contains(value)));
    assert!(directory.run_for_record("plan part.yaml --pose 2,4")["goal"].is_object());
}

#[test]
fn refuses_to_overwrite_existing_map() {
    let directory = TestDirectory::with_apartment();
    let existing_path = directory.write_file("office.pgm", "existing map data");
    directory.write_file("p.yaml", "/**:\n  ros__parameters:\n    save_map: office\n");
    directory.assert_rejected(&format!("{SIM_COMMAND} --params p.yaml"), "office.pgm: exists");
    directory.assert_rejected(&format!("{SIM_COMMAND} --set save_map=apartment"), "is an input");
    directory.assert_rejected("building office.yaml", "office.pgm: exists");
    assert_eq!(fs::read_to_string(existing_path).unwrap(), "existing map data");
}

#[test]
fn exits_with_error_and_prints_result_when_save_fails() {
    let directory = TestDirectory::with_apartment();
    directory.write_file("map.pgm/existing_file", "");
    let output = directory.run_command(&format!("{SIM_COMMAND} --set save_map=map --json"));
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["finished"], true);
    assert_contains(&String::from_utf8(output.stderr).unwrap(), "not saved");
}
