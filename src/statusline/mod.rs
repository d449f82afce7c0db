//! `headsup-statusline`: prints what its stdin, the daemon and the survey have for it.
//!
//! `gather` makes a `LineData` from those, `segments` turn it into text, and `layout` fits it to the width.
//! The program reads no transcript and never waits for git. It prints and exits 0 whatever is broken,
//! since anything else blanks the line in Claude Code.

mod follower;
mod gather;
mod layout;
pub mod repo;
pub mod sample;
mod scene;
mod segments;
pub mod shared;
pub mod spending;
pub mod survey;
#[cfg(test)]
mod tests;
pub mod updater;

use std::env;
use std::ffi::c_int;
use std::io::{self, IsTerminal, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::agents::claude::billing::is_switched_on;
use crate::agents::claude::status_payload::Payload;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::protocol::launch;
use crate::settings::Loaded;
use crate::settings::statusline::Statusline;
use crate::usage::calendar::{self, Zone};
use scene::LineData;

/// A payload has some 2 kB. One beyond this reads as empty.
const MAX_PAYLOAD_BYTES: u64 = 1 << 20;
const GIVE_UP_SECONDS: u32 = 3;
const FALLBACK_LINE: &str = "headsup\n";
const DEFAULT_COLUMNS: usize = 120;
/// Claude Code keeps two columns free on each side.
const PADDING: usize = 4;

static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

pub fn main() {
    print_something_on_any_trouble();
    let bytes = read_stdin();
    if ["HEADSUP_STATUSLINE_DISABLE", "CLAUDE_HUD_DISABLE"].into_iter().any(is_switched_on) {
        return;
    }
    let payload = Payload::parse(&bytes);
    let paths = Paths::from_env().ok();
    let settings =
        paths.as_ref().map(|it| Loaded::read(it).settings.statusline).unwrap_or_default();
    let mut scene = LineData::of(payload.report(), calendar::now(), Zone::local());
    let follow_up = (paths.as_ref())
        .map(|paths| gather::complete(&mut scene, &payload.observation(), paths, &settings))
        .unwrap_or_default();
    let columns = env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
    let has_color = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let lines = render(&scene, &settings, columns, has_color);
    let lines = if lines.is_empty() { FALLBACK_LINE } else { &lines };
    let _ = io::stdout().write_all(lines.as_bytes());
    HAS_PRINTED.store(true, Ordering::Relaxed);
    if let Some((paths, topic)) = paths.zip(follow_up.wake_for) {
        launch::wake_or_start(&paths, topic);
    }
    if let Some(session_dir) = follow_up.survey {
        survey::start_unless_running(&session_dir);
    }
}

/// The lines for a terminal of `columns`, each ended by a newline.
pub fn render(
    scene: &LineData,
    settings: &Statusline,
    columns: Option<usize>,
    has_color: bool,
) -> String {
    let columns = columns.filter(|&columns| columns > 0).unwrap_or(DEFAULT_COLUMNS);
    let width = columns.saturating_sub(PADDING).max(1);
    let context = segments::Context { scene, settings };
    let separator = context.separator();
    let mut output = String::new();
    for line in settings.lines() {
        let shown = line.iter().filter_map(|&segment| Some((segment, context.forms(segment)?)));
        let line = layout::fit(shown.collect(), &separator, width, context.ellipsis());
        if line.width() > 0 {
            line.write(&mut output, has_color);
            output.push('\n');
        }
    }
    output
}

/// Its branch, or the start of a detached commit's id. It starts no program.
pub fn branch_of(checkout: &crate::platform::git::Checkout) -> Option<String> {
    checkout.head.name().map(crate::domain::text::plain)
}

/// How full a session's context was when its status line last ran.
pub fn context_percent(paths: &Paths, session_id: &str) -> Option<u8> {
    shared::SessionContext::load(&shared::session_dir(paths, session_id)?).ok()?.context_percent
}

fn read_stdin() -> Vec<u8> {
    let (mut stdin, mut bytes) = (io::stdin().lock(), Vec::with_capacity(4096));
    if !stdin.is_terminal() {
        let _ = stdin.by_ref().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes);
        if bytes.len() as u64 == MAX_PAYLOAD_BYTES {
            let _ = io::copy(&mut stdin, &mut io::sink());
        }
    }
    bytes
}

/// Covers a panic, a closed pipe, a limit on file sizes, and an input or a disk that never answers.
fn print_something_on_any_trouble() {
    extern "C" fn give_up(_signal: c_int) {
        // SAFETY: both calls are allowed in a signal handler, and the text is static.
        unsafe {
            if !HAS_PRINTED.load(Ordering::Relaxed) {
                libc::write(1, FALLBACK_LINE.as_ptr().cast(), FALLBACK_LINE.len());
            }
            libc::_exit(0)
        }
    }
    std::panic::set_hook(Box::new(|_| give_up(0)));
    // SAFETY: the handler only writes and exits.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::signal(libc::SIGALRM, give_up as *const () as libc::sighandler_t);
        libc::alarm(GIVE_UP_SECONDS);
    }
}
