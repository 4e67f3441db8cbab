<!-- Opens RViz with the explorer's displays and the Exploration panel. -->
<launch>
  <arg name="namespace" default="/" description="The robot's namespace"/>
  <arg name="use_sim_time" default="false" description="Follow /clock"/>
  <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)" output="screen"
    args="-d $(find-pkg-share frontier_explorer_rviz)/config/explore.rviz">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="/tf" to="tf"/>
    <remap from="/tf_static" to="tf_static"/>
  </node>
</launch>
