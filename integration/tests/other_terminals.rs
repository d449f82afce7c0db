//! tmux inside iTerm2, and WezTerm, kitty and Ghostty.

use serde_json::json;

use crate::support::agent::{BLUE, Env, ORANGE, RED};
use crate::support::kitty::KittyStandIn;
use crate::support::pty::Pty;
use crate::support::sandbox::{Ran, Sandbox};
use crate::support::wait;

const BOUNCE: &str = "RequestAttention=once";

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
fn a_tab_of_tmux_cc_that_names_its_pane_late_is_painted() {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let (terminal, _client) = tmux.attach_with(&["-CC"]);
    iterm.tab_on("GATEWAY", terminal.name());
    iterm.app().open_tmux_pane("A", "GATEWAY", "%0");
    iterm.app().set_variable("A", "tmuxWindowPane", ());
    let api = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    api.hooks("UserPromptSubmit");
    sandbox.next_heartbeat();
    assert_eq!(iterm.tab_color("A"), "");
    iterm.app().set_variable("A", "tmuxWindowPane", 0);
    iterm.await_tab("A", BLUE);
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

/// Each one's environment, what it gets for a working session, and what clears that.
fn wezterm_and_ghostty() -> [(Env, &'static str, &'static str); 2] {
    let wezterm = vec![("TERM_PROGRAM", "WezTerm".into()), ("WEZTERM_PANE", "7".into())];
    [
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
    ]
}

#[test]
fn wezterm_gets_user_variables_and_ghostty_a_title_and_progress() {
    let sandbox = Sandbox::new();
    sandbox.logging_stand_in("wezterm", "");
    sandbox.stand_in("open", "");
    let _daemon = sandbox.daemon();
    for (env, working, cleared) in wezterm_and_ghostty() {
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
fn with_the_daemon_down_disable_and_uninstall_clear_wezterm_and_ghostty() {
    for (env, working, cleared) in wezterm_and_ghostty() {
        let (sandbox, pty) = (Sandbox::new(), Pty::open());
        let (daemon, agent) = (sandbox.daemon(), sandbox.agent_on("api", env, pty.stdio()));
        agent.hooks("UserPromptSubmit");
        pty.await_text(working);
        drop(daemon);
        let counts = || [working, cleared].map(|text| pty.written().matches(text).count());
        let [painted, _] = counts();
        for (command, expected) in [
            ("disable", [0, 1]),
            ("enable", [0, 1]),
            ("resync", [1, 1]),
            ("uninstall --yes", [1, 2]),
        ] {
            sandbox.headsup(&command.split(' ').collect::<Vec<_>>());
            wait::until_eq(counts, [painted + expected[0], expected[1]]);
        }
    }
}

#[test]
fn focus_raises_wezterms_window_also_around_tmux() {
    let mut sandbox = Sandbox::new();
    sandbox.logging_stand_in("wezterm", "");
    sandbox.stand_in("open", "");
    sandbox.env.extend([("TERM_PROGRAM", "WezTerm".into()), ("WEZTERM_PANE", "3".into())]);
    let (tmux, pty) = (sandbox.tmux("tmux"), Pty::open());
    let (around_tmux, _client) = tmux.attach();
    let _daemon = sandbox.daemon();
    let api = sandbox.agent_on("api", vec![("WEZTERM_PANE", "7".into())], pty.stdio());
    let web = sandbox.agent("web", tmux.env("%0"));
    for (agent, name, terminal) in [(api, "api", pty), (web, "web", around_tmux)] {
        agent.hooks("UserPromptSubmit");
        agent.await_state("working");
        sandbox.headsup(&["focus", name]);
        terminal.await_text("SetUserVar=headsup_raise=");
    }
    let selected = [7, 3].map(|id| format!("wezterm cli activate-pane --pane-id {id}\n"));
    assert_eq!(sandbox.system_calls(), selected.concat());
}

#[test]
fn focus_fails_if_the_window_around_tmux_is_behind_and_cannot_be_raised() {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("KITTY_WINDOW_ID", "1".into());
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["set", "-g", "focus-events", "on"]);
    let (terminal, _client) = tmux.attach();
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("api", tmux.env("%0")));
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    sandbox.headsup(&["focus", "api"]);
    terminal.type_in("\x1b[O");
    wait::until("the focus to go", || !tmux.run(&["list-clients"]).contains("focused"));
    assert!(sandbox.run(&["focus", "api"]).failure().contains("set allow_remote_control"));
    assert!(!tmux.run(&["list-clients"]).contains("focused"), "the pane would count as seen");
}

#[test]
fn the_lua_snippet_shares_the_tab_titles_with_the_users_own_handler() {
    let files = ["integration/samples/wezterm-host.lua", "config/wezterm.lua"];
    let sandbox = Sandbox::new();
    let ran = sandbox.command("lua").args(files).current_dir(env!("CARGO_MANIFEST_DIR")).output();
    assert_eq!(
        Ran::from(ran.expect("lua is missing; run ./test.sh")).success(),
        "nil\nown tabs\n#needs_input needs_input \nown other\nraised\nown headsup_raise\n"
    );
}

#[test]
fn kitty_is_painted_once_it_answers_and_reset_at_the_end() {
    let sandbox = Sandbox::new();
    let (kitty, _daemon) = (KittyStandIn::new(&sandbox), sandbox.daemon());
    let agent = sandbox.agent("api", kitty.env());
    agent.hooks("UserPromptSubmit");
    let log = || sandbox.read(sandbox.state("headsup.log"));
    wait::until("a failure", || log().contains("cannot reach kitty"));
    kitty.listen();
    wait::until_eq(|| kitty.backgrounds(), [json!(0x3a82f5)]);
    drop(agent);
    wait::until_eq(|| kitty.backgrounds(), [json!(0x3a82f5), json!(null)]);
}
