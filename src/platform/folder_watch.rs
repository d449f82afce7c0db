//! File-system notifications for a changing set of folders. An event means only "look again".

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::{DirEntry, WalkDir};

/// Elsewhere each folder takes a watch: some 800 bytes, and one of a number that the user's editors
/// need too. A long history has thousands of folders, most of which will never change again.
const WATCHES_WHOLE_TREES: bool = cfg!(target_os = "macos");
const FOLDERS_PER_TREE: usize = 500;

type Callback = dyn Fn(Option<&Path>) + Send + Sync;

pub struct FolderWatch {
    changed: Arc<Callback>,
    /// `None` when the system has no watcher to spare; polling then finds everything.
    watcher: Option<RecommendedWatcher>,
    /// A folder that is deleted and recreated sends no more events, and may get the same inode.
    watched: HashMap<PathBuf, (u64, Option<SystemTime>)>,
}

impl FolderWatch {
    /// `changed` runs on any thread, with the path if one is known.
    pub fn new(changed: impl Fn(Option<&Path>) + Send + Sync + 'static) -> Self {
        let changed = Arc::new(changed);
        let report = Arc::clone(&changed);
        let handler = move |event: notify::Result<notify::Event>| {
            report(event.iter().flat_map(|event| &event.paths).next().map(PathBuf::as_path));
        };
        // The default mask includes opens, so each scan would cause the next event.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(handler, config)
            .inspect_err(|error| tracing::warn!(%error, "no file events; polling instead"));
        Self { changed, watcher: watcher.ok(), watched: HashMap::new() }
    }

    /// Returns whether the folder may have changed without an event, so the caller should scan it.
    pub fn ensure(&mut self, folder: PathBuf) -> bool {
        self.ensure_in(folder, RecursiveMode::NonRecursive)
    }

    /// As `ensure`, for the folders below `root` too, or those of them that are likeliest to change.
    /// `changed` has the paths reported since the last call, and is `None` if some were lost.
    /// It may walk the tree, which can be slow.
    pub fn ensure_tree(&mut self, root: &Path, changed: Option<&[PathBuf]>) -> bool {
        if WATCHES_WHOLE_TREES {
            return self.ensure_in(root.to_owned(), RecursiveMode::Recursive);
        }
        let watched = || self.watched.keys().filter(|folder| folder.starts_with(root)).cloned();
        if changed.is_none_or(|paths| !paths.is_empty() && watched().count() > 2 * FOLDERS_PER_TREE)
        {
            watched().collect::<Vec<_>>().iter().for_each(|folder| self.forget(folder));
        }
        let is_unwatched = self.ensure_with_newest(root);
        for path in changed.unwrap_or_default() {
            if path.starts_with(root) && path.is_dir() {
                self.ensure_with_newest(path);
            }
        }
        is_unwatched
    }

    fn ensure_with_newest(&mut self, top: &Path) -> bool {
        let is_new = self.ensure(top.to_owned());
        if is_new && self.watched.contains_key(top) {
            let mut walked = HashSet::from_iter(top.ancestors().filter_map(device_and_inode));
            for folder in likeliest_first(top, &mut walked).take(FOLDERS_PER_TREE) {
                self.ensure(folder.clone());
                // A folder that was made after the walk and before this watch has sent no event.
                for child in folders_below(&folder, 1) {
                    if device_and_inode(child.path()).is_some_and(|it| !walked.contains(&it)) {
                        (self.changed)(Some(child.path()));
                    }
                }
            }
        }
        is_new
    }

    fn forget(&mut self, folder: &Path) {
        if let Some((watcher, _)) = self.watcher.as_mut().zip(self.watched.remove(folder)) {
            let _ = watcher.unwatch(folder);
        }
    }

    fn ensure_in(&mut self, folder: PathBuf, mode: RecursiveMode) -> bool {
        let Ok(metadata) = folder.metadata() else {
            self.forget(&folder);
            return false;
        };
        let identity = (metadata.ino(), super::created::of_path(&folder, &metadata));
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

/// The direct children, where a new session can appear at any time, then the newest deeper folders.
/// It leaves out those in `seen`, since events come under only one of a linked folder's names.
fn likeliest_first(
    top: &Path,
    seen: &mut HashSet<(u64, u64)>,
) -> impl Iterator<Item = PathBuf> + use<> {
    let with_metadata = |it: DirEntry| Some((it.path().metadata().ok()?, it));
    let mut folders = Vec::from_iter(folders_below(top, usize::MAX).filter_map(with_metadata));
    folders.sort_by_key(|(_, it)| (it.depth(), it.path_is_symlink()));
    folders.retain(|(it, _)| seen.insert((it.dev(), it.ino())));
    folders.sort_by_key(|(metadata, it)| (it.depth() > 1, Reverse(metadata.modified().ok())));
    folders.into_iter().map(|(_, it)| it.into_path())
}

fn device_and_inode(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|it| (it.dev(), it.ino()))
}

fn folders_below(top: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let entries = WalkDir::new(top).min_depth(1).max_depth(depth).follow_links(true);
    entries.into_iter().flatten().filter(|entry| entry.file_type().is_dir())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;
    use std::{fs, thread};

    use super::*;

    #[test]
    fn a_folder_that_is_made_during_the_walk_is_watched_or_reported() {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("project");
        for old in (0..3000).map(|n| project.join(format!("old/{n}"))) {
            fs::create_dir_all(&old).unwrap();
            fs::File::open(old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        let (sender, reports) = mpsc::channel();
        let mut watch = FolderWatch::new(move |path| drop(sender.send(path.map(Path::to_owned))));
        let mut made = HashSet::new();
        thread::scope(|scope| {
            let walk = scope.spawn(|| watch.ensure_tree(root.path(), None));
            while !walk.is_finished() && made.len() < 300 {
                let folder = project.join(made.len().to_string());
                fs::create_dir(&folder).unwrap();
                made.insert(folder);
                // Spreads them over the walk.
                thread::sleep(Duration::from_millis(1));
            }
        });
        made.retain(|folder| !watch.watched.contains_key(folder));
        while !made.is_empty() {
            let report = reports.recv_timeout(Duration::from_secs(25));
            made.remove(&report.unwrap_or_else(|_| panic!("unheard: {made:?}")).unwrap());
        }
    }
}
