// The lifecycle component: the effect of each transition.

#include <memory>

#include <rclcpp_components/register_node_macro.hpp>

#include "explorer_adapter.hpp"
#include "parameters.hpp"
#include "run_marker.hpp"

namespace frontier_explorer {

class FrontierExplorer : public rclcpp_lifecycle::LifecycleNode {
 public:
  explicit FrontierExplorer(const rclcpp::NodeOptions& options)
      : LifecycleNode("frontier_explorer", options) {
    parameter_callback_ = add_on_set_parameters_callback(guard_.wrap_callback(
        [this](const std::vector<rclcpp::Parameter>& changes) { return apply_changes(changes); }));
    // SIGINT triggers no transition, and the context is invalid by the time of the destructor.
    shutdown_callback_ = get_context()->add_pre_shutdown_callback(guard_.wrap_callback([this] {
      if (adapter_) adapter_->shut_down();
    }));
  }

  /// Unloading the component triggers no transition either.
  ~FrontierExplorer() override {
    get_context()->remove_pre_shutdown_callback(shutdown_callback_);
    release_adapter();
  }

 private:
  using State = rclcpp_lifecycle::State;

  CallbackReturn on_configure(const State&) override {
    return run_transition(CallbackReturn::FAILURE, [this] {
      // A launch is a deliberate start, whereas any other start may be an automatic respawn.
      if (run_marker_.create_file() && !parameters_.is_supervised()) {
        RCLCPP_WARN(get_logger(), "The previous process exited uncleanly: call ~/start to explore");
        starts_idle_ = true;
      }
      auto explorer = bridge::create_explorer(as_slice(parameters_.get_values()), starts_idle_);
      adapter_ = std::make_unique<ExplorerAdapter>(*this, parameters_.resolve_names(), guard_,
                                                   std::move(explorer));
      starts_idle_ = true;
    });
  }

  CallbackReturn on_activate(const State&) override {
    return run_transition(CallbackReturn::ERROR, [this] { adapter_->activate(); });
  }

  CallbackReturn on_deactivate(const State&) override {
    return run_transition(CallbackReturn::ERROR, [this] { adapter_->deactivate(); });
  }

  CallbackReturn on_cleanup(const State&) override { return release_adapter(); }
  CallbackReturn on_shutdown(const State&) override { return release_adapter(); }
  CallbackReturn on_error(const State&) override { return release_adapter(); }

  /// Idempotent, and valid in every lifecycle state.
  CallbackReturn release_adapter() {
    return run_transition(CallbackReturn::ERROR, [this] {
      const auto adapter = std::move(adapter_);
      if (adapter && get_context()->is_valid()) adapter->shut_down();
    });
  }

  /// Returns `failure_result` if `transition` throws.
  CallbackReturn run_transition(CallbackReturn failure_result,
                                const std::function<void()>& transition) {
    const auto try_transition = guard_.wrap_callback([&] {
      transition();
      return true;
    });
    return try_transition() ? CallbackReturn::SUCCESS : failure_result;
  }

  rcl_interfaces::msg::SetParametersResult apply_changes(
      const std::vector<rclcpp::Parameter>& changes) {
    rcl_interfaces::msg::SetParametersResult result;
    try {
      const auto params = parameters_.select_table_params(changes);
      bridge::check_param_values(as_slice(params));
      if (adapter_ && !params.empty()) adapter_->set_params(params);
      result.successful = true;
    } catch (const std::exception& error) {
      result.reason = error.what();
    }
    return result;
  }

  rclcpp::Context::SharedPtr get_context() { return get_node_base_interface()->get_context(); }

  CallbackGuard guard_{get_logger()};
  Parameters parameters_{*this};
  RunMarker run_marker_{*this};
  /// Whether the next explorer ignores `explore_on_activate`.
  bool starts_idle_ = false;
  std::unique_ptr<ExplorerAdapter> adapter_;
  OnSetParametersCallbackHandle::SharedPtr parameter_callback_;
  rclcpp::PreShutdownCallbackHandle shutdown_callback_;
};

}  // namespace frontier_explorer

RCLCPP_COMPONENTS_REGISTER_NODE(frontier_explorer::FrontierExplorer)
