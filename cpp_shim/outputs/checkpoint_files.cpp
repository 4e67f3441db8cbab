#include "outputs/checkpoint_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <vector>

namespace frontier_explorer {
namespace {

namespace fs = std::filesystem;

constexpr char kMissionSuffix[] = ".mission.json";
constexpr char kReportSuffix[] = ".report.html";
/// The mission file before its commit.
constexpr char kUncommittedSuffix[] = ".tmp";
/// All but the mission file.
constexpr std::array kContentSuffixes{".data",     ".posegraph", ".pgm",       ".yaml",
                                      ".team.pgm", ".team.yaml", kReportSuffix};

[[noreturn]] void throw_file_error(const char* operation, const std::string& file) {
  throw fs::filesystem_error(operation, file, std::error_code(errno, std::generic_category()));
}

void sync_to_disk(const std::string& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_file_error("cannot open", file);
  // EINVAL: this file system cannot sync a directory.
  const bool is_synced = fsync(descriptor) == 0 || errno == EINVAL;
  close(descriptor);
  if (!is_synced) throw_file_error("cannot sync", file);
}

void write_file(const std::string& file, const std::string& content) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << content << std::flush)) throw_file_error("cannot write", file);
}

/// Passes each chunk of `file` to `consume`, until that returns false.
void read_chunks(const std::string& file,
                 const std::function<bool(rust::Slice<const uint8_t>)>& consume) {
  // Throws unless it is a regular file. Opening a FIFO would block.
  (void)fs::file_size(file);
  std::ifstream stream(file, std::ios::binary);
  std::vector<uint8_t> buffer(1 << 16);
  while (stream) {
    stream.read(reinterpret_cast<char*>(buffer.data()), static_cast<long>(buffer.size()));
    if (!consume({buffer.data(), static_cast<size_t>(stream.gcount())})) return;
  }
  if (!stream.eof()) throw_file_error("cannot read", file);
}

rust::Vec<uint8_t> read_mission_file(const std::string& path) {
  rust::Vec<uint8_t> bytes;
  read_chunks(path + kMissionSuffix, [&](auto chunk) {
    std::copy(chunk.begin(), chunk.end(), std::back_inserter(bytes));
    return bytes.size() <= bridge::get_max_mission_bytes();
  });
  return bytes;
}

uint32_t compute_checksum(const std::string& file) {
  uint32_t checksum = 0;
  read_chunks(file, [&](auto chunk) {
    checksum = bridge::update_checksum(checksum, chunk);
    return true;
  });
  return checksum;
}

void copy_to_previous(const std::string& path) {
  std::vector suffixes(kContentSuffixes.begin(), kContentSuffixes.end());
  suffixes.push_back(kMissionSuffix);
  const auto exists = [&](const char* suffix) { return fs::exists(path + suffix); };
  if (std::none_of(suffixes.begin(), suffixes.end(), exists)) return;
  const auto previous_path = path + ".previous";
  for (const char* suffix : suffixes) {
    const auto source = path + suffix, target = previous_path + suffix;
    fs::remove(target);
    if (!exists(suffix)) continue;
    // A link costs no time, but the YAML file is edited and some file systems have no links.
    const bool is_yaml = fs::path(source).extension() == ".yaml";
    if (is_yaml || link(source.c_str(), target.c_str()) != 0) fs::copy_file(source, target);
    if (is_yaml)
      replace_image_name(target, fs::path(source).replace_extension(),
                         fs::path(target).replace_extension());
    sync_to_disk(target);
  }
}

void rename_staged_files(const std::string& path) {
  const auto rename_if_staged = [&](const char* suffix) {
    const auto source = get_staging_path(path) + suffix;
    if (fs::exists(source)) fs::rename(source, path + suffix);
  };
  std::for_each(kContentSuffixes.begin(), kContentSuffixes.end(), rename_if_staged);
  sync_to_disk(get_parent_directory(path));
  rename_if_staged(kMissionSuffix);
  sync_to_disk(get_parent_directory(path));
}

void complete_interrupted_commit(const std::string& path) {
  std::error_code ignored_error;
  if (fs::exists(get_staging_path(path) + kMissionSuffix, ignored_error)) rename_staged_files(path);
}

}  // namespace

std::string get_staging_path(const std::string& path) { return path + ".partial"; }

void recover_checkpoint(const std::string& path) {
  complete_interrupted_commit(path);
  std::error_code ignored_error;
  for (const char* suffix : kContentSuffixes) {
    fs::remove(get_staging_path(path) + suffix, ignored_error);
  }
  fs::remove(get_staging_path(path) + kUncommittedSuffix, ignored_error);
}

bool commit_checkpoint(const MissionFiles& files, const std::set<Saver>& savers) {
  const auto staging_path = get_staging_path(files.path);
  // A saver that has timed out may have written since.
  for (const auto saver : {Saver::Map, Saver::PoseGraph, Saver::TeamMap}) {
    if (!savers.count(saver)) remove_saved_files(saver, staging_path);
  }
  const auto [data, graph] = get_extensions(Saver::PoseGraph);
  auto mission = files.checkpoint;
  bool replaces_mission = true;
  if (savers.count(Saver::PoseGraph)) {
    mission = std::string(bridge::add_pose_graph(
        mission, {compute_checksum(staging_path + data), compute_checksum(staging_path + graph)}));
  } else if (!files.keeps_previous && fs::exists(files.path + kMissionSuffix)) {
    const auto earlier = read_mission_file(files.path);
    replaces_mission = !bridge::refers_to_pose_graph({earlier.data(), earlier.size()});
  }
  write_file(staging_path + kReportSuffix, files.report);
  for (const char* suffix : kContentSuffixes) {
    if (fs::exists(staging_path + suffix)) sync_to_disk(staging_path + suffix);
  }
  if (files.keeps_previous) copy_to_previous(files.path);
  if (replaces_mission) {
    write_file(staging_path + kUncommittedSuffix, mission);
    sync_to_disk(staging_path + kUncommittedSuffix);
    sync_to_disk(get_parent_directory(files.path));
    fs::rename(staging_path + kUncommittedSuffix, staging_path + kMissionSuffix);
    sync_to_disk(get_parent_directory(files.path));
  }
  rename_staged_files(files.path);
  return replaces_mission;
}

bridge::CheckpointFiles read_checkpoint(const std::string& path) {
  bridge::CheckpointFiles files{};
  try {
    complete_interrupted_commit(path);
    files.mission = read_mission_file(path);
  } catch (const fs::filesystem_error& error) {
    files.error = rust::String::lossy(error.code().message());
    return files;
  }
  const auto extensions = get_extensions(Saver::PoseGraph);
  for (size_t index = 0; index < extensions.size(); ++index) {
    try {
      files.pose_graph_checksums[index] = compute_checksum(path + extensions[index]);
    } catch (const fs::filesystem_error&) {
      files.pose_graph_checksums[index] = -1;
    }
  }
  return files;
}

}  // namespace frontier_explorer
