//! The small commands: colors, notifications, config, label, resync, explain, focus and demo.

use serde_json::json;

use crate::support::agent::{BLUE, ORANGE};
use crate::support::pty::Pty;
use crate::support::sandbox::{HEADSUP, Running, Sandbox};
use crate::support::wait;

const CONFIG: &str = ".config/headsup/config.toml";

#[test]
fn editing_settings_keeps_the_users_comments_and_spelling() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "\u{feff}# top\r\n[Colours]\r\n# why\r\nWorking = '111111' # mine\r\nidle = '222222'\r\n",
    );
    sandbox.headsup(&["colors", "working", "#ABCDEF"]);
    sandbox.headsup(&["colors", "idle", "default"]);
    sandbox.headsup(&["colors", "waiting", "123"]);
    for arguments in [&["off"][..], &["10"], &["sound", "Ping"]] {
        sandbox.headsup(&[&["notifications"], arguments].concat());
    }
    let expected = "\u{feff}# top\n[Colours]\n# why\nWorking = \"abcdef\" # mine\nneeds_input = \"112233\"\ndone = \"112233\"\n\n\
                    [notifications]\nenabled = false\nafter = \"10m\"\nsound = \"Ping\"\n";
    assert_eq!(sandbox.read(CONFIG), expected.replace('\n', "\r\n"));

    assert!(sandbox.run(&["colors", "busy", "fff"]).failure().contains("is not a state"));
    assert!(sandbox.run(&["colors", "idle", "teal"]).failure().contains("is not a colour"));
    assert!(sandbox.run(&["notifications", "soon"]).failure().contains("is not a duration"));
    assert_eq!(sandbox.read(CONFIG), expected.replace('\n', "\r\n"));
}

#[test]
fn config_is_found_shown_edited_and_checked() {
    let mut sandbox = Sandbox::new();
    assert_eq!(
        sandbox.headsup(&["config", "path"]).trim(),
        sandbox.home.join(CONFIG).to_str().unwrap()
    );
    assert!(sandbox.headsup(&["config", "show"]).contains("#working = \"3a82f5\""));
    sandbox
        .stand_in("editor", r#"sed 's/^#idle = .*/idle = "teal"/' "$2" >edited && mv edited "$2""#);
    sandbox.env.insert("EDITOR", "editor --wait".into());
    assert!(sandbox.run(&["config", "edit"]).failure().contains("config.toml line 6: colors.idle"));
    sandbox.headsup(&["colors", "idle", "008080"]);
    assert_eq!(sandbox.headsup(&["config", "check"]), "The settings are valid.\n");
}

#[test]
fn a_label_names_the_pane_and_survives_a_restart() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    sandbox.run_in(&agent.env, &["label", "prod", "incident"]).success();
    wait::until_eq(|| iterm.property("A", "Name"), "Claude · prod incident");

    drop(daemon);
    assert_eq!(sandbox.run_in(&agent.env, &["label"]).success(), "prod incident\n");
    let _daemon = sandbox.daemon();
    assert_eq!(agent.session()["label"], "prod incident");
    sandbox.run_in(&agent.env, &["label", "--clear"]).success();
    wait::until_eq(|| iterm.property("A", "Badge Text"), "api");
    assert!(sandbox.run(&["label", "x"]).failure().contains("not a pane of any terminal"));
}

#[test]
fn resync_paints_by_every_route_with_the_daemon_down() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let (iterm, tmux, pty) = (sandbox.iterm(), sandbox.tmux("tmux"), Pty::open());
    let (api, web) = (
        sandbox.agent_on("api", iterm.tab("A"), pty.stdio()),
        sandbox.agent("web", tmux.env("%0")),
    );
    api.hooks("UserPromptSubmit Stop");
    web.hooks("UserPromptSubmit");
    assert_eq!(
        sandbox.run_in(&api.env, &["resync"]).success(),
        "tmux: repainted\niTerm2: repainted\ntty: repainted\n"
    );
    assert_eq!(
        (iterm.tab_color("A"), tmux.format("%0", "#{@claude_pane_status}")),
        (ORANGE.into(), "working".into())
    );
    pty.await_text("tab=srgb:e67e22");
    pty.await_text("RequestAttention=no");

    let _daemon = sandbox.daemon();
    api.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    let writes = iterm.app().writes;
    sandbox.headsup(&["resync"]);
    wait::until_eq(|| iterm.app().writes, writes + 1);
}

#[test]
fn explain_gives_transitions_and_ignored_events_with_reasons() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![("ITERM_SESSION_ID", "w0t0p0:A".into())]);
    (0..20).for_each(|_| agent.hooks("UserPromptSubmit Stop"));
    agent.hooks("PostToolUse");
    wait::until_eq(|| agent.session()["stray_events"].clone(), 1);
    let said = sandbox.run_in(&agent.env, &["explain"]).success();
    assert!(
        said.contains("turn finished     working → done")
            && said.ends_with("tool finished     ignored: the turn is already over\n"),
        "{said}"
    );
    assert_eq!(
        sandbox.json(&["explain", "API", "--json"])["sessions"][0]["history"]
            .as_array()
            .unwrap()
            .len(),
        30
    );
    assert!(
        sandbox.headsup(&["status", "--verbose"]).contains("0 tools in flight, 1 stray suppressed")
    );
    assert!(sandbox.run(&["explain", "nobody"]).failure().contains("no session is called"));
}

#[test]
fn focus_goes_to_a_pane_in_iterm2_or_in_tmux_inside_it() {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let hidden = tmux.new_window();
    let agents = [sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", tmux.env(&hidden))];
    let _daemon = sandbox.daemon();
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    iterm.await_tab("A", BLUE);
    tmux.await_status(&hidden, "working");

    sandbox.headsup(&["focus", "api"]);
    assert_eq!(iterm.app().in_front().as_deref(), Some("A"));
    assert!(sandbox.headsup(&["focus", "web"]).contains(&format!("attach -t {hidden}")));
    assert_eq!(tmux.format("main", "#{pane_id}"), hidden);

    let (terminal, _client) = tmux.attach();
    iterm.tab_on("B", terminal.name());
    assert_eq!(sandbox.headsup(&["focus", "web"]), "");
    assert_eq!(iterm.app().in_front().as_deref(), Some("B"));
}

#[test]
fn the_demo_shows_sessions_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["demo"]).failure().contains("needs a terminal"));
    let pty = Pty::open();
    let mut demo = Running(pty.control(sandbox.command(HEADSUP).arg("demo")).spawn().unwrap());
    for text in ["working", "permission: Bash", "✱", "wants to run: cargo test"] {
        pty.await_text(text);
    }
    for (keys, text) in [("a", "deny"), ("y", "Allowed.")] {
        pty.type_in(keys);
        pty.await_text(text);
    }
    // The first closes the popup.
    wait::until("the demo to end", || {
        pty.type_in("q");
        demo.0.try_wait().unwrap().is_some()
    });
    assert!(demo.0.wait().unwrap().success());
    assert_eq!(
        (std::fs::read_dir(&sandbox.home).unwrap().count(), &sandbox.status()["sessions"]),
        (0, &json!([]))
    );
}
