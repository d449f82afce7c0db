//! Adds to a scene what stdin does not hold, and tells the daemon what has changed.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::repo::Repo;
use super::scene::{Gauge, LineData, Quota};
use super::shared::{
    self, Balance, SessionActivity, SessionContext, Spending, Spent, SurveyResult, Topics, Waiting,
};
use super::survey;
use crate::agents::claude::{account, billing, history, homes};
use crate::platform::files;
use crate::platform::files::Stamp;
use crate::platform::git::Checkout;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::platform::wake::{self, Topic};
use crate::settings::statusline::{Segment, Statusline};
use crate::usage::call::Millis;
use crate::usage::quota::Window;
use crate::usage::quota::forecast::Forecast;
use crate::usage::quota::readings::{Observation, Reading, Readings, is_same_window};

/// Work that is left until after printing.
#[derive(Default)]
pub struct FollowUp {
    /// What the daemon should be woken for.
    pub wake_for: Option<Topic>,
    /// The session's folder, if its survey is out of date.
    pub survey: Option<PathBuf>,
}

pub fn complete(
    scene: &mut LineData,
    observation: &Observation,
    paths: &Paths,
    settings: &Statusline,
) -> FollowUp {
    // Without a daemon its files are stale, so they are not shown.
    let has_daemon = wake::is_heard(&paths.wake_pipe());
    let is_enabled = !paths.disabled_switch().exists();
    scene.home = Some(paths.home.clone());
    let has_new_reading = add_account(scene, observation, paths, has_daemon) && is_enabled;

    let checkout = scene.report.dir.as_deref().and_then(Checkout::around);
    let session = scene.report.session_id.as_ref().and_then(|id| shared::session_dir(paths, id));
    let session = session.filter(|_| is_enabled);
    let context = context(scene, checkout.as_ref(), paths, settings);
    let has_changed =
        session.as_ref().is_some_and(|dir| publish_context(&context, dir) || !has_daemon);
    if has_new_reading && context.home != history::normal(&homes::default(paths)) {
        let _ = homes::remember(paths, context.home.clone());
    }

    let mut status = None;
    let mut survey = None;
    if let Some(dir) = session.filter(|_| has_daemon) {
        scene.activity = SessionActivity::load(&dir).unwrap_or_default().activity;
        if context.dir.is_some()
            && (context.topics.git || context.topics.counts)
            && let Ok(surveyed) = SurveyResult::load(&dir)
        {
            survey = Some(dir).filter(|dir| survey::card_mark(dir) != surveyed.card_mark);
            status = surveyed.status.filter(|_| Some(&surveyed.dir) == context.dir.as_ref());
            scene.counts = surveyed.counts;
        }
    }
    scene.repo = Repo::of(checkout, status);
    if has_daemon && settings.shows_any(&[Segment::Budget]) {
        let balance =
            Balance::load(&paths.statusline_dir()).ok().filter(|it| it.ends_at > scene.now);
        scene.budget = balance.map(|balance| balance.percent_left);
    }
    if has_daemon && settings.shows_any(&[Segment::Waiting]) {
        scene.waiting = others_waiting(paths, scene.report.session_id.as_deref());
    }
    let wake_for =
        has_new_reading.then_some(Topic::Quota).or(has_changed.then_some(Topic::Statusline));
    FollowUp { wake_for, survey }
}

/// Returns whether the daemon has anything new to look at.
fn publish_context(context: &SessionContext, dir: &Path) -> bool {
    match SessionContext::load(dir) {
        // A transcript grows with every reply, and touching the file is far cheaper than rewriting it.
        Ok(last) if last == *context => {
            let path = dir.join(SessionContext::FILE);
            let modified = |path: &Path| Stamp::of(path).map(|it| it.modified);
            context.transcript.as_deref().and_then(modified) >= modified(&path)
                && File::open(path).and_then(|file| file.set_modified(SystemTime::now())).is_ok()
        }
        Ok(_) => context.save(dir).is_ok(),
        Err(_) => false,
    }
}

fn context(
    scene: &LineData,
    checkout: Option<&Checkout>,
    paths: &Paths,
    settings: &Statusline,
) -> SessionContext {
    let report = &scene.report;
    let mut watched_files: Vec<_> =
        checkout.into_iter().flat_map(Checkout::watched_files).collect();
    if settings.jujutsu {
        watched_files.extend(report.dir.as_deref().and_then(super::repo::jujutsu_watched_file));
    }
    SessionContext {
        dir: report.dir.clone(),
        project_dir: report.project_dir.clone(),
        transcript: report.transcript.clone(),
        home: history::normal(&homes::current(paths)),
        context_percent: report.context_percent.map(|percent| percent.min(100.0) as u8),
        mark: files::mark_of(watched_files),
        topics: Topics {
            git: settings.shows_any(&[Segment::Git]),
            jujutsu: settings.jujutsu,
            counts: settings.shows_any(&[Segment::Counts]),
        },
    }
}

/// Returns whether the shared readings have changed.
fn add_account(
    scene: &mut LineData,
    observation: &Observation,
    paths: &Paths,
    has_daemon: bool,
) -> bool {
    let account = account::of_this_session(paths);
    let now = scene.now;
    let (readings, has_changed) = Readings::record(&paths.state_dir, &account, observation, now);
    // Quota figures prove a plan, also where a key is set that the user has declined.
    let provider = billing::provider().or(account.pays_by_token.then_some(billing::API));
    let provider = provider.filter(|_| observation.figures.is_empty());
    scene.subscribes = provider.is_none() && (account.subscribes || readings.has_any(&account));
    scene.email = account.email.clone().filter(|_| provider.is_none());
    scene.provider = provider;

    let spending = has_daemon.then(|| Spending::load(&paths.statusline_dir()).ok()).flatten();
    let mut spent = spending.and_then(|mut it| it.accounts.remove(&account.key()));
    scene.quotas = Window::USUAL.map(|window| {
        let spent = spent.as_mut().and_then(|windows| windows.remove(&window));
        let spent = spent.filter(|spent| spent.ends_at.is_none_or(|end| end > now));
        if scene.subscribes {
            quota(window, readings.live(&account, window, now), spent, now)
        } else {
            Quota { gauge: None, spent }
        }
    });
    has_changed
}

fn quota(window: Window, reading: Option<&Reading>, spent: Option<Spent>, now: Millis) -> Quota {
    let Some(reading @ &Reading { percent, resets_at, .. }) = reading else {
        let estimate = |spent: &Spent| {
            Some(Gauge {
                percent: 100.0 * spent.output_tokens as f64 / spent.limit? as f64,
                resets_at: spent.ends_at?,
                full_at: None,
                estimated_of: spent.limit,
            })
        };
        return Quota { gauge: spent.as_ref().and_then(estimate), spent };
    };
    let full_at = Forecast::new(window, reading, now).full_at;
    Quota {
        gauge: Some(Gauge { percent, resets_at, full_at, estimated_of: None }),
        // The daemon may not have seen this window yet.
        spent: spent.filter(|it| it.ends_at.is_some_and(|end| is_same_window(end, resets_at))),
    }
}

fn others_waiting(paths: &Paths, session_id: Option<&str>) -> Vec<String> {
    let pid = env::var("CLAUDE_PID").ok().and_then(|pid| pid.parse().ok());
    let sessions = Waiting::load(&paths.statusline_dir()).unwrap_or_default().sessions.into_iter();
    sessions
        .filter(|it| Some(it.pid) != pid)
        .filter(|it| session_id.is_none() || it.session_id.as_deref() != session_id)
        .map(|it| it.label)
        .collect()
}
