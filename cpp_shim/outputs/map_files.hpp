// File operations on saved maps. A path has no extension: each saver appends its own.
#pragma once

#include <array>
#include <string>

namespace frontier_explorer {

/// Nav2's map saver writes `.pgm` and `.yaml`; slam_toolbox writes `.data` and `.posegraph`.
enum class Saver { Map, PoseGraph, TeamMap };

enum class StagingResult {
  Staged,
  /// The files are on another host, or this process may not rename them.
  Inaccessible,
  /// The saver reported success, but a file is truncated.
  Truncated,
};

/// The path that Nav2's map saver gets for `path`.
std::string get_map_url(Saver saver, const std::string& path);
std::array<const char*, 2> get_extensions(Saver saver);
/// Replaces a leading `~/` with this process's home directory.
std::string expand_tilde(const std::string& path);
/// The directory of `path`, which is `.` for a bare name.
std::string get_parent_directory(const std::string& path);
/// Whether the directory of `path` exists on this host.
bool has_parent_directory(const std::string& path);
/// Makes the `image` key of the YAML file `yaml_file` refer to `new_path` instead of `old_path`.
bool replace_image_name(const std::string& yaml_file, const std::string& old_path,
                        const std::string& new_path);
/// Prepares the files that `saver` wrote to `staging_path` for their renaming to `final_path`.
StagingResult prepare_staged_files(Saver saver, const std::string& staging_path,
                                   const std::string& final_path);
void remove_saved_files(Saver saver, const std::string& path);

}  // namespace frontier_explorer
