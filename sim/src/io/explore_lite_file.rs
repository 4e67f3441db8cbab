//! Converts a parameter file of explore_lite.

use super::params_file::{to_parameter_value, NODE_NAME};
use super::yaml::{self, Node};
use crate::{FileError, InFile};
use frontier_explorer::{Params, Value};
use std::path::Path;

const EXPLORE_LITE_NODE_NAME: &str = "explore_node";

/// The components of a node name, and its `ros__parameters`.
type Section<'a> = (Vec<&'a str>, &'a Node);

/// Returns the equivalent parameter file, with a comment for each original parameter.
pub fn convert_explore_lite_file(path: &Path) -> Result<String, FileError> {
    let document = yaml::read_file(path)?;
    let mut sections = Vec::new();
    collect_sections(&document, Vec::new(), &mut sections);
    if !sections.iter().any(is_explore_lite_section) {
        return Err("has no parameters of explore_lite").in_file(path);
    }
    // A wildcard section applies to explore_lite too, even without a distinctive name.
    sections.retain(|section| is_explore_lite_section(section) || has_wildcard_name(section));
    sections.iter().map(convert_section).collect::<Result<String, _>>().in_file(path)
}

/// Says how to convert `document`, if it has a section for explore_lite.
pub(super) fn describe_explore_lite_document(document: &Node) -> Option<&'static str> {
    let mut sections = Vec::new();
    collect_sections(document, Vec::new(), &mut sections);
    Params::describe_explore_lite_file(sections.iter().flat_map(iter_names))
}

fn collect_sections<'a>(node: &'a Node, name: Vec<&'a str>, sections: &mut Vec<Section<'a>>) {
    for (key, value) in node.get_entries() {
        if &**key == "ros__parameters" {
            sections.push((name.clone(), value));
        } else if !value.get_entries().is_empty() {
            let parts = key.split('/').filter(|part| !part.is_empty());
            collect_sections(value, name.iter().copied().chain(parts).collect(), sections);
        }
    }
}

fn iter_names<'a>((_, parameters): &Section<'a>) -> impl Iterator<Item = &'a str> {
    parameters.get_entries().iter().map(|(name, _)| &**name)
}

fn has_wildcard_name((name, _): &Section) -> bool {
    matches!(name.last(), Some(&("*" | "**")))
}

fn is_explore_lite_section(section: &Section) -> bool {
    section.0.last() == Some(&EXPLORE_LITE_NODE_NAME)
        || Params::describe_explore_lite_file(iter_names(section)).is_some()
}

fn convert_section((name, parameters): &Section) -> Result<String, String> {
    let (mut entries, mut comments) = (String::new(), String::new());
    for (name, node) in parameters.get_entries() {
        let value = to_parameter_value(node);
        let equivalent = Params::convert_explore_lite_param(name, &value)
            .map_err(|error| format!("cannot convert `{name}`: {error}"))?;
        match (equivalent, Params::describe_explore_lite_name(name)) {
            (Some((new_name, new_value)), _) => {
                entries += &format!("    {new_name}: {new_value}  # from {name}: {value}\n")
            }
            (None, Some(description)) => comments += &format!("    # {description}\n"),
            (None, None) if matches!((&**name, &value), ("use_sim_time", Value::Bool(_))) => {
                entries += &format!("    {name}: {value}\n")
            }
            (None, None) => {
                comments += &format!("    # {name:?} is not a parameter of explore_lite\n")
            }
        }
    }
    // ROS cannot read an empty section.
    if entries.is_empty() {
        return Ok(comments);
    }
    let namespace_length = name.len().saturating_sub(usize::from(name.last() != Some(&"**")));
    let node_name = match name[..namespace_length].join("/").as_str() {
        "" => NODE_NAME.into(),
        namespace => format!("{:?}", format!("/{namespace}/{NODE_NAME}")),
    };
    Ok(format!("{node_name}:\n  ros__parameters:\n{entries}{comments}"))
}
