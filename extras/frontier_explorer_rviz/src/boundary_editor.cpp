#include "boundary_editor.hpp"

#include <QGridLayout>
#include <cmath>

#include "plain_label.hpp"

namespace frontier_explorer_rviz {
namespace {

using geometry_msgs::msg::PointStamped;
using visualization_msgs::msg::Marker;
using visualization_msgs::msg::MarkerArray;

constexpr size_t kMinVertexCount = 3;

}  // namespace

BoundaryEditor::BoundaryEditor(rclcpp::Node& node,
                               const rclcpp::CallbackGroup::SharedPtr& callback_group,
                               Callbacks callbacks)
    : QGroupBox("Boundary"),
      callbacks_(std::move(callbacks)),
      draw_button_(new QPushButton("&Draw")),
      undo_button_(new QPushButton("&Undo")),
      apply_button_(new QPushButton("&Apply")),
      hint_label_(create_plain_label("boundary_hint")),
      preview_publisher_(node.create_publisher<MarkerArray>("boundary_preview", 1)) {
  rclcpp::SubscriptionOptions options;
  options.callback_group = callback_group;
  point_subscription_ = node.create_subscription<PointStamped>(
      "clicked_point", 10, [this](const PointStamped& point) { add_vertex(point); }, options);

  auto* remove_button = new QPushButton("Remove");
  auto* grid = new QGridLayout(this);
  int column_index = 0;
  for (auto* button : {draw_button_, undo_button_, apply_button_, remove_button}) {
    grid->addWidget(button, 0, column_index++);
  }
  grid->addWidget(hint_label_, 1, 0, 1, column_index);

  draw_button_->setCheckable(true);
  connect(draw_button_, &QPushButton::toggled, this, [this](bool is_drawing) {
    vertices_.clear();
    update_view();
    callbacks_.on_drawing_changed(is_drawing);
  });
  connect(undo_button_, &QPushButton::clicked, this, [this] {
    vertices_.pop_back();
    update_view();
  });
  connect(apply_button_, &QPushButton::clicked, this, [this] { submit_vertices(); });
  connect(remove_button, &QPushButton::clicked, this, [this] { callbacks_.on_submit({}); });
  update_view();
}

void BoundaryEditor::set_map_frame(const std::string& map_frame) {
  if (map_frame == map_frame_) return;
  stop_drawing();
  map_frame_ = map_frame;
  update_view();
}

void BoundaryEditor::add_vertex(const PointStamped& point) {
  if (!draw_button_->isChecked()) return;
  if (point.header.frame_id != map_frame_) {
    hint_label_->setText(QString::fromStdString("Ignored a point in the frame \"" +
                                                point.header.frame_id +
                                                "\". Set Fixed Frame to \"" + map_frame_ + "\"."));
  } else if (!std::isfinite(point.point.x) || !std::isfinite(point.point.y)) {
    hint_label_->setText("Ignored a point whose x or y is not finite.");
  } else {
    vertices_.emplace_back().set__x(point.point.x).set__y(point.point.y);
    update_view();
  }
}

void BoundaryEditor::submit_vertices() {
  std::vector<double> coordinates;
  for (const auto& vertex : vertices_) coordinates.insert(coordinates.end(), {vertex.x, vertex.y});
  callbacks_.on_submit(coordinates);
}

void BoundaryEditor::update_view() {
  draw_button_->setEnabled(!map_frame_.empty());
  undo_button_->setEnabled(!vertices_.empty());
  apply_button_->setEnabled(vertices_.size() >= kMinVertexCount);
  hint_label_->setVisible(draw_button_->isChecked());
  hint_label_->setText(QString("Click the vertices in order: %1 so far.").arg(vertices_.size()));
  if (!map_frame_.empty()) publish_preview();
}

void BoundaryEditor::publish_preview() {
  Marker points;
  points.header.frame_id = map_frame_;
  points.ns = "vertices";
  points.type = Marker::POINTS;
  points.action = vertices_.empty() ? Marker::DELETE : Marker::ADD;
  points.points = vertices_;
  // The offset prevents z-fighting with the map.
  points.pose.position.z = 0.03;
  points.scale.set__x(0.2).set__y(0.2);
  points.color.set__r(0.9F).set__g(0.6F).set__a(1.0F);

  Marker edges = points;
  edges.ns = "edges";
  edges.type = Marker::LINE_STRIP;
  edges.action = vertices_.size() < 2 ? Marker::DELETE : Marker::ADD;
  edges.scale.set__x(0.05).set__y(0.0);
  if (!vertices_.empty()) edges.points.push_back(vertices_.front());
  preview_publisher_->publish(MarkerArray().set__markers({points, edges}));
}

}  // namespace frontier_explorer_rviz
