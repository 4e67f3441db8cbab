//! Formats and prints terminal output.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Prints a line to standard output. Unlike `println!`, it does not panic on a broken pipe.
pub(crate) fn print_stdout(line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Prints a line to standard error, and ignores write errors.
pub(crate) fn print_stderr(line: impl std::fmt::Display) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Creates a progress bar, shown only on a terminal. `caption` uses indicatif's template syntax.
pub(crate) fn create_progress_bar(length: usize, caption: &str) -> ProgressBar {
    let template = format!("{{bar:40.green/blue}} {caption}");
    let style = ProgressStyle::with_template(&template).expect("the templates are valid");
    let bar = ProgressBar::new(length as u64).with_style(style.progress_chars("━╸─"));
    bar.with_finish(ProgressFinish::AndClear)
}

/// Formats a duration as `M:SS`.
pub(crate) fn format_duration(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// Escapes control characters, so that a name from a file cannot inject terminal escape sequences.
pub(crate) fn escape_control_characters(text: &str) -> String {
    let escape = |character: char| {
        if character.is_control() {
            character.escape_default().to_string()
        } else {
            character.into()
        }
    };
    text.chars().map(escape).collect()
}

/// Returns the name of a map in tables and images.
pub(crate) fn get_map_name(map: &Path) -> String {
    map.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub(crate) fn round_to_3_decimals(number: f64) -> f64 {
    (number * 1e3).round() / 1e3
}

/// Formats a table. The first `text_column_count` columns are left-aligned, the others
/// right-aligned.
pub(crate) fn format_table(
    header: &[&str],
    text_column_count: usize,
    rows: &[Vec<String>],
) -> String {
    let mut lines = vec![header.iter().map(|&title| title.into()).collect::<Vec<String>>()];
    lines.extend(
        rows.iter().map(|row| row.iter().map(|cell| escape_control_characters(cell)).collect()),
    );
    let get_column_width = |column| {
        let cells = lines.iter().filter_map(|line| line.get(column));
        cells.map(|cell: &String| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..header.len()).map(get_column_width).collect();
    let pad_cell =
        |(column, (cell, &width)): (usize, (&String, &usize))| match column < text_column_count {
            true => format!("{cell:width$}"),
            false => format!("{cell:>width$}"),
        };
    let format_row = |line: &Vec<String>| {
        let cells: Vec<_> = line.iter().zip(&widths).enumerate().map(pad_cell).collect();
        cells.join("  ").trim_end().to_owned()
    };
    lines.iter().map(format_row).collect::<Vec<_>>().join("\n")
}

/// Prints the paths of the written images to standard error.
pub(crate) fn print_image_paths(image_paths: &[PathBuf]) {
    for path in image_paths {
        print_stderr(format!("Wrote {}", escape_control_characters(&path.to_string_lossy())));
    }
}
