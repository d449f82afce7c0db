//! The list of sessions, and what the user says to it.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::cli::output::{self, Cell, Column, DIM, Out, WARNING};
use crate::cli::recent::name_with_agent;
use crate::domain::text::{counted, plain};
use crate::hosts::local::recent::EndedSession;
use crate::platform::paths::Paths;

pub fn list(
    sessions: &[EndedSession],
    ticks: Option<&[bool]>,
    paths: &Paths,
    out: &mut Out,
) -> Result<()> {
    let row = |(index, session): (usize, &EndedSession)| {
        let tick =
            ticks.map(|ticks| format!("[{}] {}", if ticks[index] { 'x' } else { ' ' }, index + 1));
        vec![
            tick.unwrap_or_default().into(),
            name_with_agent(session).into(),
            session.title.as_deref().unwrap_or_default().into(),
            Cell::styled(paths.abbreviate(&session.cwd), DIM),
            Cell::styled(session.flags(false).join(" "), DIM),
            Cell::styled(session.unfinished.map_or("", |it| it.describe()), WARNING),
        ]
    };
    use Column::{Text, Word};
    let columns =
        [Word(""), Text("SESSION"), Text("TITLE"), Text("FOLDER"), Text("FLAGS"), Word("NOTE")];
    output::sparse_table(out, &columns, sessions.iter().enumerate().map(row).collect())?;
    list_skipping_flags(sessions, out)
}

/// Apart from the table, where a narrow screen could cut them off.
pub fn list_skipping_flags(sessions: &[EndedSession], out: &mut Out) -> Result<()> {
    for session in sessions {
        let flags = plain(&session.flags_that_skip_permissions().join(" "));
        if !flags.is_empty() {
            writeln!(
                out,
                "{} ran with {WARNING}{flags}{WARNING:#}.",
                name_among(session, sessions)
            )?;
        }
    }
    Ok(())
}

/// With its title or id, if another has the same name.
pub fn name_among(session: &EndedSession, all: &[EndedSession]) -> String {
    let name = session.name();
    if all.iter().filter(|it| it.name() == name).count() == 1 {
        return name;
    }
    format!("{name} ({})", plain(session.title.as_deref().unwrap_or(session.short_id())))
}

/// Which of the sessions to restore. `None` if the user wants nothing done.
pub fn choose(
    sessions: &[EndedSession],
    paths: &Paths,
    out: &mut Out,
) -> Result<Option<Vec<bool>>> {
    let mut ticks = vec![true; sessions.len()];
    loop {
        list(sessions, Some(&ticks), paths, out)?;
        let count = counted(ticks.iter().filter(|&&tick| tick).count(), "session");
        let answer = ask(&format!("\nRestore {count}? [Y/n, or numbers to untick or tick]"), out)?;
        match (answer.as_str(), numbers(&answer, ticks.len())) {
            ("" | "y" | "yes", _) => return Ok(Some(ticks)),
            ("n" | "no" | "q", _) => return Ok(None),
            (_, Some(numbers)) => numbers.into_iter().for_each(|number| ticks[number - 1] ^= true),
            (_, None) => writeln!(out, "Answer y, n, or numbers from 1 to {}.", ticks.len())?,
        }
        writeln!(out)?;
    }
}

/// Asks only if some of the sessions had such flags, which the user must have been shown.
pub fn may_skip_permissions(sessions: &[EndedSession], out: &mut Out) -> Result<bool> {
    let skipping = sessions.iter().filter(|it| !it.flags_that_skip_permissions().is_empty());
    let names = Vec::from_iter(skipping.map(|it| name_among(it, sessions))).join(", ");
    if names.is_empty() {
        return Ok(false);
    }
    Ok(output::confirm(out, &format!("Let {names} skip permission prompts again?"))?)
}

pub fn ask(question: &str, out: &mut Out) -> Result<String> {
    write!(out, "{question} ")?;
    out.flush()?;
    let answer = io::stdin().lines().next();
    let answer = answer.context("nothing was restored; answer y, or give --yes")??;
    Ok(answer.trim().to_lowercase())
}

/// Such as `2 5`, `2,5` or `2-4`.
fn numbers(answer: &str, count: usize) -> Option<Vec<usize>> {
    let mut numbers = Vec::new();
    for word in answer.split([' ', ',']).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let number = |text: &str| text.parse().ok().filter(|number| (1..=count).contains(number));
        numbers.extend(number(first)?..=number(last)?);
    }
    Some(numbers).filter(|numbers| !numbers.is_empty())
}

#[test]
fn numbers_are_read_as_people_type_them() {
    assert_eq!(numbers("1, 3-4  6", 6), Some(vec![1, 3, 4, 6]));
    for answer in ["0", "7", "4-2", "1 x", "-"] {
        assert_eq!(numbers(answer, 6), None, "{answer}");
    }
}

#[test]
fn sessions_of_one_name_are_told_apart() {
    let all = [("/api", "a", Some("Login")), ("/api", "b", None), ("/web", "c", Some("Dark"))];
    let all = all.map(|(cwd, id, title)| EndedSession {
        cwd: cwd.into(),
        session_id: id.into(),
        title: title.map(String::from),
        ..EndedSession::default()
    });
    assert_eq!(all.each_ref().map(|it| name_among(it, &all)), ["api (Login)", "api (b)", "web"]);
}
