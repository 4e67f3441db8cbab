//! A temporary directory in which one test writes files and runs `frontier`.

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

/// The contents of a map YAML file, without the `image` key.
pub(crate) const HEADER: &str =
    "resolution: 1.0\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";

/// Three rooms in a row, each partly occluded from the others.
#[rustfmt::skip]
const APARTMENT: [&str; 6] = [
    "#############",
    "#...#.......#",
    "#...#...#...#",
    "#...#...#...#",
    "#.......#...#",
    "#############",
];

pub(crate) struct TestDirectory(tempfile::TempDir);

impl TestDirectory {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a directory that contains [`APARTMENT`] as `apartment.yaml`.
    pub(crate) fn with_apartment() -> Self {
        let directory = Self::new();
        directory.write_map("apartment", 10, &APARTMENT);
        directory
    }

    pub(crate) fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write_file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes `<stem>.yaml` and its image from `rows`, top row first: `#` is occupied, `.` is free
    /// and `?` is unknown. Each character is 1 m square, with `cells_per_metre` cells per side.
    pub(crate) fn write_map(&self, stem: &str, cells_per_metre: usize, rows: &[&str]) {
        let mut image = format!(
            "P5 {} {} 255\n",
            rows[0].len() * cells_per_metre,
            rows.len() * cells_per_metre
        )
        .into_bytes();
        for row in rows {
            let grey_levels = row.chars().map(|symbol| [0, 254, 205]["#.?".find(symbol).unwrap()]);
            image.extend(
                grey_levels
                    .flat_map(|grey| vec![grey; cells_per_metre])
                    .collect::<Vec<_>>()
                    .repeat(cells_per_metre),
            );
        }
        let path = self.write_file(&format!("{stem}.pgm"), image);
        let header = HEADER.replace("1.0", &(1.0 / cells_per_metre as f64).to_string());
        self.write_file(&format!("{stem}.yaml"), format!("image: {path:?}\n{header}"));
    }

    /// Returns the number of pixels of colour `rgb` in the PNG file `name`.
    pub(crate) fn count_pixels(&self, name: &str, rgb: u32) -> usize {
        let image = image::open(self.get_path(name)).unwrap().into_rgb8();
        image.pixels().filter(|pixel| pixel.0 == rgb.to_be_bytes()[1..]).count()
    }

    /// Returns the sorted file names in the directory.
    pub(crate) fn list_files(&self) -> Vec<String> {
        let names = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub(crate) fn run_command(&self, command_line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_frontier"));
        command.current_dir(self.0.path()).args(command_line.split(' ')).output().unwrap()
    }

    /// Runs `command_line`, asserts success, and returns its standard output.
    pub(crate) fn run_for_text(&self, command_line: &str) -> String {
        let output = self.run_command(command_line);
        assert!(
            output.status.success(),
            "{command_line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs `command_line` with `--json` and parses one record per output line.
    pub(crate) fn run_for_records(&self, command_line: &str) -> Vec<Value> {
        let text = self.run_for_text(&format!("{command_line} --json"));
        text.lines().map(|json| serde_json::from_str(json).unwrap()).collect()
    }

    pub(crate) fn run_for_record(&self, command_line: &str) -> Value {
        let [record] = self.run_for_records(command_line).try_into().unwrap();
        record
    }

    /// Asserts that `command_line` exits with 1, prints nothing to standard output, and prints one
    /// error line that contains `expected_error`.
    #[track_caller]
    pub(crate) fn assert_rejected(&self, command_line: &str, expected_error: &str) {
        let output = self.run_command(command_line);
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), error.lines().count()),
            (Some(1), 1),
            "{command_line}: {error}"
        );
        assert!(output.stdout.is_empty());
        assert_contains(&error, expected_error);
    }
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected `{expected}` in: {text}");
}

#[track_caller]
pub(crate) fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
