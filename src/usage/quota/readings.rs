//! The server's figures, pooled from the status lines of an account's sessions.
//!
//! Each status line folds its own figures into one small file, so sessions share them with no
//! daemon. It writes only after a new reply.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Account, Window};
use crate::platform::files;
use crate::platform::paths::in_private_dir;
use crate::platform::stored::Stored;
use crate::usage::calendar::{DAY, MINUTE};
use crate::usage::call::Millis;

/// Reset times this close are those of one window.
const RESET_JITTER: Millis = 5 * MINUTE;
/// A reply brings the figure from when it began, so a slow one can be a few points behind.
const LAG_POINTS: f64 = 3.0;
const MAX_SESSIONS: usize = 128;
/// An account that has had no reading for so long is forgotten.
const MAX_AGE: Millis = 35 * DAY;

pub fn is_same_window(resets_at: Millis, other: Millis) -> bool {
    (resets_at - other).abs() <= RESET_JITTER
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub percent: f64,
    pub resets_at: Millis,
}

/// What one run of a status line was told.
pub struct Observation {
    pub session: String,
    /// Any number that changes with each reply.
    pub replies: u64,
    pub figures: Vec<(Window, Figure)>,
    /// Whether the session is set up with an API key or a cloud provider.
    pub pays_by_token: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub percent: f64,
    pub resets_at: Millis,
    pub read_at: Millis,
    /// Earlier times and percentages of this window, oldest first, thinned for the forecast.
    pub trail: Vec<(Millis, f64)>,
}

/// How an observation compares with its session's last one.
#[derive(Clone, Copy, PartialEq)]
enum Novelty {
    /// The session is new to us, so its figures may be of any age.
    Unknown,
    /// A reply came, and the figures are as before. They may only have been left standing.
    Same,
    Changed,
}

impl Reading {
    pub fn new(Figure { percent, resets_at }: Figure, now: Millis) -> Self {
        Self { percent, resets_at, read_at: now, trail: vec![(now, percent)] }
    }

    /// Moves on to a later figure of the same window.
    pub fn advance(&mut self, window: Window, figure: Figure, now: Millis) {
        let (percent, lookback) = (figure.percent, super::forecast::lookback(window));
        (self.percent, self.resets_at, self.read_at) = (percent, figure.resets_at, now);
        self.trail.retain(|&(at, _)| at <= now);
        if self.trail.last().is_none_or(|&(at, _)| now - at >= lookback / 30) {
            self.trail.push((now, percent));
        }
        // One point from before the lookback stays, to show where it began.
        let older = self.trail.partition_point(|&(at, _)| at < now - lookback);
        self.trail.drain(..older.saturating_sub(1));
    }

    fn take_in(&mut self, window: Window, figure: Figure, novelty: Novelty, now: Millis) {
        let is_later = figure.resets_at > self.resets_at;
        let drop = self.percent - figure.percent;
        if !is_same_window(figure.resets_at, self.resets_at) {
            if is_later || novelty == Novelty::Changed {
                *self = Self::new(figure, now);
            }
        } else if drop > LAG_POINTS && (is_later || novelty == Novelty::Changed) {
            // Quotas do get reset early.
            *self = Self::new(figure, now);
        } else if drop < 0.0 || drop == 0.0 && novelty != Novelty::Unknown {
            self.advance(window, figure, now);
        }
    }
}

/// A session's last observation, hashed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Mark(SessionHash, Replies, FiguresHash);

type SessionHash = u32;
type Replies = u64;
type FiguresHash = [u32; 2];

