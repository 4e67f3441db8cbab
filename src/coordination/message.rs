//! The message that each robot broadcasts: a version byte, then postcard data compressed by deflate.
//!
//! It has no time stamp, so the robots' clocks need not agree.

use crate::api::{Activity, Error, MAX_TEAM_MESSAGE_BYTES};
use crate::geometry::{Point, Pose};
use crate::map::{Block, Cell, EMPTY_BLOCK};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u8 = 1;
const COMPRESSION_LEVEL: u8 = 3;
pub(super) const MAX_NAME_BYTES: usize = 256;
pub(super) const MAX_ROUTE_POINTS: usize = 24;
pub(super) const MAX_MESSAGE_BLOCKS: usize = 16;
/// Covers the largest grid on either side of the lattice's origin.
const MAX_BLOCK_INDEX: i32 = 1024;

/// The state of one robot, in its own map frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RobotReport {
    pub(crate) activity: Activity,
    pub(crate) pose: Option<Pose>,
    pub(crate) radius: f64,
    pub(crate) target: Option<Point>,
    pub(crate) route_length: f64,
    pub(crate) route: Vec<Point>,
    pub(crate) is_map_complete: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Message {
    pub(super) name: String,
    /// Differs between robots, and after each restart.
    pub(super) instance_id: u64,
    pub(super) sequence: u64,
    /// The pose of the sender's map frame in the team's frame.
    pub(super) team_origin: Pose,
    pub(super) report: RobotReport,
    /// The lattice of the blocks, in the sender's map frame.
    pub(super) lattice_origin: Pose,
    pub(super) resolution: f64,
    pub(super) blocks: Vec<EncodedBlock>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct EncodedBlock {
    index: [i32; 2],
    /// The rows of each plane, least significant byte first.
    bytes: Vec<u8>,
}

impl EncodedBlock {
    pub(super) fn new(index: Cell, block: &Block) -> Self {
        let bytes = block.iter().flatten().flat_map(|row| row.to_le_bytes()).collect();
        Self { index: [index.x, index.y], bytes }
    }

    pub(super) fn decode_block(&self) -> (Cell, Box<Block>) {
        let mut block = Box::new(EMPTY_BLOCK);
        for (row, bytes) in block.iter_mut().flatten().zip(self.bytes.chunks_exact(8)) {
            *row = u64::from_le_bytes(bytes.try_into().expect("the chunks are exact"));
        }
        (Cell::new(self.index[0], self.index[1]), block)
    }
}

impl Message {
    pub(super) fn encode_bytes(&self) -> Vec<u8> {
        let data = postcard::to_allocvec(self).expect("postcard encodes all of these types");
        [vec![FORMAT_VERSION], miniz_oxide::deflate::compress_to_vec(&data, COMPRESSION_LEVEL)]
            .concat()
    }

    /// Decodes and validates a message.
    pub(super) fn decode_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |problem: String| Error::TeamMessage(problem);
        let limit = MAX_TEAM_MESSAGE_BYTES;
        let compressed = match bytes {
            _ if bytes.len() > limit => Err(format!("it is larger than {limit} bytes")),
            [FORMAT_VERSION, compressed @ ..] => Ok(compressed),
            [version, ..] => Err(format!(
                "its format version is {version}, not {FORMAT_VERSION}: install the same release on all robots"
            )),
            [] => Err("it is empty".into()),
        };
        let data =
            miniz_oxide::inflate::decompress_to_vec_with_limit(compressed.map_err(refuse)?, limit)
                .map_err(|error| {
                    refuse(format!("it does not decompress to at most {limit} bytes: {error}"))
                })?;
        let message: Self = postcard::from_bytes(&data)
            .map_err(|error| refuse(format!("it is malformed: {error}")))?;
        match message.find_invalid_field() {
            None => Ok(message),
            Some("name") => {
                Err(refuse("its sender's name is too long or has control characters".into()))
            }
            Some(field) => Err(refuse(format!("`{}` sent an invalid {field}", message.name))),
        }
    }

    fn find_invalid_field(&self) -> Option<&'static str> {
        let RobotReport { pose, radius, target, route_length, route, .. } = &self.report;
        let is_plausible = |point: &Point| point.with_yaw(0.0).is_plausible();
        let is_valid_block = |block: &EncodedBlock| {
            block.bytes.len() == std::mem::size_of::<Block>()
                && block
                    .index
                    .iter()
                    .all(|index| (-MAX_BLOCK_INDEX..=MAX_BLOCK_INDEX).contains(index))
        };
        let checks = [
            ("name", self.name.len() <= MAX_NAME_BYTES && !self.name.contains(char::is_control)),
            ("`team_origin`", self.team_origin.is_plausible()),
            ("pose", pose.map_or(true, Pose::is_plausible)),
            ("radius", (0.0..=5.0).contains(radius)),
            ("target", target.iter().all(is_plausible)),
            ("route length", (0.0..1e8).contains(route_length)),
            ("route", route.len() <= MAX_ROUTE_POINTS && route.iter().all(is_plausible)),
            ("map origin", self.lattice_origin.is_plausible()),
            (
                "map resolution",
                self.blocks.is_empty() || (0.001..=100.0).contains(&self.resolution),
            ),
            (
                "map block",
                self.blocks.len() <= MAX_MESSAGE_BLOCKS && self.blocks.iter().all(is_valid_block),
            ),
        ];
        checks.into_iter().find(|(_, is_valid)| !is_valid).map(|(field, _)| field)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_message() -> Message {
        let blocks = vec![EncodedBlock::new(Cell::new(-3, 4), &[[0xf0f1; 64]; 4])];
        Message { name: "/a".into(), resolution: 0.05, blocks, ..Message::default() }
    }

    #[test]
    fn decodes_what_it_encoded() {
        let message = Message::decode_bytes(&create_message().encode_bytes()).unwrap();
        assert_eq!(message, create_message());
        assert_eq!(
            message.blocks[0].decode_block(),
            (Cell::new(-3, 4), Box::new([[0xf0f1; 64]; 4]))
        );
    }

    #[test]
    fn names_the_cause_of_each_refusal() {
        let encode = |modify: fn(&mut Message)| {
            let mut message = create_message();
            modify(&mut message);
            message.encode_bytes()
        };
        let cases = [
            (vec![], "empty"),
            (vec![2, 0], "version is 2"),
            (vec![1; MAX_TEAM_MESSAGE_BYTES + 1], "larger than"),
            (encode(|m| m.blocks[0].bytes = vec![0; 1 << 20]), "does not decompress"),
            (encode(|m| m.name = "a\nb".into()), "control characters"),
            (encode(|m| m.report.radius = f64::NAN), "`/a` sent an invalid radius"),
            (encode(|m| m.team_origin.x = f64::INFINITY), "`team_origin`"),
            (encode(|m| m.report.route = vec![Point::default(); 25]), "route"),
            (encode(|m| m.resolution = 0.0), "resolution"),
            (encode(|m| m.blocks[0].index[0] = i32::MIN), "block"),
            (encode(|m| m.blocks[0].bytes.clear()), "block"),
        ];
        for (bytes, expected) in cases {
            let error = Message::decode_bytes(&bytes).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
