#include <geometry_msgs/msg/point_stamped.hpp>
#include <pluginlib/class_list_macros.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rviz_common/display_context.hpp>
#include <rviz_common/render_panel.hpp>
#include <rviz_common/ros_integration/ros_node_abstraction_iface.hpp>
#include <rviz_common/tool.hpp>
#include <rviz_common/view_controller.hpp>
#include <rviz_common/viewport_mouse_event.hpp>
#include <rviz_rendering/viewport_projection_finder.hpp>

namespace frontier_explorer_rviz {

/// Publishes a click on the plane z = 0 on `clicked_point`. RViz's Publish Point tool needs a
/// rendered object under the cursor, and a boundary mostly lies outside the map so far.
class GroundPointTool : public rviz_common::Tool {
 public:
  void onInitialize() override {
    node_ = context_->getRosNodeAbstraction().lock()->get_raw_node();
    publisher_ = node_->create_publisher<geometry_msgs::msg::PointStamped>("clicked_point", 10);
    setCursor(Qt::CrossCursor);
  }

  void activate() override { setStatus("<b>Left-Click:</b> Add a vertex."); }
  void deactivate() override {}

  int processMouseEvent(rviz_common::ViewportMouseEvent& event) override {
    if (event.leftUp()) {
      publish_point(event);
    } else if (!event.left() && event.panel->getViewController()) {
      // The other buttons and the wheel still pan and zoom.
      event.panel->getViewController()->handleMouseEvent(event);
    }
    return 0;
  }

 private:
  void publish_point(const rviz_common::ViewportMouseEvent& event) {
    const auto [is_on_plane, position] =
        rviz_rendering::ViewportProjectionFinder().getViewportPointProjectionOnXYPlane(
            event.panel->getRenderWindow(), event.x, event.y);
    if (!is_on_plane) return;
    geometry_msgs::msg::PointStamped message;
    message.header.set__frame_id(context_->getFixedFrame().toStdString()).set__stamp(node_->now());
    message.point.set__x(position.x).set__y(position.y);
    publisher_->publish(message);
  }

  rclcpp::Node::SharedPtr node_;
  rclcpp::Publisher<geometry_msgs::msg::PointStamped>::SharedPtr publisher_;
};

}  // namespace frontier_explorer_rviz

PLUGINLIB_EXPORT_CLASS(frontier_explorer_rviz::GroundPointTool, rviz_common::Tool)
