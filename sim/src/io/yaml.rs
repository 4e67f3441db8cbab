//! Parses YAML into a tree of untyped scalars, because map_server and rcl infer types differently.

use crate::{read_text, FileError, InFile};
use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::rc::Rc;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MAX_DEPTH: usize = 32;
/// The maximum size of a file's content after alias expansion.
const MAX_EXPANDED_BYTES: usize = 4 << 20;

/// A YAML value. Clones share their content, so an alias allocates nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Scalar {
        text: Rc<str>,
        is_quoted: bool,
    },
    List(Rc<[Node]>),
    /// Entries in file order, including duplicate keys.
    Map(Rc<[(Rc<str>, Node)]>),
}

impl Node {
    pub(crate) fn as_text(&self) -> Option<&str> {
        match self {
            Self::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_number(&self) -> Option<f64> {
        self.as_text()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub(crate) fn as_numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::List(items) => items.iter().map(Self::as_number).collect(),
            _ => None,
        }
    }

    /// Accepts the boolean literals of YAML 1.1, which ROS uses.
    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self.as_text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => Some(true),
            "false" | "no" | "off" | "n" => Some(false),
            _ => None,
        }
    }

    /// Returns the entries of a mapping, or an empty slice for any other node.
    pub(crate) fn get_entries(&self) -> &[(Rc<str>, Node)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }
}

/// A short description for error messages.
impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar { text, .. } if text.is_empty() => formatter.write_str("an empty value"),
            Self::Scalar { text, .. } => write!(formatter, "`{text:.60}`"),
            Self::List(items) => match items.iter().find(|item| item.as_number().is_none()) {
                Some(item) => write!(formatter, "a list that contains {item}"),
                None => write!(formatter, "a list of {} numbers", items.len()),
            },
            Self::Map(_) => formatter.write_str("a mapping"),
        }
    }
}

/// Reads the entries of all documents in a file into one mapping.
pub(crate) fn read_file(path: &Path) -> Result<Node, FileError> {
    let text = read_text(path)?;
    let documents = parse_documents(&text).in_file(path)?;
    let entries: Rc<[_]> = documents.iter().flat_map(Node::get_entries).cloned().collect();
    if entries.is_empty() && !documents.is_empty() {
        return Err("contains no `key: value` entries").in_file(path);
    }
    Ok(Node::Map(entries))
}

/// Parses every document in `text`.
pub(crate) fn parse_documents(text: &str) -> Result<Vec<Node>, String> {
    // Text copied from a web page can contain no-break spaces, which YAML treats as part of a key.
    let has_no_break_space = |line: &str| {
        let line = line.split('#').next().unwrap_or_default().trim_start_matches(' ');
        line.starts_with('\u{a0}') || line.contains(":\u{a0}")
    };
    if let Some(index) = text.lines().position(has_no_break_space) {
        return Err(format!(
            "line {}: has a no-break space (U+00A0); replace it with an ASCII space",
            index + 1
        ));
    }
    let parser = Parser::new_from_str(text);
    let mut builder = TreeBuilder { parser, anchors: HashMap::new(), expanded_bytes: 0, line: 1 };
    let documents: Result<_, _> =
        std::iter::from_fn(|| builder.parse_node(0).transpose()).collect();
    documents.map_err(|cause| format!("line {}: {cause}", builder.line))
}

struct TreeBuilder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, Node>,
    expanded_bytes: usize,
    line: usize,
}

impl TreeBuilder<'_> {
    /// Parses the next node. Returns `None` at the end of the collection or the file.
    fn parse_node(&mut self, depth: usize) -> Result<Option<Node>, String> {
        let (node, anchor) = match self.read_event()? {
            Event::Scalar(text, style, anchor, tag) => {
                self.count_size(text.len(), depth)?;
                let is_quoted =
                    style != TScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                (Node::Scalar { text: text.into(), is_quoted }, anchor)
            }
            Event::SequenceStart(anchor, _) => {
                (Node::List(self.parse_children(depth)?.into()), anchor)
            }
            Event::MappingStart(anchor, _) => (build_mapping(&self.parse_children(depth)?), anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or("an alias refers to itself")?.clone();
                self.count_alias_size(&node, depth)?;
                return Ok(Some(node));
            }
            _ => return Ok(None),
        };
        self.anchors.insert(anchor, node.clone());
        Ok(Some(node))
    }

    fn parse_children(&mut self, depth: usize) -> Result<Vec<Node>, String> {
        self.count_size(0, depth)?;
        std::iter::from_fn(|| self.parse_node(depth + 1).transpose()).collect()
    }

    fn read_event(&mut self) -> Result<Event, String> {
        loop {
            let (event, marker) = self.parser.next_token().map_err(|error| {
                self.line = error.marker().line();
                format!("not valid YAML: {}", error.info())
            })?;
            self.line = marker.line();
            if !matches!(event, Event::StreamStart | Event::DocumentStart | Event::DocumentEnd) {
                return Ok(event);
            }
        }
    }

    /// Adds the expanded size of an aliased node to the total.
    fn count_alias_size(&mut self, node: &Node, depth: usize) -> Result<(), String> {
        self.count_size(node.as_text().map_or(0, str::len), depth)?;
        if let Node::List(items) = node {
            items.iter().try_for_each(|item| self.count_alias_size(item, depth + 1))?;
        }
        node.get_entries().iter().try_for_each(|(key, value)| {
            self.count_size(key.len(), depth)?;
            self.count_alias_size(value, depth + 1)
        })
    }

    fn count_size(&mut self, bytes: usize, depth: usize) -> Result<(), String> {
        self.expanded_bytes += bytes + 1;
        if depth > MAX_DEPTH {
            Err(format!("nesting exceeds the limit of {MAX_DEPTH} levels"))
        } else if self.expanded_bytes > MAX_EXPANDED_BYTES {
            Err(format!("alias expansion exceeds the limit of {} MiB", MAX_EXPANDED_BYTES >> 20))
        } else {
            Ok(())
        }
    }
}

/// Pairs keys with values. Entries from a merge key (`<<`) come first, so that explicit entries
/// override them.
fn build_mapping(children: &[Node]) -> Node {
    let (mut merged, mut explicit) = (Vec::new(), Vec::new());
    for pair in children.chunks_exact(2) {
        match (pair[0].as_text().unwrap_or_default(), &pair[1]) {
            ("<<", Node::List(maps)) => {
                merged.extend(maps.iter().rev().flat_map(Node::get_entries))
            }
            ("<<", map) => merged.extend(map.get_entries()),
            (key, value) => explicit.push((key.into(), value.clone())),
        }
    }
    Node::Map(merged.into_iter().cloned().chain(explicit).collect())
}
