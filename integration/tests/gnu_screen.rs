//! A real GNU screen. It shares its painter with Zellij and Konsole, which `integration/real/` runs.

use std::cell::RefCell;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use crate::support::agent::{Agent, BLUE, RED};
use crate::support::pty::Pty;
use crate::support::sandbox::{Ran, Running, Sandbox, send_signal};
use crate::support::wait;

struct Screen<'a> {
    sandbox: &'a Sandbox,
    server: Running,
    /// It can be changed, which its windows do not learn.
    name: RefCell<String>,
}

impl<'a> Screen<'a> {
    /// It has the windows 0 and 1, and shows their names in its last line.
    fn start(sandbox: &'a Sandbox) -> Self {
        sandbox.write(
            ".screenrc",
            "hardstatus alwayslastline '<%w>'\nscreen -t first sleep 3600\nscreen -t 'a $HOME' sleep 3600\n",
        );
        let server = sandbox.command("screen").args(["-DmS", "main"]).spawn();
        let server = Running(server.expect("run ./test.sh"));
        let screen = Self { sandbox, name: format!("{}.main", server.pid()).into(), server };
        wait::until("screen", || screen.run(&["-p1", "-X", "@select", "1"]).code == Some(0));
        screen
    }

    fn session(&self) -> String {
        format!("{}.main", self.server.pid())
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        let mut screen = self.sandbox.command("screen");
        screen.args(["-S", &self.name.borrow()]).args(arguments).output().unwrap().into()
    }

    fn agent(&self, project: &str, window: &str) -> Agent<'a> {
        self.sandbox.agent(project, vec![("STY", self.session()), ("WINDOW", window.into())])
    }

    fn attach(&self) -> (Pty, Running) {
        let (pty, mut screen) = (Pty::open(), self.sandbox.command("screen"));
        let client = Running(pty.control(screen.args(["-x", &self.session()])).spawn().unwrap());
        pty.await_text("first");
        (pty, client)
    }
}

/// Only so does it end its windows and remove its socket.
impl Drop for Screen<'_> {
    fn drop(&mut self) {
        self.run(&["-X", "quit"]);
    }
}

fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("SCREENDIR", sandbox.scratch("screens").into());
    sandbox
}

/// A second query beside the daemon's could hang, so this has the last line drawn anew.
#[track_caller]
fn await_names(screen: &Screen, terminal: &Pty, names: [&str; 2]) {
    let last_line = || {
        screen.run(&["-X", "redisplay"]);
        let written = terminal.written();
        let line = written.rsplit_once("<0")?.1.split_once('>')?.0.to_owned();
        Some(line.replacen(['*', '-'], "", usize::from(!line.starts_with(' '))))
    };
    let shows = |line: &String| {
        line.starts_with(&format!(" {}  1", names[0]))
            && ["1 ", "1* ", "1- "]
                .iter()
                .any(|it| line.trim_end().ends_with(&format!("{it}{}", names[1])))
    };
    wait::until_eq(|| Some(last_line().unwrap_or_default()).filter(|line| !shows(line)), None);
}

#[test]
fn a_windows_name_gets_a_mark_and_then_comes_back_as_the_user_left_it() {
    let sandbox = sandbox();
    let screen = Screen::start(&sandbox);
    let (terminal, _client) = screen.attach();
    let daemon = sandbox.daemon();
    let (api, web) = (screen.agent("api", "0"), screen.agent("web", "1"));
    api.hooks("UserPromptSubmit");
    web.hooks("PermissionRequest");
    await_names(&screen, &terminal, ["[*] first", "[?] a $HOME"]);

    screen.run(&["-p0", "-X", "title", "mine"]);
    await_names(&screen, &terminal, ["[*] mine", "[?] a $HOME"]);
    drop(api);
    await_names(&screen, &terminal, ["mine", "[?] a $HOME"]);

    drop(daemon);
    sandbox.headsup(&["disable"]);
    await_names(&screen, &terminal, ["mine", "a $HOME"]);
}

#[test]
fn a_name_outlasts_a_dead_query_a_renamed_session_and_other_screen_commands() {
    let sandbox = sandbox();
    let screen = Screen::start(&sandbox);
    let (terminal, _client) = screen.attach();
    let socket = sandbox.scratch("screens").join(screen.session() + "-queryA");
    drop(UnixListener::bind(socket).unwrap());
    let _daemon = sandbox.daemon();
    let api = screen.agent("api", "0");
    api.hooks("UserPromptSubmit");
    await_names(&screen, &terminal, ["[*] first", "a $HOME"]);

    screen.run(&["-X", "sessionname", "renamed"]);
    screen.name.replace(format!("{}.renamed", screen.server.pid()));
    let mut lister = sandbox.command("sh");
    lister.args(["-c", "while :; do screen -ls; done"]).stdout(Stdio::null());
    let lister = Running(lister.spawn().unwrap());
    for _ in 0..10 {
        api.hooks("PermissionRequest");
        api.await_state("needs_input");
        api.hooks("UserPromptSubmit");
        api.await_state("working");
    }
    drop(lister);
    drop(api);
    await_names(&screen, &terminal, ["first", "a $HOME"]);
}

#[test]
fn the_tab_around_screen_shows_its_most_urgent_session_and_focus_reaches_it() {
    let mut sandbox = sandbox();
    let iterm = sandbox.iterm();
    sandbox.env.extend(iterm.tab("STALE").into_iter().map(|(name, value)| (name, value.into())));
    let (screen, _daemon) = (Screen::start(&sandbox), sandbox.daemon());
    let (api, web) = (screen.agent("api", "0"), screen.agent("web", "1"));
    web.hooks("UserPromptSubmit");
    web.await_state("working");
    assert!(sandbox.headsup(&["focus", "web"]).contains("Nobody is attached"));

    let (terminal, client) = screen.attach();
    iterm.tab_on("OUTER", terminal.name());
    iterm.await_tab("OUTER", BLUE);
    api.hooks("StopFailure");
    iterm.await_tab("OUTER", RED);
    assert_eq!(api.session()["seen"], false);
    sandbox.headsup(&["next"]);
    assert_eq!(iterm.app().in_front().as_deref(), Some("OUTER"));
    wait::until_eq(|| api.session()["seen"].clone(), true);

    send_signal(client.pid(), libc::SIGHUP);
    iterm.await_tab("OUTER", "");
    assert_eq!(iterm.tab_color("STALE"), "");
}

#[test]
fn the_tmux_pane_around_screen_shows_its_session() {
    let sandbox = sandbox();
    let (screen, tmux, _daemon) = (Screen::start(&sandbox), sandbox.tmux("tmux"), sandbox.daemon());
    tmux.run(&["respawn-pane", "-k", "-t%0", "screen", "-x", &screen.session()]);
    let agent = screen.agent("api", "0");
    agent.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
    drop(agent);
    tmux.await_status("%0", "");
}
