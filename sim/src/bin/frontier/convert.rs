//! `frontier convert`: converts a parameter file of explore_lite.

use crate::output::print_stdout;
use crate::Result;
use frontier_sim::convert_explore_lite_file;
use std::path::PathBuf;

/// Print the equivalent of a parameter file of explore_lite
#[derive(clap::Args)]
pub(crate) struct ConvertArgs {
    /// explore_lite's parameter file
    #[arg(value_name = "PARAMS.yaml")]
    file: PathBuf,
}

impl ConvertArgs {
    pub(crate) fn run(self) -> Result {
        Ok(print_stdout(convert_explore_lite_file(&self.file)?.trim_end())?)
    }
}
