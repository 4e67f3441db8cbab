#include "outputs/checkpoint_store.hpp"

#include <algorithm>
#include <thread>

namespace frontier_explorer {
namespace {

using bridge::SaveOutcome;

constexpr std::chrono::duration<double> kJobPollPeriod{0.05};
constexpr std::chrono::seconds kShutdownSaveTimeout{8};

template <typename Result>
bool is_ready(const std::future<Result>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

void CheckpointStore::check_preconditions(const std::string& path) {
  context_.dispatch_event([&](auto& explorer) {
    explorer.handle_save_check(saver_client_.is_server_ready(Saver::Map),
                               has_parent_directory(path));
  });
}

void CheckpointStore::request_save(MissionFiles files) {
  jobs_.emplace_back(SaveJob{std::move(files), std::exchange(next_call_ids_, {})});
  start_polling();
}

void CheckpointStore::request_read(uint64_t id, const std::string& path) {
  jobs_.emplace_back(ReadJob{id, path});
  start_polling();
}

void CheckpointStore::wait_for_pending_jobs() {
  const auto deadline = SteadyClock::now() + kShutdownSaveTimeout;
  while (!jobs_.empty() && SteadyClock::now() < deadline) {
    std::this_thread::sleep_for(kJobPollPeriod);
    poll_jobs();
  }
  for (const auto& job : std::exchange(jobs_, {})) {
    if (const auto* save = std::get_if<SaveJob>(&job)) {
      RCLCPP_WARN(context_.node.get_logger(), "Shutting down before the save to %s is confirmed",
                  save->files.path.c_str());
    }
  }
}

void CheckpointStore::start_polling() {
  if (!poll_timer_) {
    poll_timer_ = context_.create_wall_timer(kJobPollPeriod.count(), [this] { poll_jobs(); });
  } else if (poll_timer_->is_canceled()) {
    poll_timer_->reset();
  }
  // After Ctrl-C on a whole stack, the savers exit soon.
  poll_jobs();
}

void CheckpointStore::poll_jobs() {
  while (!jobs_.empty()) {
    const auto event = std::visit([this](auto& job) { return advance_job(job); }, jobs_.front());
    if (!event) return;
    // The event's commands may add jobs.
    jobs_.pop_front();
    context_.dispatch_event(event);
  }
  poll_timer_->cancel();
}

NodeContext::Event CheckpointStore::advance_job(SaveJob& job) {
  const auto& path = job.files.path;
  if (!job.results) {
    if (job.files.keeps_previous) paths_to_keep_.insert(path);
    job.results.emplace();
    try {
      recover_checkpoint(path);
      for (const auto& entry : job.call_ids) saver_client_.request_save(entry.first, path);
    } catch (const std::exception& error) {
      RCLCPP_WARN(context_.node.get_logger(), "Cannot save to %s: %s", path.c_str(), error.what());
      for (const auto& entry : job.call_ids) {
        (*job.results)[entry.first] = {SaveOutcome::WriteFailed, false};
      }
    }
  }
  if (!job.commit.valid()) {
    job.results->merge(saver_client_.poll_results());
    if (job.results->size() < job.call_ids.size()) return nullptr;
    const auto is_saved = [](auto& entry) { return entry.second.outcome == SaveOutcome::Saved; };
    if (std::any_of(job.results->begin(), job.results->end(), is_saved)) {
      job.files.keeps_previous = paths_to_keep_.count(path) > 0;
      std::set<Saver> staged_savers;
      for (const auto& [saver, result] : *job.results) {
        if (result.is_staged) staged_savers.insert(saver);
      }
      job.commit = std::async(std::launch::async, commit_checkpoint, job.files, staged_savers);
    }
  }
  if (job.commit.valid()) {
    if (!is_ready(job.commit)) return nullptr;
    record_commit(job);
  }
  return [call_ids = job.call_ids, results = *job.results](auto& explorer) {
    for (const auto& [saver, id] : call_ids) {
      explorer.handle_save_result(id, results.at(saver).outcome);
    }
  };
}

void CheckpointStore::record_commit(SaveJob& job) {
  const auto& path = job.files.path;
  try {
    if (!job.commit.get()) (*job.results)[Saver::PoseGraph].outcome = SaveOutcome::Failed;
    paths_to_keep_.erase(path);
  } catch (const std::exception& error) {
    RCLCPP_WARN(context_.node.get_logger(), "Cannot write the checkpoint %s: %s", path.c_str(),
                error.what());
    // The files of a saver on another host are complete regardless.
    for (auto& [saver, result] : *job.results) {
      if (result.is_staged) result.outcome = SaveOutcome::WriteFailed;
    }
  }
}

NodeContext::Event CheckpointStore::advance_job(ReadJob& job) {
  if (!job.files.valid()) job.files = std::async(std::launch::async, read_checkpoint, job.path);
  if (!is_ready(job.files)) return nullptr;
  return [id = job.id, files = job.files.get()](auto& explorer) {
    explorer.handle_checkpoint(id, files);
  };
}

}  // namespace frontier_explorer
