//! Waiting on conditions.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::sandbox::IS_BENCHMARK;

/// Longer than two reconciles on a loaded machine. It bounds a failure, and measures nothing.
pub const PATIENCE: Duration = Duration::from_secs(25);
const POLL: Duration = Duration::from_millis(10);

/// Most conditions run a program, so a long wait polls less often and leaves the CPU to other tests.
fn pause(start: Instant) {
    sleep(if IS_BENCHMARK { POLL } else { (start.elapsed() / 8).clamp(POLL, POLL * 10) });
}

#[track_caller]
pub fn until_some<T>(what: &str, look: impl FnMut() -> Option<T>) -> T {
    some_within(PATIENCE, what, look)
}

#[track_caller]
pub fn until_within(patience: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    some_within(patience, what, || holds().then_some(()));
}

#[track_caller]
fn some_within<T>(patience: Duration, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < patience, "gave up waiting for {what}");
        pause(start);
    }
}

#[track_caller]
pub fn until(what: &str, holds: impl FnMut() -> bool) {
    until_within(PATIENCE, what, holds);
}

#[track_caller]
pub fn until_eq<T: PartialEq<U> + Debug, U: Debug>(look: impl FnMut() -> T, expected: U) {
    until_eq_within(PATIENCE, look, expected);
}

#[track_caller]
pub fn until_eq_within<T: PartialEq<U> + Debug, U: Debug>(
    patience: Duration,
    mut look: impl FnMut() -> T,
    expected: U,
) {
    let start = Instant::now();
    loop {
        let actual = look();
        if actual == expected {
            return;
        }
        assert!(start.elapsed() < patience, "expected {expected:?}, but it stays {actual:?}");
        pause(start);
    }
}
