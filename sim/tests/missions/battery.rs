//! With `min_battery_percent`, the robot is home before the charge falls below it.

use crate::harness::{worlds::*, *};
use frontier_sim::{Building, Layout};

#[test]
fn arrives_home_with_the_minimum_charge() {
    let building = Building::generate(Layout::Office, 400.0, 1);
    // The charge in percent at the start, and its drain per second.
    for (initial, rate) in [(60.0, 0.4), (30.0, 0.08), (100.0, 1.0)] {
        let params = Params { min_battery_percent: 20.0, ..Params::default() };
        let mut harness = SimulationHarness::with_params(&building, params);
        let get_percent = |harness: &SimulationHarness| initial - rate * harness.get_time();
        let report = harness.run_to_completion_with(|harness| {
            let charge = f64::round(get_percent(harness)) / 100.0;
            harness.send_event(Event::Battery(charge)).unwrap();
        });
        assert!(report.reason == "low_battery" && report.metres_from_home < 0.5);
        // Whole percents make both the charge and the drain uncertain by one.
        let (spare, max_spare) = (get_percent(&harness) - 20.0, 0.35 * (initial - 20.0) + 2.0);
        assert!((0.0..max_spare).contains(&spare), "{spare}% above the minimum is left");
    }
}

#[test]
fn waits_for_the_first_charge_but_returns_home_without_one() {
    let params = Params { min_battery_percent: 20.0, ..Params::default() };
    let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
    harness.send_event(Event::Battery(f64::NAN));
    harness.advance_time(15.0);
    assert_eq!(
        (harness.get_state(), harness.get_goals()),
        ((State::Waiting, Reason::NoBattery), vec![])
    );
    harness.drive_to(Point::new(2.0, 0.0));
    harness.send_event(Event::ReturnHome);
    assert_eq!(harness.wait_for_goal(), ORIGIN.point());
}

#[test]
fn ignores_the_charge_by_default() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.send_event(Event::Battery(0.0));
    harness.wait_for_goal();
    assert_eq!(harness.get_status().state, State::Exploring);
}
