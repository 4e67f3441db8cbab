// Mutual exclusion, exception handling and a lifetime check for every callback.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include <rclcpp/logging.hpp>

namespace frontier_explorer {

/// Makes callbacks safe in a process that is shared with Nav2:
/// - they are mutually exclusive, although the SIGINT handler runs on another thread;
/// - exceptions are logged and do not propagate;
/// - they are no-ops once the guard is destroyed. An executor may still call a subscription that
///   was destroyed earlier in the same iteration.
class CallbackGuard {
 public:
  explicit CallbackGuard(rclcpp::Logger logger)
      : CallbackGuard(logger, std::make_shared<std::recursive_mutex>()) {}

  /// Returns a guard that shares this guard's mutex and has its own lifetime.
  CallbackGuard create_child() const { return CallbackGuard(logger_, mutex_); }

  /// Returns a function with the signature of `callback`. Its result is value-initialized if
  /// `callback` throws or is skipped.
  template <typename Callback>
  auto wrap_callback(Callback callback) const {
    return wrap_function(std::function{std::move(callback)});
  }

 private:
  CallbackGuard(rclcpp::Logger logger, std::shared_ptr<std::recursive_mutex> mutex)
      : logger_(std::move(logger)), mutex_(std::move(mutex)) {}

  template <typename Result, typename... Args>
  std::function<Result(Args...)> wrap_function(std::function<Result(Args...)> callback) const {
    return [callback, logger = logger_, mutex = mutex_,
            token = std::weak_ptr(lifetime_token_)](Args... args) {
      const std::lock_guard lock(*mutex);
      try {
        if (!token.expired()) return callback(std::forward<Args>(args)...);
      } catch (const std::exception& error) {
        RCLCPP_ERROR(logger, "%s", error.what());
      }
      return Result();
    };
  }

  rclcpp::Logger logger_;
  std::shared_ptr<std::recursive_mutex> mutex_;
  std::shared_ptr<bool> lifetime_token_ = std::make_shared<bool>();
};

}  // namespace frontier_explorer
