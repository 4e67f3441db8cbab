//! The measurement settings of all benchmarks.

use criterion::Criterion;
use std::time::Duration;

pub(crate) fn create_criterion() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args()
}
