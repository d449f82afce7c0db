//! Windows through WSL, with scripts in place of Windows's programs.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::histories::typed;
use crate::support::pty::Pty;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, reply};
use crate::support::wait;

const NOTIFIER: &str = "headsup-notifier.exe";

/// With the user's folder in Windows, which is known only by asking.
fn wsl() -> (Sandbox, PathBuf) {
    let mut sandbox = Sandbox::at_noon();
    sandbox.env.insert("WSL_DISTRO_NAME", "Debian".into());
    let home = sandbox.scratch("c/Users/Zoë Li");
    fs::create_dir_all(&home).unwrap();
    sandbox.stand_in("powershell.exe", "exit 1");
    sandbox
        .stand_in("cmd.exe", r"printf '%s\r\n' 'USERPROFILE=C:\Users\Zoë Li' | iconv -t UTF-16LE");
    let drive = sandbox.scratch("c");
    sandbox.stand_in(
        "wslpath",
        &format!(r#"printf '{}%s\n' "${{2#C:}}" | tr '\\' /"#, drive.display()),
    );
    (sandbox, home)
}

#[test]
fn a_toast_comes_from_the_windows_notifier_and_its_click_goes_to_the_pane() {
    let (sandbox, _) = wsl();
    let notifier = r#"read -r post; printf '%s\n' "$post" >"$HOME/posted"
        id=${post#*\"id\":\"}; id=${id%%\"*}
        echo "{\"id\": \"$id\", \"error\": null}"; echo "{\"clicked\": \"${id#session-}\"}"; cat >/dev/null"#;
    sandbox.stand_in(NOTIFIER, notifier);
    sandbox.configure("notifications.after = 0");
    let tmux = sandbox.tmux("tmux");
    let (pane, _other, _client) = (tmux.new_window(), tmux.new_window(), tmux.attach());
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("api", tmux.env(&pane)));
    assert_ne!(tmux.format("main", "#{pane_id}"), pane);
    agent.hooks("UserPromptSubmit Stop");
    tmux.await_format("main", "#{pane_id}", &pane);
    assert!(sandbox.read("posted").contains(r#""title":"api"#));
}

#[test]
fn without_the_notifier_powershell_gets_the_text_as_data() {
    let (mut sandbox, _) = wsl();
    sandbox.stand_in("powershell.exe", r#"printf %s "$*" >"$HOME/script"; cat >"$HOME/toast""#);
    sandbox.configure("notifications.after = 0");
    let (daemon, agent) = (sandbox.daemon(), sandbox.agent("'$(evil)<é>", vec![]));
    agent.hooks("UserPromptSubmit Stop");
    wait::until("the toast", || sandbox.read("toast").ends_with("</toast>"));
    assert!(sandbox.read("toast").contains("<text>'$(evil)&#60;&#233;&#62;</text>"));
    assert!(!sandbox.read("script").contains("evil") && !sandbox.read("script").contains('"'));
    assert!(sandbox.headsup(&["notifications", "test"]).contains("PowerShell"));

    drop(agent);
    drop(daemon);
    sandbox.env.remove("WSL_DISTRO_NAME");
    sandbox.run(&["notifications", "test"]).failure();
}

#[test]
fn install_finds_the_notifier_and_the_tray_and_the_orb_use_it() {
    let (sandbox, _) = wsl();
    let install = || {
        let ran = sandbox.run(&["install", "--yes", "--no-service"]);
        ran.stderr.clone() + &ran.success()
    };
    let diagnosis = || sandbox.run(&["diagnose"]).failure();
    for said in [install(), diagnosis()] {
        assert!(
            said.contains("headsup-notifier.exe is neither beside headsup nor on PATH"),
            "{said}"
        );
    }
    let notifier =
        r#"echo "$1" >>"$HOME/modes"; echo '{"ready": {"has_panel": true}}'; cat >/dev/null"#;
    let path = sandbox.stand_in(NOTIFIER, notifier).display().to_string();
    for said in [install(), diagnosis()] {
        assert!(said.contains(&path), "{said}");
    }
    sandbox.headsup(&["tray"]);
    sandbox.headsup(&["orb"]);
    let said = sandbox.headsup(&["uninstall", "--yes"]);
    assert!(said.contains("stop the tray") && said.contains("stop the orb"), "{said}");
    assert_eq!(sandbox.read("modes"), "tray\norb\nforget\n");
}

#[test]
fn windows_terminal_gets_the_colour_and_progress_and_its_tab_is_found_by_a_title() {
    let (sandbox, _) = wsl();
    let (_daemon, tty) = (sandbox.daemon(), Pty::open());
    let agent = sandbox.agent_on("api", vec![("WT_SESSION", "5720ee6d".into())], tty.stdio());
    agent.hooks("UserPromptSubmit");
    tty.await_text("\x1b]4;264;rgb:3a/82/f5\x07\x1b]9;4;3\x07");
    agent.hooks("PermissionRequest");
    tty.await_text("\x1b]4;264;rgb:e6/7e/22\x07\x1b]9;4;4;100\x07");

    assert!(sandbox.run(&["focus", "api"]).failure().contains("cannot list the tabs"));
    let listing = r#"printf 'ready\r\n'; read -r title; printf %s "$title" >"$HOME/sought""#;
    sandbox.stand_in("powershell.exe", listing);
    assert!(sandbox.run(&["focus", "api"]).failure().contains("shows no tab"));
    tty.await_text(&format!("\x1b]0;{}\x07\x1b]0;\x07", sandbox.read("sought")));
    sandbox.stand_in("powershell.exe", &format!(r"{listing}; printf 'bWluZQ==\r\n'"));
    sandbox.headsup(&["focus", "api"]);
    tty.await_text(&format!("\x1b]0;{}\x07\x1b]0;mine\x07", sandbox.read("sought")));

    drop(agent);
    tty.await_text("\x1b]104;264\x07\x1b]9;4;0\x07");
}

#[test]
fn the_histories_of_windows_count_also_while_codex_holds_its_database() {
    let (mut sandbox, home) = wsl();
    let lines = format!("{}\n{}\n", typed("p", 5, "hi"), reply("r", &minutes_ago(4), 700));
    sandbox.write(home.join(".claude/projects/C--api/s.jsonl"), lines);
    sandbox.spend("here", &[reply("own", &minutes_ago(4), 50)]);
    // WSL can share neither the locks nor the memory of a database that Windows has open.
    let codex = sandbox.database(home.join(".codex/thread_history_1.sqlite"));
    let tables = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
        CREATE TABLE thread_items (thread_id, item_id, created_at_ms, item_json, item_type)";
    codex.execute_batch(tables).unwrap();
    let type_in = |id: &str| {
        let row =
            r#"INSERT INTO thread_items VALUES ('t', ?, ?, '{"clientId": "c"}', 'userMessage')"#;
        codex.execute(row, (id, now() * 1000 - 5000)).unwrap();
    };
    let prompts = |sandbox: &Sandbox| -> Value {
        ["claude", "codex"].iter().map(|it| sandbox.share(it)["prompts_today"].clone()).collect()
    };
    type_in("one");
    assert_eq!(prompts(&sandbox).to_string(), "[1,1]");
    type_in("two");
    let log = || fs::read(home.join(".codex/thread_history_1.sqlite-wal")).unwrap();
    let before = log();
    assert_eq!(prompts(&sandbox).to_string(), "[1,2]");
    assert!(log() == before && fs::read_dir(home.join(".codex")).unwrap().count() == 2);
    assert_eq!(sandbox.output_tokens(), 750);

    sandbox.stand_in("cmd.exe", "exit 1");
    let apps = home.join("AppData/Local/Microsoft/WindowsApps");
    sandbox.env.get_mut("PATH").unwrap().push(format!(":{}/", apps.display()));
    let said = sandbox.run(&["diagnose"]).failure();
    for (agent, folder) in [("Claude Code", ".claude"), ("Codex", ".codex")] {
        let place = home.join(folder).display().to_string();
        let line = format!("{agent} on Windows ({place}) is counted, but has no live state");
        assert_eq!(said.matches(&line).count(), 1, "{said}");
    }
    sandbox.env.remove("WSL_DISTRO_NAME");
    assert!(!sandbox.run(&["diagnose"]).failure().contains("Windows"));
}
