#include "outputs/map_files.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace frontier_explorer {

namespace fs = std::filesystem;

std::string get_map_url(Saver saver, const std::string& path) {
  return saver == Saver::TeamMap ? path + ".team" : path;
}

std::array<const char*, 2> get_extensions(Saver saver) {
  if (saver == Saver::TeamMap) return {".team.pgm", ".team.yaml"};
  if (saver == Saver::Map) return {".pgm", ".yaml"};
  return {".data", ".posegraph"};
}

std::string expand_tilde(const std::string& path) {
  const char* home_directory = std::getenv("HOME");
  return home_directory && path.rfind("~/", 0) == 0 ? home_directory + path.substr(1) : path;
}

std::string get_parent_directory(const std::string& path) {
  const auto directory = fs::path(path).parent_path();
  return directory.empty() ? "." : directory;
}

bool has_parent_directory(const std::string& path) {
  std::error_code ignored_error;
  return fs::is_directory(get_parent_directory(path), ignored_error);
}

bool replace_image_name(const std::string& yaml_file, const std::string& old_path,
                        const std::string& new_path) {
  const auto old_name = fs::path(old_path + ".pgm").filename().string();
  const auto new_name = fs::path(new_path + ".pgm").filename().string();
  std::fstream file(yaml_file, std::ios::in);
  std::string yaml(std::istreambuf_iterator<char>(file), {});
  file.close();
  const auto name_index = yaml.find(old_name);
  if (name_index == std::string::npos) return false;
  file.open(yaml_file, std::ios::out);
  file << yaml.replace(name_index, old_name.size(), new_name) << std::flush;
  return file.good();
}

StagingResult prepare_staged_files(Saver saver, const std::string& staging_path,
                                   const std::string& final_path) {
  for (const char* extension : get_extensions(saver)) {
    std::error_code error;
    if (fs::file_size(staging_path + extension, error) == 0) return StagingResult::Truncated;
    if (error) return StagingResult::Inaccessible;
  }
  const auto staging_url = get_map_url(saver, staging_path);
  const bool is_ready =
      access(get_parent_directory(final_path).c_str(), W_OK) == 0 &&
      (saver == Saver::PoseGraph ||
       replace_image_name(staging_url + ".yaml", staging_url, get_map_url(saver, final_path)));
  return is_ready ? StagingResult::Staged : StagingResult::Inaccessible;
}

void remove_saved_files(Saver saver, const std::string& path) {
  std::error_code ignored_error;
  for (const char* extension : get_extensions(saver)) fs::remove(path + extension, ignored_error);
}

}  // namespace frontier_explorer
