//! The tray's process: it follows the daemon, sends menus to the notifier, and handles clicks.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::Utc;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::figures::Figures;
use super::menu::MenuInputs;
use super::place::Place;
use super::protocol::{Action, Menu, ORB_MODE, Report, TRAY_MODE};
use super::words::Words;
use super::{actions, card, instance};
use crate::domain::Time;
use crate::platform::files::Stamp;
use crate::platform::lock::Lock;
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::stored::Stored;
use crate::platform::{background, clock, wsl};
use crate::protocol::control::Subscription;
use crate::protocol::report::Status;
use crate::settings::language::Language;
use crate::settings::{DesktopMode, Loaded};
use crate::usage::calendar::Zone;
use crate::usage::quota::readings::Readings;

const FIRST_STATUS_TIMEOUT: Duration = Duration::from_secs(1);
const RECONNECT_INTERVAL: Duration = Duration::from_secs(2);
/// Opening the menu reads the figures again, so this is for the tooltip, and for panels that
/// don't say when they open it.
const FIGURES_INTERVAL: Duration = Duration::from_secs(300);
/// While agents work, the orb's ring is at most this far behind.
const BUSY_FIGURES_INTERVAL: Duration = Duration::from_secs(30);
const MIN_FIGURES_INTERVAL: Duration = Duration::from_secs(2);
const NOTE_DURATION: Duration = Duration::from_secs(120);

enum Ending {
    Quit,
    /// Our program has been replaced on disk, and the daemon has taken up the new one.
    Upgraded,
}

/// Runs until it is quit. `out` gets one line, once the desktop has been reached.
pub async fn run(
    paths: &Paths,
    mode: DesktopMode,
    language: Option<Language>,
    out: &mut impl Write,
) -> Result<()> {
    let (argument, one) = match mode {
        DesktopMode::Tray => (TRAY_MODE, "a tray"),
        DesktopMode::Orb => (ORB_MODE, "an orb"),
    };
    let lock =
        instance::claim(paths, mode)?.with_context(|| match instance::running(paths, mode) {
            Some(pid) => format!("{one} is already running (pid {pid})"),
            None => format!("{one} is already starting"),
        })?;
    // A tray inherits the daemon's scheduling policy, which must not pass on to a browser.
    background::use_batch_scheduling(false);
    background::keep_heaps_small();
    // Not the one in the app bundle: macOS would hand it the clicks on notifications.
    let program = wsl::notifier().map_or_else(|| sibling_program("headsup-notifier"), Ok)?;
    let mut command = Command::new(&program);
    command.arg(argument).envs(actions::missing_display().await);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut notifier = command
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot run {}", program.display()))?;
    let words = Words::of(language.unwrap_or_else(Language::of_locale));
    match serve(paths, mode, words, lock, &mut notifier, out).await? {
        Some(Ending::Quit) => Ok(()),
        Some(Ending::Upgraded) => {
            notifier.kill().await?;
            let mut new = std::process::Command::new(sibling_program("headsup")?);
            Err(new.args(std::env::args_os().skip(1)).exec())
                .context("cannot start the new version")
        }
        None => {
            let output = notifier.wait_with_output().await?;
            let stderr = String::from_utf8_lossy(&output.stderr);
            let cause = stderr.lines().next().map_or(output.status.to_string(), String::from);
            bail!("cannot show the {}: {}", mode.name(), cause.trim_start_matches("Error: "))
        }
    }
}

/// `None` if the notifier has ended.
async fn serve(
    paths: &Paths,
    mode: DesktopMode,
    words: &Words,
    mut lock: Lock,
    notifier: &mut Child,
    out: &mut impl Write,
) -> Result<Option<Ending>> {
    let pipes = notifier.stdin.take().zip(notifier.stdout.take());
    let (mut menus, reports) = pipes.context("the notifier has no pipes")?;
    let mut reports = BufReader::new(reports).lines();
    let (statuses, mut status) = watch::channel(None);
    let (readings, mut figures) = watch::channel(Figures::default());
    let opened = Arc::new(Notify::new());
    let changed = Arc::new(Notify::new());
    let mut feeds = JoinSet::new();
    feeds.spawn(follow_daemon(paths.clone(), statuses));
    feeds.spawn(read_figures(paths.clone(), [&opened, &changed].map(Arc::clone), readings));
    let upgrade = Upgrade::new()?;
    // On SIGTERM, dropping `clicks` kills the running commands, so none writes after `uninstall`.
    let mut terminate = signal(SignalKind::terminate())?;
    let mut clicks = JoinSet::new();
    let mut note = None;
    let mut shown = None;
    let mut activity = None;
    // A file from a newer version is neither read nor replaced.
    let mut place = Place::load(&paths.state_dir).ok();

    // Wait briefly, so that the first menu does not report a running daemon as down.
    let _ = timeout(FIRST_STATUS_TIMEOUT, status.changed()).await;
    loop {
        let menu = Menu {
            place: place.as_ref().and_then(|place| place.corner),
            ..menu(paths, words, status.borrow().as_ref(), &figures.borrow(), note.as_ref())
        };
        let now = last_activity(paths, status.borrow().as_ref());
        if activity.replace(now).is_some_and(|before| before != now) && mode == DesktopMode::Orb {
            changed.notify_one();
        }
        if shown.as_ref() != Some(&menu) {
            let line = serde_json::to_string(shown.insert(menu))? + "\n";
            if menus.write_all(line.as_bytes()).await.is_err() {
                return Ok(None);
            }
        }
        tokio::select! {
            _ = terminate.recv() => return Ok(Some(Ending::Quit)),
            changed = status.changed() => changed?,
            changed = figures.changed() => changed?,
            Some(message) = clicks.join_next() => {
                let message: Option<String> = message?;
                note = message.map(|text| (text, Instant::now() + NOTE_DURATION));
            }
            () = sleep_until(note.as_ref().map_or_else(Instant::now, |note| note.1)),
                if note.is_some() => note = None,
            line = reports.next_line() => {
                let Some(line) = line? else { return Ok(None) };
                match serde_json::from_str(&line) {
                    // Whoever started the tray may have gone.
                    Ok(Report::Ready { has_panel }) => _ = writeln!(out, "{}", greeting(mode, has_panel)),
                    Ok(Report::Opened) => opened.notify_one(),
                    Ok(Report::Chosen(Action::Quit)) => return Ok(Some(Ending::Quit)),
                    Ok(Report::Chosen(action)) => {
                        note = None;
                        clicks.spawn(actions::perform(action));
                    }
                    Ok(Report::Moved(corner)) => {
                        if let Some(place) = &mut place {
                            place.corner = Some(corner);
                            place.save_or_log(&paths.state_dir);
                        }
                    }
                    Err(_) => {}
                }
            }
        }
        if upgrade.is_due(status.borrow().as_ref()) {
            return Ok(Some(Ending::Upgraded));
        }
        // Without its lock, nothing could find this tray to stop it.
        if !lock.is_intact() {
            match paths.state_dir.exists().then(|| instance::claim(paths, mode)) {
                Some(Ok(Some(new))) => lock = new,
                _ => return Ok(Some(Ending::Quit)),
            }
        }
    }
}

