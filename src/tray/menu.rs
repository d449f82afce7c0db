//! Builds the icon and the menu, with no I/O.

use std::time::Duration;

use super::figures::Figures;
use super::protocol::{Action, Icon, Menu, Row};
use super::words::{Words, fill};
use crate::budget::hundredths;
use crate::domain::figures::percent;
use crate::domain::text::{fit, plain, short_duration};
use crate::domain::{State, Time};
use crate::platform::paths::Paths;
use crate::protocol::report::Session;
use crate::settings::Colors;
use crate::usage::calendar::Zone;
use crate::usage::quota::Account;
use crate::usage::quota::gauge::Gauge;

const MAX_SESSIONS: usize = 20;
const NAME_COLUMNS: usize = 32;
const ROW_COLUMNS: usize = 100;

pub struct MenuInputs<'a> {
    /// The most urgent first; `None` while the daemon is down.
    pub sessions: Option<&'a [Session]>,
    pub restorable: usize,
    pub is_disabled: bool,
    pub figures: &'a Figures,
    /// The message from the last click.
    pub note: Option<&'a str>,
    pub colors: &'a Colors,
    pub words: &'a Words,
    pub paths: &'a Paths,
    pub zone: Zone,
    pub now: Time,
}

impl MenuInputs<'_> {
    /// Without the parts of the orb and the card.
    pub fn menu(&self) -> Menu {
        let (words, headline) = (self.words, self.headline());
        let (icon, below) = match self.sessions {
            None => (Icon::Off, vec![entry(words.start_daemon, Some(Action::StartDaemon))]),
            Some(_) if self.is_disabled => (Icon::Off, Vec::new()),
            Some(sessions) => (self.icon(sessions), self.list(sessions)),
        };
        let left = self.figures.budget.as_ref().map(|budget| {
            let points = format!("{} / {}", hundredths(budget.spent), hundredths(budget.cap));
            (fill(words.budget_left, percent(budget.percent_left)), fill(words.points, points))
        });
        let problems = self.figures.problems.iter().map(String::as_str);
        let mut groups = vec![[vec![entry(&headline, None)], below].concat()];
        let restorable = (self.restorable > 0).then(|| fill(words.restorable, self.restorable));
        groups.push(restorable.iter().map(|text| entry(text, None)).collect());
        groups.extend(self.figures.accounts.iter().map(|account| self.account(account)));
        groups.extend([
            left.iter().map(|(left, points)| entry(&format!("{left} · {points}"), None)).collect(),
            problems.chain(self.note).map(|text| entry(&format!("⚠ {text}"), None)).collect(),
            vec![
                entry(words.card, Some(Action::Card)),
                entry(words.dashboard, Some(Action::Dashboard)),
                entry(words.quit, Some(Action::Quit)),
            ],
        ]);
        groups.retain(|group| !group.is_empty());
        let tooltip = parts([Some(headline), left.map(|(left, _)| left)]);
        Menu { icon, tooltip, rows: groups.join(&Row::Separator), ..Menu::default() }
    }

    fn icon(&self, sessions: &[Session]) -> Icon {
        let color = |state| self.colors.of(state).0;
        match sessions.iter().find(|session| waits(session)).map(state) {
            Some(state) => Icon::Waiting {
                color: color(state),
                count: count_waits(sessions),
                is_dialog: state == State::NeedsInput,
            },
            None => {
                let is_busy = sessions.iter().any(|session| state(session) == State::Working);
                Icon::Calm { color: color(if is_busy { State::Working } else { State::Idle }) }
            }
        }
    }

    pub fn headline(&self) -> String {
        let Some(sessions) = self.sessions else { return self.words.daemon_down.into() };
        match count_waits(sessions) {
            _ if self.is_disabled => self.words.disabled.into(),
            0 if sessions.is_empty() => self.words.no_sessions.into(),
            0 if sessions.iter().any(|it| !it.reachable) => self.words.unreachable.into(),
            0 => self.words.none_wait.into(),
            1 => self.words.one_waits.into(),
            count => fill(self.words.many_wait, count),
        }
    }

    fn list(&self, sessions: &[Session]) -> Vec<Row> {
        let (listed, rest) = sessions.split_at(sessions.len().min(MAX_SESSIONS));
        let more = entry(&fill(self.words.more, rest.len()), Some(Action::Dashboard));
        listed.iter().map(|it| self.session(it)).chain((!rest.is_empty()).then_some(more)).collect()
    }

    fn session(&self, session: &Session) -> Row {
        let state = state(session);
        let sign = match state {
            State::NeedsInput => '▲',
            State::Error => '✕',
            State::Done => '✓',
            State::Working => '●',
            State::Idle => '○',
        };
        let short = |text: &str| fit(&plain(text), NAME_COLUMNS);
        // The tool that runs now would redraw an open menu all the time.
        let label = parts([
            Some(format!("{sign} {}", short(&session.name))),
            session.task().map(short),
            Some(if session.reachable { self.words.state(state) } else { &session.state }.into()),
            session.detail.as_deref().filter(|_| state.is_wait()).map(short),
            self.waited(session).filter(|_| state.is_wait()),
        ]);
        let has_pane = session.address.is_some();
        entry(&label, has_pane.then(|| Action::Focus(session.id.clone())))
    }

    /// From a minute on, since seconds would redraw an open menu all the time.
    pub fn waited(&self, session: &Session) -> Option<String> {
        let waited = u64::try_from(self.now.timestamp() - session.since).unwrap_or(0);
        (waited >= 60).then(|| short_duration(Duration::from_secs(waited)))
    }

    pub fn account_name(&self, account: &Account) -> String {
        parts([account.email.clone(), Some(self.paths.abbreviate(&account.home))])
    }

    /// When it will be full, if that is foreseen, and when it resets.
    pub fn quota_times(&self, gauge: &Gauge) -> [Option<String>; 2] {
        let when = |phrase, at| fill(phrase, self.zone.upcoming(at, self.now.timestamp_millis()));
        let full_at = gauge.forecast.and_then(|it| it.full_at);
        [
            full_at.map(|at| when(self.words.full_at, at)),
            Some(when(self.words.resets, gauge.resets_at)),
        ]
    }

    fn account(&self, (account, gauges): &(Account, Vec<Gauge>)) -> Vec<Row> {
        let name = self.account_name(account);
        [entry(&name, None)].into_iter().chain(gauges.iter().map(|it| self.quota(it))).collect()
    }

    fn quota(&self, gauge: &Gauge) -> Row {
        let mark = if gauge.forecast.is_none() { "~" } else { "" };
        let used = fill(self.words.used, format!("{mark}{}", percent(gauge.percent)));
        let [full_at, resets] = self.quota_times(gauge);
        entry(&parts([Some(self.words.limit(gauge.window) + &used), full_at, resets]), None)
    }
}

pub fn state(session: &Session) -> State {
    State::named(&session.state).unwrap_or_default()
}

/// The rule of the dashboard's "Needs you": a dialog still counts after the user has seen it.
pub fn waits(session: &Session) -> bool {
    let state = state(session);
    !session.unattended && (state == State::NeedsInput || (state.is_wait() && !session.seen))
}

fn count_waits(sessions: &[Session]) -> usize {
    sessions.iter().filter(|session| waits(session)).count()
}

fn entry(label: &str, action: Option<Action>) -> Row {
    Row::Entry { label: fit(&plain(label), ROW_COLUMNS), action }
}

pub fn parts(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
