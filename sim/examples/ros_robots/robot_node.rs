//! The ROS node of one simulated robot.

use crate::navigator::Navigator;
use crate::{messages, Result};
use frontier_sim::{Robot, RobotEvent};
use r2r::builtin_interfaces::msg::Time;
use r2r::geometry_msgs::msg::PolygonStamped;
use r2r::nav_msgs::msg::OccupancyGrid;
use r2r::std_msgs::msg::{Float64, Header};
use r2r::tf2_msgs::msg::TFMessage;
use r2r::{Node, Publisher, QosProfile};
use std::time::Duration;

/// Provides the topics and the action of SLAM and Nav2, and `coverage`: the ground-truth mapped
/// percentage.
pub(crate) struct RobotNode {
    robot: Robot,
    navigator: Navigator,
    tf: Publisher<TFMessage>,
    map: Publisher<OccupancyGrid>,
    costmap: Publisher<OccupancyGrid>,
    footprint: Publisher<PolygonStamped>,
    coverage: Publisher<Float64>,
    node: Node,
}

impl RobotNode {
    pub(crate) fn new(mut node: Node, robot: Robot) -> Result<Self> {
        let latched = || QosProfile::default().keep_last(1).transient_local();
        Ok(Self {
            robot,
            navigator: Navigator::new(&mut node)?,
            tf: node.create_publisher("tf", QosProfile::default())?,
            map: node.create_publisher("map", latched())?,
            costmap: node.create_publisher("global_costmap/costmap", latched())?,
            footprint: node.create_publisher("global_costmap/published_footprint", latched())?,
            coverage: node.create_publisher("coverage", latched())?,
            node,
        })
    }

    pub(crate) fn get_stamp(&self) -> Time {
        self.create_header().stamp
    }

    pub(crate) fn step(&mut self) -> Result {
        self.robot.step();
        self.tf.publish(&messages::to_tf_message(self.create_header(), self.robot.get_pose()))?;
        self.process_messages()
    }

    /// Handles client requests and publishes the robot's pending events.
    pub(crate) fn process_messages(&mut self) -> Result {
        self.node.spin_once(Duration::ZERO);
        self.navigator.process_messages(&mut self.robot)?;
        while let Some(event) = self.robot.poll() {
            match event {
                RobotEvent::GoalAccepted(_) | RobotEvent::Scan | RobotEvent::ScanKept(_) => {}
                RobotEvent::GoalFeedback(id, remaining_length) => {
                    self.navigator.publish_feedback(id, remaining_length)?
                }
                RobotEvent::GoalEnded(id, outcome) => self.navigator.end_goal(id, outcome)?,
                RobotEvent::CostmapPublished => self.publish_costmap()?,
                RobotEvent::MapPublished => self.publish_map()?,
            }
        }
        Ok(())
    }

    fn publish_costmap(&self) -> Result {
        self.footprint
            .publish(&messages::to_polygon(self.create_header(), &self.robot.get_footprint()))?;
        if let Some(costmap) = self.robot.get_costmap() {
            self.costmap.publish(&messages::to_occupancy_grid(self.create_header(), costmap))?;
        }
        Ok(())
    }

    fn publish_map(&self) -> Result {
        self.coverage.publish(&Float64 { data: self.robot.get_coverage() })?;
        Ok(self
            .map
            .publish(&messages::to_occupancy_grid(self.create_header(), self.robot.get_map()))?)
    }

    fn create_header(&self) -> Header {
        messages::create_header(self.robot.get_time())
    }
}
