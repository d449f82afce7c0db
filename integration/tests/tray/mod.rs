//! The tray, over a private D-Bus.

#![cfg(target_os = "linux")]

mod desktop;
mod orb;
mod wsl;

use std::fs;
use std::path::Path;
use std::process::Stdio;

use desktop::{Panel, bus};

use crate::support::agent::{ORANGE, RED};
use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::spending::{now, payload};
use crate::support::wait;

const DOWN: &str = "[The daemon is not running]";
const EMPTY: &str = "[No session is running]";

fn pid(sandbox: &Sandbox) -> Option<u32> {
    sandbox.headsup(&["tray", "status"]).split_once("(pid ")?.1.split_once(')')?.0.parse().ok()
}

#[test]
fn the_icon_and_the_menu_follow_the_sessions_and_a_click_goes_there() {
    let mut sandbox = Sandbox::new();
    let _bus = bus(&mut sandbox);
    let (panel, tmux) = (Panel::start(&sandbox), sandbox.tmux("tmux"));
    let (one, two, client) = (tmux.new_window(), tmux.new_window(), tmux.attach());
    let api = sandbox.agent("my_api <b>&amp;\u{1b}[1m\n$(touch ran)", tmux.env(&one));
    let web = sandbox.agent("web", tmux.env(&two));
    let _daemon = sandbox.daemon();
    assert!(!sandbox.headsup(&["tray"]).contains("No panel"));
    panel.await_row(EMPTY);

    web.hooks("UserPromptSubmit StopFailure");
    let failed = panel.await_row("✕ web · failed · rate limit");
    let (color, one_waits) = panel.icon();
    assert_eq!(color, RED);
    let [icons, layouts] = ["NewIcon", "LayoutUpdated"].map(|signal| panel.count(signal));
    api.hooks("UserPromptSubmit PermissionRequest");
    let label = "▲ my__api <b>&amp;[1m $(touch ran) · needs input · permission: Bash";
    let asks = panel.await_row(label);
    let top = [(asks, label.into()), (failed, "✕ web · failed · rate limit".into())];
    assert_eq!(panel.rows()[1..3], top);
    assert_eq!(panel.rows()[0].1, "[2 sessions need you]");
    assert!(panel.tooltip().as_str().unwrap().starts_with("2 sessions need you"));
    let (color, two_wait) = panel.icon();
    assert_eq!(color, ORANGE);
    wait::until("the signals", || {
        panel.count("NewIcon") > icons && panel.count("LayoutUpdated") > layouts
    });

    // By the id that it had before the other session took its place.
    panel.click(failed);
    tmux.await_format("main", "#{pane_id}", &two);
    panel.await_row("[1 session needs you]");
    assert!(![one_waits, two_wait].contains(&panel.icon().1));
    panel.click(asks);
    tmux.await_format("main", "#{pane_id}", &one);
    assert!(!sandbox.home.join("ran").exists());

    drop(client);
    wait::until("the client to go", || {
        !tmux.run(&["list-clients", "-F#{client_control_mode}"]).contains('0')
    });
    panel.click(failed);
    panel.await_row("[⚠ Nobody is attached");
    sandbox.headsup(&["disable"]);
    panel.await_row("[headsup is disabled]");
}

