//! Several simulated robots in one building.

mod link;

pub use link::LinkSettings;

use crate::{FloorPlan, Report, Robot, Settings, SetupError, Simulation};
use frontier_explorer::{Event, Params, Pose, Reason};
use link::Link;

/// The gap between the bodies of robots that start together.
const START_GAP_M: f64 = 0.3;
const TEAM_NAME: &str = "team";

/// One robot of a [`Team`].
#[derive(Clone)]
pub struct Member {
    /// The start pose.
    pub start: Pose,
    /// The robot's settings.
    pub settings: Settings,
    /// The explorer's parameters.
    pub params: Params,
}

impl Member {
    /// Returns `count` robots that start as near to this one as they fit. This one is the first, and
    /// the only one that saves its map.
    pub fn replicate(self, count: usize, plan: &FloorPlan) -> Result<Vec<Self>, SetupError> {
        let radius = self.settings.radius;
        let starts =
            plan.select_nearby_starts(self.start, radius, 2.0 * radius + START_GAP_M, count);
        if starts.len() < count {
            return Err(SetupError::NoSpaceForTeam(count, self.start.point()));
        }
        let create_member = |(index, &start): (u64, &Pose)| {
            let settings =
                Settings { seed: self.settings.seed.wrapping_add(index), ..self.settings.clone() };
            Self {
                start,
                settings,
                params: Params { save_map: String::new(), ..self.params.clone() },
            }
        };
        let others = Vec::from_iter((1..).zip(&starts[1..]).map(create_member));
        Ok([vec![self], others].concat())
    }
}

/// Robots that collide, see each other and communicate over a link. Coverage is the team's.
pub struct Team {
    simulations: Vec<Simulation>,
    link: Link,
}

impl Team {
    /// Starts all `members`, of which there must be at least one. A single robot joins no team.
    pub fn new(
        plan: &FloorPlan,
        members: Vec<Member>,
        link: LinkSettings,
    ) -> Result<Self, SetupError> {
        let create_simulation = |(index, member): (usize, &Member)| {
            let others = members.iter().enumerate().filter(|&(other, _)| other != index);
            let other_robots = others.map(|(_, m)| (m.start.point(), m.settings.radius)).collect();
            let robot = Robot::new(
                plan,
                member.start,
                Settings { other_robots, ..member.settings.clone() },
            )?;
            if members.len() == 1 {
                return Ok(Simulation::new(robot, member.params.clone())?);
            }
            let params = Params { team_name: TEAM_NAME.into(), ..member.params.clone() };
            let mut simulation = Simulation::new(robot, params)?;
            let robot_name = &format!("robot{}", index + 1);
            simulation.send_event(Event::JoinTeam { robot_name, instance_id: index as u64 })?;
            Ok(simulation)
        };
        let simulations =
            members.iter().enumerate().map(create_simulation).collect::<Result<_, SetupError>>()?;
        Ok(Self { simulations, link: Link::new(link, members.len(), members[0].settings.seed) })
    }

    /// Advances all robots by [`STEP_S`](crate::STEP_S) seconds.
    pub fn step(&mut self) {
        // One robot moves at a time, so that two cannot enter the same space.
        for index in 0..self.simulations.len() {
            let others = self.simulations.iter().enumerate().filter(|&(other, _)| other != index);
            let bodies = Vec::from_iter(others.map(|(_, other)| other.get_robot().get_body()));
            let simulation = &mut self.simulations[index];
            simulation.get_robot_mut().set_other_robots(&bodies);
            simulation.step();
            let now = simulation.get_robot().get_time();
            for bytes in simulation.take_team_messages() {
                self.link.broadcast_message(index, bytes.into(), now);
            }
            let cells = simulation.get_robot_mut().take_newly_mapped_cells();
            self.simulations
                .iter_mut()
                .for_each(|other| other.get_robot_mut().add_team_coverage(&cells));
        }
        for delivery in self.link.take_due_messages(self.get_time()) {
            self.simulations[delivery.receiver]
                .send_event(Event::TeamMessage(&delivery.bytes))
                .ok();
        }
    }

    /// Whether every robot's run has ended.
    pub fn has_ended(&self) -> bool {
        self.simulations.iter().all(Simulation::has_ended)
    }

    /// Steps until [`has_ended`](Self::has_ended) is true, and returns the report.
    pub fn run(&mut self) -> Report {
        while !self.has_ended() {
            self.step();
        }
        self.build_report()
    }

    /// Computes the metrics so far: the last robot's times, and the sums of distances and goals. The
    /// state and the reason are those of the first live robot that is not `complete`, if there is one.
    pub fn build_report(&self) -> Report {
        let mut simulations = Vec::from_iter(&self.simulations);
        simulations
            .sort_by_key(|s| (s.is_killed(), s.get_explorer().status().reason == Reason::Complete));
        let reports = simulations.into_iter().map(Simulation::build_report);
        reports.reduce(Report::add_teammate).expect("a team has a member")
    }

    /// Returns the time since the start, in seconds.
    pub fn get_time(&self) -> f64 {
        self.simulations[0].get_robot().get_time()
    }

    /// Returns the sum of the distances driven, in metres.
    pub fn get_distance_driven(&self) -> f64 {
        self.simulations.iter().map(|simulation| simulation.get_robot().get_distance_driven()).sum()
    }

    /// Returns the mean traffic of the robot that has sent the most, in bytes per second.
    pub fn get_traffic(&self) -> f64 {
        self.link.sent_bytes.iter().copied().max().unwrap_or(0) as f64 / self.get_time().max(1.0)
    }

    /// Returns the robots, in the order of the members.
    pub fn get_simulations(&self) -> &[Simulation] {
        &self.simulations
    }

    /// Returns one robot, for service calls and fault injection.
    pub fn get_simulation_mut(&mut self, index: usize) -> &mut Simulation {
        &mut self.simulations[index]
    }
}
