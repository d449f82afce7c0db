//! `headsup resume`: one ended session, in this pane or in a new tab.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use chrono::Utc;

use super::checks::{CommandLines, check_files};
use super::open::{self, Outcome};
use super::{questions, start};
use crate::cli::output::Out;
use crate::cli::sessions;
use crate::cli::status::age;
use crate::domain::text::plain;
use crate::domain::{Launch, PaneId};
use crate::hosts::local;
use crate::hosts::local::recent::EndedSession;
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::protocol::control::{self, Focused, Request};
use crate::protocol::journal::record::{Entry, Hook, Kind, Record, Report, Resumed};
use crate::protocol::launch;
use crate::settings::Loaded;
use crate::terminals::{self, NewTab, Opener};

const MAX_CANDIDATES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Its id, name or title, or words that match it alone in `headsup recent`
    #[arg(required = true)]
    name: Vec<String>,
    /// Open a new tab for it
    #[arg(long, short)]
    tab: bool,
    /// What the user has agreed to in `restore`, which types this command
    #[arg(long, hide = true)]
    flags: Option<Flags>,
    /// Where `restore` found the agent
    #[arg(long, hide = true)]
    program: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Flags {
    All,
    Safe,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let session = find(&args.name.join(" "), paths).await?;
    let skips_permissions = check_and_ask(&session, args.flags, paths, out)?;
    if !args.tab {
        return become_the_agent(&session, skips_permissions, args.program, paths);
    }
    let outcome = match opener_here(paths).await {
        Ok(here) => Outcome::Opened(in_a_new_tab(&session, skips_permissions, here, paths).await?),
        Err(error) => Outcome::ByHand(Some(format!("{error:#}"))),
    };
    open::report(&[session], &[outcome], skips_permissions, out)
}

/// In a new tab, or in this pane if its terminal cannot open one.
pub async fn anywhere(session: &EndedSession, paths: &Paths, out: &mut Out) -> Result<()> {
    let skips_permissions = check_and_ask(session, None, paths, out)?;
    match opener_here(paths).await {
        Ok(here) => in_a_new_tab(session, skips_permissions, here, paths).await.map(drop),
        Err(_) => become_the_agent(session, skips_permissions, None, paths),
    }
}

async fn find(name: &str, paths: &Paths) -> Result<EndedSession> {
    const BY_WORDS: usize = 3;
    let is = |text: &str| text.to_lowercase() == name.to_lowercase();
    let rank = |session: &EndedSession| {
        let is_named = is(&session.name()) || session.title.as_deref().is_some_and(is);
        let is_found = !name.trim().is_empty()
            && (session.session_id.starts_with(name) || session.matches(name));
        [session.session_id == name, is(session.short_id()), is_named, is_found]
            .iter()
            .position(|&it| it)
    };
    let mut found = local::read_recent(paths).await?.sessions;
    let best = found.iter().filter_map(rank).min();
    found.retain(|session| best.is_some() && rank(session) == best);
    // The name of a running session is not to be taken for a part of another's.
    if best.is_none_or(|rank| rank == BY_WORDS) {
        let live = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
        if let Some(live) = sessions::called(live, name).first() {
            bail!("{} is running already; `headsup focus {}` goes there", live.name, live.id)
        }
    }
    if found.len() > 1 {
        let line = |it: &EndedSession| {
            let (ago, title) =
                (age(it.ended_at.timestamp()), it.title.as_deref().unwrap_or_default());
            format!(
                "\n  {}",
                plain(&format!("{}  {ago} ago  {}  {title}", it.short_id(), it.name()))
            )
        };
        let lines: String = found.iter().take(MAX_CANDIDATES_SHOWN).map(line).collect();
        bail!("{name:?} fits {} ended sessions; name one by its id:{lines}", found.len());
    }
    found.pop().with_context(|| {
        format!(
            "no ended session is called {name:?}; `headsup recent` lists them. For one that \
             headsup has not seen, give the id to its agent, as in `claude --resume ID`"
        )
    })
}

