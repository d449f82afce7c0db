//! `headsup-statusline`: records the quota figures on its stdin, and prints one line.
//!
//! It prints and exits 0 whatever is broken, since anything else blanks the line in Claude Code.

use std::io::{self, IsTerminal, Read, Write};

use crate::agents::claude::status_payload::Payload;
use crate::agents::claude::{account, history, homes};
use crate::launch;
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::text;
use crate::usage::calendar::{self, Zone};
use crate::usage::call::Millis;
use crate::usage::figures::percent;
use crate::usage::quota::Window;
use crate::usage::quota::forecast::Forecast;
use crate::usage::quota::readings::{Reading, Readings};

/// A payload has some 2 kB. One beyond this reads as empty.
const MAX_PAYLOAD_BYTES: u64 = 1 << 20;
const WITH_NOTHING_TO_SAY: &str = "headsup";

pub fn main() {
    let line = std::panic::catch_unwind(|| line(&read_payload())).ok().flatten();
    let _ = writeln!(io::stdout(), "{}", line.as_deref().unwrap_or(WITH_NOTHING_TO_SAY));
}

fn read_payload() -> Payload {
    let (mut stdin, mut bytes) = (io::stdin().lock(), Vec::with_capacity(4096));
    if !stdin.is_terminal() {
        let _ = stdin.by_ref().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes);
        let _ = io::copy(&mut stdin, &mut io::sink());
    }
    Payload::parse(&bytes)
}

fn line(payload: &Payload) -> Option<String> {
    let model = payload.model().map(text::plain);
    let context = payload.context_percent().map(|used| format!("context {}", percent(used)));
    let quotas = Paths::from_env().map(|paths| quotas(&paths, payload)).unwrap_or_default();
    let segments: Vec<_> = model.into_iter().chain(context).chain(quotas).collect();
    Some(segments.join(" · ")).filter(|line| !line.is_empty())
}

fn quotas(paths: &Paths, payload: &Payload) -> Vec<String> {
    let (account, now) = (account::of(paths, &homes::current(paths)), calendar::now());
    let (readings, has_changed) =
        Readings::record(&paths.state_dir, &account, &payload.observation(), now);
    if has_changed && !paths.disabled_switch().exists() {
        if account.home != history::normal(&homes::default(paths)) {
            let _ = homes::remember(paths, account.home.clone());
        }
        launch::wake_or_start(paths, Topic::Quota);
    }
    let segment = |window| Some(quota(window, readings.live(&account, window, now)?, now));
    Window::ALL.into_iter().filter_map(segment).collect()
}

fn quota(window: Window, reading: &Reading, now: Millis) -> String {
    let (used, forecast) = (percent(reading.percent), Forecast::new(window, reading, now));
    let outlook = || forecast.outlook(reading.resets_at, Zone::local(), now);
    match window {
        Window::FiveHour => format!("5h {used} ({})", outlook()),
        Window::SevenDay if forecast.full_at.is_some() => format!("7d {used} ({})", outlook()),
        Window::SevenDay => format!("7d {used}"),
    }
}
