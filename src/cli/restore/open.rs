//! Chooses the terminal for each session, and has it open them.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, anyhow};

use super::{panes, questions, start};
use crate::cli::output::{self, GOOD, Out};
use crate::domain::text::plain;
use crate::domain::{PaneId, ServerId};
use crate::hosts::local::recent::EndedSession;
use crate::platform::command::shell_word;
use crate::platform::paths::Paths;
use crate::terminals::{self, Instance, Unsupported};

pub enum Outcome {
    Opened(PaneId),
    /// No terminal could open a tab. The error says why, unless that is just how it is.
    ByHand(Option<String>),
    Failed(anyhow::Error),
}

/// Returns what has become of each session, in their order.
pub async fn all(
    sessions: &[EndedSession],
    skips_permissions: bool,
    paths: &Paths,
) -> Vec<Outcome> {
    let here = terminals::current_pane().as_ref().map(Instance::of);
    let mut wanted: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, session) in sessions.iter().enumerate() {
        wanted.entry(session.pane.as_ref().map(successor)).or_default().push(index);
    }
    let name = |instance: &Instance| instance.terminal().name();
    let is_like_here = |it: &Option<Instance>| it.as_ref().map(name) == here.as_ref().map(name);
    // Several servers were kept apart for a reason. One alone gives way to the one in use now.
    let gives_way = wanted.keys().filter(|it| is_like_here(it)).count() == 1;
    let mut outcomes = BTreeMap::new();
    for (own, indexes) in wanted {
        let own = own.filter(|it| !(gives_way && is_like_here(&Some(it.clone()))));
        let group: Vec<_> = indexes.iter().map(|&index| &sessions[index]).collect();
        let candidates = own.iter().chain(&here);
        outcomes.extend(
            indexes.into_iter().zip(open_in(candidates, &group, skips_permissions, paths).await),
        );
    }
    outcomes.into_values().collect()
}

/// Whichever copy of the pane's terminal has its socket now.
fn successor(pane: &PaneId) -> Instance {
    let server = pane.server.as_ref().map(|server| ServerId::at(&server.socket));
    Instance::of(&PaneId { server, ..pane.clone() })
}

/// In the first of the terminals that can open a tab.
async fn open_in(
    candidates: impl Iterator<Item = &Instance>,
    sessions: &[&EndedSession],
    skips_permissions: bool,
    paths: &Paths,
) -> Vec<Outcome> {
    let mut refusal = None;
    for instance in candidates {
        let mut opener =
            match instance.terminal().opener(instance.server.as_ref(), &paths.home).await {
                Ok(opener) => opener,
                Err(error) => {
                    refusal =
                        refusal.or((!error.is::<Unsupported>()).then(|| format!("{error:#}")));
                    continue;
                }
            };
        let started = async {
            let panes = panes::arrange(opener.as_mut(), sessions).await?;
            start::all(opener.as_mut(), sessions, panes, skips_permissions, paths).await
        };
        return match started.await {
            Ok(panes) => panes
                .into_iter()
                .map(|it| it.map_or_else(Outcome::Failed, Outcome::Opened))
                .collect(),
            Err(error) => sessions.iter().map(|_| Outcome::Failed(anyhow!("{error:#}"))).collect(),
        };
    }
    sessions.iter().map(|_| Outcome::ByHand(refusal.clone())).collect()
}

pub fn report(
    sessions: &[EndedSession],
    outcomes: &[Outcome],
    skips_permissions: bool,
    out: &mut Out,
) -> Result<()> {
    let here = terminals::current_pane().as_ref().map(Instance::of);
    let mut attach_commands = BTreeMap::new();
    let mut by_hand = Vec::new();
    let mut reason = None;
    for (session, outcome) in sessions.iter().zip(outcomes) {
        match outcome {
            Outcome::Opened(pane) => {
                let note = session.unfinished.map(|it| format!(": {}", it.describe()));
                let name = questions::name_among(session, sessions);
                writeln!(out, "{GOOD}✓{GOOD:#} {name}{}", note.unwrap_or_default())?;
                if Some(Instance::of(pane)) != here {
                    let command = || terminals::of(pane).attach_command(pane);
                    attach_commands.entry(Instance::of(pane)).or_insert_with(command);
                }
            }
            Outcome::ByHand(why) => {
                reason = reason.or(why.as_deref());
                by_hand.push(shell_command(session, skips_permissions));
            }
            Outcome::Failed(error) => output::warn(&format!(
                "{} is not back: {error:#}. Try `headsup resume {}`",
                session.name(),
                session.short_id()
            )),
        }
    }
    for command in attach_commands.into_values().flatten() {
        writeln!(out, "To go there: {}", plain(&command))?;
    }
    if !by_hand.is_empty() {
        let reason = plain(reason.unwrap_or("this terminal cannot be asked for one"));
        writeln!(out, "No tab was opened: {reason}. Run each of these in a tab of its own:\n")?;
        by_hand.iter().try_for_each(|command| writeln!(out, "  {command}"))?;
    }
    Ok(())
}

fn shell_command(session: &EndedSession, skips_permissions: bool) -> String {
    let home = session.resume().zip(session.launch.home.as_ref());
    let home = home.map(|(resume, home)| {
        format!("{}={}", resume.home_variable, shell_word(&home.to_string_lossy()))
    });
    let command = session.command(skips_permissions).unwrap_or_default();
    let words = Vec::from_iter(home.into_iter().chain(command.iter().map(|word| shell_word(word))));
    let line = format!("cd {} && {}", shell_word(&session.cwd.to_string_lossy()), words.join(" "));
    // A control character can neither be shown nor pasted.
    if plain(&line) == line { line } else { format!("headsup resume {}", session.short_id()) }
}
