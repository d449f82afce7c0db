//! One shared tick for all periodic checks. Waking up costs an idle daemon more than the checks
//! do, so its timers fire together.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use tokio::time::{Instant, sleep_until};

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

/// Also ends at the first reconcile after the clock has jumped. Timers stop while the machine
/// sleeps, so they would be late for a deadline in wall time.
pub async fn sleep_unless_the_clock_jumps(duration: Duration) {
    const JUMP: Duration = Duration::from_secs(1);
    let (start, wall_start) = (Instant::now(), SystemTime::now());
    let is_in_step = || wall_start.elapsed().is_ok_and(|it| it.abs_diff(start.elapsed()) < JUMP);
    while start.elapsed() < duration && is_in_step() {
        sleep_until(next_of_every(RECONCILE).min(start + duration)).await;
    }
}
