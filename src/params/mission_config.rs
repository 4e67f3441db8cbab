//! The parameters in effect for one mission.

use super::Params;
use crate::api::{Error, MissionRequest};
use crate::geometry::Polygon;
use std::sync::Arc;

/// The node's parameters with the overrides of a request applied and validated. Immutable.
pub(crate) struct MissionConfig {
    pub(crate) params: Params,
    pub(crate) boundary: Option<Arc<Polygon>>,
}

impl MissionConfig {
    pub(crate) fn new(params: &Params, request: &MissionRequest) -> Result<Self, Error> {
        if request.skip_return_home && request.return_home == Some(true) {
            let problem = "and `skip_return_home` cannot both be true".into();
            return Err(Error::Parameter { name: "return_home", problem });
        }
        let (base, request) = (params.clone(), request.clone());
        let return_home = request.return_home.unwrap_or(base.return_home);
        let params = Params {
            boundary: request.boundary.unwrap_or(base.boundary),
            time_limit: request.time_limit.unwrap_or(base.time_limit),
            return_home: return_home && !request.skip_return_home,
            save_map: request.save_map.unwrap_or(base.save_map),
            resume: request.resume.unwrap_or(base.resume),
            ..base
        };
        params.validate()?;
        Ok(Self { boundary: params.parse_boundary()?.map(Arc::new), params })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn applies_overrides_and_rejects_conflicting_ones() {
        let params = Params { return_home: true, time_limit: 60.0, ..Params::default() };
        let request = MissionRequest { skip_return_home: true, ..MissionRequest::default() };
        let config = MissionConfig::new(&params, &request).unwrap();
        assert_eq!((config.params.return_home, config.params.time_limit), (false, 60.0));

        let conflict = MissionRequest { return_home: Some(true), ..request };
        assert!(MissionConfig::new(&params, &conflict).is_err());
    }
}