#[test]
fn the_menu_has_the_quotas_and_the_budget_and_opens_the_pages() {
    let mut sandbox = Sandbox::counting_prompts();
    let _bus = bus(&mut sandbox);
    let panel = Panel::start(&sandbox);
    sandbox.stand_in("xdg-open", r#"echo "$DISPLAY $1" >"$HOME/opened""#);
    sandbox.stand_in("systemctl", "[ \"$2\" = show-environment ] && echo DISPLAY=:7");
    sandbox.configure("dashboard.port = 0");
    sandbox.log_in("me@example.com");
    sandbox.type_prompts("yesterday", 10, 1);
    let _daemon = sandbox.daemon();
    sandbox.statusline(&payload("one", 1, 42.0, now() + 3600));
    sandbox.headsup(&["tray"]);
    panel.await_row("[me@example.com · ~/.claude]");
    panel.await_row("[5-hour limit: 42% used · resets ");
    panel.await_row("[Your budget: 100% left · 0 / 20 points]");

    sandbox.type_prompts("today", 3, 0);
    panel.open();
    panel.await_row("[Your budget: 70% left · 6 / 20 points]");
    assert_eq!(panel.tooltip(), "No session is running · Your budget: 70% left");

    for (row, command) in [("Open the card", "card"), ("Open the dashboard", "dashboard")] {
        panel.click(panel.await_row(row));
        wait::until("the browser", || sandbox.read("opened").ends_with('\n'));
        assert_eq!(
            sandbox.follow_redirect(sandbox.read("opened").strip_prefix(":7 ").unwrap()),
            sandbox.headsup(&[command, "--no-open"]).trim()
        );
        fs::remove_file(sandbox.home.join("opened")).unwrap();
    }
    assert!(panel.rows().iter().all(|(_, label)| !label.contains("token")));

    sandbox.headsup(&["tray", "stop"]);
    sandbox.headsup(&["tray", "--lang", "zh"]);
    panel.await_row("[今日精力：剩余 70% · 6 / 20 点]");
}

#[test]
fn one_tray_outlives_the_daemon_and_the_panel_until_it_is_quit() {
    let mut sandbox = Sandbox::new();
    let _bus = bus(&mut sandbox);
    let starting = [0; 4]
        .map(|_| sandbox.command(HEADSUP).arg("tray").stdout(Stdio::piped()).spawn().unwrap());
    let said = starting.map(|it| Ran::from(it.wait_with_output().unwrap()).success());
    let tray = pid(&sandbox).unwrap();
    assert!(said.iter().all(|said| said.contains(&format!("(pid {tray})"))), "{said:?}");
    assert_eq!(said.iter().filter(|said| said.contains("No panel")).count(), 1, "{said:?}");
    assert!(sandbox.run(&["tray", "run"]).failure().contains("a tray is already running"));

    let panel = Panel::start(&sandbox);
    panel.await_row(DOWN);
    let daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("Stop");
    panel.await_row("[✓ api · done]");
    drop(daemon);
    panel.await_row(DOWN);
    assert!(panel.rows().iter().all(|(_, label)| !label.contains("api")));
    panel.click(panel.await_row("Start the daemon"));
    panel.await_row("[✓ api · done]");
    assert_eq!(panel.registrations(), 1);

    drop(panel);
    let panel = Panel::start(&sandbox);
    assert_eq!(pid(&sandbox), Some(tray));
    panel.click(panel.await_row("Quit"));
    wait::until("the tray to go", || !panel.is_showing() && pid(&sandbox).is_none());
    assert_eq!(sandbox.headsup(&["tray", "stop"]), "The tray was not running.\n");
}

#[test]
fn it_starts_with_the_daemon_only_if_asked_and_uninstall_stops_it() {
    let mut sandbox = Sandbox::new();
    let _bus = bus(&mut sandbox);
    let panel = Panel::start(&sandbox);
    let _daemon = sandbox.daemon();
    sandbox.next_heartbeat();
    assert_eq!(pid(&sandbox), None);
    sandbox.configure("tray.start_with_daemon = true");
    panel.await_row(EMPTY);
    assert_eq!(sandbox.headsup(&["tray", "stop"]), "The tray has stopped.\n");
    wait::until("the icon to go", || !panel.is_showing());

    sandbox.headsup(&["restart"]);
    wait::until_eq(|| panel.registrations(), 2);
    assert!(sandbox.headsup(&["uninstall", "--yes"]).contains("stop the tray"));
    wait::until("the icon to go", || !panel.is_showing());
    assert!(!sandbox.state("tray.lock").exists());
}

#[test]
fn a_service_starts_it_in_a_scope_of_its_own() {
    let mut sandbox = Sandbox::new();
    let _bus = bus(&mut sandbox);
    sandbox.stand_in("systemd-run", r#"echo "$1 $2" >"$HOME/scoped"; shift 5; exec "$@""#);
    sandbox.configure("tray.start_with_daemon = true");
    sandbox.write(sandbox.state("service"), "");
    sandbox.env.insert("INVOCATION_ID", "1".into());
    let (panel, _daemon) = (Panel::start(&sandbox), sandbox.daemon());
    panel.await_row(EMPTY);
    assert_eq!(sandbox.read("scoped"), "--user --scope\n");
}

#[test]
fn it_needs_a_desktop_and_ends_with_it() {
    let mut sandbox = Sandbox::new();
    let refusal = "headsup: cannot show the tray: there is no desktop session\n";
    assert_eq!(sandbox.run(&["tray"]).failure(), refusal);
    let bus = bus(&mut sandbox);
    sandbox.headsup(&["tray"]);
    assert!(pid(&sandbox).is_some());
    drop(bus);
    wait::until_eq(|| pid(&sandbox), None);
}

#[test]
fn it_takes_up_a_new_program_when_the_daemon_does() {
    let mut sandbox = Sandbox::new();
    let _bus = bus(&mut sandbox);
    let (panel, installed) = (Panel::start(&sandbox), sandbox.scratch("bin/headsup"));
    let install = |name: &str| {
        // By another process, so that no fork of this one holds the file open for writing.
        let mut copy = sandbox.command("install");
        let staged = sandbox.scratch("staged");
        copy.arg(Path::new(HEADSUP).with_file_name(name)).arg(&staged);
        assert!(copy.status().unwrap().success());
        // At once, as `cargo install` does it.
        fs::rename(staged, installed.with_file_name(name)).unwrap();
    };
    ["headsup", "headsup-notifier"].into_iter().for_each(install);
    for command in ["start", "tray"] {
        Ran::from(sandbox.command(&installed).arg(command).output().unwrap()).success();
    }
    panel.await_row(EMPTY);
    let tray = pid(&sandbox).unwrap();
    install("headsup");
    wait::until_eq(|| panel.registrations(), 2);
    panel.await_row(EMPTY);
    assert_eq!(fs::read_link(format!("/proc/{tray}/exe")).unwrap(), installed);
}
