//! The actor that keeps the usage ledger current. It only decides when: every pass runs on a
//! thread of low priority, away from the one that carries events to terminals.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

use super::actor::{Mailbox, Task, Worker};
use crate::agents::histories::Sources;
use crate::domain::State;
use crate::hosts::Views;
use crate::platform::folder_watch::FolderWatch;
use crate::platform::paths::Paths;
use crate::platform::{background, clock, tick};
use crate::statusline::spending::SpendingWriter;
use crate::usage::calendar;
use crate::usage::ledger::{Ledger, LedgerHandle, SCORED_WITHIN};
use crate::usage::scan::Source;

/// A reply's lines come in a burst, which one pass should take.
const SETTLE: Duration = Duration::from_millis(500);
/// A pass with no file event looks for new folders of history. It comes with each reconcile until
/// nothing has happened for this many of them, and then with one in this many.
const RECONCILES_AT_REST: u32 = 8;
/// File events can be late or lost, and not every old folder is watched, so now and then every file is looked at.
const SWEEP_WHILE_WORKING: Duration = Duration::from_secs(30);
const SWEEP_WHILE_IDLE: Duration = Duration::from_secs(300);
const MAX_CHANGED_PATHS: usize = 256;

pub enum Message {
    FilesChanged,
    Pass,
    Reconcile,
    /// `None` after a panic.
    Passed(Option<()>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    /// Set once the ledger has first caught up.
    pub is_current: watch::Sender<bool>,
    /// Changes when the ledger has gained prompts, whoever put them there.
    pub prompts: watch::Sender<()>,
}

/// What the next pass must look at.
#[derive(Default)]
struct Changes {
    is_sweep: bool,
    /// Whether more has changed than `paths` say.
    has_lost_some: bool,
    paths: BTreeSet<PathBuf>,
}

impl Changes {
    fn note(&mut self, path: Option<&Path>) {
        match path {
            Some(path) if self.paths.len() < MAX_CHANGED_PATHS => {
                self.paths.insert(path.to_owned());
            }
            _ => self.has_lost_some = true,
        }
    }
}

pub struct QuotaAggregator {
    views: watch::Receiver<Views>,
    me: Mailbox<Message>,
    changes: Arc<Mutex<Changes>>,
    scan_state: Arc<Mutex<ScanState>>,
    swept_at: Instant,
    /// Reconciles since a file or a session last changed.
    quiet_for: u32,
    phase: Phase,
    _next: Task,
}

#[derive(PartialEq)]
enum Phase {
    Resting,
    Settling,
    Passing { files_changed: bool },
}

impl Worker for QuotaAggregator {
    type Message = Message;
    type Setup = Setup;

