//! Which live sessions are spending a window, so that the user knows which tab to pause.

use std::io;

use serde::Serialize;

use crate::cli::output::{self, Cell, Column, DIM, Out};
use crate::domain::figures::{compact, percent};
use crate::protocol::report::Session;
use crate::usage::quota::spenders::compare;
use crate::usage::quota::standing::Standing;
use crate::usage::totals::Totals;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Spender<'a> {
    session_id: &'a str,
    name: &'a str,
    label: &'a str,
    pid: u32,
    pane: Option<&'a str>,
    state: &'a str,
    /// From 0 to 1.
    share: f64,
    recent_cost: Option<f64>,
    #[serde(flatten)]
    totals: Totals,
    #[serde(skip)]
    place: Option<&'a str>,
    #[serde(skip)]
    recent: Totals,
}

/// The fastest spender first.
pub fn of<'a>(standing: &Standing, live: &'a [Session]) -> Vec<Spender<'a>> {
    let weight = standing.totals.measure();
    let spender = |session: &'a Session| {
        let session_id = session.session_id.as_deref()?;
        let totals = *standing.sessions.0.get(session_id)?;
        let recent = standing.recent.0.get(session_id).copied().unwrap_or_default();
        Some(Spender {
            session_id,
            name: &session.name,
            place: session.place_or_pane(),
            label: &session.label,
            pid: session.pid,
            pane: session.pane.as_deref(),
            state: &session.state,
            share: weight(&totals) / weight(&standing.totals).max(f64::MIN_POSITIVE),
            recent_cost: recent.cost(),
            totals,
            recent,
        })
    };
    let mut spenders: Vec<_> = live.iter().filter_map(spender).collect();
    spenders.sort_by(|a, b| compare(standing, b.session_id, a.session_id));
    spenders
}

pub fn print(out: &mut Out, spenders: &[Spender]) -> io::Result<()> {
    use Column::{Number, Text};
    let columns = [
        Text("Spending now"),
        Number("Last 15m"),
        Number("Share"),
        Number("Cost"),
        Number("Tokens"),
        Text("State"),
        Text("Pane"),
    ];
    // About as many as have room to be read.
    let count = (output::columns().unwrap_or(usize::MAX) / 11).clamp(3, columns.len());
    let row = |spender: &Spender| {
        let cells = [
            spender.name.into(),
            spender.recent.cost_text().into(),
            percent(100.0 * spender.share).into(),
            spender.totals.cost_text().into(),
            compact(spender.totals.counts.tokens()).into(),
            spender.state.into(),
            Cell::styled(spender.place.unwrap_or_default(), DIM),
        ];
        cells.into_iter().take(count).collect()
    };
    output::table(out, &columns[..count], spenders.iter().map(row).collect())
}
