//! Collects the state of the components for a save, and distributes that of a checkpoint.

use super::Explorer;
use crate::api::{Cause, Error, Layer, Log, Reason};
use crate::context::{UpdateContext, UpdateTrigger};
use crate::mission::map_saver::MissionFiles;
use crate::mission::report::MissionReport;
use crate::mission::snapshot::{Checkpoint, MapSignature, MissionSnapshot};
use crate::mission::status_reporter::format_duration;
use crate::params::MissionConfig;

impl Explorer {
    /// Saves to `save_map`, unless that is empty or holds a checkpoint that is not restored.
    pub(super) fn save_checkpoint(&mut self) {
        if !self.config.params.save_map.is_empty() && self.resumption.check_is_restored().is_ok() {
            let (files, now) = (self.build_files(), self.robot.get_time());
            self.saver.start_save(&self.config.params, files, now, &mut self.commands);
        }
    }

    /// Serves `~/save`.
    pub(super) fn request_checkpoint(&mut self) -> Result<(), Error> {
        if self.config.params.save_map.is_empty() {
            return Err(Error::Parameter {
                name: "save_map",
                problem: "must be set to save".into(),
            });
        }
        self.resumption.check_is_restored()?;
        self.saver.record_request()?;
        self.save_checkpoint();
        Ok(())
    }

    /// Also saves while the mission is paused, since the operator may drive the robot.
    pub(super) fn save_checkpoint_if_due(&mut self) {
        let has_map = self.maps.get_statistics().free_area > 0.0;
        if self.mission.is_active()
            && self.mission.is_in_progress()
            && has_map
            && self.saver.poll_period(&self.config.params, self.robot.get_time())
        {
            self.save_checkpoint();
        }
    }

    /// Call at the start of each mission.
    pub(super) fn start_resumption(&mut self, keeps_pause: bool) {
        let params = &self.config.params;
        match params.resume {
            true => {
                self.resumption.start_reading(&params.save_map, keeps_pause, &mut self.commands)
            }
            false => self.resumption.clear_state(),
        }
    }

    /// Restores the checkpoint once it is verified, or ends the mission if it is refused. Returns the
    /// cause of the wait until then.
    pub(super) fn advance_resumption(&mut self, trigger: UpdateTrigger) -> Option<Cause> {
        if !self.mission.is_running() {
            return None;
        }
        let result = self.resumption.poll_snapshot(trigger.interval, || {
            self.inputs.check_clock()?;
            UpdateContext::new(&self.config, &self.robot, &self.maps, &self.monitor, &[], trigger)
        });
        let cause = result.map(|snapshot| snapshot.map(|s| self.restore_snapshot(s))).err()?;
        if cause.reason == Reason::Refused {
            self.commands.log_warning(cause.detail.clone());
            self.end_mission(cause.clone());
        }
        Some(cause)
    }

    fn restore_snapshot(&mut self, snapshot: MissionSnapshot) {
        let MissionSnapshot { state, map, failures, trail, .. } = snapshot;
        let (now, path) = (self.robot.get_time(), &self.config.params.save_map);
        let (distance, duration) = (state.distance, format_duration(state.elapsed));
        self.commands.log_info(format!("Resuming {path} after {distance:.1} m and {duration}"));
        self.saver.record_resumption(path, map.free_area);
        self.mission.restore_snapshot(state);
        self.config = MissionConfig::new(&self.params, self.mission.get_request())
            .expect("both requests and the parameters have been validated");
        self.trail = trail;
        self.frontiers.restore_failures(failures, now);
        // These date from before SLAM loaded the pose graph.
        self.maps.update_observations(now, |layer, _| layer.clear_observations());
        self.monitor.reset_peak_area();
    }

    fn build_files(&self) -> MissionFiles {
        // A checkpoint has this robot's own map, and the report also the maps of its teammates.
        let map = self.maps.get_grid(Layer::Map).map(MapSignature::new).unwrap_or_default();
        let free_area = map.free_area;
        let snapshot = MissionSnapshot {
            state: self.mission.build_snapshot(),
            last_pose: self.robot.get_pose(),
            map,
            failures: self.frontiers.build_failure_snapshot(self.robot.get_time()),
            trail: self.trail.clone(),
        };
        let trigger = UpdateTrigger {
            interval: 0.0,
            is_tick: false,
            is_navigator_ready: true,
            can_maneuver: false,
            is_teammate_missing: false,
        };
        let context =
            UpdateContext::new(&self.config, &self.robot, &self.maps, &self.monitor, &[], trigger);
        let overview = self.build_overview();
        let report = MissionReport {
            path: &self.config.params.save_map,
            termination: self.mission.get_termination(),
            totals: (
                self.maps.get_statistics().free_area,
                snapshot.state.distance,
                snapshot.state.elapsed,
            ),
            map: self.maps.get_map(),
            trail: &self.trail,
            overview: &overview,
            regions: &self
                .frontiers
                .list_unmapped_regions(&overview.frontiers, context.ok().as_ref()),
        };
        MissionFiles {
            checkpoint: Checkpoint::encode(&snapshot),
            report: report.format_html(),
            free_area,
        }
    }
}
