// The panel's widget against a scripted explorer in the namespace /robot1.

#include <gtest/gtest.h>

#include <QApplication>
#include <QThread>
#include <cmath>

#include "exploration_widget.hpp"

namespace frontier_explorer_rviz {
namespace {

using geometry_msgs::msg::PointStamped;
using std_srvs::srv::Trigger;

// Only a failing test waits this long.
constexpr std::chrono::seconds kWaitTimeout(60);

class WidgetTest : public testing::Test {
 protected:
  WidgetTest() {
    executor_.add_node(explorer_node_);
    create_widget(kWaitTimeout);
  }

  void create_widget(std::chrono::milliseconds response_timeout) {
    ExplorationWidget::Options options;
    options.response_timeout = response_timeout;
    widget_ = std::make_unique<ExplorationWidget>(rviz_node_, options);
  }

  void wait_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + kWaitTimeout;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("timeout");
      executor_.spin_some();
      QApplication::processEvents();
      QThread::msleep(5);
    }
  }

  std::string get_text(const char* label_name) {
    return widget_->findChild<QLabel*>(label_name)->text().toStdString();
  }

  void wait_for_text(const char* label_name, const std::string& expected) {
    SCOPED_TRACE(expected);
    EXPECT_NO_THROW(wait_until([&] { return get_text(label_name) == expected; }))
        << get_text(label_name);
  }

  QPushButton& find_button(const QString& text) {
    for (auto* button : widget_->findChildren<QPushButton*>()) {
      if (button->text().remove('&') == text) return *button;
    }
    throw std::invalid_argument("no button " + text.toStdString());
  }

  /// Repeats the click until discovery has matched the service.
  void click_request_button(const QString& text) {
    wait_until([&] {
      find_button(text).click();
      return get_text("response").find("has no server") == std::string::npos;
    });
  }

  void publish_status(ExplorationStatus status) {
    status.header.frame_id = "map";
    status_publisher_->publish(status);
    wait_for_text("state", status.state + (status.reason.empty() ? "" : ": " + status.reason));
  }

  void click_point(double x, double y, const std::string& frame = "map") {
    wait_until([&] { return point_publisher_->get_subscription_count() > 0; });
    PointStamped message;
    message.header.frame_id = frame;
    message.point.set__x(x).set__y(y);
    point_publisher_->publish(message);
  }

  std::shared_ptr<rclcpp::Node> rviz_node_ = std::make_shared<rclcpp::Node>("rviz", "robot1");
  std::shared_ptr<rclcpp::Node> explorer_node_ =
      std::make_shared<rclcpp::Node>("frontier_explorer", "robot1");
  rclcpp::Publisher<ExplorationStatus>::SharedPtr status_publisher_ =
      explorer_node_->create_publisher<ExplorationStatus>("~/status",
                                                          rclcpp::QoS(1).transient_local());
  rclcpp::Publisher<PointStamped>::SharedPtr point_publisher_ =
      explorer_node_->create_publisher<PointStamped>("clicked_point", 10);
  rclcpp::executors::SingleThreadedExecutor executor_;
  std::unique_ptr<ExplorationWidget> widget_;
};

TEST_F(WidgetTest, ShowsTotalsAndProgress) {
  ExplorationStatus status;
  status.set__state("exploring").set__mapped_area(81.4).set__frontiers(7).set__distance(30.2);
  publish_status(status.set__elapsed(59.6).set__time_left(178.8));
  EXPECT_EQ(get_text("totals"), "Area: 81 m²    Frontiers: 7\nDistance: 30 m    Time: 1:00");
  const auto* progress_bar = widget_->findChild<QProgressBar*>();
  EXPECT_NEAR(progress_bar->value(), 25, 1);
  EXPECT_EQ(progress_bar->text().toStdString(), "Time left: 2:59");

  status.teammates = 2;
  publish_status(status.set__state("paused").set__reason("requested").set__time_left(-1.0));
  EXPECT_EQ(progress_bar->value(), 0);
  EXPECT_EQ(progress_bar->text().toStdString(), "Time left: unknown");
  EXPECT_NE(get_text("totals").find("\nTeammates: 2"), std::string::npos);
  EXPECT_TRUE(find_button("Resume").isEnabled());

  publish_status(status.set__state("finished").set__reason("complete").set__saved_map("/maps/a"));
  EXPECT_TRUE(progress_bar->isHidden());
  EXPECT_EQ(get_text("save_outcome"), "Saved to /maps/a");
}