fn menu(
    paths: &Paths,
    words: &Words,
    status: Option<&Status>,
    figures: &Figures,
    note: Option<&(String, Instant)>,
) -> Menu {
    let settings = Loaded::read(paths).settings;
    let inputs = MenuInputs {
        sessions: status.map(|status| status.sessions.as_slice()),
        restorable: status.map_or(0, |status| status.restorable),
        is_disabled: paths.disabled_switch().exists(),
        figures,
        note: note.map(|(text, _)| text.as_str()),
        colors: &settings.colors,
        words,
        paths,
        zone: Zone::local(),
        now: Utc::now(),
    };
    let is_dark = settings.tray.is_dark();
    Menu { card: card::card(&inputs), ring: card::ring(&inputs), is_dark, ..inputs.menu() }
}

/// It changes when the quota or the budget may have: with a new reading, or a new turn.
fn last_activity(paths: &Paths, status: Option<&Status>) -> (Option<Stamp>, Option<i64>) {
    let changes = status.iter().flat_map(|status| &status.sessions).map(|session| session.since);
    (Stamp::of(&paths.state(Readings::FILE)), changes.max())
}

fn greeting(mode: DesktopMode, has_panel: bool) -> String {
    let advice = " No panel shows tray icons yet; GNOME needs its AppIndicator extension.";
    let advice = if has_panel { "" } else { advice };
    format!("The {} is running (pid {}).{advice}", mode.name(), std::process::id())
}

/// Sends `None` while the daemon is down. The daemon ends each subscription after some seconds,
/// and resubscribing also refreshes the waiting times in the menu.
async fn follow_daemon(paths: Paths, statuses: watch::Sender<Option<Status>>) {
    loop {
        let mut has_answered = false;
        if let Some(mut subscription) = Subscription::open(&paths).await {
            while let Some(status) = subscription.next().await {
                has_answered = true;
                statuses.send_replace(Some(status));
            }
        }
        if !has_answered {
            statuses.send_replace(None);
            sleep(clock::scaled(RECONNECT_INTERVAL)).await;
        }
    }
}

async fn read_figures(
    paths: Paths,
    [opened, changed]: [Arc<Notify>; 2],
    readings: watch::Sender<Figures>,
) {
    loop {
        let paths = paths.clone();
        let figures = tokio::task::spawn_blocking(move || Figures::read(&paths)).await;
        readings.send_replace(figures.unwrap_or_default());
        sleep(clock::scaled(MIN_FIGURES_INTERVAL)).await;
        let due = async {
            sleep(clock::scaled(BUSY_FIGURES_INTERVAL)).await;
            let _ = timeout(FIGURES_INTERVAL - BUSY_FIGURES_INTERVAL, changed.notified()).await;
        };
        tokio::select! { () = due => {}, () = opened.notified() => {} }
    }
}

struct Upgrade {
    program: PathBuf,
    at_start: Option<Stamp>,
}

impl Upgrade {
    fn new() -> Result<Self> {
        let program = sibling_program("headsup")?;
        Ok(Self { at_start: Stamp::of(&program), program })
    }

    /// A daemon that started after the file changed proves that the new file is complete.
    fn is_due(&self, status: Option<&Status>) -> bool {
        let health = status.and_then(|status| status.daemon.as_ref()?.health.as_ref());
        let new = Stamp::of(&self.program).filter(|now| Some(*now) != self.at_start);
        new.zip(health)
            .is_some_and(|(new, health)| Time::from(new.modified).timestamp() <= health.started)
    }
}
