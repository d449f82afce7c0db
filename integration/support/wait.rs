//! Waiting on conditions.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Longer than two reconciles on a loaded machine. It bounds a failure, and measures nothing.
pub const PATIENCE: Duration = Duration::from_secs(25);
const POLL: Duration = Duration::from_millis(10);

#[track_caller]
pub fn until_some<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(POLL);
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    until_some(what, || holds().then_some(()));
}

#[track_caller]
pub fn until_eq<T: PartialEq<U> + Debug, U: Debug>(mut look: impl FnMut() -> T, expected: U) {
    let start = Instant::now();
    loop {
        let actual = look();
        if actual == expected {
            return;
        }
        assert!(start.elapsed() < PATIENCE, "expected {expected:?}, but it stays {actual:?}");
        sleep(POLL);
    }
}
