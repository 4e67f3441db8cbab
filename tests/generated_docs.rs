//! Checks that config/ and docs/reference.md match the parameter table.
//!
//! `UPDATE=1 cargo test --test generated_docs` regenerates the derived sections.

use frontier_explorer::{Condition, ParamSpec, Params, Reason, State, Value};
use std::{env, fs};

const DEFAULTS_PATH: &str = "config/defaults.yaml";
const MANUAL_PATH: &str = "docs/reference.md";

fn read_file(path: &str) -> String {
    fs::read_to_string(path).unwrap()
}

/// Asserts that the text of `path` from `start_marker` to `end_marker` (or the end of the file)
/// equals `expected`. With `UPDATE` set, writes `expected` there instead.
fn assert_section_matches(path: &str, start_marker: &str, end_marker: &str, expected: &str) {
    let text = read_file(path);
    let (head, rest) = text.split_once(start_marker).unwrap();
    let (actual, tail) = rest.split_at(rest.find(end_marker).unwrap_or(rest.len()));
    if env::var_os("UPDATE").is_some() {
        fs::write(path, [head, start_marker, expected, tail].concat()).unwrap();
    } else {
        assert_eq!(actual, expected, "run `UPDATE=1 cargo test --test generated_docs`");
    }
}

fn get_default_value(spec: &ParamSpec) -> Value {
    Params::default().get(spec.name).unwrap()
}

fn format_range(spec: &ParamSpec) -> Option<String> {
    spec.range.map(|(min, max)| format!("{min} to {max} {}", spec.unit).trim_end().into())
}

#[test]
fn matches_defaults_file_to_parameter_table() {
    let format_entry = |spec: &ParamSpec| {
        let range = format_range(spec).map(|range| format!(" From {range}.")).unwrap_or_default();
        let comment = [spec.description, &range].concat().replace(". ", ".\n    # ");
        // ROS cannot parse an empty list, so such an entry is commented out.
        let comment_prefix =
            if get_default_value(spec) == Value::DoubleArray(Vec::new()) { "# " } else { "" };
        format!("    # {comment}\n    {comment_prefix}{}: {}\n", spec.name, get_default_value(spec))
    };
    let entries: Vec<_> = Params::TABLE.iter().map(format_entry).collect();
    assert_section_matches(DEFAULTS_PATH, "ros__parameters:\n", "\n---", &entries.join("\n"));
}

#[test]
fn matches_manual_to_parameter_table() {
    let format_row = |spec: &ParamSpec| {
        let limits =
            if spec.fixed { "fixed".into() } else { format_range(spec).unwrap_or_default() };
        let description = spec.description.replace('~', r"\~");
        format!("| `{}` | `{}` | {limits} | {description} |", spec.name, get_default_value(spec))
    };
    let rows: Vec<_> = Params::TABLE.iter().map(format_row).collect();
    assert_section_matches(
        MANUAL_PATH,
        "| Range | Meaning |\n|---|---|---|---|\n",
        "\n\n",
        &rows.join("\n"),
    );
}

#[test]
fn documents_every_state_reason_and_condition() {
    let manual = read_file(MANUAL_PATH);
    let names = State::ALL.iter().map(|state| state.as_str());
    let names = names.chain(Reason::ALL.iter().map(|reason| reason.as_str()));
    let names = names.chain(Condition::ALL.iter().map(|condition| condition.as_str()));
    for name in names.filter(|name| !name.is_empty()) {
        assert!(manual.contains(&format!("`{name}`")), "{MANUAL_PATH} lacks `{name}`");
    }
}

#[test]
fn overrides_only_strategy_and_max_goal_distance_in_classic_config() {
    let file = read_file("config/classic.yaml");
    let entries: Vec<_> =
        file.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(": ")).collect();
    assert_eq!(entries.len(), 12);
    let differs_from_default = |(name, value): &(&str, &str)| {
        get_default_value(Params::find_spec(name).unwrap()).to_string() != *value
    };
    let changed: Vec<_> = entries.into_iter().filter(differs_from_default).collect();
    assert_eq!(changed, [("strategy", "\"classic\""), ("max_goal_distance", "3.0")]);
}
