//! Generates and compiles the C++ side of the bridge.

fn main() {
    println!("cargo:rerun-if-changed=src/bridge.rs");
    #[cfg(feature = "bridge")]
    {
        let mut build = cxx_build::bridge("src/bridge.rs");
        if cfg!(feature = "bridge-test") {
            println!("cargo:rerun-if-changed=tests/bridge/caller.cpp");
            build.file("tests/bridge/caller.cpp").opt_level(0);
        }
        build.std("c++17").compile("frontier_explorer_bridge");
    }
}
