//! `headsup next`: goes to the session that needs you most, and on to the others in turn.

use std::io::Write;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::output::Out;
use super::{focus, sessions};
use crate::agents::shell;
use crate::domain::{State, Time};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::protocol::report::{Session, Status};
use crate::settings::Loaded;

/// After this long, `next` starts again from the most urgent.
const ROUND_DURATION: TimeDelta = TimeDelta::seconds(60);

/// The waits visited in this round. A position would not do: each visit changes the order.
#[derive(Default, Serialize, Deserialize)]
struct Round {
    at: Time,
    visited: Vec<(String, i64)>,
}

impl Stored for Round {
    const FILE: &'static str = "next.json";
    const VERSION: u32 = 1;
}

pub async fn run(paths: &Paths, out: &mut Out) -> Result<()> {
    let Status { sessions: mut waiting, hosts, .. } =
        sessions::summary(paths, &Loaded::read(paths).settings).await;
    waiting.retain(|session| {
        let is_seen_command = session.agent == shell::NAME && session.seen;
        session.address.is_some()
            && State::named(&session.state).is_some_and(State::is_wait)
            && !is_seen_command
    });
    let mut round = Round::load(&paths.state_dir)?;
    if Utc::now() - round.at > ROUND_DURATION {
        round.visited.clear();
    }
    let Some(session) = round.choose(&waiting) else {
        sessions::warn_of_lost(&hosts);
        return Ok(writeln!(out, "No session is waiting.")?);
    };
    Round { at: Utc::now(), ..round }.save(&paths.state_dir)?;
    focus::go_to(session, paths, out).await
}

impl Round {
    fn choose<'a>(&mut self, waiting: &'a [Session]) -> Option<&'a Session> {
        let wait = |session: &Session| (session.id.clone(), session.since);
        let elsewhere = || waiting.iter().filter(|session| !session.watched);
        let chosen =
            elsewhere().find(|session| !self.visited.contains(&wait(session))).or_else(|| {
                self.visited.clear();
                elsewhere().next().or(waiting.first())
            })?;
        self.visited.push(wait(chosen));
        Some(chosen)
    }
}
