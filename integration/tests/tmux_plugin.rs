//! The tmux plugin, as an attached client draws it.

use std::path::Path;

use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::tmux::{Screen, Tmux};
use crate::support::wait;

/// As TPM does it.
fn load_plugin(sandbox: &Sandbox, tmux: &Tmux) {
    sandbox.stand_in("headsup", &format!("exec '{HEADSUP}' \"$@\""));
    tmux.run(&[
        "run-shell",
        Path::new(env!("CARGO_MANIFEST_DIR")).join("headsup.tmux").to_str().unwrap(),
    ]);
}

fn named_window(tmux: &Tmux, name: &str) -> String {
    let pane = tmux.new_window();
    tmux.run(&["rename-window", "-t", &pane, name]);
    pane
}

#[test]
fn init_alone_gives_badges_a_summary_a_tree_and_a_jump_key() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["set", "-g", "@claude_spinner_frames", "S"]);
    load_plugin(&sandbox, &tmux);
    let options = || tmux.run(&["show", "-g", ";", "show", "-gw", ";", "list-keys"]);
    let once = options();
    load_plugin(&sandbox, &tmux);
    assert_eq!(options(), once, "a config reload changes nothing");

    let screen = Screen::of(&sandbox, &tmux);
    let _daemon = sandbox.daemon();
    let agents = [
        ("a", "Stop"),
        ("b", "UserPromptSubmit"),
        ("c", "StopFailure"),
        ("d", "PermissionRequest"),
    ]
    .map(|(name, event)| {
        let agent = sandbox.agent(name, tmux.env(&named_window(&tmux, name)));
        agent.hooks(event);
        agent
    });
    screen.await_text("1:● a  2:S b  3:✗ c  4:? d");
    screen.await_text("?1 ✗1 ✱1 ●1 ");

    for expected in ["d", "c", "a", "d"] {
        screen.press(&["C-b", "C"]);
        screen.await_text(&format!(" {expected}*"));
        let index = ["a", "b", "c", "d"].iter().position(|name| *name == expected).unwrap();
        wait::until_eq(|| agents[index].session()["watched"].clone(), true);
    }
    screen.press(&["C-b", "w"]);
    screen.await_text("3: ✗ c");
}

#[test]
fn a_users_own_formats_icons_thresholds_and_theme_are_honoured() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let conf = "set -g @claude_status_icon_waiting_old O\nset -g @claude_status_icon_waiting_stale Z\n\
                set -g @claude_status_waiting_old_secs 0\nset -g @claude_status_icon_waiting W\n\
                set -g @claude_status_jump_key ''\nset -g @claude_status_summary_icon R\n\
                set -g @thm_crust '#11111b'\nset -g @thm_fg white\nset -g @thm_surface_0 black\nset -g @thm_red '#f38ba8'\n\
                set -g window-status-current-format '<#{E:@claude_badge_win}|#{E:@claude_badge_pane}>'\n\
                set -g status-right '#{E:@claude_badge_summary}mine'\n";
    tmux.run(&["source-file", sandbox.write("tmux.conf", conf).to_str().unwrap()]);
    load_plugin(&sandbox, &tmux);
    assert!(!tmux.run(&["list-keys"]).contains("headsup_jump"));
    let screen = Screen::of(&sandbox, &tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    screen.await_text("<O |O >");
    screen.await_text("\u{e0b6}R  W1 mine");
    tmux.run(&["set", "-g", "@claude_status_waiting_stale_secs", "0"]);
    screen.await_text("<Z |Z >");
    agent.hooks("StopFailure");
    tmux.await_format("%0", "#{E:@claude_badge_win}", "#[fg=#f38ba8]✗#[fg=default] ");
}

#[test]
fn a_users_own_binding_of_the_jump_key_stays() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["bind", "C", "clock-mode"]);
    load_plugin(&sandbox, &tmux);
    assert!(tmux.run(&["list-keys", "-Tprefix", "C"]).contains("clock-mode"));
}

#[test]
fn init_works_from_tmux_conf_before_there_is_a_session() {
    let sandbox = Sandbox::new();
    let conf = sandbox.write(".tmux.conf", format!("run-shell '{HEADSUP} tmux init'\n"));
    let mut tmux = sandbox.command("tmux");
    tmux.arg("-S").arg(sandbox.scratch("tmux")).arg("-f").arg(conf);
    tmux.args(["new", "-d", "sleep 9", ";", "list-keys", "-Tprefix", "C", ";", "kill-server"]);
    let said = Ran::from(tmux.output().unwrap());
    assert!(said.stdout.contains("@headsup_jump"), "{said:?}");
}

#[test]
fn a_key_that_is_no_longer_the_jump_key_gets_its_binding_back() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    load_plugin(&sandbox, &tmux);
    for key in ["J", "A", "^G", "space", "m-1", "C-NPage", ""] {
        tmux.run(&["set", "-g", "@claude_status_jump_key", key]);
        load_plugin(&sandbox, &tmux);
        let keys = tmux.run(&["list-keys", "-Tprefix"]);
        assert_eq!(keys.matches("@headsup_jump").count(), usize::from(!key.is_empty()), "{keys}");
        assert!(tmux.run(&["list-keys", "-Tprefix", "C"]).contains("customize-mode"));
    }
    assert!(tmux.run(&["list-keys", "-Tprefix", "Space"]).contains("next-layout"));
}

#[test]
fn a_reload_sets_nothing_up_until_headsup_is_enabled_again() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let has_our_key = || tmux.run(&["list-keys", "-Tprefix", "C"]).contains("@headsup_jump");
    sandbox.headsup(&["stop"]);
    sandbox.headsup(&["disable"]);
    load_plugin(&sandbox, &tmux);
    assert!(!has_our_key());
    sandbox.headsup(&["enable"]);
    assert!(has_our_key());
}

#[test]
fn a_long_wait_shows_its_duration() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    load_plugin(&sandbox, &tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    sandbox.no_start_on_demand();
    agent.hooks("PermissionRequest");
    let mut record: serde_json::Value =
        serde_json::from_str(&sandbox.read(sandbox.state("journal/current"))).unwrap();
    record["at"] = (record["at"].as_i64().unwrap() - 190_000_000).into();
    sandbox.write(sandbox.state("journal/current"), format!("{record}\n"));
    let _daemon = sandbox.daemon();
    Screen::of(&sandbox, &tmux).await_text("0:? 3m ");
}

#[test]
fn the_spinner_turns_only_while_something_works_and_someone_is_attached() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    load_plugin(&sandbox, &tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    let frame = || tmux.format("%0", "#{@claude_spinner_frame}");
    agent.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
    assert_eq!(frame(), "");

    let screen = Screen::of(&sandbox, &tmux);
    for text in ["0:✻ ", "0:✳ ", "0:✶ "] {
        screen.await_text(text);
    }
    agent.hooks("Stop");
    wait::until_eq(frame, "");
    agent.hooks("UserPromptSubmit");
    screen.await_text("0:✶ ");
    drop(screen);
    wait::until_eq(frame, "");
}

#[test]
fn awkward_names_stay_text_in_the_tree() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let pane = tmux.split("%0");
    load_plugin(&sandbox, &tmux);
    let screen = Screen::of(&sandbox, &tmux);
    let agent = sandbox.agent("#(touch ran)#{pid}#[fg=red]'\"\n};", tmux.env(&pane));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    tmux.await_status(&pane, "waiting");
    screen.press(&["C-b", "w", "+"]);
    screen.await_text("● sleep #(touch ran)#{pid}#[fg=red]'\" };");
    assert!(!sandbox.home.join("ran").exists());
}
