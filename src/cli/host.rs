//! `headsup host`: the other machines whose sessions are followed.

use std::io::Write;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::output::{self, BAD, Cell, Column, GOOD, Out};
use super::sessions;
use crate::daemon::instance;
use crate::domain::HostId;
use crate::hosts::remote::{Connection, clean, serve_command};
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::protocol::control::{self, Request};
use crate::protocol::launch;
use crate::protocol::report::Status;
use crate::settings::{Editor, Host, Loaded};

/// For the daemon to make the connection that has just worked for this command.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check the connection to a machine, and follow it from now on
    Add {
        /// What you type after `ssh`, or any name if you give a command
        #[arg(value_parser = HostId::named)]
        name: HostId,
        /// The whole command that runs `headsup serve --stdio` there
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// List the hosts, and why any is unreachable
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop following a machine; its usage history stays
    Remove { name: String },
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    match args.command {
        Command::Add { name, command } => add(Host { name, command }, paths, out).await,
        Command::List { json } => list(json, paths, out).await,
        Command::Remove { name } => {
            let mut editor = Editor::open(paths)?;
            let is_known = editor.set_host(&name, None)?;
            ensure!(is_known, "no host is called {name:?}; `headsup host list` lists them");
            editor.save(paths)?;
            control::reload(paths).await;
            Ok(writeln!(out, "{name} is no longer followed. Its usage history stays.")?)
        }
    }
}

async fn add(host: Host, paths: &Paths, out: &mut Out) -> Result<()> {
    let (name, mut editor) = (&host.name, Editor::open(paths)?);
    let opened = Connection::open(&host).await;
    let (.., hello) = opened.map_err(|problem| anyhow!("{name} was not added: {problem}"))?;
    let own =
        instance::holder(paths).and_then(|it| crate::platform::process::ProcessId::of(it.pid));
    let is_own = own.is_some_and(|own| (own.pid, own.started) == hello.daemon);
    ensure!(!is_own, "{name} was not added: that is this machine's own daemon");
    editor.set_host(name.as_str(), Some(&host))?;
    editor.save(paths)?;
    if control::reload(paths).await {
        await_link(name, paths).await?;
    } else {
        launch::wake_or_start(paths, Topic::Journal);
    }
    let version = clean(&hello.headsup);
    Ok(writeln!(out, "Following {name}, which runs headsup {version}.")?)
}

/// The daemon has another environment than this command, and so may lack an ssh agent.
async fn await_link(name: &HostId, paths: &Paths) -> Result<()> {
    let deadline = Instant::now() + DAEMON_TIMEOUT;
    control::ask::<()>(paths, &Request::Reconnect).await?;
    loop {
        let status: Status = control::ask(paths, &Request::Status).await?;
        if status.hosts.iter().any(|host| host.name == *name && host.connected) {
            return Ok(());
        }
        if Instant::now() > deadline {
            let problem = status.host_problem(name).unwrap_or("it is still trying");
            bail!(
                "{name} answers this command, but the daemon cannot reach it: {problem}. \
                 `headsup restart` gives the daemon this terminal's ssh agent, unless a service \
                 runs it"
            );
        }
        sleep(Duration::from_millis(50)).await;
    }
}

#[derive(Serialize)]
struct Listed {
    name: HostId,
    connected: bool,
    problem: Option<String>,
    sessions: usize,
    command: Vec<String>,
}

/// As the daemon finds them. With no daemon, each connection is tried.
async fn list(json: bool, paths: &Paths, out: &mut Out) -> Result<()> {
    let settings = Loaded::read(paths).settings;
    let status = &sessions::status(paths, &settings).await;
    let has_daemon = control::ask::<()>(paths, &Request::Reconnect).await.is_ok();
    let check = async |host: &Host| {
        let name = host.name.clone();
        let problem = match has_daemon {
            true if status.hosts.iter().any(|it| it.name == name && it.connected) => None,
            // What the daemon has found is from before it was asked to try again.
            true if Connection::open(host).await.is_ok() => {
                await_link(&name, paths).await.err().map(|error| error.to_string())
            }
            true => Some(status.host_problem(&name).unwrap_or("connecting").to_owned()),
            false => Connection::open(host).await.err().map(|problem| problem.to_string()),
        };
        let sessions = status.sessions.iter().filter(|it| it.host.as_ref() == Some(&name)).count();
        Listed {
            name,
            connected: problem.is_none(),
            problem,
            sessions,
            command: serve_command(host),
        }
    };
    let hosts = join_all(settings.hosts.iter().map(check)).await;
    if json {
        return output::json(out, &serde_json::json!({"hosts": hosts}));
    }
    if hosts.is_empty() {
        return Ok(writeln!(out, "No hosts. Add one with `headsup host add NAME`.")?);
    }
    let row = |host: &Listed| {
        let (state, style) =
            if host.connected { ("connected", GOOD) } else { ("unreachable", BAD) };
        vec![
            host.name.as_str().into(),
            Cell::styled(state, style),
            host.sessions.to_string().into(),
        ]
    };
    let columns = [Column::Text("HOST"), Column::Word("STATE"), Column::Number("SESSIONS")];
    output::table(out, &columns, hosts.iter().map(row).collect())?;
    for Listed { name, problem, .. } in &hosts {
        problem.iter().try_for_each(|problem| writeln!(out, "\n{name}: {problem}"))?;
    }
    Ok(())
}
