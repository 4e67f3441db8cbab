//! The reader of mission files, on a stored file of version 1 and on mutations of it.

use crate::harness::{worlds::*, *};
use crate::resuming::{get_saves, resume_from};
use fastrand::Rng;
use frontier_explorer::{Checkpoint, CheckpointFiles, Error};
use serde_json::{json, Value};

/// Never regenerate it: every release must read what an earlier one has written.
const VERSION_1: &str = include_str!("fixtures/version_1.mission.json");

fn decode(mission: &[u8]) -> Result<Checkpoint, Error> {
    Checkpoint::decode("lab", CheckpointFiles { mission, pose_graph_checksums: [Some(1), Some(2)] })
}

#[test]
fn resumes_the_fixture_of_version_1() {
    let checkpoint = decode(VERSION_1.as_bytes()).unwrap();
    assert_eq!(checkpoint.get_totals(), (16.0, 41.5, 130.0));
    assert_eq!(checkpoint.get_last_pose(), Some(Pose::new(1.0, 0.0, 0.5)));

    let mut harness = resume_from(VERSION_1.as_bytes(), create_two_frontier_map());
    assert!(harness.wait_for_goal().x < 0.0);
    assert_eq!(harness.get_frontier_centres(Condition::Cooling).len(), 1);
    let overview = harness.explorer.build_overview();
    assert_eq!((overview.home, overview.boundary.len()), (Some(Pose::new(-1.0, 0.25, 3.0)), 4));
    assert_eq!(harness.get_status().distance, 41.5);
}

#[test]
fn refuses_an_oversized_file() {
    let padded = VERSION_1.to_owned() + &" ".repeat(Checkpoint::MAX_BYTES);
    assert!(decode(padded.as_bytes()).unwrap_err().to_string().contains("limit of 4 MiB"));
}

#[test]
fn refuses_every_mutation_of_bytes_that_changes_the_content() {
    let (expected, mut rng) = (decode(VERSION_1.as_bytes()).unwrap(), Rng::with_seed(0));
    for _ in 0..50_000 {
        let mut bytes = VERSION_1.as_bytes().to_vec();
        for _ in 0..rng.usize(1..4) {
            let index = rng.usize(..bytes.len());
            match rng.u8(..5) {
                0 => bytes[index] ^= 1 << rng.u8(..8),
                1 => bytes.insert(index, rng.u8(..)),
                2 => bytes.truncate(index + 1),
                3 => bytes[index..].iter_mut().take(rng.usize(..512)).for_each(|byte| *byte = 0),
                _ => bytes.extend_from_within(index..),
            }
        }
        match decode(&bytes) {
            Ok(checkpoint) => assert_eq!(checkpoint, expected),
            Err(error) => assert!(error.to_string().starts_with("cannot resume: lab.")),
        }
    }
}

fn mutate_value(value: &mut Value, rng: &mut Rng) {
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.u8(..8) > 0 {
        return mutate_value(children.swap_remove(rng.usize(..children.len())), rng);
    }
    let repeated = value.as_array().and_then(|items| items.first()).map(|item| vec![item; 5000]);
    let numbers = json!([0, 1, -1, 255, 1e-300, 99_999_999, -9.9e7, 1e300, u64::MAX]);
    let others = json!([null, true, "text", [], {}, repeated]);
    let choices = if rng.u8(..4) > 0 { numbers } else { others };
    *value = rng.choice(choices.as_array().unwrap()).unwrap().clone();
}

/// The checksum is correct, so these mutations reach the validation and the mission.
#[test]
fn refuses_or_runs_every_mutation_of_values() {
    let (mut rng, mut resumed_count) = (Rng::with_seed(0), 0);
    for _ in 0..1500 {
        let mut document: Value = serde_json::from_str(VERSION_1).unwrap();
        (0..rng.usize(1..3)).for_each(|_| mutate_value(&mut document["mission"], &mut rng));
        let checksum = Checkpoint::update_checksum(0, document["mission"].to_string().as_bytes());
        document["mission_crc32"] = checksum.into();
        let mut harness = resume_from(document.to_string().as_bytes(), create_two_frontier_map());
        harness.advance_time(6.0);
        if harness.try_send_event(Event::Save).is_ok() {
            resumed_count += 1;
            let (checkpoint, _) = get_saves(&harness).pop().unwrap();
            assert!(checkpoint.len() < Checkpoint::MAX_BYTES);
            harness.send_event(Event::ReturnHome);
            harness.advance_time(2.0);
        } else {
            assert_eq!((harness.get_goals(), get_saves(&harness)), (vec![], vec![]));
        }
        let status = harness.get_status();
        assert!((status.elapsed + status.distance + status.time_left.unwrap_or(0.0)).is_finite());
    }
    assert!((150..1350).contains(&resumed_count), "{resumed_count} mutations were resumed");
}
