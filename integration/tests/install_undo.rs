//! Each step of `install` can be taken back, whatever happens in between.

use std::fs;

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;

const SETTINGS: &str = ".claude/settings.json";
const THEIRS: &str = r#"{"statusLine": {"type": "command", "command": "date"}}"#;
const INSTALL: &[&str] = &["install", "--yes", "--no-service"];
const UNINSTALL: &[&str] = &["uninstall", "--yes"];

#[test]
fn a_step_that_cannot_be_recorded_is_not_taken() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    // `claude --version` runs between reading the record and the first step.
    let record = sandbox.state("install.json");
    sandbox.stand_in("claude", &format!("mkdir -p '{}'; echo 2.1.358", record.display()));
    assert!(sandbox.run(INSTALL).failure().contains("install.json"));
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
}

#[test]
fn an_install_that_is_killed_half_way_can_be_undone() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    sandbox.stand_in("defaults", "kill -9 $PPID");
    assert_eq!(sandbox.run(INSTALL).code, None);
    assert!(sandbox.read(SETTINGS).contains("headsup-statusline"));
    sandbox.headsup(UNINSTALL);
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
}

#[test]
fn the_users_status_line_comes_back_although_the_record_is_damaged() {
    for (files, installs_again) in [
        (&["install.json"][..], false),
        (&["install.json"], true),
        (&["install.json", "install-copy.json"], false),
        (&["install.json", "install-copy.json"], true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, THEIRS);
        sandbox.headsup(INSTALL);
        for file in files {
            sandbox.write(sandbox.state(file), "{\"version\": 1, \"ho");
        }
        if installs_again {
            sandbox.headsup(INSTALL);
        }
        sandbox.headsup(UNINSTALL);
        let [now, before] = [&sandbox.read(SETTINGS), THEIRS].map(serde_json::from_str::<Value>);
        assert_eq!(now.unwrap(), before.unwrap(), "{files:?}");
    }
}

#[test]
fn an_old_backup_brings_back_no_status_line_that_the_user_had_dropped() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json.bak.20200101-000000", THEIRS);
    sandbox.headsup(INSTALL);
    sandbox.write(SETTINGS, sandbox.read(SETTINGS).replacen('{', r#"{"mine": 1,"#, 1));
    sandbox.headsup(UNINSTALL);
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read(SETTINGS)).unwrap(), json!({"mine": 1}));
}

#[test]
fn geminis_comments_are_kept_on_the_way_in_and_out() {
    let text = "\u{feff}// top\r\n{\r\n  \"url\": \"http://a/*b*/\", // beside\r\n  \"hooks\": {\r\n    \
                /* within */\r\n    \"AfterAgent\": [\r\n      // theirs\r\n      \
                {\"hooks\": [{\"command\": \"x\"}]}\r\n    ]\r\n  }\r\n}\r\n";
    for later in ["// top", "// changed since"] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(".gemini/settings.json", text);
        assert!(sandbox.headsup(INSTALL).contains("wire Gemini"));
        let wired = sandbox.read(&file);
        for kept in ["// top\r\n", "http://a/*b*/", "// beside", "/* within */", "// theirs"] {
            assert!(wired.contains(kept), "{wired}");
        }
        assert!(wired.contains("--agent gemini"));
        assert!(sandbox.headsup(INSTALL).contains("nothing changed"));
        sandbox.write(&file, wired.replace("// top", later));
        sandbox.headsup(UNINSTALL);
        assert_eq!(sandbox.read(&file), text.replace("// top", later));
    }
}

#[test]
fn codexs_title_is_set_only_with_consent_and_given_back() {
    let ours = r#"terminal_title = ["activity", "thread-id", "run-state"]"#;
    for (before, expected) in [
        (None, ours),
        (Some("# mine\r\nmodel = 'x'\r\n"), ours),
        (Some("[tui] # mine\nanimations = false\n\n[other]\n"), ours),
        (Some("tui.terminal_title = ['project'] # mine\n"), r#"['project', "thread-id"] # mine"#),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.home.join(".codex/config.toml");
        fs::create_dir(sandbox.home.join(".codex")).unwrap();
        before.map(|text| sandbox.write(&file, text));
        let contents = || fs::read_to_string(&file).ok();
        assert!(sandbox.headsup(&["install", "--no-service"]).contains("tabs get no colour"));
        assert_eq!(contents().as_deref(), before);
        sandbox.headsup(INSTALL);
        assert!(sandbox.read(&file).contains(expected), "{:?}", contents());
        assert!(sandbox.headsup(INSTALL).contains("nothing changed"));
        sandbox.headsup(UNINSTALL);
        assert_eq!(contents().as_deref(), before);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_service_outlasts_a_logout_and_holds_nothing_of_one_login() {
    for lingers_already in [false, true] {
        let sandbox = Sandbox::new();
        let _systemd = sandbox.systemd();
        let script = r#"case $1 in
            show-user) [ -e ~/lingers ] && echo Linger=yes || echo Linger=no ;;
            enable-linger) touch ~/lingers ;;
            disable-linger) rm ~/lingers ;;
        esac"#;
        sandbox.stand_in("loginctl", script);
        lingers_already.then(|| sandbox.write("lingers", ""));
        let lingers = || sandbox.home.join("lingers").exists();
        let install = |login: &str| {
            let bus = ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path=/dev/null,guid={login}"));
            sandbox.run_in(&[bus, ("XDG_VTNR", login.into())], &["install", "--yes"]).success()
        };
        install("1");
        assert!(lingers());
        assert!(install("2").contains("nothing changed"));
        sandbox.headsup(UNINSTALL);
        assert_eq!(lingers(), lingers_already);
    }
}

#[test]
fn comments_that_the_user_has_put_beside_our_toml_lines_stay() {
    for (file, ours) in [
        (".codex/config.toml", "[tui]"),
        (".codex/config.toml", "terminal_title"),
        (".kimi-code/config.toml", "[[hooks]]"),
        (".kimi-code/config.toml", "timeout"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, "model = 'x'\n");
        sandbox.headsup(INSTALL);
        let commented = sandbox.read(file).replacen(ours, &format!("# model = 'y'\n{ours}"), 1);
        sandbox.write(file, commented + "\n[later]\nkey = 1\n");
        sandbox.headsup(UNINSTALL);
        let left = sandbox.read(file);
        let lines = Vec::from_iter(left.lines().filter(|line| !line.is_empty()));
        assert_eq!(lines, ["model = 'x'", "# model = 'y'", "[later]", "key = 1"], "{ours}");
    }
}

#[test]
fn another_agents_file_that_cannot_be_read_stays_on_record_for_the_next_try() {
    for (variable, name) in [("QWEN_HOME", "settings.json"), ("CODEX_HOME", "config.toml")] {
        let sandbox = Sandbox::new();
        let (home, file) = (sandbox.home.join("elsewhere"), format!("elsewhere/{name}"));
        fs::create_dir(&home).unwrap();
        sandbox.run_in(&[(variable, home.display().to_string())], INSTALL).success();
        let wired = sandbox.read(&file);
        sandbox.write(&file, format!(",{wired}"));
        assert!(sandbox.run(UNINSTALL).failure().contains(&file), "{variable}");
        sandbox.write(&file, wired);
        sandbox.headsup(UNINSTALL);
        assert_eq!(sandbox.read(&file), "", "{variable}");
    }
}
