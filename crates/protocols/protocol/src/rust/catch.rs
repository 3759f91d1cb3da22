//! Turns a panic in the user's code into words.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// `Some` while this thread runs the user's code, and then where that panicked.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `code`. A panic in it is not printed, but given with its file and line.
pub(super) fn catch<T>(code: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let others = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match (PLACE.take(), panic.location()) {
            (Some(_), Some(at)) => PLACE.set(Some(format!(" (at {}:{})", at.file(), at.line()))),
            _ => others(panic),
        }));
    });
    PLACE.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(code));
    let place = PLACE.take().unwrap_or_default();
    result.map_err(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| payload.downcast_ref::<&str>().copied());
        format!("{}{place}", text.unwrap_or("a panic"))
    })
}
