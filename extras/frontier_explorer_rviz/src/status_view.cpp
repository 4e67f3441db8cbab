#include "status_view.hpp"

#include <QVBoxLayout>
#include <cmath>

#include "plain_label.hpp"

namespace frontier_explorer_rviz {
namespace {

using Status = frontier_explorer::msg::ExplorationStatus;

bool is_valid_duration(double duration_s) { return std::isfinite(duration_s) && duration_s >= 0.0; }

QString format_duration(double duration_s) {
  if (!is_valid_duration(duration_s)) return "unknown";
  const double rounded_s = std::round(duration_s);
  return QString::asprintf("%.0f:%02.0f", std::floor(rounded_s / 60), std::fmod(rounded_s, 60));
}

QString format_totals(const Status& status) {
  const auto team = status.teammates > 0 ? QString("\nTeammates: %1").arg(status.teammates) : "";
  return QString::asprintf("Area: %.0f m²    Frontiers: %u\nDistance: %.0f m    Time: ",
                           status.mapped_area, status.frontiers, status.distance) +
         format_duration(status.elapsed) + team;
}

QString format_save_outcome(const Status& status) {
  if (!status.save_error.empty()) return QString::fromStdString("Save: " + status.save_error);
  return status.saved_map.empty() ? "" : QString::fromStdString("Saved to " + status.saved_map);
}

void set_optional_text(QLabel& label, const QString& text) {
  label.setText(text);
  label.setVisible(!text.isEmpty());
}

}  // namespace

StatusView::StatusView()
    : state_label_(create_plain_label("state")),
      detail_label_(create_plain_label("detail")),
      progress_bar_(new QProgressBar),
      totals_label_(create_plain_label("totals")),
      save_label_(create_plain_label("save_outcome")) {
  state_label_->setStyleSheet("font-weight: bold");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(state_label_);
  column->addWidget(progress_bar_);
  column->addWidget(totals_label_);
  column->addWidget(detail_label_);
  column->addWidget(save_label_);
}

void StatusView::show_status(const Status& status) {
  const auto reason = status.reason.empty() ? "" : ": " + status.reason;
  state_label_->setText(QString::fromStdString(status.state + reason));
  set_optional_text(*detail_label_, QString::fromStdString(status.detail));
  set_optional_text(*totals_label_, format_totals(status));
  set_optional_text(*save_label_, format_save_outcome(status));

  const double total_s = status.elapsed + status.time_left;
  const bool has_estimate =
      is_valid_duration(status.time_left) && is_valid_duration(status.elapsed) && total_s > 0.0;
  progress_bar_->setVisible(status.state != "idle" && status.state != "finished");
  progress_bar_->setValue(has_estimate ? static_cast<int>(status.elapsed / total_s * 100) : 0);
  progress_bar_->setFormat("Time left: " + format_duration(status.time_left));
}

void StatusView::show_disconnected(const QString& cause) {
  state_label_->setText("not connected");
  set_optional_text(*detail_label_, cause);
  set_optional_text(*totals_label_, "");
  set_optional_text(*save_label_, "");
  progress_bar_->hide();
}

}  // namespace frontier_explorer_rviz
