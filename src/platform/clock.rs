//! The hooks through which tests control time. With their variables unset, they change nothing.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

static SPEED: LazyLock<u32> = LazyLock::new(|| speed_from("HEADSUP_TEST_SPEED"));

/// A polling interval or a pause, shortened for tests. Not for a deadline, which a busy machine
/// would then miss.
pub fn scaled(interval: Duration) -> Duration {
    interval / *SPEED
}

pub fn speed_from(variable: &str) -> u32 {
    number_from(variable).map_or(1, NonZeroU32::get)
}

fn number_from<T: FromStr>(variable: &str) -> Option<T> {
    std::env::var(variable).ok()?.parse().ok()
}
