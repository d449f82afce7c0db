//! When to look again at a few files, which may be links or may not exist yet.

use std::path::PathBuf;

use tokio::time::sleep_until;

use super::tick;
use events::Events;

/// Events miss a network disk's changes from elsewhere, so there is a look now and then anyway.
const TICKS_AT_REST: u32 = tick::RECONCILE;

pub struct PathWatch {
    paths: Vec<PathBuf>,
    /// Without them, there is a look at every tick.
    events: Option<Events>,
    /// Whether the next tick gets a look even without an event.
    is_unsettled: bool,
}

impl PathWatch {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { paths, events: Events::open(), is_unsettled: true }
    }

    /// Returns at the two ticks after a change, so that a file can be seen to have stopped changing.
    pub async fn next_look(&mut self) {
        let Some(events) = &self.events else { return sleep_until(tick::next()).await };
        if !self.is_unsettled {
            tokio::select! {
                () = events.wait() => {}
                () = sleep_until(tick::next_of_every(TICKS_AT_REST)) => return,
            }
        }
        sleep_until(tick::next()).await;
        let had_events = events.clear();
        let failures = self.paths.iter().filter(|path| !events.watch(path)).count();
        self.is_unsettled = had_events || failures > 0;
    }
}

/// `notify` would report every write in a folder, and the state folder has many.
#[cfg(target_os = "linux")]
mod events {
    use std::io::ErrorKind;
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
    use tokio::io::unix::AsyncFd;

    /// As many as Linux follows. Links may form a loop.
    const MAX_LINKS: usize = 40;

    pub struct Events(AsyncFd<OwnedFd>);

    impl Events {
        pub fn open() -> Option<Self> {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is held.
            unsafe { AsyncFd::register(queue) }.ok().map(Self)
        }

        /// Returns whether an event will tell when `path` comes, changes or goes.
        pub fn watch(&self, path: &Path) -> bool {
            let add = |path: &Path, flags| {
                let always = WatchFlags::MASK_ADD | WatchFlags::MOVE_SELF | WatchFlags::DELETE_SELF;
                inotify::add_watch(&self.0, path, flags | always).is_ok()
            };
            let is_missing = |path: &&Path| {
                path.symlink_metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound)
            };
            let Some(nearest) = path.ancestors().find(|it| !is_missing(it)) else { return false };
            // A link on the way may be pointed elsewhere, or a folder be moved.
            let mut ways = vec![nearest.to_owned()];
            for _ in 0..MAX_LINKS {
                for step in ways.pop().iter().flat_map(|way| way.ancestors()) {
                    add(step, WatchFlags::DONT_FOLLOW);
                    ways.extend(step.read_link().map(|target| step.with_file_name(target)));
                }
            }
            // A deleted file that is still open shows only as a change in its count of links.
            match nearest == path {
                true if path.is_file() => add(path, WatchFlags::ATTRIB | WatchFlags::MODIFY),
                true => add(path, WatchFlags::ATTRIB),
                false => add(nearest, WatchFlags::CREATE | WatchFlags::MOVED_TO),
            }
        }

        pub async fn wait(&self) {
            while let Ok(mut ready) = self.0.readable().await {
                if rustix::io::ioctl_fionread(&self.0) != Ok(0) {
                    return;
                }
                ready.clear_ready();
            }
        }

        /// Returns whether there were any.
        pub fn clear(&self) -> bool {
            let read = || rustix::io::read(&self.0, &mut [0; 4096]).ok();
            std::iter::from_fn(read).count() > 0
        }
    }
}

/// File events can lag by seconds on a busy Mac, and settings must apply within one.
#[cfg(not(target_os = "linux"))]
mod events {
    pub enum Events {}

    impl Events {
        pub fn open() -> Option<Self> {
            None
        }

        pub fn watch(&self, _: &std::path::Path) -> bool {
            match *self {}
        }

        pub async fn wait(&self) {}

        pub fn clear(&self) -> bool {
            match *self {}
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use super::*;

    /// Whether `a/b/file` is watched after the first script, and whether the second is heard.
    fn heard(before: &str, change: &str) -> (bool, bool) {
        let top = tempfile::tempdir().unwrap();
        let run = |script| {
            let mut shell = Command::new("sh");
            assert!(shell.args(["-ec", script]).current_dir(&top).status().unwrap().success());
        };
        run(before);
        let events = Events::open().unwrap();
        let is_watched = events.watch(&top.path().join("a/b/file"));
        run(change);
        (is_watched, events.clear())
    }

    const PLAIN: &str = "mkdir -p a/b; : > a/b/file";
    const LINKED: &str = "mkdir -p a/b c; : > c/real; ln -s ../../c/real a/b/file";
    const IN_A_LINKED_FOLDER: &str = "mkdir a c d; : > c/file; ln -s ../c a/b";
    const LINKED_TWICE: &str =
        "mkdir -p a/b c/v1 c/v2; : > c/v1/real; ln -s v1 c/now; ln -s ../../c/now/real a/b/file";
    const PIPE: &str = "mkdir -p a/b; mkfifo a/b/file";

    #[tokio::test]
    async fn each_way_to_change_a_file_is_heard() {
        for (before, change) in [
            (":", "mkdir -p a/b; : > a/b/file"),
            ("mkdir -p a/b; : > new", "mv new a/b/file"),
            (PLAIN, "echo >> a/b/file"),
            (PLAIN, ": > new; mv new a/b/file"),
            (PLAIN, "ln a/b/file kept; rm a/b/file"),
            (PLAIN, "mv a old"),
            (LINKED, "echo >> c/real"),
            (LINKED, ": > c/new; mv c/new c/real"),
            (LINKED, "ln -sf elsewhere a/b/file"),
            (LINKED, "mv c old"),
            (LINKED_TWICE, "ln -sfn v2 c/now"),
            (IN_A_LINKED_FOLDER, "echo >> c/file"),
            (IN_A_LINKED_FOLDER, "ln -sfn ../d a/b"),
            (PIPE, "rm a/b/file"),
        ] {
            assert_eq!(heard(before, change), (true, true), "{before}, then {change}");
        }
    }

    #[tokio::test]
    async fn a_change_brings_a_look_and_asks_for_another() {
        let top = tempfile::tempdir().unwrap();
        let mut watch = PathWatch::new(vec![top.path().join("file")]);
        watch.next_look().await;
        assert!(!watch.is_unsettled);
        std::fs::write(top.path().join("file"), "").unwrap();
        watch.next_look().await;
        assert!(watch.is_unsettled);
    }

    #[tokio::test]
    async fn work_around_it_is_not_heard() {
        assert_eq!(heard(PLAIN, "cat a/b/file; echo > a/b/other; rm a/b/other"), (true, false));
        assert_eq!(heard(PIPE, "echo 1<> a/b/file"), (true, false));
    }

    #[tokio::test]
    async fn a_link_to_nothing_cannot_be_watched() {
        assert!(!heard("mkdir -p a/b; ln -s nothing a/b/file", ":").0);
        assert!(!heard("mkdir a; ln -s nothing a/b", ":").0);
        assert!(!heard("mkdir -p a/b; ln -s file a/b/file", ":").0);
    }
}
