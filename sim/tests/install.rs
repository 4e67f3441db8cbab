//! Tests the installed package through the ament index. Run by `colcon test`.

use ament_rs::Ament;
use libloading::os::unix::{Library, RTLD_NOW};
use std::path::Path;
use std::process::Command;

const PACKAGE: &str = "frontier_explorer";

fn load_ament_index() -> Ament {
    Ament::new().expect("the workspace must be sourced")
}

#[test]
fn loads_registered_component_without_exporting_rust_symbols() {
    let (entry, prefix) = load_ament_index().get_resource(PACKAGE, "rclcpp_components").unwrap();
    let entry = String::from_utf8(entry.unwrap()).unwrap();
    let (plugin, file) = entry.trim().split_once(';').unwrap();
    assert_eq!(plugin, "frontier_explorer::FrontierExplorer");

    // SAFETY: loading only registers the plugin, and no symbol is called.
    unsafe {
        let library = Library::open(Some(Path::new(&prefix).join(file)), RTLD_NOW).unwrap();
        assert!(library.get::<*const ()>(b"rust_eh_personality").is_err());
    }
}

#[test]
fn runs_installed_command_with_each_installed_configuration() {
    let prefix = load_ament_index().find_package(PACKAGE).unwrap();
    let share = load_ament_index().get_package_share_directory(PACKAGE).unwrap();
    let working_directory = tempfile::tempdir().unwrap();
    for file in ["defaults.yaml", "classic.yaml"] {
        let output = Command::new(Path::new(&prefix).join("bin/frontier"))
            .args(["sim", "--json", "--set", "time_limit=5", "--params"])
            .arg(share.join("config").join(file))
            .current_dir(&working_directory)
            .output()
            .unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["reason"], "time_limit");
    }
}
