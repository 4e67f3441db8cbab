//! Reads ROS parameter files and command-line parameter assignments.

use super::explore_lite_file::describe_explore_lite_document;
use super::yaml::{self, Node};
use crate::{FileError, InFile};
use frontier_explorer::{Error, Params, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub(super) const NODE_NAME: &str = "frontier_explorer";
/// Allows one section for each robot of a large fleet.
const MAX_SECTIONS: usize = 256;
/// The first name components of the parameters that ROS or the bond declares on every node.
const ROS_BUILT_IN_PARAMETERS: [&str; 7] = [
    "use_sim_time",
    "qos_overrides",
    "start_type_description_service",
    "bond_disable_heartbeat_timeout",
    "bond_heartbeat_period",
    "autostart_node",
    "use_intra_process_comms",
];

/// A `ros__parameters` block whose node name matches the explorer.
struct Section<'a> {
    /// The components of the node name, including wildcards.
    name: Vec<&'a str>,
    parameters: &'a Node,
}

impl Section<'_> {
    /// Whether the section also applies to other nodes.
    fn is_shared(&self) -> bool {
        self.name.last() != Some(&NODE_NAME)
    }

    /// Returns the namespace without its wildcards.
    fn get_namespace(&self) -> String {
        let components = &self.name[..self.name.len() - 1];
        components.iter().copied().filter(|part| !is_wildcard(part)).collect::<Vec<_>>().join("/")
    }

    /// Returns the validated values of the explorer's parameters in this section.
    fn parse_values(&self, warnings: &mut Vec<String>) -> Result<BTreeMap<&str, Value>, Error> {
        let (mut values, mut validator) = (BTreeMap::new(), Params::default());
        for (name, node) in self.parameters.get_entries() {
            let root = name.trim_start_matches('/').split('.').next().unwrap_or_default();
            let value = to_parameter_value(node);
            match validator.set(name, &value) {
                Ok(()) => drop(values.insert(&**name, value)),
                Err(Error::UnknownParameter { .. }) if ROS_BUILT_IN_PARAMETERS.contains(&root) => {}
                Err(_) if Params::describe_explore_lite_name(name).is_some() => {
                    warnings.push(Params::check_unknown_name(name)?);
                }
                Err(Error::UnknownParameter { .. })
                    if self.is_shared() && Params::check_unknown_name(name).is_ok() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(values)
    }
}

/// Loads the explorer's parameters from a ROS parameter file, with `base` as the defaults.
/// Also returns a warning for each parameter of explore_lite.
///
/// As in ROS, a later section overrides an earlier one. Sections for several robots must have equal
/// values. The caller runs [`Params::validate`] after any further assignments.
pub fn load_params(path: &Path, base: Params) -> Result<(Params, Vec<String>), FileError> {
    let mut warnings = Vec::new();
    let document = yaml::read_file(path)?;
    let advice = describe_explore_lite_document(&document);
    let params = resolve_params(&document, &base, &mut warnings)
        .map_err(|error| advice.map_or(error.to_string(), |advice| format!("{error}; {advice}")))
        .in_file(path)?;
    warnings.extend(advice.filter(|_| !warnings.is_empty()).map(String::from));
    Ok((params, warnings))
}

/// Applies `name=value`, or ROS's `name:=value`. The value is YAML; a list may omit its brackets.
pub fn assign_param(params: &mut Params, assignment: &str) -> Result<(), String> {
    let (name, text) = assignment.split_once('=').ok_or("expected name=value")?;
    let (name, text) = (name.trim_end_matches(':').trim(), text.trim());
    let is_quoted = text.starts_with(['"', '\'']);
    let result = match params.get(name) {
        Some(Value::String(_)) if !is_quoted => params.set(name, &Value::String(text.into())),
        current => {
            let lacks_brackets =
                matches!(current, Some(Value::DoubleArray(_))) && !text.starts_with('[');
            let text = if lacks_brackets { format!("[{text}]") } else { text.into() };
            let empty_scalar = Node::Scalar { text: "".into(), is_quoted: false };
            params.set(
                name,
                &to_parameter_value(&yaml::parse_documents(&text)?.pop().unwrap_or(empty_scalar)),
            )
        }
    };
    result.map_err(|cause| cause.to_string())
}

fn resolve_params(
    document: &Node,
    base: &Params,
    warnings: &mut Vec<String>,
) -> Result<Params, Box<dyn std::error::Error>> {
    let mut sections = Vec::new();
    collect_sections(document, &mut Vec::new(), &mut sections)?;
    let values = sections
        .iter()
        .map(|section| Ok((section.get_namespace(), section.parse_values(warnings)?)));
    let values = values.collect::<Result<Vec<_>, Error>>()?;
    let resolve_namespace = |namespace: &str| {
        // A section without a namespace applies to every robot, because launch files add the
        // namespace.
        let applicable = values.iter().filter(|(section_namespace, _)| {
            section_namespace.is_empty() || section_namespace == namespace
        });
        let latest: BTreeMap<_, _> = applicable.flat_map(|(_, values)| values).collect();
        let mut params = base.clone();
        latest.into_iter().try_for_each(|(name, value)| params.set(name, value)).map(|()| params)
    };

    let mut namespaces: BTreeSet<_> = sections.iter().map(Section::get_namespace).collect();
    if namespaces.len() > 1 && !sections.iter().any(|section| section.name == [NODE_NAME]) {
        namespaces.remove("");
    }
    let first = namespaces
        .pop_first()
        .ok_or(format!("has no `ros__parameters` under `{NODE_NAME}` or `/**`"))?;
    let params = resolve_namespace(&first)?;
    for namespace in namespaces {
        let other = resolve_namespace(&namespace)?;
        // Topics and frames may differ between robots; the simulator does not use them.
        let mut names = Params::TABLE.iter().filter(|spec| !spec.fixed).map(|spec| spec.name);
        if let Some(name) = names.find(|name| params.get(name) != other.get(name)) {
            Err(format!(
                "is ambiguous: `/{first}` and `/{namespace}` differ in `{name}`; keep one robot's section"
            ))?;
        }
    }
    Ok(params)
}

/// Collects the sections below `node`, whose accumulated node name is `name`.
fn collect_sections<'a>(
    node: &'a Node,
    name: &mut Vec<&'a str>,
    sections: &mut Vec<Section<'a>>,
) -> Result<(), String> {
    let matches_explorer = name.last().is_some_and(|&last| last == NODE_NAME || is_wildcard(last));
    for (key, value) in node.get_entries() {
        if &**key == "ros__parameters" {
            if matches_explorer
                && value.get_entries().is_empty()
                && value.as_text().is_some_and(|text| !text.is_empty())
            {
                return Err(format!(
                    "`ros__parameters` must contain `name: value` entries, not {value}"
                ));
            } else if matches_explorer && sections.len() == MAX_SECTIONS {
                return Err(format!(
                    "exceeds the limit of {MAX_SECTIONS} sections for the explorer"
                ));
            } else if matches_explorer {
                sections.push(Section { name: name.clone(), parameters: value });
            }
        } else if matches_explorer
            && (Params::find_spec(key).is_ok() || Params::is_misspelling(key, "ros__parameters"))
        {
            return Err(format!(
                "expected `ros__parameters` under `{}`, not `{key}`",
                name.join("/")
            ));
        } else {
            let length = name.len();
            name.extend(key.split('/').filter(|part| !part.is_empty()));
            collect_sections(value, name, sections)?;
            name.truncate(length);
        }
    }
    Ok(())
}

fn is_wildcard(part: &str) -> bool {
    matches!(part, "*" | "**")
}

/// Infers the type of a value as rcl does.
pub(super) fn to_parameter_value(node: &Node) -> Value {
    let value = match node {
        Node::Scalar { text, is_quoted: true } => Some(Value::String(text.to_string())),
        Node::Scalar { text, .. } if text.is_empty() => None,
        Node::Scalar { text, .. } => (node.as_bool().map(Value::Bool))
            .or_else(|| text.parse().ok().map(Value::Integer))
            .or_else(|| node.as_number().map(Value::Double))
            .or_else(|| Some(Value::String(text.to_string()))),
        _ => node.as_numbers().map(Value::DoubleArray),
    };
    value.unwrap_or_else(|| Value::Unsupported(node.to_string()))
}