/// Returns whether the flags that skip permissions are to come back.
fn check_and_ask(
    session: &EndedSession,
    agreed: Option<Flags>,
    paths: &Paths,
    out: &mut Out,
) -> Result<bool> {
    check_files(session, paths).with_context(|| format!("cannot resume {}", session.name()))?;
    ensure!(
        !CommandLines::read(paths).is_running(session),
        "{} is running already",
        session.name()
    );
    let sessions = std::slice::from_ref(session);
    match agreed {
        Some(flags) => Ok(flags == Flags::All),
        None if io::stdin().is_terminal() => {
            questions::list_skipping_flags(sessions, out)?;
            questions::may_skip_permissions(sessions, out)
        }
        None => Ok(false),
    }
}

/// With the pane that this command runs in.
async fn opener_here(paths: &Paths) -> Result<(Box<dyn Opener>, PaneId)> {
    let pane = terminals::current_pane().context("this terminal cannot be asked for one")?;
    Ok((terminals::of(&pane).opener(pane.server.as_ref(), &paths.home).await?, pane))
}

async fn in_a_new_tab(
    session: &EndedSession,
    skips_permissions: bool,
    (mut opener, here): (Box<dyn Opener>, PaneId),
    paths: &Paths,
) -> Result<PaneId> {
    let pane =
        opener.open_tab(NewTab { beside: Some(&here), like: None, directory: &session.cwd }).await;
    let pane = start::all(opener.as_mut(), &[session], vec![pane], skips_permissions, paths)
        .await?
        .remove(0)?;
    // It is there whether or not the daemon can bring it forward.
    let _ = control::ask::<Focused>(paths, &Request::Focus(pane.clone())).await;
    Ok(pane)
}

/// Returns only if it fails.
fn become_the_agent(
    session: &EndedSession,
    skips_permissions: bool,
    program: Option<PathBuf>,
    paths: &Paths,
) -> Result<()> {
    let (resume, words) =
        session.resume().zip(session.command(skips_permissions)).context("it cannot be resumed")?;
    let program = program.or_else(|| which::which(resume.program).ok());
    let program = program.with_context(|| format!("{} is not on PATH", resume.program))?;
    let mut command = Command::new(&program);
    command
        .arg0(resume.program)
        .args(&words[1..])
        .current_dir(&session.cwd)
        .env("PWD", &session.cwd);
    match &session.launch.home {
        Some(home) => command.env(resume.home_variable, home),
        None => command.env_remove(resume.home_variable),
    };
    for entry in entries(session, skips_permissions)? {
        launch::deliver(paths, &Record::new(Utc::now(), entry))
            .context("cannot write the journal")?;
    }
    Err(anyhow!(command.exec()).context(format!("cannot run {}", program.display())))
}

/// What tells the daemon that this process is now that session.
fn entries(session: &EndedSession, skips_permissions: bool) -> Result<Vec<Entry>> {
    let ProcessId { pid, started } =
        ProcessId::of(std::process::id()).context("cannot read this process")?;
    let pane = terminals::current_pane();
    let label = pane.clone().zip(session.label.clone());
    let label = label.map(|(pane, text)| Entry::Label { pane, text: Some(text) });
    let report = Report {
        kind: Kind::Opened,
        session_id: Some(session.session_id.clone()),
        cwd: Some(session.cwd.clone()),
        ..Report::default()
    };
    let resumed = Resumed {
        hook: Hook { agent: session.agent.clone(), pid, started, pane, report },
        launch: Launch {
            flags: session.flags(skips_permissions),
            home: session.launch.home.clone(),
        },
        transcript: session.transcript.clone(),
        title: session.title.clone(),
        number: session.number,
        unfinished: session.unfinished,
        was_offered: session.offered_since.is_some(),
    };
    Ok(label.into_iter().chain([Entry::Resumed(Box::new(resumed))]).collect())
}
