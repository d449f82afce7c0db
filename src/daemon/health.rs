//! What the daemon knows about itself, and the watchdog that acts on it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use chrono::Utc;
use parking_lot::Mutex;

use crate::domain::Time;
use crate::platform::clock;
use crate::platform::trace::Cause;
use crate::protocol::report::Export;

const LATENCY_SAMPLES: usize = 500;
/// An event that took longer was waiting for a terminal or the daemon to come back.
const LONGEST_LATENCY: Duration = Duration::from_secs(2);
const WATCHDOG_TICK: Duration = Duration::from_secs(10);
const MISSED_TICKS_ALLOWED: u32 = 2;

#[derive(Clone)]
pub struct Health {
    pub started: Time,
    readings: Arc<Mutex<Readings>>,
}

#[derive(Clone, Default)]
pub struct Readings {
    /// When every actor last answered.
    pub heartbeat: Time,
    pub restarts: BTreeMap<String, u32>,
    /// From an event to the terminal's reply, oldest first.
    pub latencies: VecDeque<Duration>,
    pub exports: Vec<Export>,
}

impl Health {
    pub fn new() -> Self {
        let started = Utc::now();
        Self {
            started,
            readings: Arc::new(Mutex::new(Readings { heartbeat: started, ..Readings::default() })),
        }
    }

    pub fn readings(&self) -> Readings {
        self.readings.lock().clone()
    }

    pub fn note_export(&self, export: Export) {
        self.readings.lock().exports.push(export);
    }

    pub fn begin_ping(&self) -> Arc<Ping> {
        Arc::new(Ping(self.clone()))
    }

    /// `None` when the actor is no longer needed.
    pub fn set_restarts(&self, actor: &str, count: Option<u32>) {
        let restarts = &mut self.readings.lock().restarts;
        match count {
            Some(count) => restarts.insert(actor.to_owned(), count),
            None => restarts.remove(actor),
        };
    }

    /// The last step of an event's trace, which lasts until the terminal has replied.
    pub fn begin_delivery(&self, cause: &Cause, terminal: &'static str) -> Delivery {
        let span = tracing::trace_span!(parent: None, "paint", terminal);
        cause.leads_to(&span);
        Delivery { health: self.clone(), caused_at: cause.at, _span: span }
    }

    /// Exits when the tree has stopped answering, since a service manager sees only exits. It
    /// counts its own ticks, so that time spent asleep or stopped is not held against the daemon.
    pub fn start_watchdog(&self) {
        let readings = Arc::clone(&self.readings);
        let tick = WATCHDOG_TICK / clock::speed_from("HEADSUP_TEST_WATCHDOG_SPEED");
        thread::spawn(move || {
            let (mut last_beat, mut missed) = (Time::default(), 0);
            while missed <= MISSED_TICKS_ALLOWED {
                thread::sleep(tick);
                let beat =
                    readings.try_lock_for(tick).map_or(last_beat, |readings| readings.heartbeat);
                missed = if beat == last_beat { missed + 1 } else { 0 };
                last_beat = beat;
            }
            tracing::error!("the daemon has stopped answering, and exits to be replaced");
            std::process::exit(1);
        });
    }
}

/// An actor answers by dropping its share, and the last to do so makes the heartbeat.
/// Unlike a reply, that wakes no other thread.
pub struct Ping(Health);

impl Drop for Ping {
    fn drop(&mut self) {
        self.0.readings.lock().heartbeat = Utc::now();
    }
}

pub struct Delivery {
    health: Health,
    caused_at: Time,
    _span: tracing::Span,
}

impl Delivery {
    pub fn arrived(self) {
        let latency = (Utc::now() - self.caused_at).to_std().ok();
        let latencies = &mut self.health.readings.lock().latencies;
        latencies.extend(latency.filter(|&latency| latency < LONGEST_LATENCY));
        if latencies.len() > LATENCY_SAMPLES {
            latencies.pop_front();
        }
    }
}
