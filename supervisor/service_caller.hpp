// Synchronous service calls that a signal can interrupt.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include <rclcpp/rclcpp.hpp>

namespace frontier_explorer {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;
template <typename Service>
using Client = std::shared_ptr<rclcpp::Client<Service>>;

/// Set by the handler of SIGINT and SIGTERM.
inline std::atomic<bool> is_stop_requested = false;

/// A termination signal interrupted a wait that has no timeout.
struct StopRequested {};

/// DDS can lose a response while discovery is incomplete, so every call has a timeout.
class ServiceCaller {
 public:
  explicit ServiceCaller(const rclcpp::Node::SharedPtr& node) { executor_.add_node(node); }

  /// Throws `StopRequested` after a signal.
  void spin_once() {
    if (is_stop_requested) throw StopRequested{};
    executor_.spin_once(kSpinTimeout);
  }

  /// Returns the first true result of `condition`.
  template <typename Condition>
  auto wait_until(const Condition& condition) {
    for (;; spin_once()) {
      if (is_stop_requested) continue;
      if (auto result = condition()) return result;
    }
  }

  /// Returns the response, or null if there is no server or `timeout` expires.
  template <typename Service>
  typename Service::Response::SharedPtr call_once(const Client<Service>& client,
                                                  const typename Service::Request& request,
                                                  SteadyClock::duration timeout = 2s) {
    if (!client->service_is_ready()) return nullptr;
    auto future = client->async_send_request(std::make_shared<typename Service::Request>(request));
    const auto deadline = SteadyClock::now() + timeout;
    while (future.wait_for(0s) != std::future_status::ready) {
      if (!client->service_is_ready() || SteadyClock::now() >= deadline) {
        client->remove_pending_request(future);
        return nullptr;
      }
      executor_.spin_once(kSpinTimeout);
    }
    return future.get();
  }

  /// Repeats an empty request, which must be idempotent, until it gets a response.
  template <typename Service>
  auto call_until_answered(const Client<Service>& client) {
    return wait_until([&] { return call_once(client, typename Service::Request()); });
  }

 private:
  /// Bounds the delay between a signal and its handling.
  static constexpr auto kSpinTimeout = 100ms;

  rclcpp::executors::SingleThreadedExecutor executor_;
};

}  // namespace frontier_explorer
