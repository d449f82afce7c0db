//! How fast a host may send.

use std::time::Duration;

use tokio::time::Instant;

/// Each line uses up some time. Whoever has used more than has passed, and the burst, must wait.
pub struct RateLimit {
    paid_until: Instant,
    burst: Duration,
    per_line: Duration,
    per_byte: Duration,
}

impl RateLimit {
    /// What a host keeps to: 50 lines or 1 MB a second.
    pub fn of_host() -> Self {
        Self::new(Duration::from_secs(5), Duration::from_millis(20), Duration::from_micros(1))
    }

    /// What a follower reads: twice that, and in a burst a whole snapshot.
    pub fn of_follower() -> Self {
        Self::new(Duration::from_secs(30), Duration::from_millis(10), Duration::from_nanos(500))
    }

    fn new(burst: Duration, per_line: Duration, per_byte: Duration) -> Self {
        Self { paid_until: Instant::now(), burst, per_line, per_byte }
    }

    pub fn count(&mut self, lines: usize, bytes: usize) {
        let cost = self.per_line * lines as u32 + self.per_byte * bytes as u32;
        self.paid_until = self.paid_until.max(Instant::now()) + cost;
    }

    /// How long to wait before the next line.
    pub fn delay(&self) -> Duration {
        self.paid_until.duration_since(Instant::now()).saturating_sub(self.burst)
    }
}
