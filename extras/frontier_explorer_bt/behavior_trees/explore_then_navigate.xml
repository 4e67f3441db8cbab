<!-- Maps the building, then drives to the pose of the goal that started this tree. -->
<root BTCPP_format="4" main_tree_to_execute="ExploreThenNavigate">
  <BehaviorTree ID="ExploreThenNavigate">
    <Sequence>
      <Explore time_limit="1800" skip_return_home="true" reason="{reason}"/>
      <!-- A mission that reaches its time limit succeeds too, with a partial map. -->
      <ScriptCondition code="reason == 'complete' || reason == 'unreachable'"/>
      <!-- Nav2 may abort a goal that arrives while it cancels the explorer's last one. -->
      <Delay delay_msec="1000">
        <NavigateToPose goal="{goal}"/>
      </Delay>
    </Sequence>
  </BehaviorTree>
</root>
