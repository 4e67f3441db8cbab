//! Generates random inputs: mostly plausible values, so that missions progress, and occasional
//! extreme ones.

use fastrand::Rng;
use frontier_explorer::*;

const EXTREME_VALUES: [f64; 10] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 9e7, -9e7, 1e-300, 0.001, 0.0, -1.0];
/// The side length of the square that contains plausible positions.
const AREA_SIDE_M: f64 = 8.0;

pub(crate) struct EventGenerator {
    rng: Rng,
    /// The probability that a value is replaced by an extreme one.
    extreme_probability: f64,
    /// The probability that an event interrupts the mission.
    interruption_probability: f64,
    now: f64,
    pose: Pose,
    request_count: u64,
}

impl EventGenerator {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let [extreme_probability, interruption_probability] =
            [0.2, 0.3].map(|max| max * rng.f64().powi(3));
        let pose = Pose::new(AREA_SIDE_M / 2.0, AREA_SIDE_M / 2.0, 0.0);
        Self {
            rng,
            extreme_probability,
            interruption_probability,
            now: 0.0,
            pose,
            request_count: 0,
        }
    }

    /// Advances the clock, moves the robot towards `target`, and returns the resulting `Senses`.
    pub(crate) fn generate_senses(&mut self, target: Option<Pose>) -> Senses {
        self.now += 4.0 * self.rng.f64().powi(4);
        let is_near = |goal: &Pose| goal.point().distance(self.pose.point()) < 2.0 * AREA_SIDE_M;
        if let Some(goal) = target.filter(is_near) {
            let step_ratio = 0.2 * self.rng.f64();
            self.pose.x += step_ratio * (goal.x - self.pose.x);
            self.pose.y += step_ratio * (goal.y - self.pose.y);
        }
        let Pose { x, y, yaw } = self.pose;
        let [now, pose_stamp, x, y, yaw] =
            [self.now, self.now, x, y, yaw].map(|value| self.maybe_corrupt(value));
        let pose = (!self.should_corrupt()).then_some(Pose::new(x, y, yaw));
        let [navigator_missing, clock_missing, footprint_advertised, keepout_advertised] =
            [(); 4].map(|()| self.should_corrupt());
        Senses {
            now,
            pose,
            pose_stamp,
            navigator_ready: !navigator_missing,
            behaviors_ready: !navigator_missing,
            clock_missing,
            footprint_advertised,
            keepout_advertised,
        }
    }

    /// Returns a random parameter set with low probability, otherwise `None`.
    pub(crate) fn generate_params(&mut self) -> Option<Params> {
        (self.rng.f64() < 0.003 + self.interruption_probability / 10.0).then_some(())?;
        let mut params = Params::default();
        for spec in Params::TABLE.iter().filter(|spec| !spec.fixed) {
            let (min, max) = spec.range.unwrap_or_default();
            let value = match params.get(spec.name)? {
                _ if self.rng.f64() < 0.7 => continue,
                Value::Bool(_) => Value::Bool(self.rng.bool()),
                Value::String(_) => Value::String(self.rng.choice(Strategy::ALL)?.as_str().into()),
                Value::DoubleArray(_) => Value::DoubleArray(self.generate_numbers()),
                _ => Value::Double(self.rng.choice([min, max, 1.0, 3.0, 60.0])?),
            };
            params.set(spec.name, &value).ok();
        }
        Some(params)
    }

    pub(crate) fn generate_event(
        &mut self,
        last_goal_id: GoalId,
        handle_event: impl FnOnce(Event),
    ) {
        let id =
            if self.should_corrupt() { self.rng.u64(..last_goal_id + 3) } else { last_goal_id };
        let id = if self.should_corrupt() { u64::MAX } else { id };
        let uuid = u128::from(id).to_le_bytes();
        let layer = [Layer::Costmap, Layer::Keepout].get(self.rng.usize(..12)).copied();
        let layer = layer.unwrap_or(Layer::Map);
        if self.rng.f64() < self.interruption_probability {
            return self.generate_interruption(uuid, handle_event);
        }
        match self.rng.u8(..62) {
            0..=14 => handle_event(Event::Tick),
            15..=22 => handle_event(Event::GoalFeedback(id)),
            23..=32 => handle_event(Event::GoalAccepted(id, uuid)),
            33..=36 => handle_event(Event::GoalEnded(id, self.generate_outcome())),
            37..=39 => {
                let (info, cells) = self.generate_grid();
                let frame = if self.should_corrupt() { "odom" } else { "map" };
                handle_event(Event::Grid(layer, Grid { frame, info, cells: &cells }));
            }
            40..=43 => {
                let [column, row] = [(); 2].map(|()| self.generate_number(60.0) as i64);
                let [width, height] = [(); 2].map(|()| self.generate_number(12.0) as usize);
                let cells = vec![self.generate_cell_value(); width.min(12) * height.min(12)];
                handle_event(Event::Patch(
                    layer,
                    Patch { column, row, width, height, cells: &cells },
                ));
            }
            44 => handle_event(Event::Activate),
            45 => handle_event(Event::Start),
            46 => handle_event(Event::NavigatorGoals(&[])),
            47 => handle_event(Event::MapQosMismatch("")),
            48 => handle_event(Event::TfFrames(&["odom".into()])),
            49 => {
                let transform = (!self.should_corrupt()).then_some(self.generate_pose(1.0));
                handle_event(Event::KeepoutTransform(transform));
            }
            50 => handle_event(Event::SaveChecked {
                has_server: self.rng.bool(),
                has_directory: self.rng.bool(),
            }),
            51..=54 => {
                let ranges = Vec::from_iter((0..24).map(|_| self.generate_number(4.0) as f32));
                let scan = Scan {
                    robot_pose: self.generate_pose(4.0),
                    mount: self.generate_pose(0.2),
                    is_inverted: self.rng.bool(),
                    angle_min: self.generate_number(3.0),
                    angle_increment: self.generate_number(0.25),
                    range_min: self.generate_number(0.2),
                    range_max: self.generate_number(6.0),
                    ranges: &ranges,
                    ..Scan::default()
                };
                handle_event(Event::Scan(scan));
            }
            59 => handle_event(Event::Battery(self.generate_number(1.0))),
            60 => handle_event(Event::Save),
            61 => handle_event(Event::CheckpointRead(self.rng.u64(..4), Err("no file"))),
            55..=56 => handle_event(Event::ScanKept { stamp: 0.0, pose: self.generate_pose(4.0) }),
            _ => {
                let outcomes = [SaveOutcome::Saved, SaveOutcome::Failed, SaveOutcome::NoServer];
                handle_event(Event::Saved(self.rng.u64(..8), self.rng.choice(outcomes).unwrap()));
            }
        }
    }

    fn generate_pose(&mut self, scale: f64) -> Pose {
        let [x, y, yaw] = [(); 3].map(|()| self.generate_number(scale));
        Pose::new(x, y, yaw)
    }

    fn generate_interruption(&mut self, uuid: GoalUuid, handle_event: impl FnOnce(Event)) {
        match self.rng.u8(..9) {
            0 => handle_event(Event::Deactivate),
            1 => handle_event(Event::Pause),
            2 => handle_event(Event::ReturnHome),
            3 => handle_event(Event::CancelMission(
                self.request_count - self.rng.u64(..=self.request_count.min(1)),
            )),
            4 => handle_event(Event::NavigatorGoals(&[uuid, [self.rng.u8(..); 16]])),
            5 => handle_event(Event::ExternalGoals {
                action: "dock_robot",
                goals: &[self.rng.u128(..).to_le_bytes()],
            }),
            6 => {
                let corners = self.generate_numbers();
                let corners =
                    corners.chunks_exact(2).map(|xy| Point::new(xy[0] / 8.0, xy[1] / 8.0));
                handle_event(Event::Footprint(&Vec::from_iter(corners)));
            }
            _ => {
                let request = MissionRequest {
                    boundary: self.rng.bool().then(|| self.generate_numbers()),
                    time_limit: self.rng.bool().then(|| self.generate_number(100.0)),
                    return_home: self.rng.choice([false, true]),
                    skip_return_home: self.rng.u8(..8) == 0,
                    save_map: self.rng.bool().then(|| "map".into()),
                    resume: (self.rng.u8(..16) == 0).then_some(true),
                };
                self.request_count += 1;
                handle_event(Event::Explore { id: self.request_count, request });
            }
        }
    }

    fn generate_outcome(&mut self) -> GoalOutcome {
        match self.rng.u8(..10) {
            0 => GoalOutcome::Canceled,
            1 => GoalOutcome::Rejected,
            2 => GoalOutcome::Aborted(self.rng.u16(..)),
            3..=6 => GoalOutcome::Aborted(self.rng.choice([0, 105, 204, 208]).unwrap()),
            _ => GoalOutcome::Succeeded,
        }
    }

    /// Generates a uniform grid overlaid with up to 11 random rectangles.
    fn generate_grid(&mut self) -> (GridInfo, Vec<i8>) {
        let [column_count, row_count] = [(); 2].map(|()| self.rng.usize(60..100));
        let mut cells = vec![self.generate_cell_value(); column_count * row_count];
        for _ in 0..self.rng.usize(..12) {
            let (left, bottom) = (self.rng.usize(..column_count), self.rng.usize(..row_count));
            let (width, value) =
                (self.rng.usize(..=column_count - left), self.generate_cell_value());
            for row in cells.chunks_mut(column_count).skip(bottom).take(self.rng.usize(..30)) {
                row[left..][..width].fill(value);
            }
        }
        let [width, height] =
            [column_count, row_count].map(|side| self.maybe_corrupt(side as f64) as usize);
        let [resolution, x, y, yaw] = [0.1, 0.0, 0.0, 0.0].map(|value| self.maybe_corrupt(value));
        (GridInfo { width, height, resolution, origin: Pose::new(x, y, yaw) }, cells)
    }

    fn generate_cell_value(&mut self) -> i8 {
        let arbitrary_value = self.rng.i8(..);
        self.rng.choice([0, 0, 0, 0, -1, -1, 100, 50, arbitrary_value]).unwrap()
    }

    /// Generates a list whose length is valid for a polygon, for a pose, or for neither.
    fn generate_numbers(&mut self) -> Vec<f64> {
        let count = self.rng.choice([0, 2, 3, 5, 6, 6, 8]).unwrap();
        (0..count).map(|_| self.generate_number(AREA_SIDE_M)).collect()
    }

    fn generate_number(&mut self, max: f64) -> f64 {
        let plausible = max * self.rng.f64();
        self.maybe_corrupt(plausible)
    }

    fn maybe_corrupt(&mut self, value: f64) -> f64 {
        self.should_corrupt().then(|| self.rng.choice(EXTREME_VALUES)).flatten().unwrap_or(value)
    }

    fn should_corrupt(&mut self) -> bool {
        self.rng.f64() < self.extreme_probability
    }
}
