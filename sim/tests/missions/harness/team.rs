//! A harness that runs the missions of a team, with slam_toolbox's model and a 12 m lidar.

use super::*;
use frontier_explorer::TeamMap;
use frontier_sim::{Building, LinkSettings, Member, Report, Simulation, Team, STEP_S};
use std::ops::{Deref, DerefMut, Index};

pub(crate) struct TeamHarness(Team);

impl TeamHarness {
    /// Starts `count` robots together, after `modify` has edited them.
    pub(crate) fn new(
        building: &Building,
        count: usize,
        link: LinkSettings,
        modify: impl FnOnce(&mut [Member]),
    ) -> Self {
        let settings = Settings { slam: Slam::Toolbox, range: 12.0, ..Settings::default() };
        let member = Member { start: building.start, settings, params: Params::default() };
        let mut members = member.replicate(count, &building.plan).unwrap();
        modify(&mut members);
        Self(Team::new(&building.plan, members, link).unwrap())
    }

    pub(crate) fn advance_time(&mut self, duration_s: f64) {
        (0..(duration_s / STEP_S) as u32).for_each(|_| self.step());
    }

    /// The robots that are neither killed nor paused.
    pub(crate) fn iter_active(&self) -> impl Iterator<Item = &Simulation> {
        let is_active =
            |s: &&Simulation| !s.is_killed() && s.get_explorer().status().state != State::Paused;
        self.get_simulations().iter().filter(is_active)
    }

    pub(crate) fn has_active_robot(&self) -> bool {
        !self.iter_active().all(Simulation::has_ended)
    }

    pub(crate) fn run_to_completion(&mut self) -> Report {
        while self.has_active_robot() {
            self.step();
        }
        self.build_report()
    }

    /// Runs to the end, and asserts that each active robot says `complete` and the ground truth agrees.
    #[track_caller]
    pub(crate) fn assert_completes(&mut self) -> Report {
        let report = self.run_to_completion();
        for status in self.iter_active().map(|simulation| simulation.get_explorer().status()) {
            assert_eq!(status.reason, Reason::Complete, "{}", status.detail);
        }
        assert!(report.coverage >= 99.0, "coverage is {}%", report.coverage);
        report
    }

    /// The percentage of the floor that is known in one robot's team map.
    pub(crate) fn measure_team_map_coverage(&self, index: usize) -> f64 {
        let map = self[index].get_explorer().build_team_map().unwrap();
        let values = Vec::from_iter(
            self[index].get_robot().iter_floor_cells().map(|(p, _)| get_map_value(&map, p)),
        );
        100.0 * values.iter().filter(|&&value| value >= 0).count() as f64 / values.len() as f64
    }
}

pub(crate) fn get_map_value(map: &TeamMap, position: Point) -> i8 {
    let (column, row) = map.info.to_cells(position);
    let is_inside = (0.0..map.info.width as f64).contains(&column)
        && (0.0..map.info.height as f64).contains(&row);
    if is_inside {
        map.cells[row as usize * map.info.width + column as usize]
    } else {
        -1
    }
}

impl Index<usize> for TeamHarness {
    type Output = Simulation;

    fn index(&self, index: usize) -> &Simulation {
        &self.get_simulations()[index]
    }
}

impl Deref for TeamHarness {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.0
    }
}

impl DerefMut for TeamHarness {
    fn deref_mut(&mut self) -> &mut Team {
        &mut self.0
    }
}

impl Drop for TeamHarness {
    fn drop(&mut self) {
        for (number, simulation) in
            (1..).zip(self.get_simulations()).filter(|_| std::thread::panicking())
        {
            get_log_lines(simulation.get_commands())
                .for_each(|(time, line)| eprintln!("{time:7.1} robot{number}: {line}"));
        }
    }
}
