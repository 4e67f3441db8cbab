#include "inputs/grid_subscriptions.hpp"

#include <map_msgs/msg/occupancy_grid_update.hpp>

namespace frontier_explorer {
namespace {

/// Deserializes every message into the same instance. For a large grid, the page faults of a new
/// allocation cost more than reading the cells.
template <typename Message>
class ReusedMessageStrategy
    : public rclcpp::message_memory_strategy::MessageMemoryStrategy<Message> {
 public:
  /// Reserves address space only. Small grids stay within the first part, which has small pages.
  ReusedMessageStrategy() {
    constexpr size_t kReservedCells = 128 << 20, kSmallGridCells = 8 << 20;
    message_->data.reserve(kReservedCells);
    const auto address = reinterpret_cast<size_t>(message_->data.data());
    bridge::request_huge_pages(address + kSmallGridCells, kReservedCells - kSmallGridCells);
  }

  std::shared_ptr<Message> borrow_message() override { return message_; }

 private:
  std::shared_ptr<Message> message_ = std::make_shared<Message>();
};

}  // namespace

GridSubscriptions::GridSubscriptions(const NodeContext& context, PoseListener& pose_listener)
    : context_(context.create_child()),
      pose_listener_(pose_listener),
      memory_strategy_(std::make_shared<ReusedMessageStrategy<OccupancyGrid>>()) {
  using bridge::Layer;
  // The map is last, so that latched constraints usually arrive before it causes a goal.
  for (const auto layer : {Layer::Keepout, Layer::Costmap, Layer::Map}) {
    subscribe_to_grid(layer);
    if (layer != Layer::Keepout && !get_topic(layer).empty()) subscribe_to_patches(layer);
  }
}

const std::string& GridSubscriptions::get_topic(bridge::Layer layer) const {
  if (layer == bridge::Layer::Map) return context_.names.map_topic;
  if (layer == bridge::Layer::Costmap) return context_.names.costmap_topic;
  return context_.names.keepout_topic;
}

void GridSubscriptions::subscribe_to_grid(bridge::Layer layer) {
  const auto& topic = get_topic(layer);
  if (topic.empty()) return;
  rclcpp::SubscriptionOptions options;
  options.event_callbacks.incompatible_qos_callback = context_.guard.wrap_callback(
      [this, topic, layer](rclcpp::QOSRequestedIncompatibleQoSInfo& info) {
        const auto policy = rclcpp::qos_policy_name_from_kind(info.last_policy_kind);
        RCLCPP_WARN(context_.node.get_logger(),
                    "Ignoring a publisher of `%s` with an incompatible %s: "
                    "it must be reliable and transient local",
                    topic.c_str(), policy.c_str());
        if (layer != bridge::Layer::Map) return;
        context_.dispatch_event([&](auto& explorer) { explorer.handle_map_qos_mismatch(policy); });
      });
  const auto on_message = [this, layer](const OccupancyGrid& message) { on_grid(layer, message); };
  grid_subscriptions_[layer] = context_.create_subscription<OccupancyGrid>(
      topic, make_latched_qos(), on_message, options, memory_strategy_);
}

void GridSubscriptions::subscribe_to_patches(bridge::Layer layer) {
  using map_msgs::msg::OccupancyGridUpdate;
  const auto on_patch = [this, layer](const OccupancyGridUpdate& message) {
    const bridge::Patch patch{message.x, message.y, message.width, message.height,
                              as_slice(message.data)};
    context_.dispatch_event([&](auto& explorer) { explorer.handle_patch(layer, patch); });
  };
  patch_subscriptions_.push_back(context_.create_subscription<OccupancyGridUpdate>(
      get_topic(layer) + "_updates", rclcpp::QoS(10), on_patch));
}

void GridSubscriptions::on_grid(bridge::Layer layer, const OccupancyGrid& message) {
  if (layer == bridge::Layer::Keepout) {
    keepout_frame_ = to_tf_frame(message.header.frame_id);
    keepout_transform_.reset();
    update_keepout_transform();
  }
  const auto& info = message.info;
  const auto frame = rust::String::lossy(message.header.frame_id);
  const auto origin = to_bridge_pose(info.origin.position, info.origin.orientation);
  const bridge::Grid grid{frame,           info.width, info.height,
                          info.resolution, origin,     as_slice(message.data)};
  context_.dispatch_event([&](auto& explorer) { explorer.handle_grid(layer, grid); });
}

bool GridSubscriptions::has_publisher(bridge::Layer layer) const {
  const auto entry = grid_subscriptions_.find(layer);
  return entry != grid_subscriptions_.end() && entry->second->get_publisher_count() > 0;
}

void GridSubscriptions::update_keepout_transform() {
  const auto& map_frame = context_.names.map_frame;
  if (keepout_frame_.empty() || keepout_frame_ == map_frame) return;
  pose_listener_.drain_transforms();
  const auto pose = to_optional_pose(pose_listener_.find_transform(map_frame, keepout_frame_));
  if (keepout_transform_ == pose) return;
  keepout_transform_ = pose;
  context_.dispatch_event([&](auto& explorer) { explorer.handle_keepout_transform(pose); });
}

}  // namespace frontier_explorer
