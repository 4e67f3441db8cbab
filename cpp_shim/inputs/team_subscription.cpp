#include "inputs/team_subscription.hpp"

namespace frontier_explorer {

TeamSubscription::TeamSubscription(const NodeContext& context, const PoseListener& pose_listener)
    : context_(context),
      pose_listener_(pose_listener),
      subscription_(context, context.names.team_topic, make_team_qos()) {}

void TeamSubscription::poll_messages() {
  for (size_t count = 0; count < kTeamQueueDepth; ++count) {
    const auto* message = subscription_.take_message();
    if (!message) return;
    const auto bytes = as_slice(message->data);
    context_.dispatch_event([&](auto& explorer) { explorer.handle_team_message(bytes); });
  }
}

void TeamSubscription::update_transform() {
  const auto& names = context_.names;
  if (names.team_frame.empty()) return;
  const auto transform = pose_listener_.find_transform(names.team_frame, names.map_frame);
  context_.dispatch_event(
      [&](auto& explorer) { explorer.handle_team_transform(to_optional_pose(transform)); });
}

}  // namespace frontier_explorer
