//! Runs the seeded missions of a soak on all cores.

use std::ops::Range;
use std::thread;

/// `find_violation` runs the mission of one seed.
pub(crate) fn assert_no_seed_fails(seeds: Range<u64>, find_violation: fn(u64) -> Option<String>) {
    let describe_failure = |seed| Some(format!("{seed}: {}", find_violation(seed)?));
    let thread_count = thread::available_parallelism().map_or(1, usize::from);
    let failures: Vec<_> = thread::scope(|scope| {
        let spawn_worker = |offset| {
            let seeds = seeds.clone().skip(offset).step_by(thread_count);
            scope.spawn(move || Vec::from_iter(seeds.filter_map(describe_failure)))
        };
        let workers = Vec::from_iter((0..thread_count).map(spawn_worker));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{} missions failed\n{}", failures.len(), failures.join("\n"));
}

/// Reads an unsigned integer from the environment.
pub(crate) fn read_variable(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be an unsigned integer")))
}
