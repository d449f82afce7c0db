//! `headsup inbox`, `answer` and `read`.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde::Serialize;

use super::output::{self, BOLD, DIM, Out, WARNING};
use super::sessions;
use super::status::age;
use crate::domain::text::{plain, visible};
use crate::domain::{Answer, ItemKind};
use crate::hosts::inbox::{self, Inbox, NoChannel};
use crate::hosts::local;
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::protocol::inbox::Item;
use crate::settings::{Loaded, Settings};

/// Of a finished turn's reply. `read` prints all of it.
const REPLY_LINES: usize = 6;

#[derive(clap::Args)]
pub struct ListArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// The request's id, from `headsup inbox`
    id: String,
    #[arg(required_unless_present = "text", conflicts_with = "text", ignore_case = true)]
    decision: Option<Decision>,
    /// With deny: the reason that the agent is given
    #[arg(long, short, requires = "decision", allow_hyphen_values = true)]
    message: Option<String>,
    /// An option's label or free text; give one for each question
    #[arg(long, allow_hyphen_values = true)]
    text: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Decision {
    Allow,
    Deny,
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// The session's name, id or pane; with none, the one in this pane
    name: Option<String>,
}

/// What waits, with every text filled in. Without a daemon, nothing can be answered.
pub async fn items(paths: &Paths, settings: &Settings) -> Result<Vec<Item>> {
    let mut items = match control::ask(paths, &Request::Inbox).await {
        Ok(items) => items,
        Err(_) => {
            let registry = local::read(paths, settings.sessions.rules())?;
            Inbox::<NoChannel>::new(Utc::now()).items(&registry.snapshots(), Utc::now())
        }
    };
    inbox::add_stored_replies(&mut items);
    Ok(items)
}

pub async fn list(args: ListArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    #[derive(Serialize)]
    struct Report {
        items: Vec<Item>,
    }
    let settings = Loaded::read(paths).settings;
    let mut items = items(paths, &settings).await?;
    sessions::warn_of_lost_hosts(paths, &settings).await;
    if args.json {
        items.iter_mut().for_each(|item| item.session.history.clear());
        sessions::add_details(paths, items.iter_mut().map(|item| &mut item.session));
        return output::json(out, &Report { items });
    }
    if items.is_empty() {
        writeln!(out, "Nothing waits for you.")?;
    }
    for (index, item) in items.iter().enumerate() {
        write!(out, "{}", if index > 0 { "\n" } else { "" })?;
        print(out, item)?;
    }
    Ok(())
}

fn print(out: &mut Out, item: &Item) -> Result<()> {
    let Item { id, kind, session, .. } = item;
    let what =
        item.tool.iter().fold(kind.name().to_owned(), |kind, tool| format!("{kind}: {tool}"));
    let (name, place) = (plain(&session.name), plain(session.place_or_pane().unwrap_or_default()));
    let task = session.task().map(|task| format!("  {}", plain(task))).unwrap_or_default();
    let since = age(session.since);
    writeln!(
        out,
        "{BOLD}{name}{BOLD:#}{task}  {WARNING}{}{WARNING:#}  {DIM}{since}  {place}{DIM:#}",
        plain(&what)
    )?;
    let text = visible(&item.text);
    let lines: Vec<_> = text.lines().collect();
    let skipped = if *kind == ItemKind::Done { lines.len().saturating_sub(REPLY_LINES) } else { 0 };
    // The bar keeps an agent's text from passing for ours.
    for line in (skipped > 0).then_some(&"…").into_iter().chain(&lines[skipped..]) {
        writeln!(out, "  {DIM}│{DIM:#} {line}")?;
    }
    let go_there = format!("headsup focus {}", session.id);
    let next = match kind {
        ItemKind::Done | ItemKind::Error => go_there,
        _ if item.cut => format!("cut short at 1 MiB, so answer it there: {go_there}"),
        _ if !item.answerable => format!("answer it there: {go_there}"),
        ItemKind::Question => {
            let texts = " --text ANSWER".repeat(item.questions.len());
            let takes_several = item.questions.iter().any(|it| it.allows_several);
            let several = if takes_several { "; for several, put commas between them" } else { "" };
            format!(
                "headsup answer {id}{texts}, with an option's words or your own, not its number{several}"
            )
        }
        _ => format!("headsup answer {id} allow, or deny [--message WHY]"),
    };
    Ok(writeln!(out, "  {DIM}{next}{DIM:#}")?)
}

pub async fn answer(args: AnswerArgs, paths: &Paths) -> Result<()> {
    let is_denial = args.decision == Some(Decision::Deny);
    ensure!(is_denial || args.message.is_none(), "--message goes with deny; nothing was sent");
    let answer = match args.decision {
        Some(Decision::Allow) => Answer::Allow,
        Some(Decision::Deny) => Answer::Deny(args.message),
        None => Answer::Text(args.text),
    };
    let id = args.id.trim().to_lowercase();
    control::ask(paths, &Request::Answer { id, answer, surface: "command".into() }).await
}

pub async fn read(args: ReadArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
    let session = sessions::select(all, args.name.as_deref())?.remove(0);
    let held = control::ask(paths, &Request::LastReply(session.id.clone())).await;
    let held: Option<String> =
        if session.host.is_some() { held? } else { held.unwrap_or_default() };
    let reply = held.or_else(|| inbox::stored_reply(&session));
    let reply =
        reply.with_context(|| format!("{} has no reply to read yet", plain(&session.name)))?;
    Ok(writeln!(out, "{}", visible(reply.trim_end()))?)
}
