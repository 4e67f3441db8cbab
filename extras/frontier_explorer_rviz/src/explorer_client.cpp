#include "explorer_client.hpp"

#include <rclcpp/version.h>

namespace frontier_explorer_rviz {
namespace {

#if RCLCPP_VERSION_GTE(17, 0, 0)
const rclcpp::QoS kServicesQos = rclcpp::ServicesQoS();
#else  // Humble
const rmw_qos_profile_t kServicesQos = rmw_qos_profile_services_default;
#endif

std::pair<bool, std::string> get_outcome(const std_srvs::srv::Trigger::Response& response) {
  return {response.success, response.message};
}

std::pair<bool, std::string> get_outcome(
    const rcl_interfaces::srv::SetParametersAtomically::Response& response) {
  return {response.result.successful, response.result.reason};
}

}  // namespace

ExplorerClient::ExplorerClient(rclcpp::Node& node,
                               const rclcpp::CallbackGroup::SharedPtr& callback_group,
                               const std::string& explorer_name,
                               std::chrono::milliseconds response_timeout)
    : response_timeout_(response_timeout) {
  const auto prefix =
      rclcpp::expand_topic_or_service_name(explorer_name, node.get_name(), node.get_namespace()) +
      "/";
  rclcpp::SubscriptionOptions options;
  options.callback_group = callback_group;
  status_subscription_ = node.create_subscription<ExplorationStatus>(
      prefix + "status", rclcpp::QoS(1).transient_local(),
      [this](const ExplorationStatus& status) { status_ = status; }, options);
  const std::map<Command, std::string> service_names{{Command::Start, "start"},
                                                     {Command::Pause, "pause"},
                                                     {Command::ReturnHome, "return_home"},
                                                     {Command::Save, "save"}};
  for (const auto& [command, name] : service_names) {
    command_clients_[command] =
        node.create_client<Trigger>(prefix + name, kServicesQos, callback_group);
  }
  parameter_client_ = node.create_client<SetParameters>(prefix + "set_parameters_atomically",
                                                        kServicesQos, callback_group);
}

void ExplorerClient::check_timeouts() {
  if (status_subscription_->get_publisher_count() == 0) status_.reset();
  while (!pending_requests_.empty() && pending_requests_.front().deadline <= Clock::now()) {
    pending_requests_.front().expire();
    pending_requests_.pop_front();
  }
}

template <typename Service>
void ExplorerClient::send_request(rclcpp::Client<Service>& client,
                                  const typename Service::Request& request,
                                  ResponseCallback on_response) {
  const std::string name = client.get_service_name();
  // A queued request could start the robot much later.
  if (!client.service_is_ready()) return on_response(false, name + " has no server");
  const auto on_future = [on_response](typename rclcpp::Client<Service>::SharedFuture future) {
    std::apply(on_response, get_outcome(*future.get()));
  };
  const auto request_id =
      client.async_send_request(std::make_shared<typename Service::Request>(request), on_future)
          .request_id;
  const auto expire = [&client, request_id, name, on_response] {
    if (client.remove_pending_request(request_id)) on_response(false, name + " did not respond");
  };
  pending_requests_.push_back({Clock::now() + response_timeout_, expire});
}

void ExplorerClient::send_command(Command command, ResponseCallback on_response) {
  send_request(*command_clients_.at(command), Trigger::Request(), std::move(on_response));
}

void ExplorerClient::set_boundary(const std::vector<double>& coordinates,
                                  ResponseCallback on_response) {
  SetParameters::Request request;
  request.parameters.push_back(rclcpp::Parameter("boundary", coordinates).to_parameter_msg());
  send_request(*parameter_client_, request, std::move(on_response));
}

}  // namespace frontier_explorer_rviz
