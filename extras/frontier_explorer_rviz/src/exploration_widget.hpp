#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QWidget>
#include <memory>

#include "boundary_editor.hpp"
#include "explorer_client.hpp"
#include "status_view.hpp"

namespace frontier_explorer_rviz {

/// The content of the panel. It does not depend on RViz, so its tests need no OpenGL.
class ExplorationWidget : public QWidget {
 public:
  struct Options {
    std::function<void(bool)> on_drawing_changed = [](bool) {};
    std::function<void()> on_name_edited = [] {};
    std::chrono::milliseconds response_timeout = std::chrono::seconds(5);
  };

  ExplorationWidget(rclcpp::Node::SharedPtr node, Options options);

  QString get_explorer_name() const { return explorer_name_; }
  /// `name` is the explorer's node name, absolute or relative to the namespace of `node`.
  void set_explorer_name(const QString& name);

 private:
  QPushButton* create_command_button(const QString& text, Command command);
  void submit_boundary(const std::vector<double>& coordinates);
  /// Shows that a request is pending, and returns the callback that shows its outcome.
  ExplorerClient::ResponseCallback begin_request(const QString& title);
  void process_messages();

  const rclcpp::Node::SharedPtr node_;
  const Options options_;
  const rclcpp::CallbackGroup::SharedPtr callback_group_;
  /// Spun by a Qt timer, so that every callback runs in the GUI thread.
  rclcpp::executors::SingleThreadedExecutor executor_;
  QString explorer_name_;
  /// Null if `explorer_name_` is invalid.
  std::unique_ptr<ExplorerClient> client_;
  QLineEdit* const name_edit_;
  StatusView* const status_view_;
  QWidget* const controls_;
  QPushButton* const start_button_;
  QLabel* const response_label_;
  BoundaryEditor* const boundary_editor_;
};

}  // namespace frontier_explorer_rviz
