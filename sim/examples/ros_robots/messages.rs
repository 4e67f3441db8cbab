//! Conversions between the simulator's types and ROS messages.

use frontier_explorer::{Grid, Point, Pose};
use r2r::builtin_interfaces::msg::Time;
use r2r::geometry_msgs::msg as geometry;
use r2r::nav_msgs::msg::{MapMetaData, OccupancyGrid};
use r2r::std_msgs::msg::Header;
use r2r::tf2_msgs::msg::TFMessage;
use std::time::Duration;

pub(crate) fn create_header(seconds: f64) -> Header {
    let time = Duration::from_secs_f64(seconds);
    let stamp = Time { sec: time.as_secs() as i32, nanosec: time.subsec_nanos() };
    Header { stamp, frame_id: "map".into() }
}

pub(crate) fn to_pose(geometry::Pose { position, orientation }: &geometry::Pose) -> Pose {
    Pose::new(position.x, position.y, 2.0 * orientation.z.atan2(orientation.w))
}

fn to_quaternion(yaw: f64) -> geometry::Quaternion {
    let (z, w) = (yaw / 2.0).sin_cos();
    geometry::Quaternion { x: 0.0, y: 0.0, z, w }
}

pub(crate) fn to_tf_message(header: Header, Pose { x, y, yaw }: Pose) -> TFMessage {
    let translation = geometry::Vector3 { x, y, z: 0.0 };
    let transform = geometry::Transform { translation, rotation: to_quaternion(yaw) };
    let child_frame_id = "base_link".into();
    TFMessage { transforms: vec![geometry::TransformStamped { header, child_frame_id, transform }] }
}

pub(crate) fn to_occupancy_grid(header: Header, Grid { info, cells, .. }: Grid) -> OccupancyGrid {
    let Pose { x, y, yaw } = info.origin;
    let position = geometry::Point { x, y, z: 0.0 };
    let info = MapMetaData {
        map_load_time: Time::default(),
        resolution: info.resolution as f32,
        width: info.width as u32,
        height: info.height as u32,
        origin: geometry::Pose { position, orientation: to_quaternion(yaw) },
    };
    OccupancyGrid { header, info, data: cells.to_vec() }
}

pub(crate) fn to_polygon(header: Header, vertices: &[Point]) -> geometry::PolygonStamped {
    let to_point32 = |&Point { x, y }| geometry::Point32 { x: x as f32, y: y as f32, z: 0.0 };
    let points = vertices.iter().map(to_point32).collect();
    geometry::PolygonStamped { header, polygon: geometry::Polygon { points } }
}
