//! What tells the local host to look: the wake-up pipe, file events and the exits of processes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use crate::hosts::Waker;
use crate::platform::folder_watch::FolderWatch;
use crate::platform::paths::{Paths, create_private_dir};
use crate::platform::process::ProcessId;
use crate::platform::task::Task;
use crate::platform::wake::{self, Topic};

/// Beyond this many changed files, all are looked at.
const MAX_CHANGED_FILES: usize = 256;

/// Gets the wake-ups that are for other parts of the daemon.
pub type OtherTopics = Arc<dyn Fn(Topic) + Send + Sync>;

/// What has been heard since the last look.
#[derive(Default)]
pub struct Heard {
    pub has_records: bool,
    pub status_files: BTreeSet<PathBuf>,
    /// Whether more has changed than `status_files` says.
    pub has_lost_some: bool,
    pub exits: Vec<ProcessId>,
}

#[derive(Clone)]
struct Sender(Arc<Mutex<Heard>>, Waker);

impl Sender {
    fn note(&self, change: impl FnOnce(&mut Heard)) {
        change(&mut self.0.lock());
        (self.1)();
    }
}

pub struct Listener {
    sender: Sender,
    folders: FolderWatch,
    exits: BTreeMap<ProcessId, Task>,
    _pipe: Task,
}

impl Listener {
    pub fn start(paths: &Paths, waker: Waker, other_topics: OtherTopics) -> Result<Self> {
        create_private_dir(&paths.journal_dir())?;
        let mut pipe =
            wake::Listener::create(&paths.wake_pipe()).context("cannot make the wake-up pipe")?;
        let sender = Sender(Arc::default(), waker);
        let (for_pipe, for_files) = (sender.clone(), sender.clone());
        let woken = move |topic| match topic {
            Topic::Journal => for_pipe.note(|heard| heard.has_records = true),
            other => other_topics(other),
        };
        let folders = FolderWatch::new(move |path| {
            for_files.note(|heard| match path {
                // By name, since macOS reports paths with their symlinks resolved.
                Some(path) if path.parent().is_some_and(|dir| dir.ends_with("journal")) => {
                    heard.has_records = true;
                }
                Some(path) if heard.status_files.len() < MAX_CHANGED_FILES => {
                    heard.status_files.insert(path.to_owned());
                }
                _ => heard.has_lost_some = true,
            });
        });
        let _pipe = Task::spawn(async move { while pipe.next(&woken).await.is_ok() {} });
        Ok(Self { sender, folders, exits: BTreeMap::new(), _pipe })
    }

    pub fn take_heard(&mut self) -> Heard {
        let heard = std::mem::take(&mut *self.sender.0.lock());
        heard.exits.iter().for_each(|process| drop(self.exits.remove(process)));
        heard
    }

    pub fn watch_folders(&mut self, folders: impl Iterator<Item = PathBuf>) {
        for folder in folders {
            if self.folders.ensure(folder) {
                self.sender.note(|heard| heard.has_lost_some = true);
            }
        }
    }

    pub fn watch_exit(&mut self, process: ProcessId) {
        self.exits.entry(process).or_insert_with(|| {
            let sender = self.sender.clone();
            Task::spawn(async move {
                process.ended().await;
                sender.note(|heard| heard.exits.push(process));
            })
        });
    }

    pub fn watch_only_exits_of(&mut self, processes: BTreeSet<ProcessId>) {
        self.exits.retain(|process, _| processes.contains(process));
        processes.into_iter().for_each(|process| self.watch_exit(process));
    }
}
