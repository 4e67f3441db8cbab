// The node's side of the bond with its lifecycle manager.
#pragma once

#include <bond/msg/status.hpp>

#include "node_context.hpp"

namespace frontier_explorer {

/// Publishes bondcpp's protocol and does not subscribe: as with Nav2's servers, only the manager
/// monitors the bond. A `bond::Bond` would wake the executor for every heartbeat on the topic, at
/// 20 Hz for each Nav2 server, and its destructor throws after SIGINT.
class BondHeartbeat {
 public:
  explicit BondHeartbeat(const NodeContext& context);

  void start_bond();
  /// Notifies the manager, so that it does not wait for the heartbeat timeout.
  void break_bond();

 private:
  const NodeContext& context_;
  bond::msg::Status message_;
  Publisher<bond::msg::Status> publisher_;
  Timer timer_;
};

}  // namespace frontier_explorer
