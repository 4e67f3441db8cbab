//! Runs simulated robots as ROS nodes that replace SLAM and Nav2, for the tests in tests/ros.

mod messages;
mod navigator;
mod robot_node;

use clap::Parser;
use frontier_explorer::Pose;
use frontier_sim::{Building, FloorPlan, MapFile, Robot, Settings, STEP_S};
use r2r::rosgraph_msgs::msg::Clock;
use robot_node::RobotNode;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    /// The namespace of each robot; each has its own copy of the world
    #[arg(default_value = "/")]
    namespaces: Vec<String>,
    /// A map_server YAML file [default: the built-in building]
    #[arg(long, requires = "start")]
    world: Option<PathBuf>,
    /// The start pose in that world
    #[arg(long, num_args = 3, value_names = ["X", "Y", "YAW"], allow_negative_numbers = true)]
    start: Vec<f64>,
    /// The maximum real-time factor
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    speed: u32,
}

impl Options {
    fn load_building(&self) -> Result<Building> {
        let (Some(world), &[x, y, yaw]) = (&self.world, &self.start[..]) else {
            return Ok(Building::create_built_in());
        };
        let plan = FloorPlan::from_grid(MapFile::load(world)?.as_grid());
        Ok(Building { plan, start: Pose::new(x, y, yaw) })
    }
}

fn main() -> Result {
    let options = Options::parse();
    let Building { plan, start } = options.load_building()?;
    let context = r2r::Context::create()?;
    let mut robot_nodes = Vec::new();
    for namespace in &options.namespaces {
        let node = r2r::Node::create(context.clone(), "robot", namespace)?;
        robot_nodes.push(RobotNode::new(node, Robot::new(&plan, start, Settings::default())?)?);
    }
    let mut clock_node = r2r::Node::create(context, "clock", "/")?;
    let clock = clock_node.create_publisher("/clock", r2r::QosProfile::default())?;

    loop {
        let next_step_time = Instant::now() + Duration::from_secs_f64(STEP_S) / options.speed;
        robot_nodes.iter_mut().try_for_each(RobotNode::step)?;
        clock.publish(&Clock { clock: robot_nodes[0].get_stamp() })?;
        // Runs at least once per step, so that a slow machine slows the clock and starves no
        // client.
        loop {
            sleep(Duration::from_millis(4));
            robot_nodes.iter_mut().try_for_each(RobotNode::process_messages)?;
            if Instant::now() >= next_step_time {
                break;
            }
        }
    }
}
