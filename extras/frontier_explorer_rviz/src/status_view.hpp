#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QWidget>
#include <frontier_explorer/msg/exploration_status.hpp>

namespace frontier_explorer_rviz {

/// Shows the state, the reason and the progress of a mission.
class StatusView : public QWidget {
 public:
  StatusView();

  void show_status(const frontier_explorer::msg::ExplorationStatus& status);
  /// Replaces the status, so that an outdated one is not taken for the current one.
  void show_disconnected(const QString& cause);

 private:
  QLabel* const state_label_;
  QLabel* const detail_label_;
  QProgressBar* const progress_bar_;
  QLabel* const totals_label_;
  QLabel* const save_label_;
};

}  // namespace frontier_explorer_rviz
