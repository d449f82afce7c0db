//! The clients of a multiplexer that reports no events, and what the user can see through them.

use std::collections::BTreeSet;
use std::path::Path;

use chrono::TimeDelta;

use super::{Connections, TmuxVisibility, Unsupported, list, pane_of_process};
use crate::domain::{PaneId, Time};
use crate::platform::process;
use crate::protocol::control::Focused;

/// How long the user counts as present after a key. It outlasts the time between two looks.
const PRESENT_FOR: TimeDelta = TimeDelta::seconds(10);

#[derive(Default)]
pub struct Viewers {
    pub clients: Vec<Client>,
    /// The panes that have the focus in some client.
    pub shown: BTreeSet<String>,
}

pub struct Client {
    pub pid: u32,
    pub tty: String,
    /// The pane in which the client itself runs.
    pub host: Option<PaneId>,
    typed_at: Option<Time>,
}

impl Client {
    fn of(pid: u32) -> Option<Self> {
        let tty = process::tty(pid)?.to_str()?.to_owned();
        Some(Self { pid, host: pane_of_process(pid), typed_at: last_input(tty.as_ref()), tty })
    }
}

fn last_input(tty: &Path) -> Option<Time> {
    tty.metadata().and_then(|it| it.accessed()).ok().map(Time::from)
}

impl Viewers {
    pub fn new(pids: Vec<u32>, shown: BTreeSet<String>) -> Self {
        Self { clients: pids.into_iter().filter_map(Client::of).collect(), shown }
    }

    /// Whether the user looks at a pane that began to wait at `since`. With several clients on
    /// different panes it is not known which shows which, so none counts.
    pub fn watch(&self, pane: &str, since: Time, visibility: &TmuxVisibility, now: Time) -> bool {
        let is_present = |client: &Client| {
            let has_typed = client.typed_at.is_some_and(|at| at > since && now - at < PRESENT_FOR);
            visibility.front_tty.as_ref() == Some(&client.tty)
                || (has_typed && !visibility.hidden_ttys.contains(&client.tty))
        };
        self.shown.iter().eq([pane]) && self.clients.iter().any(is_present)
    }
}

/// Brings forward the terminal around the client that was used last. The pane is selected already,
/// and that terminal may well be in front, so a failure is only logged.
pub async fn raise(
    pane: &PaneId,
    clients: &[u32],
    inner: Option<(&PaneId, &str)>,
    daemon: &dyn Connections,
) -> Focused {
    let clients = clients.iter().filter_map(|&pid| Client::of(pid));
    let Some(Client { host, tty, .. }) = clients.max_by_key(|client| client.typed_at) else {
        return Focused::Detached;
    };
    // Two multiplexers can each be attached inside the other.
    let is_new = |host: &PaneId| {
        host.server != pane.server && inner.is_none_or(|(it, _)| it.server != host.server)
    };
    if let Some(host) = host.filter(is_new)
        && let Err(error) = list::of(&host).focus(&host, Some((pane, &tty)), daemon).await
        && !error.is::<Unsupported>()
    {
        tracing::warn!("cannot raise the terminal around {}: {error:#}", pane.terminal);
    }
    Focused::Shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_needs_a_key_during_the_wait_or_a_tab_that_is_known_to_be_in_front() {
        let at = |seconds| Time::UNIX_EPOCH + TimeDelta::seconds(seconds);
        let unknown = TmuxVisibility::default;
        let front = TmuxVisibility { front_tty: Some("a".into()), ..unknown() };
        let hidden = TmuxVisibility { hidden_ttys: ["a".into()].into(), ..unknown() };
        for (shown, typed, visibility, expected) in [
            (&["1"][..], 115, &unknown(), true),
            (&["1"], 105, &unknown(), false),
            (&["1"], 99, &front, true),
            (&["1"], 115, &hidden, false),
            (&["2"], 115, &front, false),
            (&["1", "2"], 115, &front, false),
        ] {
            let client = Client { pid: 1, tty: "a".into(), host: None, typed_at: Some(at(typed)) };
            let shown = shown.iter().map(|id| id.to_string()).collect();
            let viewers = Viewers { clients: vec![client], shown };
            assert_eq!(viewers.watch("1", at(100), visibility, at(120)), expected, "{typed}");
        }
    }
}
