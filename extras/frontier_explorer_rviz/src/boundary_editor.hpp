#pragma once

#include <QGroupBox>
#include <QLabel>
#include <QPushButton>
#include <functional>
#include <geometry_msgs/msg/point_stamped.hpp>
#include <rclcpp/rclcpp.hpp>
#include <string>
#include <vector>
#include <visualization_msgs/msg/marker_array.hpp>

namespace frontier_explorer_rviz {

/// Collects the vertices of a boundary from `clicked_point`, and previews the polygon.
class BoundaryEditor : public QGroupBox {
 public:
  struct Callbacks {
    /// Gets x, y pairs, or none to remove the boundary.
    std::function<void(const std::vector<double>&)> on_submit;
    std::function<void(bool)> on_drawing_changed;
  };

  BoundaryEditor(rclcpp::Node& node, const rclcpp::CallbackGroup::SharedPtr& callback_group,
                 Callbacks callbacks);

  /// The explorer's map frame, or empty while it is not known. A change discards the vertices.
  void set_map_frame(const std::string& map_frame);
  /// Discards the vertices.
  void stop_drawing() { draw_button_->setChecked(false); }

 private:
  void add_vertex(const geometry_msgs::msg::PointStamped& point);
  void submit_vertices();
  void update_view();
  void publish_preview();

  const Callbacks callbacks_;
  QPushButton* const draw_button_;
  QPushButton* const undo_button_;
  QPushButton* const apply_button_;
  QLabel* const hint_label_;
  std::string map_frame_;
  std::vector<geometry_msgs::msg::Point> vertices_;
  rclcpp::Subscription<geometry_msgs::msg::PointStamped>::SharedPtr point_subscription_;
  rclcpp::Publisher<visualization_msgs::msg::MarkerArray>::SharedPtr preview_publisher_;
};

}  // namespace frontier_explorer_rviz
