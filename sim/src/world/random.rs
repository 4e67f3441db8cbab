//! Sampling from seeded random number generators.

use fastrand::Rng;
use std::ops::Range;

/// Returns a uniformly distributed value in `range`.
pub(crate) fn sample_uniform(rng: &mut Rng, range: Range<f64>) -> f64 {
    range.start + rng.f64() * (range.end - range.start)
}

/// Returns a value with mean 0 and variance 1. It is the sum of four uniform values, which is close
/// to normally distributed and cheaper to sample.
pub(crate) fn sample_normal(rng: &mut Rng) -> f64 {
    let bits = rng.u64(..);
    let sum: u32 = [0, 16, 32, 48].into_iter().map(|shift| u32::from((bits >> shift) as u16)).sum();
    (f64::from(sum) / f64::from(u16::MAX) - 2.0) * 3f64.sqrt()
}
