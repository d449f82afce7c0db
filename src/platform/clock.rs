//! How tests control time. With their variables unset, nothing here has any effect.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use chrono::TimeDelta;

static SPEED: LazyLock<u32> = LazyLock::new(|| speed_from("HEADSUP_TEST_SPEED"));

/// A polling interval or a pause, shortened for tests. Not for a deadline, which a busy machine
/// would then miss.
pub fn scaled(interval: Duration) -> Duration {
    interval / *SPEED
}

/// Added to the hook's clock. The fault run moves the other programs' clocks with a
/// preloaded library, which the statically linked hook does not load.
pub fn offset() -> TimeDelta {
    TimeDelta::seconds(number_from::<i32>("HEADSUP_TEST_CLOCK_OFFSET").unwrap_or(0).into())
}

pub fn speed_from(variable: &str) -> u32 {
    number_from(variable).map_or(1, NonZeroU32::get)
}

fn number_from<T: FromStr>(variable: &str) -> Option<T> {
    std::env::var(variable).ok()?.parse().ok()
}
