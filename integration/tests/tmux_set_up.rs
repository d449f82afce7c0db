//! tmux with no line of ours in tmux.conf.

use crate::support::sandbox::Sandbox;
use crate::support::tmux::{Screen, Tmux};
use crate::support::wait;

const THEME: &str = r##"
set -g window-status-format '#[fg=blue,bg=black] #I #W '
set -g window-status-current-format '#[fg=black,bg=blue] <#I #W> #(: $HOME)'
set -g status-right 'mine'
"##;

fn load(sandbox: &Sandbox, tmux: &Tmux, conf: &str) {
    tmux.run(&["source-file", sandbox.write("tmux.conf", conf).to_str().unwrap()]);
}

/// Every global option, hook and key.
fn configuration(tmux: &Tmux) -> String {
    let commands =
        "show -s ; show -g ; show -gw ; show-hooks -g ; show-hooks -gw ; list-keys ; list-keys -N";
    tmux.run(&commands.split(' ').collect::<Vec<_>>())
}

fn await_set_up(tmux: &Tmux) {
    wait::until("the jump key", || tmux.run(&["list-keys"]).contains("headsup_jump"));
}

#[test]
fn a_session_brings_badges_the_jump_key_and_focus_reports() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let (screen, (terminal, _client)) = (Screen::of(&sandbox, &tmux), tmux.attach());
    let pane = tmux.new_window();
    let agent = sandbox.agent("api", tmux.env(&pane));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit PermissionRequest");
    screen.await_text("1:? ");
    screen.await_text("?1 ");
    terminal.await_text("\x1b[?1004h");
    assert_eq!(tmux.run(&["show", "-sv", "focus-events"]), "on");
    screen.press(&["C-b", "C"]);
    tmux.await_format("main", "#{pane_id}", &pane);
}

#[test]
fn a_theme_keeps_its_look_and_gets_the_badge_again_after_a_reload() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["rename-window", "api"]);
    load(&sandbox, &tmux, THEME);
    let screen = Screen::of(&sandbox, &tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("StopFailure");
    screen.await_text("<0 ✗ api>");
    screen.await_styled("✗\x1b[30m\x1b[44m api>");
    load(&sandbox, &tmux, &THEME.replace("<#I #W>", "(#I #W)"));
    screen.await_text("(0 ✗ api)");
    assert_eq!(tmux.run(&["show", "-gv", "status-right"]), "mine");
}

#[test]
fn a_format_that_shows_our_options_already_is_left_alone() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let conf = "set -g @tab '#{@headsup_state} #W'\nset -g window-status-format '#{E:@tab}'\n\
                set -g window-status-current-format '#W #{E:@claude_badge_win}'";
    load(&sandbox, &tmux, conf);
    let before = tmux.run(&["show", "-gw"]);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    await_set_up(&tmux);
    assert_eq!(tmux.run(&["show", "-gw"]), before);
}

#[test]
fn all_of_it_is_undone_by_each_way_out() {
    for conf in
        ["", THEME, "bind -r -N \"It's mine\" J resize-pane -D\nset -g @claude_status_jump_key J"]
    {
        let sandbox = Sandbox::new();
        let tmux = sandbox.tmux("tmux");
        load(&sandbox, &tmux, conf);
        let before = configuration(&tmux);
        let agent = sandbox.agent("api", tmux.env("%0"));
        let daemon = sandbox.daemon();
        agent.hooks("Stop");
        await_set_up(&tmux);

        sandbox.headsup(&["disable"]);
        wait::until_eq(|| configuration(&tmux), before.clone());
        sandbox.headsup(&["enable"]);
        await_set_up(&tmux);

        drop(daemon);
        sandbox.headsup(&["disable"]);
        assert_eq!(configuration(&tmux), before, "with no daemon");
        sandbox.headsup(&["enable"]);
        let _daemon = sandbox.daemon();
        await_set_up(&tmux);

        sandbox.headsup(&["uninstall", "--yes"]);
        assert_eq!(configuration(&tmux), before);
    }
}

#[test]
fn what_the_user_has_changed_since_is_not_undone() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    await_set_up(&tmux);
    let conf = "bind C clock-mode\nset -g status-right-length 99\nset -ga window-status-format !";
    load(&sandbox, &tmux, conf);
    drop(agent);
    wait::until("the set-up to go", || !configuration(&tmux).contains("headsup"));
    assert!(tmux.run(&["list-keys", "-Tprefix", "C"]).contains("clock-mode"));
    assert_eq!(tmux.run(&["show", "-gv", "status-right-length"]), "99");
    assert!(tmux.run(&["show", "-gv", "window-status-format"]).ends_with('!'));
}

#[test]
fn the_setting_turns_it_off_and_leaves_the_options() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let set_up = || tmux.run(&["show", "-s", ";", "show", "-gw", ";", "list-keys"]);
    let before = set_up();
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    await_set_up(&tmux);
    sandbox.configure("tmux.set_up = false");
    wait::until_eq(set_up, before);
    agent.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
}

#[test]
fn init_outlasts_the_sessions_but_not_disable_or_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.configure("tmux.set_up = false");
    let tmux = sandbox.tmux("tmux");
    let before = configuration(&tmux);
    sandbox.run_in(&tmux.env("%0"), &["tmux", "init"]).success();
    let initialized = configuration(&tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    tmux.await_status("%0", "waiting");
    drop(agent);
    wait::until_eq(|| configuration(&tmux), initialized.clone());

    sandbox.headsup(&["disable"]);
    assert_eq!(configuration(&tmux), before);
    sandbox.headsup(&["enable"]);
    assert_eq!(configuration(&tmux), initialized);
    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(configuration(&tmux), before);
}
