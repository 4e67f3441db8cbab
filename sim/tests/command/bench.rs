//! `frontier bench` and its `starts.csv` input.

use crate::test_directory::{assert_contains, to_f64, TestDirectory};
use serde_json::{json, Value};

const STARTS_CSV: &str = "map,x,y,yaw\napartment,2,4,0\napartment,10.5,2,1.5\n";
/// A benchmark with a short `time_limit`, for tests that check only which missions run.
const SHORT_BENCH_COMMAND: &str = "bench . --set time_limit=1";

/// Creates a directory with two maps: `apartment` with two start poses, and `hall` with none.
fn create_worlds_directory() -> TestDirectory {
    let directory = TestDirectory::with_apartment();
    directory.write_map("hall", 10, &["#.....", "#.####", "#....."]);
    directory.write_file("starts.csv", STARTS_CSV);
    directory
}

fn get_column(records: &[Value], key: &str) -> Value {
    records.iter().map(|record| record[key].clone()).collect()
}

#[test]
fn runs_each_strategy_per_start_and_matches_sim_record() {
    let directory = create_worlds_directory();
    let records = directory.run_for_records("bench . --jobs 3");
    assert_eq!(
        get_column(&records, "world"),
        json!([vec!["apartment"; 6], vec!["hall"; 3]].concat())
    );
    assert_eq!(get_column(&records, "strategy"), json!(["tour", "nearest", "classic"].repeat(3)));
    assert_eq!(records[0], directory.run_for_record("sim apartment.yaml"));
    let sim_record =
        directory.run_for_record("sim apartment.yaml --start 10.5,2,1.5 --set strategy=nearest");
    assert_eq!(records[4], sim_record);
}

#[test]
fn prints_means_and_plots_each_strategy() {
    let directory = create_worlds_directory();
    let command_line = "bench . --world apartment --strategy tour,nearest";
    let durations_s: Vec<_> = directory
        .run_for_records(command_line)
        .iter()
        .map(|record| to_f64(&record["seconds"]))
        .collect();
    let text = directory.run_for_text(command_line);
    let row: Vec<_> = text.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row[..3], ["apartment", "tour", "2/2"]);
    assert_eq!(row[7], format!("{:.1}", (durations_s[0] + durations_s[2]) / 2.0));
    assert_eq!(
        row[8],
        format!("{:.3}", (durations_s[0] / durations_s[1] + durations_s[2] / durations_s[3]) / 2.0)
    );
    for (strategy, colour) in [("tour", 0x22dda0), ("nearest", 0xf5a800)] {
        directory.run_for_text(&format!("bench . --strategy {strategy}"));
        assert!(directory.count_pixels("frontier-bench.png", colour) > 500);
    }
    assert_contains(
        &directory.run_for_text(SHORT_BENCH_COMMAND),
        "apartment, start 1, tour: time_limit",
    );
}

#[test]
fn selects_missions_by_options() {
    let directory = create_worlds_directory();
    let select_column = |options, key| {
        get_column(&directory.run_for_records(&format!("{SHORT_BENCH_COMMAND} {options}")), key)
    };
    assert_eq!(select_column("--start 1 --strategy nearest", "start"), json!([[10.5, 2.0, 1.5]]));
    assert_eq!(select_column("--world al --set strategy=tour", "world"), json!(["hall"]));
    directory.assert_rejected("bench . --world missing", "no world's name contains `missing`");
    directory.assert_rejected("bench . --start 2", "no world has a start 2");
}

#[test]
fn generates_same_buildings_as_building_subcommand() {
    let directory = TestDirectory::new();
    let records = directory.run_for_records("bench --generated 2 --area 60 --strategy tour");
    assert_eq!(get_column(&records, "finished"), json!([true, true]));
    let start = directory.run_for_record("building b.yaml --seed 1 --area 60")["start"].take();
    let record = directory.run_for_record(&format!("sim b.yaml --start {start}"));
    assert_eq!(record["floor_m2"], records[1]["floor_m2"]);
}

#[test]
fn accepts_spreadsheet_csv_variants() {
    let directory = create_worlds_directory();
    let tables = [
        format!("\u{feff}{}", STARTS_CSV.replace('\n', "\r\n")),
        STARTS_CSV.replace(',', ";").replace('.', ","),
        STARTS_CSV.replace(',', "\t"),
        "Starts\n\nYaw, X, Y, Map, Note\n0, 2, 4, apartment.yaml,\n,,,,\n1.5,10.5,2,apartment,\"a, b\""
            .into(),
    ];
    for table in tables {
        directory.write_file("starts.csv", &table);
        let records = directory
            .run_for_records(&format!("{SHORT_BENCH_COMMAND} --world apartment --strategy tour"));
        assert_eq!(
            get_column(&records, "start"),
            json!([[2., 4., 0.], [10.5, 2., 1.5]]),
            "{table}"
        );
    }
}

#[test]
fn rejects_invalid_start_before_running_missions() {
    let directory = create_worlds_directory();
    let cases = [
        ("apartment,2,north,0", "line 4: `y` must be a number"),
        ("apartment,2,5,4,5,0", "line 4: has more fields"),
        ("missing,2,4,0", "line 4: there is no map `missing`"),
        ("hall,0.5,0.5,0", "hall: the start (0.50, 0.50) is inside a wall"),
    ];
    for (row, expected_error) in cases {
        directory.write_file("starts.csv", format!("{STARTS_CSV}{row}"));
        directory.assert_rejected("bench . --json", expected_error);
    }
    directory.write_file("starts.csv", "apartment,2,4,0");
    directory.assert_rejected("bench .", "has no header `map,x,y,yaw`");
}
