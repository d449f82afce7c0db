//! The daemon: a supervisor, one file for each actor, and the life of the process around them.

mod actor;
mod budget;
mod control;
mod dashboard;
mod endpoints;
mod exports;
mod gc;
mod handover;
mod health;
mod host;
mod host_usage;
mod inbox;
pub mod instance;
mod iterm;
mod link;
mod logging;
mod metrics;
mod notifier;
mod painter;
mod quota;
mod quota_alerts;
mod reconciler;
mod relay;
mod remotes;
mod restore;
mod send;
mod serve;
mod session;
mod settings;
mod statusline;
mod supervisor;
mod telemetry;
mod terminals;
mod timeline;
mod titles;
mod tmux;
mod tree;
mod tty;
mod waits;
mod web_access;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ractor::Actor;
use rustix::process::{Resource, Rlimit, Signal};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::platform::background;
use crate::platform::files::Stamp;
use crate::platform::path_watch::PathWatch;
use crate::platform::paths::{Paths, this_program};
use crate::platform::process::{self, ProcessId};
use endpoints::Endpoints;
use health::Health;
use instance::{DaemonLock, Instance};
use settings::ActiveSettings;
use supervisor::{Message, Supervisor};
use telemetry::Exporter;

#[derive(Debug)]
enum Ending {
    Asked,
    /// The state folder is gone for good, or belongs to another daemon now.
    Displaced,
    /// Our program has been replaced on disk.
    Upgraded,
}

/// Runs until it is told to stop.
pub async fn run(paths: &Paths) -> Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let health = Health::new();
    let daemon_lock = DaemonLock::new(claim(paths).await?);
    let mut program = Program::current()?;
    let active_settings = ActiveSettings::read(paths);
    // SAFETY: the runtime has this one thread, and nothing above starts another.
    unsafe { telemetry::drop_foreign_variables(&active_settings.settings().telemetry) };
    let exporter = exports::start(
        active_settings.settings(),
        telemetry::Signal::Traces,
        &health,
        Exporter::start,
    );
    logging::start(paths, exporter.as_ref());
    tracing::info!(version = instance::VERSION, pid = std::process::id(), "starting");
    raise_descriptor_limit();
    background::use_batch_scheduling(true);

    let looks = watch::Sender::new(());
    let (tree, reopen) = tree::assemble(paths, active_settings, &health, &daemon_lock, &looks)
        .inspect_err(|error| tracing::error!("{error:#}"))?;
    for export in health.readings().exports {
        tracing::info!("{export}");
    }
    let (root, mut root_ended) = Actor::spawn(None, Supervisor, tree).await?;
    health.start_watchdog();

    let mut endpoints = Endpoints::new(paths);
    let own = [instance::lock_path(paths), program.path.clone()];
    let mut files = PathWatch::new([&endpoints.files[..], &own, &settings::files(paths)].concat());
    let ending = loop {
        tokio::select! {
            _ = terminate.recv() => break Ending::Asked,
            _ = interrupt.recv() => break Ending::Asked,
            _ = &mut root_ended => bail!("the supervisor has failed"),
            () = files.next_look() => looks.send_replace(()),
        }
        if !daemon_lock.is_intact() {
            let reclaimed = paths.home.exists().then(|| Instance::claim(paths));
            let Some(Ok(Some(reclaimed))) = reclaimed else { break Ending::Displaced };
            logging::reopen(paths);
            tracing::warn!("the state folder was deleted, and has been made anew");
            daemon_lock.renew(reclaimed);
            reopen();
        } else if endpoints.has_lost_one().await {
            reopen();
        }
        if program.has_been_replaced() {
            break Ending::Upgraded;
        }
    };
    tracing::info!(?ending, "stopping");
    daemon_lock.end();
    // An orderly stop saves state, which would overwrite the other daemon's files.
    if matches!(ending, Ending::Displaced) {
        return Ok(());
    }
    // Colours are cleared, since nothing would update them any more.
    root.send_message(Message::Shutdown { clear_paint: matches!(ending, Ending::Asked) }).ok();
    root_ended.await?;
    drop((exporter, daemon_lock));
    match ending {
        Ending::Upgraded => Err(std::process::Command::new(&program.path).arg("daemon").exec())
            .context("cannot start the new version"),
        _ => Ok(()),
    }
}

async fn claim(paths: &Paths) -> Result<Instance> {
    if let Some(old) = instance::holder(paths).filter(instance::Holder::is_older)
        && let Some(old) = ProcessId::of(old.pid)
    {
        process::signal(old.pid, Signal::TERM)?;
        let _ = tokio::time::timeout(Duration::from_secs(10), old.ended()).await;
    }
    Instance::claim(paths)?.with_context(|| match instance::holder(paths) {
        Some(holder) => {
            format!("a daemon is already running (pid {}); see `headsup status`", holder.pid)
        }
        None => "another daemon is starting".into(),
    })
}

/// Each session costs a descriptor or two, and launchd allows 256.
fn raise_descriptor_limit() {
    const WANTED: u64 = 8192;
    let limit = rustix::process::getrlimit(Resource::Nofile);
    let current = limit
        .current
        .map(|current| current.max(limit.maximum.map_or(WANTED, |most| most.min(WANTED))));
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

/// Our own executable.
struct Program {
    path: PathBuf,
    at_start: Option<Stamp>,
    last_seen: Option<Stamp>,
}

impl Program {
    fn current() -> Result<Self> {
        let path = this_program()?;
        let stamp = Stamp::of(&path);
        Ok(Self { path, at_start: stamp, last_seen: stamp })
    }

    /// True once a new file has stayed the same for two checks, and so is not still being copied.
    fn has_been_replaced(&mut self) -> bool {
        let now = Stamp::of(&self.path);
        std::mem::replace(&mut self.last_seen, now) == now && now.is_some() && now != self.at_start
    }
}
