//! File-system notifications for a changing set of folders. An event means only "look again".

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

pub struct FolderWatch {
    /// `None` when the system has no watcher to spare; polling then finds everything.
    watcher: Option<RecommendedWatcher>,
    /// A folder that is deleted and made again goes silent, and may get the same inode.
    watched: HashMap<PathBuf, (u64, Option<SystemTime>)>,
}

impl FolderWatch {
    /// `changed` runs on another thread, with the path if one is known.
    pub fn new(changed: impl Fn(Option<&Path>) + Send + 'static) -> Self {
        let handler = move |event: notify::Result<notify::Event>| {
            changed(
                event.as_ref().ok().and_then(|event| event.paths.first()).map(PathBuf::as_path),
            );
        };
        // The default mask includes opens, so that looking would cause the next event.
        let watcher = RecommendedWatcher::new(
            handler,
            Config::default().with_event_kinds(EventKindMask::CORE),
        )
        .inspect_err(|error| tracing::warn!(%error, "no file events; polling instead"));
        Self { watcher: watcher.ok(), watched: HashMap::new() }
    }

    /// Returns whether the folder may have changed unheard, so that the caller should look.
    pub fn ensure(&mut self, folder: PathBuf) -> bool {
        self.ensure_in(folder, RecursiveMode::NonRecursive)
    }

    /// As `ensure`, for everything below the folder. That walks it, which can be slow.
    pub fn ensure_tree(&mut self, folder: PathBuf) -> bool {
        self.ensure_in(folder, RecursiveMode::Recursive)
    }

    fn ensure_in(&mut self, folder: PathBuf, mode: RecursiveMode) -> bool {
        let Ok(metadata) = folder.metadata() else {
            if let Some((watcher, _)) = self.watcher.as_mut().zip(self.watched.remove(&folder)) {
                let _ = watcher.unwatch(&folder);
            }
            return false;
        };
        let identity = (metadata.ino(), metadata.created().ok());
        if self.watched.get(&folder) == Some(&identity) {
            return false;
        }
        if let Some(watcher) = &mut self.watcher {
            let _ = watcher.unwatch(&folder);
            if watcher.watch(&folder, mode).is_ok() {
                self.watched.insert(folder, identity);
            }
        }
        true
    }
}
