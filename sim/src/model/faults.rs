//! The faults of real robots, and the schedule on which they are injected.

use crate::world::random::sample_uniform;
use clap::ValueEnum;
use fastrand::Rng;
use std::fmt;
use std::ops::Range;

/// A kind of fault. Most are intermittent, on a schedule that the seed determines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// Nav2 rejects new goals, as it does while inactive.
    RejectedGoals,
    /// Nav2 aborts valid goals, with various error codes.
    AbortedGoals,
    /// Goal requests or their results are lost.
    UnansweredGoals,
    /// Goal requests and responses are delayed by seconds.
    LateGoals,
    /// Nav2 reports success with the robot still far from the goal.
    FalseSuccess,
    /// The robot does not move despite velocity commands.
    StalledRobot,
    /// The ideal controller slowly reverses along a path that starts directly behind the robot.
    Reversing,
    /// The action server disappears, and the active goal is lost.
    LostNavigator,
    /// Obstacles that the lidar does not detect: some only in Nav2's costmap, some in no map.
    HiddenObstacles,
    /// The narrowest passage on the remaining path closes temporarily.
    ClosingDoors,
    /// Each map has different random unknown, occupied and free cells.
    NoisyMap,
    /// As with Cartographer, free cells range from 5 to 49 and occupied cells from 60 to 95.
    GradedMap,
    /// Maps are seconds old when they arrive.
    LateMap,
    /// Each map has a different size, and its origin is offset by a fraction of a cell.
    ShiftingMap,
    /// As with slam_toolbox, the map has no margin and lacks its last row and column, so an outer
    /// wall at the top or the right is missing.
    CroppedMap,
    /// The same map is published repeatedly.
    FrozenMap,
    /// The map is briefly all unknown.
    BlankMap,
    /// The robot's transform is not updated.
    LostPose,
    /// The pose briefly has an error of metres.
    JumpingPose,
    /// The clock jumps forwards and backwards by minutes.
    JumpingClock,
    /// People block the narrowest passage on the remaining path, are mapped, and then leave.
    DepartingObstacles,
    /// As on Humble, every abort has error code 0, and follows Nav2's recoveries whatever its cause.
    NoErrorCodes,
}

impl Fault {
    /// Returns every fault.
    pub fn list_all() -> &'static [Self] {
        Self::value_variants()
    }

    /// Whether the whole floor can be mapped despite this fault.
    pub fn is_recoverable(self) -> bool {
        self != Self::HiddenObstacles
    }

    /// Returns the range of the active duration in seconds, or `None` for a permanent fault.
    fn get_duration_range(self) -> Option<Range<f64>> {
        match self {
            Self::HiddenObstacles | Self::Reversing | Self::NoErrorCodes => None,
            Self::NoisyMap | Self::GradedMap | Self::ShiftingMap | Self::CroppedMap => None,
            Self::BlankMap | Self::JumpingPose => Some(0.5..3.0),
            _ => Some(4.0..20.0),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}

/// The delay before a fault's first activation, and the interval between later ones.
const FIRST_FAULT_DELAY_S: Range<f64> = 0.0..20.0;
const FAULT_INTERVAL_S: Range<f64> = 15.0..60.0;

/// The set of active faults, and their random number generator.
pub(super) struct FaultInjector {
    pub(super) rng: Rng,
    active_mask: u32,
    /// The next activation or deactivation time of each intermittent fault.
    transitions: Vec<(Fault, f64)>,
}

impl FaultInjector {
    pub(super) fn new(enabled: &[Fault], seed: u64) -> Self {
        let mut faults =
            Self { rng: Rng::with_seed(seed), active_mask: 0, transitions: Vec::new() };
        for &fault in Fault::list_all().iter().filter(|fault| enabled.contains(fault)) {
            match fault.get_duration_range() {
                Some(_) => faults
                    .transitions
                    .push((fault, sample_uniform(&mut faults.rng, FIRST_FAULT_DELAY_S))),
                None => faults.set_active(fault, true),
            }
        }
        faults
    }

    pub(super) fn is_active(&self, fault: Fault) -> bool {
        self.active_mask >> fault as u32 & 1 == 1
    }

    pub(super) fn set_active(&mut self, fault: Fault, is_active: bool) {
        self.active_mask =
            self.active_mask & !(1 << fault as u32) | u32::from(is_active) << fault as u32;
    }

    /// Activates and deactivates the intermittent faults that are due.
    pub(super) fn update_schedule(&mut self, now: f64) {
        for index in 0..self.transitions.len() {
            let (fault, transition_time) = self.transitions[index];
            if now >= transition_time {
                let is_active = !self.is_active(fault);
                self.set_active(fault, is_active);
                let duration_range =
                    fault.get_duration_range().filter(|_| is_active).unwrap_or(FAULT_INTERVAL_S);
                self.transitions[index].1 = now + sample_uniform(&mut self.rng, duration_range);
            }
        }
    }

    /// Returns a uniform sample of `range` while the fault is active, otherwise 0.
    pub(super) fn sample_magnitude(&mut self, fault: Fault, range: Range<f64>) -> f64 {
        if self.is_active(fault) {
            return sample_uniform(&mut self.rng, range);
        }
        0.0
    }

    /// Returns true with `probability` while the fault is active.
    pub(super) fn sample_occurrence(&mut self, fault: Fault, probability: f64) -> bool {
        self.is_active(fault) && self.rng.f64() < probability
    }
}
