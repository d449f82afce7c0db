//! Builds the native card and the orb's ring, with no I/O.

use super::figures::Budget;
use super::menu::{MenuInputs, parts, state, waits};
use super::protocol::{self, Action, Card, Entry, Quota, Sign};
use super::words::fill;
use crate::budget::{Mood, hundredths};
use crate::domain::State;
use crate::domain::text::{fit, plain};
use crate::protocol::report::Session;
use crate::usage::quota::gauge::Gauge;

const MAX_ENTRIES: usize = 99;
const MAX_QUOTAS: usize = 6;
/// More than the card has room for. It only keeps a huge text from being sent and measured.
const MAX_COLUMNS: usize = 240;

/// The percentage left of the fullest quota, or else of the budget. An estimate does not count,
/// since a ring cannot mark it as one.
pub fn ring(inputs: &MenuInputs) -> Option<u8> {
    let gauges = inputs.figures.accounts.iter().flat_map(|(_, gauges)| gauges);
    let quota = gauges.filter(|gauge| gauge.forecast.is_some()).map(quota_left).min();
    quota.or(inputs.figures.budget.as_ref().map(budget_left))
}

pub fn card(inputs: &MenuInputs) -> Card {
    let words = inputs.words;
    let sessions = inputs.sessions.filter(|_| !inputs.is_disabled).unwrap_or_default();
    let working = sessions.iter().filter(|session| state(session) == State::Working).count();
    let first_button = match inputs.sessions {
        None => (words.start_daemon.into(), Action::StartDaemon),
        Some(_) => (words.dashboard.into(), Action::Dashboard),
    };
    Card {
        headline: inputs.headline(),
        aside: if working > 0 { fill(words.working, working) } else { String::new() },
        entries: entries(inputs, sessions),
        quotas: quotas(inputs),
        budget: inputs.figures.budget.as_ref().map(|it| budget(inputs, it)),
        problems: inputs.figures.problems.iter().map(|text| line(text)).collect(),
        note: inputs.note.map(line),
        buttons: vec![first_button, (words.quit.into(), Action::Quit)],
    }
}

fn entries(inputs: &MenuInputs, sessions: &[Session]) -> Vec<Entry> {
    let entry = |session: &Session| Entry {
        sign: match state(session) {
            State::NeedsInput => Sign::Dialog,
            State::Error => Sign::Failed,
            _ => Sign::Done,
        },
        color: inputs.colors.of(state(session)).0,
        name: line(&session.name),
        task: line(session.task().unwrap_or_default()),
        detail: line(&parts([
            Some(inputs.words.state(state(session)).into()),
            session.detail.clone(),
            session.place.clone(),
        ])),
        waited: inputs.waited(session).unwrap_or_default(),
        action: session.address.is_some().then(|| Action::Focus(session.id.clone())),
    };
    let mut waiting = sessions.iter().filter(|session| waits(session));
    let mut entries: Vec<_> = waiting.by_ref().take(MAX_ENTRIES).map(entry).collect();
    let rest = waiting.count();
    entries.extend((rest > 0).then(|| Entry {
        sign: Sign::More,
        color: [0; 3],
        name: fill(inputs.words.more, rest),
        task: String::new(),
        detail: inputs.words.dashboard.into(),
        waited: String::new(),
        action: Some(Action::Dashboard),
    }));
    entries
}

/// Where there are too many, the fullest.
fn quotas(inputs: &MenuInputs) -> Vec<Quota> {
    let accounts = inputs.figures.accounts.iter();
    let all = accounts.flat_map(|(account, gauges)| gauges.iter().map(move |it| (account, it)));
    let mut all: Vec<_> = all.enumerate().collect();
    all.sort_by_key(|(_, (_, gauge))| quota_left(gauge));
    all.truncate(MAX_QUOTAS);
    all.sort_by_key(|(index, _)| *index);

    let mut previous = None;
    let quota = |(_, (account, gauge)): (usize, (&_, &Gauge))| {
        let name = line(&inputs.account_name(account));
        let mark = if gauge.forecast.is_none() { "~" } else { "" };
        let [full_at, resets] = inputs.quota_times(gauge);
        Quota {
            account: (previous.replace(name.clone()).as_ref() != Some(&name)).then_some(name),
            name: line(&inputs.words.limit(gauge.window)),
            when: full_at.or(resets).unwrap_or_default(),
            figure: fill(inputs.words.left, format!("{mark}{}%", quota_left(gauge))),
            percent_left: quota_left(gauge),
        }
    };
    all.into_iter().map(quota).collect()
}

fn budget(inputs: &MenuInputs, budget: &Budget) -> protocol::Budget {
    let mood = match budget.mood {
        Mood::Fresh => protocol::Mood::Fresh,
        Mood::Tired => protocol::Mood::Tired,
        Mood::Drained => protocol::Mood::Drained,
    };
    protocol::Budget {
        mood,
        figure: format!("{}%", budget_left(budget)),
        caption: inputs.words.left_today.into(),
        saying: inputs.words.saying(budget.mood).into(),
        points: format!("{} / {}", hundredths(budget.spent), hundredths(budget.cap)),
        percent_left: budget_left(budget),
    }
}

/// It adds up to 100 with the percentage used that is shown elsewhere, which is rounded down.
fn quota_left(gauge: &Gauge) -> u8 {
    100u8.saturating_sub((gauge.percent + 1e-9) as u8)
}

fn budget_left(budget: &Budget) -> u8 {
    (budget.percent_left + 1e-9) as u8
}

fn line(text: &str) -> String {
    fit(&plain(text), MAX_COLUMNS)
}
