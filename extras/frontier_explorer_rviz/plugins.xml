<library path="frontier_explorer_rviz">
  <class name="frontier_explorer_rviz/Exploration" type="frontier_explorer_rviz::ExplorationPanel"
    base_class_type="rviz_common::Panel">
    <description>Shows and controls a frontier_explorer mission.</description>
  </class>
  <class name="frontier_explorer_rviz/GroundPoint" type="frontier_explorer_rviz::GroundPointTool"
    base_class_type="rviz_common::Tool">
    <description>Publishes a clicked point of the ground plane, also outside the map.</description>
  </class>
</library>
