//! The reasons for rejecting an input.

/// A rejected input. The previous state remains in effect.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A malformed grid or patch, with the cause.
    #[error("grid refused: {0}")]
    Grid(String),
    /// A malformed scan, with the cause.
    #[error("scan refused: {0}")]
    Scan(String),
    /// A malformed message of a teammate, with the cause.
    #[error("team message refused: {0}")]
    TeamMessage(String),
    /// A value that a parameter does not allow.
    #[error("parameter `{name}` {problem}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// The allowed values and the given one.
        problem: String,
    },
    /// A name that is not in the parameter table.
    #[error("unknown parameter `{name}`; the nearest is `{nearest}`")]
    UnknownParameter {
        /// The name as given.
        name: String,
        /// The most similar parameter name.
        nearest: &'static str,
    },
    /// A file from which a mission cannot be resumed.
    #[error("cannot resume: {file} {problem}")]
    Checkpoint {
        /// The path of the file.
        file: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A second request to save before the first has ended.
    #[error("the previous request to save is still in progress")]
    SaveInProgress,
    /// A request that requires an active node.
    #[error("the explorer is not active")]
    Inactive,
}
