#include <QVBoxLayout>
#include <pluginlib/class_list_macros.hpp>
#include <rviz_common/display_context.hpp>
#include <rviz_common/panel.hpp>
#include <rviz_common/ros_integration/ros_node_abstraction_iface.hpp>
#include <rviz_common/tool.hpp>
#include <rviz_common/tool_manager.hpp>

#include "exploration_widget.hpp"

namespace frontier_explorer_rviz {

/// Connects `ExplorationWidget` to RViz's node, configuration file and tools.
class ExplorationPanel : public rviz_common::Panel {
 public:
  void onInitialize() override {
    ExplorationWidget::Options options;
    options.on_drawing_changed = [this](bool is_drawing) { select_tool(is_drawing); };
    options.on_name_edited = [this] { Q_EMIT configChanged(); };
    const auto node = getDisplayContext()->getRosNodeAbstraction().lock()->get_raw_node();
    widget_ = new ExplorationWidget(node, options);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(widget_);
  }

  void load(const rviz_common::Config& config) override {
    Panel::load(config);
    QString name;
    if (config.mapGetString(kNameKey, &name)) widget_->set_explorer_name(name);
  }

  void save(rviz_common::Config config) const override {
    Panel::save(config);
    config.mapSetValue(kNameKey, widget_->get_explorer_name());
  }

 private:
  static constexpr char kNameKey[] = "Explorer";
  static constexpr char kToolClassId[] = "frontier_explorer_rviz/GroundPoint";

  void select_tool(bool is_drawing) {
    auto& tools = *getDisplayContext()->getToolManager();
    rviz_common::Tool* point_tool = nullptr;
    for (int index = 0; index < tools.numTools(); ++index) {
      if (tools.getTool(index)->getClassId() == kToolClassId) point_tool = tools.getTool(index);
    }
    if (is_drawing) {
      tools.setCurrentTool(point_tool ? point_tool : tools.addTool(QString(kToolClassId)));
    } else if (tools.getCurrentTool() == point_tool) {
      tools.setCurrentTool(tools.getDefaultTool());
    }
  }

  ExplorationWidget* widget_ = nullptr;
};

}  // namespace frontier_explorer_rviz

PLUGINLIB_EXPORT_CLASS(frontier_explorer_rviz::ExplorationPanel, rviz_common::Panel)
