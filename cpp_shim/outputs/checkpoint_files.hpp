// Replaces the files of a checkpoint as one set, and reads them.
//
// All files are written and synced under the staging path. The rename that creates the staged
// mission file commits them. Only then are they renamed to the final path, the mission file last,
// so whoever finds a staged mission file completes the renames. A kill or a power cut at any moment
// therefore leaves the old set or the new one.
//
// These functions block, need no node, and throw `std::filesystem::filesystem_error`.
#pragma once

#include <set>
#include <string>

#include "convert.hpp"
#include "outputs/map_files.hpp"

namespace frontier_explorer {

struct MissionFiles {
  std::string path, checkpoint, report;
  /// Copies the files that the commit replaces to `<path>.previous`.
  bool keeps_previous;
};

std::string get_staging_path(const std::string& path);
/// Completes an interrupted commit, and removes the files of a save that was not committed.
void recover_checkpoint(const std::string& path);
/// Commits `files` and the staged files of `savers`. Returns false if it kept the earlier mission
/// file, because that has a pose graph and this save has none.
bool commit_checkpoint(const MissionFiles& files, const std::set<Saver>& savers);
/// Does not throw: the result has the error.
bridge::CheckpointFiles read_checkpoint(const std::string& path);

}  // namespace frontier_explorer
