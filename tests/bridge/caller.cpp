// Tests the bridge from C++, without ROS. main.rs runs each function as a test.

#include <optional>
#include <string>
#include <vector>

#include "frontier_explorer/src/bridge.rs.h"

#define TEST(name) extern "C" const char* name() noexcept
#define EXPECT(condition) \
  if (!(condition)) return #condition

using namespace frontier_explorer::bridge;

namespace {

template <typename T>
rust::Slice<const T> as_slice(const std::vector<T>& items) {
  return {items.data(), items.size()};
}

bool contains_substring(const rust::String& text, const char* substring) {
  return std::string(text).find(substring) != std::string::npos;
}

template <typename Call>
bool throws_with_message(Call call, const char* substring) {
  try {
    call();
  } catch (const std::exception& error) {
    return contains_substring(error.what(), substring);
  }
  return false;
}

Param make_integer_param(const char* name, int64_t value) {
  return {name, ParamType::Integer, false, value, 0.0, "", {}};
}

/// Drains the command queue, and returns the last command of `kind`.
std::optional<Command> find_last_command(GuardedExplorer& explorer, CommandKind kind) {
  std::optional<Command> last_command;
  for (Command command{}; explorer.poll_command(command);) {
    if (command.kind == kind) last_command = command;
  }
  return last_command;
}

rust::Box<GuardedExplorer> create_active_classic_explorer() {
  const Param classic{"strategy", ParamType::String, false, 0, 0.0, "classic", {}};
  auto explorer = create_explorer(
      as_slice<Param>({classic, make_integer_param("min_frontier_size", 2)}), false);
  explorer->set_senses({10.0, {true, {1.5, 1.5, 0.0}}, 10.0, true, false, false, false});
  explorer->handle_simple_event(SimpleEvent::Activate);
  return explorer;
}

}  // namespace

TEST(accepts_its_own_default_params) {
  std::vector<Param> defaults;
  for (const auto& spec : get_param_specs()) {
    EXPECT(!spec.description.empty());
    EXPECT(spec.default_param.name != "goal_timeout" || spec.constraints == "from 0.1 to 86400 s");
    defaults.push_back(spec.default_param);
  }
  auto explorer = create_explorer(as_slice(defaults), false);
  EXPECT(explorer->get_exploration_period() == 1.0);
  const auto first_command = find_last_command(*explorer, CommandKind::PublishStatus);
  EXPECT(first_command && first_command->status.state == "idle");
  return nullptr;
}

TEST(throws_with_name_of_invalid_param) {
  const std::vector<Param> valid_params{make_integer_param("exploration_period", 2)};
  const std::vector<Param> invalid_params{valid_params[0], make_integer_param("goal_timeout", -1)};
  EXPECT(throws_with_message([&] { check_param_values(as_slice(invalid_params)); },
                             "`goal_timeout` must be a number from 0.1"));
  EXPECT(throws_with_message([&] { create_explorer(as_slice(invalid_params), false); },
                             "`goal_timeout`"));
  auto explorer = create_explorer({}, false);
  EXPECT(throws_with_message([&] { explorer->set_params(as_slice(invalid_params)); },
                             "`goal_timeout`"));
  EXPECT(explorer->get_exploration_period() == 1.0);
  explorer->set_params(as_slice(valid_params));
  EXPECT(explorer->get_exploration_period() == 2.0);
  return nullptr;
}

TEST(throws_for_misspelled_name_and_warns_for_unrelated_name) {
  EXPECT(throws_with_message([] { check_unknown_name("boundry"); }, "the nearest is `boundary`"));
  EXPECT(contains_substring(check_unknown_name("odom_frame"),
                            "ignoring unknown parameter `odom_frame`"));
  EXPECT(contains_substring(check_unknown_name("name"), "ignoring"));
  return nullptr;
}

TEST(sends_goal_for_grid_and_cancels_it_on_pause) {
  auto explorer = create_active_classic_explorer();
  std::vector<int8_t> cells(25, 100);
  cells[6] = cells[7] = cells[11] = cells[12] = 0;
  cells[8] = cells[13] = -1;
  explorer->handle_grid(Layer::Map, {"map", 5, 5, 1.0, {}, as_slice(cells)});
  explorer->handle_simple_event(SimpleEvent::Tick);
  const auto goal = find_last_command(*explorer, CommandKind::SendGoal);
  EXPECT(goal && goal->poses[0].x == 2.5 && goal->poses[0].y == 2.0);
  const auto overview = explorer->build_overview();
  EXPECT(overview.frontiers[0].condition == "open" && overview.frontiers[0].cells.size() == 2);

  explorer->handle_goal_accepted(goal->id, {});
  EXPECT(explorer->handle_simple_event(SimpleEvent::Pause).empty());
  const auto cancel = find_last_command(*explorer, CommandKind::CancelGoal);
  EXPECT(cancel && cancel->id == goal->id);
  return nullptr;
}

TEST(logs_malformed_grid) {
  auto explorer = create_active_classic_explorer();
  explorer->handle_grid(Layer::Map, {"map", 5, 5, 1.0, {}, {}});
  bool is_logged = false;
  for (Command command{}; explorer->poll_command(command);) {
    is_logged |= command.kind == CommandKind::LogWarning &&
                 contains_substring(command.text, "0 values for 5 x 5");
  }
  EXPECT(is_logged);
  return nullptr;
}

TEST(aborts_invalid_mission_request_with_cause) {
  auto explorer = create_active_classic_explorer();
  explorer->start_mission(1, {as_slice<double>({0, 0, 1, 1}), 0.0, false, false, ""});
  auto result = find_last_command(*explorer, CommandKind::AbortMission);
  EXPECT(result && result->id == 1 && contains_substring(result->status.detail, "three points"));
  explorer->start_mission(2, {{}, 0.0, true, true, ""});
  result = find_last_command(*explorer, CommandKind::AbortMission);
  EXPECT(result && result->id == 2 &&
         contains_substring(result->status.detail, "skip_return_home"));
  return nullptr;
}
