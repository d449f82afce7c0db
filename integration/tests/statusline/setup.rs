//! `headsup statusline`, and the status line's part in `install` and `uninstall`.

use serde_json::{Value, json};

use crate::support::pty::Pty;
use crate::support::sandbox::{HEADSUP, Running, Sandbox};
use crate::support::spending::STATUSLINE;
use crate::support::wait;

const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = ".config/headsup/config.toml";
const INSTALL: &[&str] = &["install", "--yes", "--no-service"];

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(SETTINGS)).unwrap()
}

fn with_statusline(command: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let text = json!({"statusLine": {"type": "command", "command": command, "padding": 1}});
    sandbox.write(SETTINGS, text.to_string());
    (sandbox, text.to_string())
}

#[test]
fn anothers_status_line_is_replaced_only_on_a_yes_and_comes_back() {
    let (sandbox, theirs) = with_statusline("npx ccstatusline");
    let ran = sandbox.run(&["install", "--no-service"]);
    assert!((ran.stdout + &ran.stderr).contains("the status line from cc-statusline stays"));
    assert_eq!(settings(&sandbox)["statusLine"]["command"], "npx ccstatusline");

    sandbox.headsup(INSTALL);
    let ours = json!({"type": "command", "command": STATUSLINE, "refreshInterval": 3});
    assert_eq!(settings(&sandbox)["statusLine"], ours);
    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(sandbox.read(SETTINGS), theirs);
}

#[test]
fn it_comes_back_also_after_other_edits_and_installs() {
    let (sandbox, theirs) = with_statusline("date");
    sandbox.headsup(INSTALL);
    let mut edited = settings(&sandbox);
    edited["hooks"] = json!({});
    edited["statusLine"]["refreshInterval"] = json!(9);
    sandbox.write(SETTINGS, edited.to_string());
    sandbox.headsup(INSTALL);
    assert_eq!(settings(&sandbox)["statusLine"]["refreshInterval"], 9);
    sandbox.headsup(&["uninstall", "--yes"]);
    let theirs: Value = serde_json::from_str(&theirs).unwrap();
    assert_eq!(settings(&sandbox)["statusLine"], theirs["statusLine"]);
}

#[test]
fn a_command_built_around_ours_is_never_touched() {
    let (sandbox, theirs) = with_statusline(&format!("date; {STATUSLINE}"));
    sandbox.headsup(INSTALL);
    assert!(sandbox.headsup(&["uninstall", "--yes"]).contains("your own status line"));
    assert_eq!(sandbox.read(SETTINGS), theirs);
}

#[test]
fn the_originals_bar_is_replaced_unasked_and_its_limits_move_in() {
    let (sandbox, _) = with_statusline("\"$HOME/.claude/hooks/headsup-context-bar.sh\"");
    sandbox.write(
        ".claude/hooks/headsup-status.conf",
        "WARN_AT=60 # yellow\nDANGER_AT=80\nHEADSUP_SESSION_LIMIT=5000\nHEADSUP_WEEK_LIMIT=9000\n",
    );
    sandbox.headsup(&["install", "--no-service"]);
    assert_eq!(settings(&sandbox)["statusLine"]["command"], STATUSLINE);
    for line in ["warn_at = 60", "danger_at = 80", "session_limit = 5000", "week_limit = 9000"] {
        assert!(sandbox.read(CONFIG).lines().any(|it| it == line), "{line}");
    }
}

#[test]
fn claude_huds_settings_move_in_unless_they_are_set_here() {
    let (sandbox, _) = with_statusline("node ~/.claude/plugins/cache/claude-hud/dist/index.js");
    let hud = json!({
        "language": "zh", "pathLevels": 2, "lineLayout": "compact", "colors": {"critical": 196},
        "gitStatus": {"showAheadBehind": false, "showFileStats": false},
        "display": {"showUsage": false, "showTodos": true, "showContextBar": false},
    });
    sandbox.write(".claude/plugins/claude-hud/config.json", format!("\u{feff}{hud}\r\n"));
    sandbox.configure("[statusline]\nlanguage = 'en'\n");
    sandbox.headsup(INSTALL);
    assert_eq!(
        sandbox.headsup(&["statusline", "preview"]),
        "Opus 5 high │ code/storefront │ ⎇ main* │ context 38% │ 2 waiting: api, web\n\
         ▸ Fixing the token refresh (2/5)\n"
    );
    assert!(sandbox.read(CONFIG).contains("danger = \"196\""));
}

#[test]
fn a_section_that_comes_again_is_read_and_edited_as_one() {
    let sandbox = Sandbox::new();
    let text = |last| {
        format!("[statusline]\nascii = true\n[tab]\n[ statusline ] # again\n[statusline]\n{last}\n")
    };
    sandbox.configure(&text("preset = \"full\""));
    let shown = sandbox.headsup(&["statusline", "configure", "--preset", "minimal"]);
    assert!(shown.contains("storefront | git:main"), "{shown}");
    assert_eq!(sandbox.read(CONFIG), text("preset = \"minimal\""));

    for (last, problem) in [("preset = 3", "line 6: statusline.preset"), ("ascii = false", "twice")]
    {
        sandbox.configure(&text(last));
        let refusal = sandbox.run(&["config", "check"]).failure();
        assert!(refusal.contains(problem), "{refusal}");
    }
}

#[test]
fn configure_asks_nothing_that_it_could_not_save() {
    let (sandbox, pty) = (Sandbox::new(), Pty::open());
    sandbox.configure("statusline.lines = [['gti']]");
    let mut command = sandbox.command(HEADSUP);
    let _asking = Running(pty.control(command.args(["statusline", "configure"])).spawn().unwrap());
    pty.await_text("mend that first");
}

#[test]
fn configure_asks_and_keeps_manual_settings() {
    let (sandbox, pty) = (Sandbox::new(), Pty::open());
    let manual = "[statusline]\nwarn_at = 30 # early\n";
    sandbox.configure(manual);
    assert!(sandbox.run(&["statusline", "configure"]).failure().contains("--preset"));

    let mut command = sandbox.command(HEADSUP);
    let _asking = Running(pty.control(command.args(["statusline", "configure"])).spawn().unwrap());
    pty.type_in("huge\nMinimal\n\n\ny\n");
    wait::until_eq(
        || sandbox.read(CONFIG),
        format!("{manual}preset = \"minimal\"\nascii = true\n"),
    );
    assert_eq!(
        sandbox.headsup(&["statusline", "preview", "--columns", "70"]),
        "Opus 5 high | storefront | git:main* ^2 | context ####------ 38%\n"
    );
    let classic = sandbox.headsup(&["statusline", "preview", "classic", "--columns", "160"]);
    let warned = "you@example.com  claude-opus-5  Context: ####------ 38% !  Session: ";
    assert!(classic.starts_with(warned), "{classic}");
}
