//! Converts panics to errors, since cxx aborts the process on a panic that reaches it.

use std::panic::{catch_unwind, AssertUnwindSafe};

/// Calls `function`, and returns an error message for the user if it panics.
pub(super) fn catch_panic<T>(function: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(function)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        format!("internal error ({cause}): please report it, then clean up and configure the node")
    })
}