impl Mark {
    fn of(observation: &Observation) -> Self {
        let hash = |bytes: &[u8]| xxh3_64(bytes) as u32;
        let figures = Window::USUAL.map(|usual| {
            let found = observation.figures.iter().find(|(window, _)| *window == usual);
            found.map_or(0, |(_, Figure { percent, resets_at })| {
                hash([percent.to_le_bytes(), resets_at.to_le_bytes()].as_flattened())
            })
        });
        Self(hash(observation.session.as_bytes()), observation.replies, figures)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Readings {
    accounts: BTreeMap<String, BTreeMap<Window, Reading>>,
    /// Most recent last. They belong to no account, so that a session which repeats its old
    /// figures after a change of login does not pass them on to the new one.
    sessions: Vec<Mark>,
    /// The accounts in whose folder a session has paid by the token since the last reading. Only
    /// a status line sees a session's environment, so it notes this for the other programs.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    paying_by_token: BTreeSet<String>,
}

impl Stored for Readings {
    const FILE: &'static str = "quota-readings.json";
    const VERSION: u32 = 1;
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> = files::replace_quickly;
}

impl Readings {
    /// The reading of a window that has not yet reset.
    pub fn live(&self, account: &Account, window: Window, now: Millis) -> Option<&Reading> {
        self.last(account, window).filter(|reading| reading.resets_at > now)
    }

    pub fn last(&self, account: &Account, window: Window) -> Option<&Reading> {
        self.accounts.get(&account.key())?.get(&window)
    }

    /// Every window that has a reading and has not yet reset.
    pub fn all_live<'a>(
        &'a self,
        account: &Account,
        now: Millis,
    ) -> impl Iterator<Item = (Window, &'a Reading)> + use<'a> {
        let windows = self.accounts.get(&account.key()).into_iter().flatten();
        windows.filter(move |(_, it)| it.resets_at > now).map(|(&window, it)| (window, it))
    }

    /// Whether the server has ever given a figure for the account.
    pub fn has_any(&self, account: &Account) -> bool {
        self.accounts.get(&account.key()).is_some_and(|windows| !windows.is_empty())
    }

    /// Whether the account's calls count against a plan, by the latest evidence.
    pub fn has_plan(&self, account: &Account) -> bool {
        let pays_by_token = account.pays_by_token || self.paying_by_token.contains(&account.key());
        !pays_by_token && (account.subscribes || self.has_any(account))
    }

    /// When another login of the same config folder last had a reading. Calls name no login, so
    /// those up to then may be that one's.
    pub fn handed_over_at(&self, account: &Account) -> Option<Millis> {
        self.of_other_logins(account).map(|reading| reading.read_at).max()
    }

    fn of_other_logins(&self, account: &Account) -> impl Iterator<Item = &Reading> {
        let folder = Account { id: String::new(), ..account.clone() }.key();
        let is_other = move |key: &String| {
            let id = key.strip_prefix(&folder).unwrap_or_default();
            !id.is_empty() && !account.id.is_empty() && id != account.id
        };
        self.accounts.iter().filter(move |(key, _)| is_other(key)).flat_map(|(_, it)| it.values())
    }

    /// Folds `observation` into the shared file. Returns the readings, which hold it even if the
    /// file is out of reach, and whether the file changed.
    pub fn record(
        state_dir: &Path,
        account: &Account,
        observation: &Observation,
        now: Millis,
    ) -> (Self, bool) {
        let mut readings = Self::load(state_dir).unwrap_or_default();
        if !readings.observe(account, observation, now) {
            return (readings, false);
        }
        let save = || -> Result<Self> {
            let _lock = lock(state_dir)?;
            let mut latest = Self::load(state_dir)?;
            latest.observe(account, observation, now);
            latest.save(state_dir)?;
            Ok(latest)
        };
        save().map_or((readings, false), |latest| (latest, true))
    }

    /// Folds in figures that an agent's history holds, each with the time of its reply.
    pub fn record_dated(
        state_dir: &Path,
        account: &Account,
        mut figures: Vec<(Millis, Window, Figure)>,
    ) -> Result<()> {
        figures.sort_by_key(|&(at, ..)| at);
        let _lock = lock(state_dir)?;
        let mut readings = Self::load(state_dir)?;
        let windows = readings.accounts.entry(account.key()).or_default();
        for (at, window, figure) in figures {
            let reading = windows.entry(window).or_insert_with(|| Reading::new(figure, at));
            if at >= reading.read_at {
                reading.take_in(window, figure, Novelty::Changed, at);
            }
        }
        let latest = windows.values().map(|reading| reading.read_at).max().unwrap_or(0);
        windows.retain(|_, it| it.resets_at > latest || latest - it.read_at < MAX_AGE);
        readings.save(state_dir)
    }

    /// Returns false for a repeat, which an idle session sends for as long as it lives.
    pub(super) fn observe(
        &mut self,
        account: &Account,
        observation: &Observation,
        now: Millis,
    ) -> bool {
        let mark = Mark::of(observation);
        let last = self.sessions.iter().copied().find(|last| last.0 == mark.0);
        if last == Some(mark) {
            return false;
        }
        self.sessions.retain(|other| other.0 != mark.0);
        self.sessions.push(mark);
        self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        if !observation.figures.is_empty() {
            self.paying_by_token.remove(&account.key());
        } else if observation.pays_by_token {
            self.paying_by_token.insert(account.key());
        }

        for &(window, figure) in observation.figures.iter().filter(|(_, f)| f.resets_at > now) {
            let novelty = match last {
                None => Novelty::Unknown,
                Some(last) if window.usual_index().is_some_and(|at| last.2[at] == mark.2[at]) => {
                    Novelty::Same
                }
                Some(_) => Novelty::Changed,
            };
            // A session that outlives a change of login can take a new id, and keep its figures.
            let is_this =
                |it: &Reading| (it.percent, it.resets_at) == (figure.percent, figure.resets_at);
            if novelty == Novelty::Unknown && self.of_other_logins(account).any(is_this) {
                continue;
            }
            let windows = self.accounts.entry(account.key()).or_default();
            match windows.get_mut(&window).filter(|reading| reading.resets_at > now) {
                Some(reading) => reading.take_in(window, figure, novelty, now),
                None => drop(windows.insert(window, Reading::new(figure, now))),
            }
        }
        self.accounts.retain(|_, windows| windows.values().any(|r| now - r.read_at < MAX_AGE));
        true
    }
}

/// Gives up after a second, because Claude Code waits for the status line. Its next run tries again.
fn lock(state_dir: &Path) -> Result<std::fs::File> {
    let open = || OpenOptions::new().append(true).create(true).open(state_dir.join("quota.lock"));
    let file = in_private_dir(state_dir, open)?;
    for _ in 0..1000 {
        if file.try_lock().is_ok() {
            return Ok(file);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    bail!("the readings are locked")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::calendar::HOUR;

    fn account(id: &str) -> Account {
        Account { id: id.into(), ..Account::nameless("a", "/h".into()) }
    }

    fn observation(session: &str, replies: u64, percent: f64, resets_in_hour: i64) -> Observation {
        let figure = Figure { percent, resets_at: resets_in_hour * HOUR };
        Observation {
            session: session.into(),
            replies,
            figures: vec![(Window::FIVE_HOUR, figure)],
            pays_by_token: false,
        }
    }

    /// Observations come a minute apart. Expected are the percentage and the minute it was read.
    #[track_caller]
    fn check(observations: &[(&str, u64, f64, i64)], expected: (f64, i64)) {
        let mut readings = Readings::default();
        for (minute, &(session, replies, percent, hour)) in (0..).zip(observations) {
            let seen = observation(session, replies, percent, hour);
            readings.observe(&account("a"), &seen, minute * MINUTE);
        }
        let reading = readings.live(&account("a"), Window::FIVE_HOUR, 0).unwrap();
        assert_eq!((reading.percent, reading.read_at / MINUTE), expected);
    }

    #[test]
    fn the_higher_figure_of_a_window_wins() {
        check(&[("x", 1, 20.0, 4), ("y", 1, 50.0, 4), ("x", 1, 20.0, 4)], (50.0, 1));
        check(&[("y", 1, 50.0, 4), ("x", 1, 20.0, 4)], (50.0, 0));
    }

    #[test]
    fn a_later_window_wins() {
        check(&[("x", 1, 90.0, 1), ("y", 1, 2.0, 5), ("z", 1, 95.0, 1)], (2.0, 1));
    }

    #[test]
    fn a_new_reply_can_lower_the_figure_or_move_the_reset() {
        check(
            &[("x", 1, 80.0, 4), ("y", 1, 80.0, 4), ("x", 2, 5.0, 4), ("y", 1, 80.0, 4)],
            (5.0, 2),
        );
        check(&[("x", 1, 80.0, 4), ("x", 2, 81.0, 2)], (81.0, 1));
    }

    #[test]
    fn a_slow_reply_or_a_figure_left_standing_lowers_nothing() {
        check(&[("x", 1, 48.0, 4), ("y", 1, 51.0, 4), ("x", 2, 49.0, 4)], (51.0, 1));
        check(&[("x", 1, 20.0, 4), ("y", 1, 51.0, 4), ("x", 2, 20.0, 4)], (51.0, 1));
    }

    #[test]
    fn only_a_reply_makes_a_reading_young_again() {
        check(&[("x", 1, 20.0, 4), ("x", 1, 20.0, 4), ("y", 1, 20.0, 4)], (20.0, 0));
        check(&[("x", 1, 20.0, 4), ("x", 2, 20.0, 4)], (20.0, 1));
    }

    #[test]
    fn a_reading_ends_with_its_window_and_stays_with_its_account() {
        let (mut readings, seen) = (Readings::default(), observation("x", 1, 20.0, 4));
        readings.observe(&account("a"), &seen, 0);
        readings.observe(&account("b"), &seen, 1);
        let is_live = |id, now| readings.live(&account(id), Window::FIVE_HOUR, now).is_some();
        assert_eq!(
            [is_live("a", 2), is_live("a", 4 * HOUR), is_live("b", 2)],
            [true, false, false]
        );
    }

    #[test]
    fn the_file_stays_small_however_many_replies_and_sessions() {
        let mut readings = Readings::default();
        for n in 0..3000 {
            let seen = observation(&n.to_string(), 1, n as f64 / 32.0, 5);
            readings.observe(&account("a"), &seen, n * 5000);
        }
        assert!(serde_json::to_vec(&readings).unwrap().len() < 6000);
    }
}
