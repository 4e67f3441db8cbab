//! The options that the subcommands share.

use crate::Result;
use frontier_explorer::{Params, Pose};
use frontier_sim::{assign_param, load_params, FileError, InFile};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Parameters and output")]
pub(crate) struct CommonArgs {
    /// The node's parameter file
    #[arg(long, value_name = "FILE")]
    pub(crate) params: Option<PathBuf>,
    /// Set a parameter, overriding the file; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Print JSON, and draw only what --picture asks for
    #[arg(long)]
    pub(crate) json: bool,
    /// Write this .png file, or for `sim` .gif file, instead of the default; may be repeated
    #[arg(long, value_name = "FILE")]
    picture: Vec<PathBuf>,
    /// Write no image
    #[arg(long, conflicts_with = "picture")]
    no_picture: bool,
}

impl CommonArgs {
    /// Applies the parameter file and then each `--set` assignment to `params`.
    pub(crate) fn resolve_params(&self, mut params: Params) -> Result<Params> {
        if let Some(file) = &self.params {
            let warnings;
            (params, warnings) = load_params(file, params)?;
            warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        }
        for assignment in &self.set {
            assign_param(&mut params, assignment)
                .map_err(|cause| format!("--set {assignment:.60}: {cause}"))?;
        }
        params.validate()?;
        // The command has neither a battery nor a SLAM that could load a checkpoint.
        Ok(Params { resume: false, min_battery_percent: 0.0, ..params })
    }

    /// Whether the command line sets this parameter.
    pub(crate) fn has_assignment(&self, name: &str) -> bool {
        self.set.iter().any(|line| line.split([':', '=']).next().map(str::trim) == Some(name))
    }

    /// Returns the `--picture` paths, or by default `stem` with each of the `extensions`.
    pub(crate) fn resolve_image_paths(
        &self,
        stem: &str,
        extensions: &[&str],
        inputs: &[PathBuf],
    ) -> Result<Vec<PathBuf>> {
        let mut paths = self.picture.clone();
        if paths.is_empty() && !self.json && !self.no_picture {
            paths = extensions
                .iter()
                .map(|extension| Path::new(stem).with_extension(extension))
                .collect();
        }
        for path in &paths {
            if !extensions.iter().any(|extension| has_extension(path, extension)) {
                Err(format!("the --picture file name must end in .{}", extensions.join(" or .")))
                    .in_file(path)?
            }
            validate_output_path(path, inputs)?;
        }
        Ok(paths)
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Rejects an output path whose directory does not exist or that would overwrite an input.
pub(crate) fn validate_output_path(path: &Path, inputs: &[PathBuf]) -> Result<(), FileError> {
    let is_same_file = |input: &PathBuf| {
        path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| input == path))
    };
    if !path.with_file_name(".").is_dir() {
        Err("its directory does not exist").in_file(path)
    } else if inputs.iter().any(is_same_file) {
        Err("is an input of this command; choose another output path").in_file(path)
    } else {
        Ok(())
    }
}

/// Parses `X,Y` or `X,Y,YAW`.
pub(crate) fn parse_pose(text: &str) -> Result<Pose, &'static str> {
    let parts = text.trim_matches(['[', ']', '(', ')', ' ']).split(',');
    match parts.map(parse_number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, y]) => Ok(Pose::new(x, y, 0.0)),
        Some(&[x, y, yaw]) => Ok(Pose::new(x, y, yaw)),
        _ => Err("expected X,Y or X,Y,YAW in metres and radians, such as 1.5,-2,0"),
    }
}

pub(crate) fn parse_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