TEST_F(WidgetTest, ShowsMarkupAsPlainText) {
  publish_status(
      ExplorationStatus().set__state("<b>a").set__detail("<i>b</i>").set__save_error("<u>c"));
  EXPECT_EQ(get_text("detail"), "<i>b</i>");
  EXPECT_EQ(get_text("save_outcome"), "Save: <u>c");
  for (const auto* name : {"state", "detail", "save_outcome", "response", "boundary_hint"}) {
    EXPECT_EQ(widget_->findChild<QLabel*>(name)->textFormat(), Qt::PlainText) << name;
  }
}

TEST_F(WidgetTest, DropsStatusOfExplorerThatIsGone) {
  publish_status(ExplorationStatus().set__state("exploring"));
  status_publisher_.reset();
  wait_for_text("state", "not connected");
  EXPECT_NE(get_text("detail").find("/robot1/frontier_explorer/status"), std::string::npos);
}

TEST_F(WidgetTest, ButtonsCallServicesAndShowResponses) {
  const std::map<std::string, std::string> services{
      {"Start", "start"}, {"Pause", "pause"}, {"Home", "return_home"}, {"Save", "save"}};
  for (const auto& [text, name] : services) {
    const bool is_success = name != "save";
    const auto service = explorer_node_->create_service<Trigger>(
        "~/" + name, [is_success, message = name](Trigger::Request::SharedPtr,
                                                  Trigger::Response::SharedPtr response) {
          response->set__success(is_success).set__message(message);
        });
    click_request_button(QString::fromStdString(text));
    wait_for_text("response", text + (is_success ? " accepted: " : " failed: ") + name);
  }
}

TEST_F(WidgetTest, ReportsMissingAndUnresponsiveServer) {
  create_widget(std::chrono::milliseconds(1));
  find_button("Pause").click();
  EXPECT_EQ(get_text("response"), "Pause failed: /robot1/frontier_explorer/pause has no server");

  const auto service = explorer_node_->create_service<Trigger>(
      "~/pause", [](std::shared_ptr<rmw_request_id_t>, Trigger::Request::SharedPtr) {});
  click_request_button("Pause");
  wait_for_text("response", "Pause failed: /robot1/frontier_explorer/pause did not respond");
}

TEST_F(WidgetTest, RejectsInvalidNameAndFollowsAbsoluteName) {
  for (const auto* name : {"", "a b", "robot1/"}) {
    widget_->set_explorer_name(name);
    EXPECT_NE(get_text("detail").find("must be a node name"), std::string::npos) << name;
    EXPECT_FALSE(find_button("Start").isEnabled());
  }
  widget_->set_explorer_name("/robot1/frontier_explorer");
  publish_status(ExplorationStatus().set__state("exploring"));
  EXPECT_TRUE(find_button("Start").isEnabled());
}

TEST_F(WidgetTest, SetsAndRemovesBoundary) {
  explorer_node_->declare_parameter("boundary", std::vector<double>());
  const auto validation = explorer_node_->add_on_set_parameters_callback([](const auto& changes) {
    const bool is_valid = changes.front().as_double_array().size() <= 6;
    return rcl_interfaces::msg::SetParametersResult().set__successful(is_valid).set__reason(
        is_valid ? "" : "too many vertices");
  });
  const auto get_boundary = [&] {
    return explorer_node_->get_parameter("boundary").as_double_array();
  };
  publish_status(ExplorationStatus().set__state("exploring"));
  find_button("Draw").click();
  click_point(9, 9, "odom");
  wait_for_text("boundary_hint",
                "Ignored a point in the frame \"odom\". Set Fixed Frame to \"map\".");
  click_point(NAN, 0);
  wait_for_text("boundary_hint", "Ignored a point whose x or y is not finite.");
  click_point(0, 1);
  click_point(4, 1);
  wait_for_text("boundary_hint", "Click the vertices in order: 2 so far.");
  EXPECT_FALSE(find_button("Apply").isEnabled());
  click_point(4, 3);
  click_point(0, 3);
  wait_for_text("boundary_hint", "Click the vertices in order: 4 so far.");

  click_request_button("Apply");
  wait_for_text("response", "Set boundary failed: too many vertices");
  find_button("Undo").click();
  click_request_button("Apply");
  wait_for_text("response", "Set boundary accepted");
  EXPECT_EQ(get_boundary(), std::vector<double>({0, 1, 4, 1, 4, 3}));
  EXPECT_FALSE(find_button("Draw").isChecked());

  click_request_button("Remove");
  wait_for_text("response", "Remove boundary accepted");
  EXPECT_TRUE(get_boundary().empty());
}

}  // namespace
}  // namespace frontier_explorer_rviz

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  rclcpp::init(argc, argv);
  const QApplication application(argc, argv);
  const int exit_code = RUN_ALL_TESTS();
  rclcpp::shutdown();
  return exit_code;
}
