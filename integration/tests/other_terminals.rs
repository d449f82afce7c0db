//! tmux inside iTerm2, and WezTerm, kitty and Ghostty.

use crate::support::agent::{BLUE, ORANGE, RED};
use crate::support::pty::Pty;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

const BOUNCE: &str = "RequestAttention=yes";

#[test]
fn the_tab_around_tmux_shows_its_most_urgent_session_and_a_stale_id_paints_nothing() {
    let mut sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    // The server, its panes and even the client all carry someone else's id.
    sandbox.env.extend(iterm.tab("STALE").into_iter().map(|(name, value)| (name, value.into())));
    let tmux = sandbox.tmux("tmux");
    let (terminal, client) = tmux.attach();
    iterm.tab_on("OUTER", terminal.name());
    let elsewhere = tmux.run(&["new-session", "-dP", "-F#{pane_id}", "sleep 3600"]);
    let [api, web, other] = [
        "%0".into(),
        tmux.run(&["new-window", "-dP", "-F#{pane_id}", "-tmain", "sleep 3600"]),
        elsewhere,
    ]
    .map(|pane: String| sandbox.agent("api", tmux.env(&pane)));
    let _daemon = sandbox.daemon();
    sandbox.await_iterm2();

    other.hooks("PermissionRequest");
    web.hooks("UserPromptSubmit");
    iterm.await_tab("OUTER", BLUE);
    // tmux takes its current pane for watched, but the tab is not in front.
    api.hooks("StopFailure");
    iterm.await_tab("OUTER", RED);
    wait::until_eq(|| iterm.injected("OUTER", BOUNCE), 1);
    iterm.app().look_at("OUTER");
    wait::until_eq(|| api.session()["seen"].clone(), true);

    drop(client);
    iterm.await_tab("OUTER", "");
    assert_eq!((iterm.tab_color("STALE"), iterm.injected("STALE", "\x1b")), (String::new(), 0));
    assert!(!terminal.written().contains("SetColors"));
}

#[test]
fn under_tmux_cc_each_pane_has_its_own_tab() {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let second = tmux.new_window();
    let (terminal, _client) = tmux.attach_with(&["-CC"]);
    iterm.tab_on("GATEWAY", terminal.name());
    iterm.tab("OTHER-GATEWAY");
    for (session, gateway, pane) in
        [("A", "GATEWAY", "%0"), ("B", "GATEWAY", &second), ("C", "OTHER-GATEWAY", "%0")]
    {
        iterm.app().open_tmux_pane(session, gateway, pane);
    }
    let (api, web) =
        (sandbox.agent("api", tmux.env("%0")), sandbox.agent("web", tmux.env(&second)));
    let _daemon = sandbox.daemon();
    api.hooks("UserPromptSubmit");
    web.hooks("Stop");
    iterm.await_tab("A", BLUE);
    iterm.await_tab("B", ORANGE);
    assert_eq!([iterm.tab_color("GATEWAY"), iterm.tab_color("C")], ["", ""]);

    sandbox.headsup(&["next"]);
    assert_eq!(iterm.app().in_front().as_deref(), Some("B"));
    wait::until_eq(|| web.session()["seen"].clone(), true);
}

#[test]
fn without_the_api_the_terminal_around_tmux_gets_escape_sequences() {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("ITERM_SESSION_ID", "w0t0p0:A".into());
    let tmux = sandbox.tmux("tmux");
    let (terminal, _client) = tmux.attach();
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    terminal.await_text("SetColors=tab=srgb:3a82f5");
    drop(agent);
    terminal.await_text("SetColors=tab=default");
}

#[test]
fn wezterm_gets_user_variables_and_ghostty_a_title_and_progress() {
    let sandbox = Sandbox::new();
    sandbox.logging_stand_in("wezterm", "");
    let _daemon = sandbox.daemon();
    let wezterm = vec![("TERM_PROGRAM", "WezTerm".into()), ("WEZTERM_PANE", "7".into())];
    for (env, working, cleared) in [
        (
            wezterm,
            "SetUserVar=headsup_state=d29ya2luZw==\x07\x1b]1337;SetUserVar=headsup_color=IzNhODJmNQ==",
            "headsup_state=\x07",
        ),
        (
            vec![("TERM_PROGRAM", "ghostty".into())],
            "\x1b]9;4;3\x07\x1b]0;🔵 Claude · api\x07",
            "\x1b]9;4;0\x07\x1b]0;\x07",
        ),
    ] {
        let pty = Pty::open();
        let agent = sandbox.agent_on("api", env, pty.stdio());
        agent.hooks("UserPromptSubmit");
        pty.await_text(working);
        sandbox.run(&["focus", "api"]);
        drop(agent);
        pty.await_text(cleared);
    }
    assert_eq!(sandbox.system_calls(), "wezterm cli activate-pane --pane-id 7\n");
}

#[test]
fn kitty_is_painted_again_after_a_failure_and_after_a_neighbours_end() {
    let sandbox = Sandbox::new();
    sandbox.logging_stand_in("kitten", "test -e \"$HOME/up\"");
    let _daemon = sandbox.daemon();
    let agent = |id| {
        let env =
            [("TERM", "xterm-kitty"), ("KITTY_WINDOW_ID", id), ("KITTY_LISTEN_ON", "unix:/k")];
        let agent = sandbox.agent("api", env.map(|(name, value)| (name, value.into())).into());
        agent.hooks("Stop");
        agent
    };
    let paints = |id| sandbox.system_calls().matches(&format!("id:{id} active_bg=#")).count();
    let _first = agent("1");
    wait::until("a second try", || paints(1) > 1);
    sandbox.write("up", "");
    let second = agent("2");
    wait::until_eq(|| paints(2), 1);
    drop(second);
    wait::until("a paint after the reset", || {
        let calls = sandbox.system_calls();
        calls.split_once("NONE").is_some_and(|(_, after)| after.contains("id:1 active_bg=#"))
    });
}

#[test]
fn kittys_tab_is_coloured_and_reset() {
    let sandbox = Sandbox::new();
    sandbox.logging_stand_in("kitten", "");
    let _daemon = sandbox.daemon();
    let env = [("TERM", "xterm-kitty"), ("KITTY_WINDOW_ID", "4"), ("KITTY_LISTEN_ON", "unix:/k")];
    let agent = sandbox.agent("api", env.map(|(name, value)| (name, value.into())).into());
    agent.hooks("UserPromptSubmit");
    let call = |bg, fg| {
        format!(
            "kitten @ --to unix:/k set-tab-color --match window_id:4 active_bg={bg} active_fg={fg} inactive_bg={bg} inactive_fg={fg}\n"
        )
    };
    wait::until_eq(|| sandbox.system_calls(), call("#3a82f5", "#000000"));
    drop(agent);
    wait::until_eq(|| sandbox.system_calls(), call("#3a82f5", "#000000") + &call("NONE", "NONE"));
}
