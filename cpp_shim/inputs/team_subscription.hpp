// The teammates' messages, and the transform to the team's frame.
#pragma once

#include "frontier_explorer/msg/team_message.hpp"
#include "inputs/polled_subscription.hpp"
#include "inputs/pose_listener.hpp"

namespace frontier_explorer {

class TeamSubscription {
 public:
  TeamSubscription(const NodeContext& context, const PoseListener& pose_listener);

  /// Forwards at most one queue of messages, which bounds the cost of a sender that floods the
  /// topic.
  void poll_messages();
  /// Forwards the transform to `team_frame`, if that is set.
  void update_transform();

 private:
  const NodeContext& context_;
  const PoseListener& pose_listener_;
  PolledSubscription<msg::TeamMessage> subscription_;
};

}  // namespace frontier_explorer
