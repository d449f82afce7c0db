//! Files as people and their editors save them. Each gives the clean result, or names the cause.

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;
use crate::support::spending::reply;

const CONFIG: &str = ".config/headsup/config.toml";
const SETTINGS: &str = ".claude/settings.json";
const INSTALL: &[&str] = &["install", "--yes", "--no-service"];

/// `NAME` stands where any script may.
fn as_saved(clean: &str) -> Vec<String> {
    let names =
        ["Zoe\u{308} Müller", "Привет 你好 한글 🙂"].map(|name| clean.replace("NAME", name));
    let mut all = vec![
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replacen('\n', "\r\n", 2),
        format!("\n  {}\n", clean.replace('\n', " \t\n \n")),
        clean.trim_end().to_owned(),
    ];
    all.extend(names);
    all
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn config_toml() {
    let clean = "# NAME\n[colors]\nneeds_input = \"aabbcc\"\n[notifications]\nenabled = false\nafter = \"10m\"\n";
    let typed = "[Colours]\nNeeds-Input = ' #AABBCC '\n[NOTIFICATIONS]\nEnabled = 'False' # off\nafter = 10";
    let sandbox = Sandbox::new();
    for text in as_saved(clean).into_iter().chain([typed.into()]) {
        sandbox.configure(&text);
        sandbox.headsup(&["config", "check"]);
        let (colors, told) =
            (sandbox.json(&["colors", "--json"]), sandbox.json(&["notifications", "--json"]));
        let read = json!([colors["needs_input"], told["enabled"], told["after_seconds"]["done"]]);
        assert_eq!(read, json!(["aabbcc", false, 600.0]), "{text:?}");
    }
    for (bytes, line, cause) in [
        (
            clean.replace("input ", "input\u{a0}").into_bytes(),
            "line 3",
            "an unusual space (U+00A0)",
        ),
        (clean.replace("\"10m\"", "“10m”").into(), "line 6", "a curly quote"),
        (clean.replace("after =", "after ＝").into(), "line 6", "a full-width character"),
        (clean.replace("aabbcc", "aabbcc.").into(), "line 3", "is not a colour"),
        (clean.replace('\n', "\r").into(), "line 1", "carriage return"),
        (utf16(clean), "config.toml", "UTF-8"),
        (b"# Zo\xeb\n".to_vec(), "config.toml", "UTF-8"),
    ] {
        sandbox.write(CONFIG, bytes);
        let said = sandbox.run(&["config", "check"]).failure();
        assert!(said.contains(line) && said.contains(cause), "{said}");
    }
}

#[test]
fn settings_json() {
    let clean = "{\n  \"env\": {\"WHO\": \"NAME\"},\n  \"days\": 3e1\n}\n";
    let json =
        |text: &str| serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).unwrap();
    for text in as_saved(clean).into_iter().chain([clean.replace('\n', "\r")]) {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, &text);
        sandbox.headsup(INSTALL);
        let (before, after) = (json(&text), json(&sandbox.read(SETTINGS)));
        assert!(after["hooks"]["Stop"].is_array(), "{text:?}");
        assert_eq!((&after["env"], &after["days"]), (&before["env"], &before["days"]));
        sandbox.headsup(&["uninstall", "--yes"]);
        assert_eq!(sandbox.read(SETTINGS), text);
    }
    for (bytes, cause) in [
        (clean.replace("3e1", "30,").into_bytes(), "trailing comma at line 4"),
        (format!("// mine\n{clean}").into(), "has a comment at line 1 column 1"),
        (utf16(clean), "UTF-8"),
    ] {
        let sandbox = Sandbox::new();
        let path = sandbox.write(SETTINGS, &bytes);
        let said = sandbox.run(INSTALL).failure();
        assert!(said.contains("settings.json") && said.contains(cause), "{said}");
        assert_eq!(std::fs::read(path).unwrap(), bytes);
    }
}

#[test]
fn the_originals_conf() {
    let import = |text: &str| {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/hooks/headsup-status.conf", text);
        let said = sandbox.headsup(INSTALL);
        let colors = sandbox.json(&["colors", "--json"]);
        (json!([colors["idle"], colors["working"]]), said)
    };
    let clean = "# NAME\nIDLE_COLOR=\"101010\" # NAME\nPROCESS_COLOR=2020aa\n";
    let typed = "export idle_color = '#101010'\nProcess_Color=2020AA";
    for text in as_saved(clean).into_iter().chain([typed.into(), clean.replace('\n', "\r")]) {
        let (colors, said) = import(&text);
        assert_eq!(colors, json!(["101010", "2020aa"]), "{text:?}");
        assert!(!said.contains("not imported"), "{said}");
    }
    let (colors, said) = import(&clean.replace("\"101010\"", "“101010”"));
    assert_eq!(colors, json!(["ffffff", "2020aa"]));
    assert!(said.contains("line 2: \"“101010”\" is not a valid IDLE_COLOR"), "{said}");
}

#[test]
fn a_transcript() {
    const PATH: &str = ".claude/projects/p/Zoë (copy 2).jsonl";
    let replies =
        [("a", 1), ("b", 20), ("c", 300)].map(|(id, it)| reply(id, "2026-01-01T10:00:00Z", it));
    let clean =
        replies.iter().map(|it| format!("{it}\n").replace("api", "NAME")).collect::<String>();
    let retyped = [
        clean.replace("\":", "\": "),
        clean.replace(":300", ":\"300\"").replace(":20}", ":2.0e1}"),
        clean.replace("T10:00:00Z", " 15:30:00+0530"),
    ];
    for text in as_saved(&clean).into_iter().chain(retyped) {
        let sandbox = Sandbox::new();
        sandbox.write(PATH, &text);
        assert_eq!(sandbox.output_tokens(), 321, "{text:?}");
    }
    for text in
        [clean.replace('\n', "\r"), json!(replies).to_string(), format!("{:#}\n", replies[0])]
    {
        let sandbox = Sandbox::new();
        sandbox.write(PATH, &text);
        let said = sandbox.run(&["usage", "daily"]).stderr;
        assert!(
            said.contains("(copy 2).jsonl: it does not have one JSON object on each line"),
            "{said}"
        );
        sandbox.write(PATH, &clean);
        assert_eq!(sandbox.output_tokens(), 321);
    }
}
