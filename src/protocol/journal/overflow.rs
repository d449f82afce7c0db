//! Where records go once a journal file is full: a folder that keeps, for each session, the newest
//! record of each kind. Read in order, those lead to the state that all its records would.

use std::fs::{self, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::record::{Entry, Hook, Record};
use crate::platform::files::{self, STAGING_PREFIX};
use crate::platform::process::ProcessId;

/// A live session needs about ten.
const MAX_RECORDS: usize = 20_000;

pub const FULL: &str = "with no daemon to read it, the journal has reached its limit of 64 MiB and \
                        20,000 more events, so new ones are dropped; run `headsup start`";

pub struct Overflow(PathBuf);

impl Overflow {
    /// It is named after the inode, so that it stays with its journal file when that is renamed.
    pub fn of(dir: &Path, journal: &Metadata) -> Self {
        Self(dir.join(format!("overflow-{}", journal.ino())))
    }

    pub fn is_full(&self) -> bool {
        self.files().count() >= MAX_RECORDS
    }

    pub fn keep(&self, line: &[u8]) -> io::Result<()> {
        let record = Record::decode_current(line).ok_or(ErrorKind::InvalidInput)?;
        let path = self.0.join(file_name(&record.entry));
        if !path.exists() {
            self.drop_ended();
            if self.is_full() {
                return Err(io::Error::new(ErrorKind::StorageFull, FULL));
            }
        }
        files::replace_quickly(&path, line)
    }

    /// The oldest first.
    pub fn lines(&self) -> Vec<Vec<u8>> {
        let mut lines = Vec::from_iter(self.files().filter_map(|path| fs::read(path).ok()));
        lines.sort_by_cached_key(|line| Record::decode(line).map(|record| record.at));
        lines
    }

    pub fn remove(&self) -> io::Result<()> {
        files::if_present(fs::remove_dir_all(&self.0)).map(drop)
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        (fs::read_dir(&self.0).into_iter().flatten().flatten())
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX))
            .map(|entry| entry.path())
    }

    fn drop_ended(&self) {
        for path in self.files().filter(|path| process_of(path).is_some_and(|it| !it.is_alive())) {
            let _ = fs::remove_file(path);
        }
    }
}

fn file_name(entry: &Entry) -> String {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    match entry {
        Entry::Label { pane, .. } => format!("label-{:x}", hasher.hash_one(pane)),
        Entry::Resumed(it) => format!("{}-{}-resumed", it.hook.pid, it.hook.started),
        Entry::Dismissed(conversation) => format!("dismissed-{:x}", hasher.hash_one(conversation)),
        Entry::RecentCleared => "cleared".into(),
        Entry::Hook(hook) => {
            let Hook { pid, started, report, .. } = &**hook;
            let subject = (report.thread_name(), &report.subagent, report.kind as u8);
            format!("{pid}-{started}-{:x}", hasher.hash_one(subject))
        }
    }
}

fn process_of(path: &Path) -> Option<ProcessId> {
    let mut fields = path.file_name()?.to_str()?.split('-');
    Some(ProcessId { pid: fields.next()?.parse().ok()?, started: fields.next()?.parse().ok()? })
}
