//! The inputs and outputs of the library.

pub(crate) mod command;
mod command_queue;
pub(crate) mod error;
pub(crate) mod event;
pub(crate) mod grid;
pub(crate) mod scan;
pub(crate) mod status;
pub(crate) mod team;

pub(crate) use self::{
    command::*, command_queue::*, error::*, event::*, grid::*, scan::*, status::*, team::*,
};

/// A reason with the detail that tells the operator what to check.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cause {
    pub(crate) reason: Reason,
    pub(crate) detail: String,
}

impl Cause {
    pub(crate) fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into() }
    }
}
