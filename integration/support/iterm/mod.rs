//! A stand-in for iTerm2 that is as strict as the real one, and an `osascript` to go with it.
//! `integration/iterm2_conformance.py` checks it against the official client.

mod app;
mod server;

pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/iterm2.rs"));
}

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use serde_json::Value;

use super::agent::Env;
use super::sandbox::Sandbox;
use super::wait;
pub use app::App;

const OSASCRIPT: &str = r#"
printf '%s\n' "$*" >>"$dir/osascript.log"
case $* in *'request cookie and key'*) ;; *) exit 0 ;; esac
case $* in *'if application "iTerm2" is running'*) ;; *) touch "$dir/launched" ;; esac
[ ! -e "$dir/refusal" ] || { cat "$dir/refusal" >&2; exit 1; }
[ -e "$dir/cookies" ] || exit 0
cookie=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
touch "$dir/cookies/$cookie"
echo "$cookie 6F9619FF-8B86-D011-B42D-00C04FC964FF"
"#;

pub struct Shared {
    app: Mutex<App>,
    changed: Condvar,
    dir: PathBuf,
}

pub struct ITerm {
    shared: Arc<Shared>,
    pub socket: PathBuf,
    server: Option<server::Server>,
}

impl Sandbox {
    pub fn iterm(&self) -> ITerm {
        let mut iterm = self.closed_iterm();
        iterm.launch();
        iterm
    }

    pub fn closed_iterm(&self) -> ITerm {
        let dir = self.scratch("iterm");
        fs::create_dir_all(&dir).unwrap();
        self.stand_in("osascript", &format!("dir='{}'{OSASCRIPT}", dir.display()));
        let shared = Arc::new(Shared { app: Mutex::new(App::new()), changed: Condvar::new(), dir });
        ITerm {
            shared,
            socket: self.home.join("Library/Application Support/iTerm2/private/socket"),
            server: None,
        }
    }
}

impl ITerm {
    pub fn launch(&mut self) {
        fs::create_dir_all(self.shared.dir.join("cookies")).unwrap();
        self.server = Some(server::Server::start(&self.socket, self.shared.clone()));
    }

    /// The socket's file stays, the cookies do not, and the sessions come back unpainted.
    pub fn quit(&mut self) {
        self.server = None;
        // Moved first, since a script may be adding one.
        let void = tempfile::tempdir_in(&self.shared.dir).unwrap();
        fs::rename(self.shared.dir.join("cookies"), void.path()).unwrap();
        self.drop_connections();
        self.app().reset_looks();
    }

    pub fn app(&self) -> MutexGuard<'_, App> {
        self.shared.app.lock().unwrap()
    }

    /// Opens a tab, and returns the environment of its session.
    pub fn tab(&self, session: &str) -> Env {
        self.app().open_tab(session);
        env(session)
    }

    /// Opens a tab on a real terminal, in one step, since the daemon asks for a tab's tty only once.
    pub fn tab_on(&self, session: &str, tty: String) {
        let mut app = self.app();
        app.open_tab(session);
        app.set_variable(session, "tty", tty);
    }

    /// The user splits a pane. The new one starts with its whole profile, and becomes the active one.
    pub fn split(&self, beside: &str, session: &str) -> Env {
        self.app().copy(beside, session, true);
        env(session)
    }

    pub fn drop_connections(&self) {
        self.app().drop_connections();
    }

    pub fn set_hung(&self, hung: bool) {
        self.app().hung = hung;
        self.shared.changed.notify_all();
    }

    /// Makes `osascript` fail with this message, or with `None` work again.
    pub fn refuse_cookies(&self, message: Option<&str>) {
        let path = self.shared.dir.join("refusal");
        message
            .map_or_else(|| fs::remove_file(&path), |message| fs::write(&path, message))
            .unwrap();
    }

    pub fn new_cookie(&self) -> String {
        let cookie = "0123456789abcdef".repeat(2);
        fs::write(self.shared.dir.join("cookies").join(&cookie), "").unwrap();
        cookie
    }

    pub fn osascript_calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.shared.dir.join("osascript.log")).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }

    pub fn tab_color(&self, session: &str) -> String {
        self.app().tab_color(session)
    }

    pub fn property(&self, session: &str, key: &str) -> Value {
        self.app().sessions[session].profile.get(key).cloned().unwrap_or_default()
    }

    pub fn title(&self, session: &str) -> String {
        self.app().sessions[session].title()
    }

    /// How often `text` has been injected into the session.
    pub fn injected(&self, session: &str, text: &str) -> usize {
        self.app().sessions[session].injected.matches(text).count()
    }

    /// Waits, without polling, until the tab with this session shows `color` ("" for none).
    /// Returns when the write that did it arrived.
    #[track_caller]
    pub fn await_tab(&self, session: &str, color: &str) -> std::time::Instant {
        let is_wrong = |app: &mut App| app.tab_color(session) != color;
        let (app, _) =
            self.shared.changed.wait_timeout_while(self.app(), wait::PATIENCE, is_wrong).unwrap();
        let (shown, at) = (app.tab_color(session), app.last_write);
        drop(app);
        assert_eq!(shown, color, "the tab of {session}");
        at
    }
}

impl Drop for ITerm {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert!(
                !self.shared.dir.join("launched").exists(),
                "a script could have launched iTerm2"
            );
            assert_eq!(self.app().offences, Vec::<String>::new());
        }
    }
}

pub fn env(session: &str) -> Env {
    vec![("ITERM_SESSION_ID", format!("w0t0p0:{session}")), ("TERM_PROGRAM", "iTerm.app".into())]
}
