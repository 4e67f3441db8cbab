// Executes the commands that save and read checkpoints.
#pragma once

#include <deque>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <variant>

#include "node_context.hpp"
#include "outputs/checkpoint_files.hpp"
#include "outputs/map_saver_client.hpp"

namespace frontier_explorer {

/// Runs one job at a time, so that no job renames or reads files that another is writing. A save
/// calls the savers and then commits their files with the mission's. Files are synced and read in a
/// worker thread, since that can take longer than the lifecycle manager's bond allows.
class CheckpointStore {
 public:
  explicit CheckpointStore(const NodeContext& context) : context_(context) {}

  /// Causes one `handle_save_check`.
  void check_preconditions(const std::string& path);
  /// Adds a saver to the next save. Causes exactly one `handle_save_result` with `id`.
  void add_saver(Saver saver, uint64_t id) { next_call_ids_[saver] = id; }
  void request_save(MissionFiles files);
  /// Causes exactly one `handle_checkpoint` with `id`.
  void request_read(uint64_t id, const std::string& path);
  /// Blocks for up to 8 s, since `ros2 launch` sends SIGKILL 10 s after SIGINT.
  void wait_for_pending_jobs();

 private:
  struct SaveJob {
    MissionFiles files;
    std::map<Saver, uint64_t> call_ids;
    /// Unset until the savers are called.
    std::optional<SaverResults> results = {};
    std::future<bool> commit = {};
  };
  struct ReadJob {
    uint64_t id;
    std::string path;
    std::future<bridge::CheckpointFiles> files = {};
  };

  void start_polling();
  void poll_jobs();
  /// Each returns the event that reports the job's result, or null while the job is running.
  NodeContext::Event advance_job(SaveJob& job);
  NodeContext::Event advance_job(ReadJob& job);
  void record_commit(SaveJob& job);

  const NodeContext& context_;
  MapSaverClient saver_client_{context_};
  std::map<Saver, uint64_t> next_call_ids_;
  std::deque<std::variant<SaveJob, ReadJob>> jobs_;
  /// The paths whose `keeps_previous` has not been executed, because that save failed.
  std::set<std::string> paths_to_keep_;
  /// Runs only while a job is pending.
  Timer poll_timer_;
};

}  // namespace frontier_explorer
