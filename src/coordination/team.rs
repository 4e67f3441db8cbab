//! Owns the teammates' records, joins their maps and broadcasts the robot's own state.

use super::alignment::ReferenceMap;
use super::map_sender::MapSender;
use super::message::{Message, RobotReport, MAX_NAME_BYTES, MAX_ROUTE_POINTS};
use super::peer::Peer;
use crate::api::{Activity, Command, CommandQueue, Error, Layer, Log, Teammate, MAX_TEAMMATES};
use crate::geometry::Pose;
use crate::map::{MapStore, TeammateMaps};
use crate::params::Params;
use std::collections::BTreeMap;

const MESSAGE_PERIOD_S: f64 = 0.5;
/// The sustained limit on traffic. Above it, messages carry no blocks.
const MAX_BYTES_PER_S: f64 = 12_000.0;
/// The period at which maps are exported and joined. It is longer for a large map.
const MIN_MAP_PERIOD_S: f64 = 1.0;
const MAX_JOINED_CELLS_PER_S: f64 = 1e6;
const TEAM_MAP_PERIOD_S: f64 = 5.0;

struct Identity {
    name: String,
    instance_id: u64,
}

#[derive(Default)]
pub(crate) struct Team {
    /// `None` for a robot that works alone.
    identity: Option<Identity>,
    /// The pose of the map frame in `team_frame`.
    transform: Option<Pose>,
    peers: BTreeMap<u64, Peer>,
    teammates: Vec<Teammate>,
    /// The discs of stopped and of silent robots, and the maps, that the joined map includes.
    disc_counts: [usize; 2],
    trusted_count: usize,
    sender: MapSender,
    sequence: u64,
    message_deadline: f64,
    /// When the bytes sent so far are within the limit on traffic.
    traffic_deadline: f64,
    map_deadline: f64,
    team_map_deadline: f64,
    team_map_revision: u64,
}

impl Team {
    pub(crate) fn join_team(&mut self, name: &str, instance_id: u64) {
        let name = name.chars().filter(|c| !c.is_control()).take(MAX_NAME_BYTES / 4).collect();
        self.identity = Some(Identity { name, instance_id });
    }

    pub(crate) fn set_transform(&mut self, transform: Option<Pose>) {
        self.transform = transform.filter(|pose| pose.is_plausible());
    }

    /// The live teammates whose frame is not known to be wrong.
    pub(crate) fn get_teammates(&self) -> &[Teammate] {
        &self.teammates
    }

    pub(crate) fn count_live_teammates(&self, now: f64) -> usize {
        self.peers.values().filter(|peer| peer.is_live(now)).count()
    }

    /// Whether a teammate is silent or none has been heard, so that an obstacle may be one of them.
    pub(crate) fn is_teammate_missing(&self, now: f64) -> bool {
        self.identity.is_some() && self.count_live_teammates(now) < self.peers.len().max(1)
    }

    /// What keeps the robot from using its teammates' maps.
    pub(crate) fn describe_problem(&self, params: &Params) -> Option<String> {
        self.identity.as_ref()?;
        if self.get_origin(params).is_none() {
            return Some(format!(
                "alone: no transform from `team_frame` `{}` to `map_frame`",
                params.team_frame
            ));
        }
        let names =
            Vec::from_iter(self.peers.values().filter(|p| p.is_rejected()).map(Peer::get_name));
        let list = (!names.is_empty()).then(|| names.join("`, `"))?;
        Some(format!("the map of `{list}` disagrees and is not used: check `team_origin`"))
    }

    pub(crate) fn receive_message(
        &mut self,
        bytes: &[u8],
        now: f64,
        log: &mut dyn Log,
    ) -> Result<(), Error> {
        let Some(identity) = &self.identity else { return Ok(()) };
        let message = Message::decode_bytes(bytes)?;
        let (id, name) = (message.instance_id, &message.name);
        if id == identity.instance_id {
            return Ok(());
        }
        if !self.peers.get(&id).is_some_and(|peer| peer.is_live(now)) {
            // A robot that has restarted sends its map again, possibly in a corrected frame.
            self.peers.retain(|&other, peer| other == id || peer.get_name() != name);
            if self.peers.len() == MAX_TEAMMATES && !self.peers.contains_key(&id) {
                return Err(Error::TeamMessage(format!(
                    "`{name}` exceeds the limit of {MAX_TEAMMATES} teammates"
                )));
            }
            log.log_info(format!("The teammate `{name}` is live"));
            self.sender.resend_map(now);
        }
        self.peers.entry(id).or_default().store_message(message, now).map_err(Error::TeamMessage)
    }

