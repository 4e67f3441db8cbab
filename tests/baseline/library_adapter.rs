//! Runs one decision of the library, for comparison with the baseline algorithms.

use frontier_explorer::{Command, Event, Explorer, Grid, Layer, Params, Point, Pose, Senses};

pub(crate) fn create_senses(robot_position: Point) -> Senses {
    Senses { pose: Some(robot_position.with_yaw(0.0)), navigator_ready: true, ..Senses::default() }
}

/// Passes `map` and one tick to a new explorer. Returns the explorer and the goal that it sent.
pub(crate) fn run_decision(
    params: Params,
    map: Grid,
    robot_position: Point,
) -> (Explorer, Option<Pose>) {
    let mut explorer = Explorer::new(params).unwrap();
    for event in [Event::Activate, Event::Grid(Layer::Map, map), Event::Tick] {
        explorer.handle(create_senses(robot_position), event).unwrap();
    }
    let goals = std::iter::from_fn(|| explorer.poll()).filter_map(|command| match command {
        Command::SendGoal(_, goal) => Some(goal),
        _ => None,
    });
    let goal = goals.last();
    (explorer, goal)
}
