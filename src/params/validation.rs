//! The rules for parameter names, and for values beyond their type and range.

use super::{ParamSpec, Params, Strategy};
use crate::api::Error;
use crate::geometry::{Point, Polygon, Pose};

/// The maximum number of vertices of `boundary`.
pub const MAX_BOUNDARY_POINTS: usize = 2000;
/// A larger yaw is probably in degrees.
const MAX_YAW_RAD: f64 = 6.3;

impl Params {
    /// The table's row for `name`, or an error with the most similar name.
    pub fn find_spec(name: &str) -> Result<&'static ParamSpec, Error> {
        let nearest = Self::TABLE
            .iter()
            .min_by_key(|spec| strsim::damerau_levenshtein(spec.name, &name.to_ascii_lowercase()))
            .expect("the table has rows");
        if nearest.name == name {
            return Ok(nearest);
        }
        Err(Error::UnknownParameter { name: name.into(), nearest: nearest.name })
    }

    /// Returns an error if `name` is a misspelled parameter. Any other unknown name may be for
    /// another node in a `/**` section, and yields a warning; a known name yields an empty string.
    pub fn check_unknown_name(name: &str) -> Result<String, Error> {
        if let Some(description) = Self::describe_explore_lite_name(name) {
            return Ok(format!("ignoring {description}"));
        }
        match Self::find_spec(name) {
            Err(Error::UnknownParameter { name, nearest })
                if Self::is_misspelling(&name, nearest) =>
            {
                Err(Error::UnknownParameter { name, nearest })
            }
            other => Ok(other.err().map(|error| format!("ignoring {error}")).unwrap_or_default()),
        }
    }

    /// Whether `actual` is a probable misspelling of `expected`. Short names allow a smaller edit
    /// distance; otherwise `frame` would match `home`, and `odom_frame` would match `map_frame`.
    pub fn is_misspelling(actual: &str, expected: &str) -> bool {
        let max_edit_distance = if expected.len() < 12 { 1 } else { 2 };
        actual.len() <= expected.len() + max_edit_distance
            && strsim::damerau_levenshtein(&actual.to_ascii_lowercase(), expected)
                <= max_edit_distance
    }

    /// Validates every value, and their consistency with each other.
    pub fn validate(&self) -> Result<(), Error> {
        let mut copy = Self::default();
        for spec in Self::TABLE {
            copy.assign(spec, &self.get(spec.name).expect("specs come from the table"))?;
        }
        let reject = |name, problem| Err(Error::Parameter { name, problem });
        let required = [
            ("map_frame", &self.map_frame),
            ("base_frame", &self.base_frame),
            ("map_topic", &self.map_topic),
            ("navigate_action", &self.navigate_action),
            ("save_map_service", &self.save_map_service),
        ];
        if let Some((name, _)) = required.iter().find(|(_, text)| text.trim().is_empty()) {
            return reject(name, "must not be empty".into());
        }
        if self.base_frame == self.map_frame {
            return reject("base_frame", "must differ from `map_frame`".into());
        }
        let sensor =
            [("sensor_range", self.sensor_range, 0.5), ("sensor_fov", self.sensor_fov, 10.0)];
        if let Some((name, value, min)) = sensor.into_iter().find(|s| s.1 != 0.0 && s.1 < s.2) {
            return reject(name, format!("must be 0 or at least {min}, not {value}"));
        }
        let (min, max) = (self.min_goal_distance, self.max_goal_distance);
        if max != 0.0 && max <= min {
            let problem = format!("must be 0 or above `min_goal_distance` ({min}), not {max}");
            return reject("max_goal_distance", problem);
        }
        if self.min_battery_percent > 0.0 && self.battery_topic.is_empty() {
            return reject("min_battery_percent", "must be 0 without a `battery_topic`".into());
        }
        if self.resume && self.save_map.is_empty() {
            return reject("resume", "requires `save_map`".into());
        }
        if !self.home.is_empty() && !self.get_home_pose().is_some_and(Pose::is_plausible) {
            return reject("home", format!("must be x, y or x, y, yaw, not {:?}", self.home));
        }
        self.validate_team()?;
        self.parse_boundary().map(drop)
    }

    fn validate_team(&self) -> Result<(), Error> {
        let reject = |name, problem| Err(Error::Parameter { name, problem });
        let (name, origin) = (&self.team_name, &self.team_origin);
        if name.starts_with(|c: char| c.is_ascii_digit())
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        {
            let rule = "is part of a topic name: it must be letters, digits and `_`, and not start with a digit";
            return reject("team_name", format!("{rule}, not `{name:.60}`"));
        }
        if !name.is_empty() && self.strategy == Strategy::Classic {
            return reject("team_name", "needs the strategy tour or nearest, not classic".into());
        }
        match origin[..] {
            [] => Ok(()),
            [x, y, yaw] if Pose::new(x, y, yaw).is_plausible() && yaw.abs() <= MAX_YAW_RAD => {
                Ok(())
            }
            _ => reject(
                "team_origin",
                format!("must be x, y, yaw in metres and radians, not {origin:?}"),
            ),
        }
    }

    /// The polygon of `boundary`; `None` if it is empty.
    pub(super) fn parse_boundary(&self) -> Result<Option<Polygon>, Error> {
        let polygon = match self.boundary.len() {
            0 => return Ok(None),
            n if n > 2 * MAX_BOUNDARY_POINTS => {
                Err(format!("may have at most {MAX_BOUNDARY_POINTS} points"))
            }
            n if n % 2 == 1 => Err(format!("must be x, y pairs, not {n} numbers")),
            _ => Polygon::new(self.boundary.chunks(2).map(|xy| Point::new(xy[0], xy[1])).collect()),
        };
        polygon.map(Some).map_err(|problem| Error::Parameter { name: "boundary", problem })
    }
}
