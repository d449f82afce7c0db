//! One shared tick for all periodic checks. Waking up costs an idle daemon more than the checks
//! do, so its timers fire together.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::time::Instant;

/// Short enough for a change of settings to apply within a second.
const TICK: Duration = Duration::from_millis(875);
/// Seven seconds, in ticks. What runs at rest shares this period, or a multiple of it.
pub const RECONCILE: u32 = 8;

static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn next() -> Instant {
    next_of_every(1)
}

pub fn next_of_every(ticks: u32) -> Instant {
    let period = super::clock::scaled(TICK) * ticks;
    let elapsed = FIRST.elapsed().as_nanos();
    *FIRST + Duration::from_nanos_u128((elapsed / period.as_nanos() + 1) * period.as_nanos())
}
