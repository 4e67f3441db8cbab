//! Runs caller.cpp, which uses the bridge as the ROS node does. build.rs compiles it.

use frontier_explorer as _;
use std::ffi::{c_char, CStr};

/// Each C++ function returns null, or the source text of the failed expectation.
macro_rules! cpp_tests {
    ($($name:ident),* $(,)?) => {$(
        #[test]
        fn $name() {
            extern "C" {
                fn $name() -> *const c_char;
            }
            // SAFETY: the function throws nothing, and returns null or a string literal.
            let failure = unsafe { $name().as_ref().map(|text| CStr::from_ptr(text)) };
            assert_eq!(failure, None);
        }
    )*};
}

cpp_tests!(
    accepts_its_own_default_params,
    throws_with_name_of_invalid_param,
    throws_for_misspelled_name_and_warns_for_unrelated_name,
    sends_goal_for_grid_and_cancels_it_on_pause,
    logs_malformed_grid,
    aborts_invalid_mission_request_with_cause,
);
