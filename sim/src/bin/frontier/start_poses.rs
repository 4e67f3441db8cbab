//! Reads `starts.csv`, the optional table of start poses in a map directory.

use crate::options::parse_number;
use frontier_explorer::Pose;
use frontier_sim::{read_text, FileError, InFile};
use std::path::Path;

pub(crate) const FILE_NAME: &str = "starts.csv";
const COLUMNS: [&str; 4] = ["map", "x", "y", "yaw"];

pub(crate) struct StartPose {
    pub(crate) line: u64,
    pub(crate) map: String,
    pub(crate) pose: Pose,
}

impl StartPose {
    pub(crate) fn matches_map(&self, map: &Path) -> bool {
        [map.file_stem(), map.file_name()].contains(&Some(self.map.as_ref()))
    }
}

/// Returns the start poses of a directory, or none if it has no `starts.csv`.
pub(crate) fn read_start_poses(directory: &Path) -> Result<Vec<StartPose>, FileError> {
    let path = directory.join(FILE_NAME);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = read_text(&path)?;
    let result =
        [b',', b';', b'\t'].into_iter().find_map(|delimiter| parse_table(&text, delimiter));
    result.unwrap_or(Err(format!("has no header `{}`", COLUMNS.join(",")))).in_file(&path)
}

/// Returns `None` if no line is the header. Skips earlier lines, empty lines and comments.
fn parse_table(text: &str, delimiter: u8) -> Option<Result<Vec<StartPose>, String>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut rows = reader.comment(Some(b'#')).from_reader(text.as_bytes()).into_records().flatten();
    let (column_count, columns) = rows.find_map(|row| {
        let find_column =
            |name: &&str| row.iter().position(|title| title.eq_ignore_ascii_case(name));
        Some((row.len(), COLUMNS.iter().map(find_column).collect::<Option<Vec<_>>>()?))
    })?;
    let parse_row = |row: csv::StringRecord| {
        let line = row.position().map_or(0, csv::Position::line);
        if row.iter().skip(column_count).any(|field| !field.is_empty()) {
            return Err(format!("line {line}: has more fields than the header"));
        }
        let get_field = |index: usize| row.get(columns[index]).unwrap_or_default();
        let parse_column = |index: usize| {
            let (name, text) = (COLUMNS[index], get_field(index));
            // Spreadsheets that use semicolons as delimiters write decimal commas.
            parse_number(&if delimiter == b',' { text.into() } else { text.replace(',', ".") })
                .ok_or(format!("line {line}: `{name}` must be a number like 1.5, not `{text:.60}`"))
        };
        let pose = Pose::new(parse_column(1)?, parse_column(2)?, parse_column(3)?);
        Ok(StartPose { line, map: get_field(0).into(), pose })
    };
    Some(rows.filter(|row| !row.as_slice().is_empty()).map(parse_row).collect())
}
