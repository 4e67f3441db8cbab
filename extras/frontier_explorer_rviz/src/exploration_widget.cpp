#include "exploration_widget.hpp"

#include <QFormLayout>
#include <QGridLayout>
#include <QTimer>
#include <QVBoxLayout>

#include "plain_label.hpp"

namespace frontier_explorer_rviz {
namespace {

constexpr std::chrono::milliseconds kPollPeriod(50);

}  // namespace

ExplorationWidget::ExplorationWidget(rclcpp::Node::SharedPtr node, Options options)
    : node_(std::move(node)),
      options_(std::move(options)),
      callback_group_(node_->create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive,
                                                   /*automatically_add_to_executor=*/false)),
      name_edit_(new QLineEdit),
      status_view_(new StatusView),
      controls_(new QWidget),
      start_button_(create_command_button("&Start", Command::Start)),
      response_label_(create_plain_label("response")),
      boundary_editor_(
          new BoundaryEditor(*node_, callback_group_,
                             {[this](const auto& coordinates) { submit_boundary(coordinates); },
                              options_.on_drawing_changed})) {
  executor_.add_callback_group(callback_group_, node_->get_node_base_interface());

  auto* grid = new QGridLayout(controls_);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->addWidget(start_button_, 0, 0);
  // RViz's menus have the mnemonics F, P and H.
  grid->addWidget(create_command_button("Paus&e", Command::Pause), 0, 1);
  grid->addWidget(create_command_button("H&ome", Command::ReturnHome), 0, 2);
  grid->addWidget(create_command_button("Sa&ve", Command::Save), 0, 3);
  grid->addWidget(boundary_editor_, 1, 0, 1, 4);
  auto* name_row = new QFormLayout;
  name_row->addRow("Explorer", name_edit_);
  // The buttons are above all text of varying height, so that Pause does not move.
  auto* column = new QVBoxLayout(this);
  column->addLayout(name_row);
  column->addWidget(controls_);
  column->addWidget(status_view_);
  column->addWidget(response_label_);
  column->addStretch();

  connect(name_edit_, &QLineEdit::editingFinished, this, [this] {
    if (name_edit_->text().trimmed() == explorer_name_) return;
    set_explorer_name(name_edit_->text().trimmed());
    options_.on_name_edited();
  });
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, [this] { process_messages(); });
  timer->start(kPollPeriod);
  set_explorer_name("frontier_explorer");
}

void ExplorationWidget::set_explorer_name(const QString& name) {
  explorer_name_ = name;
  name_edit_->setText(name);
  response_label_->clear();
  boundary_editor_->set_map_frame("");
  client_.reset();
  try {
    client_ = std::make_unique<ExplorerClient>(*node_, callback_group_, name.toStdString(),
                                               options_.response_timeout);
  } catch (const std::exception&) {
    status_view_->show_disconnected(
        "Explorer must be a node name of letters, digits, _ and /, not \"" + name + "\".");
  }
  controls_->setEnabled(client_ != nullptr);
}

QPushButton* ExplorationWidget::create_command_button(const QString& text, Command command) {
  auto* button = new QPushButton(text);
  connect(button, &QPushButton::clicked, this, [this, button, command] {
    client_->send_command(command, begin_request(button->text().remove('&')));
  });
  return button;
}

void ExplorationWidget::submit_boundary(const std::vector<double>& coordinates) {
  const auto show_outcome = begin_request(coordinates.empty() ? "Remove boundary" : "Set boundary");
  client_->set_boundary(coordinates, [this, show_outcome](bool is_success, const auto& message) {
    // The vertices of a rejected polygon remain, to be corrected.
    if (is_success) boundary_editor_->stop_drawing();
    show_outcome(is_success, message);
  });
}

ExplorerClient::ResponseCallback ExplorationWidget::begin_request(const QString& title) {
  response_label_->setText(title + ": pending");
  return [this, title](bool is_success, const std::string& message) {
    const auto suffix = message.empty() ? "" : ": " + message;
    response_label_->setText(title + (is_success ? " accepted" : " failed") +
                             QString::fromStdString(suffix));
  };
}

void ExplorationWidget::process_messages() {
  if (!rclcpp::ok() || !client_) return;
  try {
    executor_.spin_all(kPollPeriod);
    client_->check_timeouts();
  } catch (const std::exception&) {
    // A signal shuts the context down from another thread.
    if (rclcpp::ok()) throw;
    return;
  }
  const auto& status = client_->get_status();
  if (status) {
    status_view_->show_status(*status);
  } else {
    status_view_->show_disconnected(QString::fromStdString(
        "No status on " + client_->get_status_topic() + ". Check the name and the namespace."));
  }
  start_button_->setText(status && status->state == "paused" ? "Re&sume" : "&Start");
  boundary_editor_->set_map_frame(status ? status->header.frame_id : "");
}

}  // namespace frontier_explorer_rviz
