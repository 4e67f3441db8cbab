//! Checks the dependency direction between the library's modules.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may import only modules of earlier layers. `bridge` uses the public API alone.
const LAYERS: [&[&str]; 11] = [
    &["geometry"],
    &["api"],
    &["params"],
    &["robot"],
    &["map"],
    &["analysis"],
    &["context"],
    &["strategy", "navigation"],
    &["coordination"],
    &["exploration"],
    &["mission"],
];
const EXEMPT_MODULES: [&str; 3] = ["lib", "bridge", "test_support"];

fn list_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| list_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

fn find_layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

/// The imports in `source` that `module` may not have. Imports through the crate root are among
/// them, since they hide the module that they come from.
fn find_violations(module: &str, source: &str, depth: usize) -> Vec<String> {
    let layer = find_layer(module).unwrap_or_else(|| panic!("add `{module}` to LAYERS"));
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = code.replace(&"super::".repeat(depth), "crate::").replace("pub(crate)", "");
    let imports = code.split("crate::").skip(1).map(|path| {
        path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_string()
    });
    imports.filter(|name| name != module && find_layer(name).map_or(true, |l| l >= layer)).collect()
}

#[test]
fn modules_import_only_earlier_layers() {
    for path in list_files(Path::new("src")) {
        let relative = path.strip_prefix("src").unwrap().with_extension("");
        let names: Vec<_> = relative.iter().map(|name| name.to_str().unwrap()).collect();
        if !EXEMPT_MODULES.contains(&names[0]) && names.last() != Some(&"tests") {
            let depth = names.iter().filter(|&&name| name != "mod").count();
            let violations = find_violations(names[0], &fs::read_to_string(&path).unwrap(), depth);
            assert!(violations.is_empty(), "{} imports {violations:?}", path.display());
        }
    }
}

#[test]
fn detects_each_kind_of_forbidden_import() {
    let source = "use crate::map::Cell; use crate::navigation::Failure; use crate::Explorer; \
                  use super::super::mission::Explorer;";
    assert_eq!(find_violations("strategy", source, 2), ["navigation", "Explorer", "mission"]);
}