    fn start(
        Setup { paths, views, is_current, prompts }: Setup,
        me: Mailbox<Message>,
    ) -> Result<Self> {
        background::keep_heaps_small();
        let changes = Arc::new(Mutex::new(Changes { is_sweep: true, ..Changes::default() }));
        let watch = FolderWatch::new({
            let (changes, me) = (Arc::clone(&changes), me.clone());
            move |path| {
                changes.lock().note(path);
                me.nudge(Message::FilesChanged);
            }
        });
        let ledger_handle = LedgerHandle::new(&paths.state_dir);
        let (spending, problems, prompts_seen) = Default::default();
        let scan_state = ScanState {
            paths,
            ledger_handle,
            watch,
            is_current,
            prompts,
            prompts_seen,
            spending,
            problems,
        };
        Ok(Self {
            _next: me.after(Duration::ZERO, Message::Pass),
            scan_state: Arc::new(Mutex::new(scan_state)),
            swept_at: Instant::now(),
            quiet_for: 0,
            phase: Phase::Settling,
            views,
            me,
            changes,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match (message, &mut self.phase) {
            (Message::Passed(None), _) => bail!("a scan has panicked"),
            (Message::Passed(_), Phase::Passing { files_changed: true })
            | (Message::FilesChanged, Phase::Resting) => {
                (self.phase, self.quiet_for) = (Phase::Settling, 0);
                self._next = self.me.after(clock::scaled(SETTLE), Message::Pass);
            }
            (Message::Passed(_), _) => self.rest(),
            (_, Phase::Passing { files_changed }) => *files_changed = true,
            (Message::FilesChanged | Message::Reconcile, Phase::Settling) => {}
            (Message::Reconcile, Phase::Resting) => {
                let is_busy = self.views.borrow_and_update().has_changed() || self.is_working();
                self.quiet_for = if is_busy { 0 } else { self.quiet_for + 1 };
                if self.quiet_for < RECONCILES_AT_REST
                    || self.quiet_for.is_multiple_of(RECONCILES_AT_REST)
                    || self.is_sweep_due()
                    || self.scan_state.lock().has_outdated_spending()
                {
                    self.begin_pass()?;
                } else {
                    self.rest();
                }
            }
            (Message::Pass, _) => self.begin_pass()?,
        }
        Ok(())
    }

    async fn stop(&mut self) {
        let scan_state = Arc::clone(&self.scan_state);
        let synced = tokio::task::spawn_blocking(move || scan_state.lock().sync_copy());
        // A long scan may hold the ledger.
        let _ = tokio::time::timeout(Duration::from_secs(2), synced).await;
    }
}

impl QuotaAggregator {
    fn rest(&mut self) {
        self.phase = Phase::Resting;
        self._next = self.me.at(tick::next_of_every(tick::RECONCILE), Message::Reconcile);
    }

    fn is_working(&self) -> bool {
        self.views.borrow().local_sessions().any(|it| it.state == State::Working)
    }

    fn is_sweep_due(&self) -> bool {
        let sweep_after = if self.is_working() { SWEEP_WHILE_WORKING } else { SWEEP_WHILE_IDLE };
        self.swept_at.elapsed() > sweep_after
    }

    fn begin_pass(&mut self) -> Result<()> {
        let mut changes = std::mem::take(&mut *self.changes.lock());
        if self.is_sweep_due() {
            (changes.is_sweep, self.swept_at) = (true, Instant::now());
        }
        let scan_state = Arc::clone(&self.scan_state);
        self._next = self.me.offload(
            "usage-scan",
            move || scan_state.lock().pass(changes),
            Message::Passed,
        )?;
        self.phase = Phase::Passing { files_changed: false };
        Ok(())
    }
}

/// What a pass works with.
struct ScanState {
    paths: Paths,
    ledger_handle: LedgerHandle,
    watch: FolderWatch,
    is_current: watch::Sender<bool>,
    prompts: watch::Sender<()>,
    prompts_seen: Option<(i64, i64)>,
    spending: SpendingWriter,
    /// Those last logged, so that one which lasts is logged once.
    problems: Vec<String>,
}

impl ScanState {
    fn has_outdated_spending(&self) -> bool {
        self.spending.is_outdated(&self.paths)
    }

    fn rest(&mut self) {
        self.ledger_handle.close();
        background::return_freed_memory();
    }

    fn sync_copy(&mut self) {
        if self.paths.state_dir.exists()
            && let Err(error) = self.ledger_handle.with(Ledger::sync_copy)
        {
            tracing::warn!("{error:#}");
        }
        self.ledger_handle.close();
    }

    fn pass(&mut self, changes: Changes) {
        /// More than a few sessions write between two passes.
        const LARGE_BYTES: u64 = 1 << 20;

        let sources = Sources::all(&self.paths);
        let matters = |path: &PathBuf| sources.list.iter().any(|source| source.may_hold(path));
        let heard: Vec<_> = changes.paths.into_iter().filter(matters).collect();
        // Only a look from the root can tell whether a new link leads to a known folder.
        let has_lost_some = changes.has_lost_some || heard.iter().any(|path| path.is_symlink());
        let is_unwatched = |source: &&Source| match source.depth {
            1 => self.watch.ensure(source.root.clone()),
            _ => self.watch.ensure_tree(&source.root, (!has_lost_some).then_some(&heard)),
        };
        let unheard = sources.list.iter().filter(is_unwatched).map(|source| source.root.clone());
        let changed: Vec<_> = heard.iter().cloned().chain(unheard).collect();
        let is_whole = changes.is_sweep || has_lost_some;
        let mut only = (!is_whole).then_some(&changed[..]);
        // A deleted state folder is for the daemon as a whole to make anew.
        if !self.paths.state_dir.exists() {
            return;
        }
        if only.is_some_and(<[_]>::is_empty) {
            if self.spending.refresh(&self.paths, &mut self.ledger_handle) {
                self.rest();
            }
            return;
        }
        let scanned = self.ledger_handle.with(|ledger| {
            // A second run is on the ledger that replaces a damaged one.
            let scanned = sources.catch_up(ledger, only.take())?;
            if is_whole {
                ledger.renew_copy_if_due()?;
            }
            Sources::repair_list(&self.paths, ledger);
            let seen = Some(ledger.mark_of_prompts_since(calendar::now() - SCORED_WITHIN)?);
            self.prompts
                .send_if_modified(|()| std::mem::replace(&mut self.prompts_seen, seen) != seen);
            Ok(scanned)
        });
        self.spending.note_scan();
        self.spending.refresh(&self.paths, &mut self.ledger_handle);
        if is_whole || scanned.as_ref().is_ok_and(|it| it.bytes > LARGE_BYTES) {
            self.rest();
        }
        self.is_current.send_if_modified(|is| scanned.is_ok() && !std::mem::replace(is, true));
        let problems = scanned.map_or_else(
            |error| vec![format!("{error:#}")],
            |it| it.problems.into_iter().map(|it| it.message).collect(),
        );
        if !problems.is_empty() && problems != self.problems {
            problems.iter().for_each(|problem| tracing::warn!("{problem}"));
            self.problems = problems;
        }
    }
}