    /// Joins the maps of the trusted teammates in `maps`, if that is due. Returns whether one of
    /// them was withdrawn.
    pub(crate) fn update_maps(
        &mut self,
        maps: &mut MapStore,
        params: &Params,
        radius: f64,
        now: f64,
        log: &mut dyn Log,
    ) -> bool {
        let (Some(identity), Some(origin)) = (&self.identity, self.get_origin(params)) else {
            self.teammates.clear();
            return false;
        };
        let views =
            self.peers.values().filter_map(|p| p.build_view(origin, identity.instance_id, now));
        self.teammates = views.collect();
        let Some(map) = maps.get_map().filter(|_| now >= self.map_deadline) else { return false };
        let cell_count = (map.geometry.0.width * map.geometry.0.height) as f64;
        self.map_deadline = now + MIN_MAP_PERIOD_S.max(cell_count / MAX_JOINED_CELLS_PER_S);
        self.sender.update_from_map(maps, radius, now);
        let own = self.sender.get_map();
        let create_reference =
            |map| ReferenceMap::new(map, own, self.peers.values().map(Peer::get_map));
        let Some(reference) = maps.get_grid(Layer::Map).and_then(create_reference) else {
            return false;
        };
        let mut has_changed = false;
        for peer in self.peers.values_mut() {
            has_changed |= peer.update_map((own, &reference), origin, now, log);
        }
        let stopped =
            self.teammates.iter().filter(|teammate| teammate.activity == Activity::Stopped);
        let stopped_robots = Vec::from_iter(stopped.map(|t| (t.pose.point(), t.radius)));
        let silent_robots =
            Vec::from_iter(self.peers.values().flat_map(|p| p.locate_silent_body(origin, now)));
        let disc_counts = [stopped_robots.len(), silent_robots.len()];
        let trusted = Vec::from_iter(self.peers.values().filter_map(Peer::get_trusted_map));
        let old_count = std::mem::replace(&mut self.trusted_count, trusted.len());
        if has_changed || old_count != trusted.len() || disc_counts != self.disc_counts {
            let mut union = own.create_empty();
            trusted.iter().for_each(|map| union.merge_from(map));
            self.disc_counts = disc_counts;
            maps.set_teammate_maps((!trusted.is_empty()).then_some(TeammateMaps {
                union,
                stopped_robots,
                silent_robots,
            }));
            maps.update_observations(now, |_, _| {});
        }
        trusted.len() < old_count
    }

    /// Broadcasts the robot's state and announces the team's map, if those are due.
    pub(crate) fn publish_state(
        &mut self,
        build_report: impl FnOnce() -> RobotReport,
        (maps, params): (&MapStore, &Params),
        now: f64,
        commands: &mut CommandQueue,
    ) {
        let Some(identity) = self.identity.as_ref().filter(|_| now >= self.message_deadline) else {
            return;
        };
        self.message_deadline = now + MESSAGE_PERIOD_S;
        let revision = maps.get_statistics().revision;
        if now >= self.team_map_deadline && revision != self.team_map_revision {
            (self.team_map_deadline, self.team_map_revision) = (now + TEAM_MAP_PERIOD_S, revision);
            commands.push(Command::PublishTeamMap);
        }
        let Some(team_origin) = self.get_origin(params) else { return };
        let mut report = build_report();
        report.route.truncate(MAX_ROUTE_POINTS);
        report.pose.into_iter().for_each(|pose| self.sender.record_position(pose.point()));
        self.sequence += 1;
        let sends_blocks = now >= self.traffic_deadline && self.count_live_teammates(now) > 0;
        let lattice = self.sender.get_map().lattice;
        let message = Message {
            name: identity.name.clone(),
            instance_id: identity.instance_id,
            sequence: self.sequence,
            team_origin,
            report,
            lattice_origin: lattice.origin,
            resolution: lattice.resolution,
            blocks: if sends_blocks { self.sender.take_due_blocks(now) } else { Vec::new() },
        };
        let bytes = message.encode_bytes();
        self.traffic_deadline =
            self.traffic_deadline.max(now) + bytes.len() as f64 / MAX_BYTES_PER_S;
        commands.push(Command::SendTeamMessage(bytes));
    }

    /// The pose of the map frame in the team's frame; `None` while TF lacks it.
    fn get_origin(&self, params: &Params) -> Option<Pose> {
        match params.team_origin[..] {
            [x, y, yaw] => Some(Pose::new(x, y, yaw)),
            _ if params.team_frame.is_empty() => Some(Pose::default()),
            _ => self.transform,
        }
    }
}
