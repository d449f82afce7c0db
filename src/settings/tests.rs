use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::domain::State;
use crate::platform::paths::Paths;

fn settings(text: &str) -> Settings {
    let loaded = Loaded::parse(text.into()).unwrap();
    assert_eq!(loaded.unknown, []);
    loaded.settings
}

fn problem(text: &str) -> String {
    Loaded::parse(text.into()).unwrap_err().to_string()
}

#[test]
fn the_template_changes_nothing_and_shows_the_true_defaults() {
    assert_eq!(settings(TEMPLATE), Settings::default());
    // Defaults are commented out as `#key = value`; prose and examples have a space after `#`.
    let uncomment = |line: &'static str| {
        line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(line)
    };
    let shown = settings(&TEMPLATE.lines().map(uncomment).collect::<Vec<_>>().join("\n"));
    assert_eq!(shown.palette(), Settings::default().palette());
    assert_eq!(Settings { colors: Colors::default(), ..shown }, Settings::default());
}

#[test]
fn files_as_people_type_them_read_alike() {
    let clean = settings("[colors]\nneeds_input = \"aabbcc\"\n");
    for text in [
        "\u{feff}[colors]\r\n\r\nneeds_input = \"#AABBCC\"\r\n",
        "[Colours]\n  Needs-Input = ' #abc '",
        "colors.NEEDS_INPUT = \"aabbcc\"",
        "[colors]\nneeds_input = 'abc'\n[colours]",
    ] {
        assert_eq!(settings(text), clean, "{text:?}");
    }
}

#[test]
fn a_bad_value_is_named_by_key_and_line() {
    for (text, start) in [
        (
            "# note\n[colors]\nworking = \"blue\"",
            "config.toml line 3: colors.working: \"blue\" is not",
        ),
        ("[Tab]\n\nAttention = \"maybe\"", "config.toml line 3: tab.attention: expected a boolean"),
        ("[tab]\nbadge = \"{nope}\"", "config.toml line 2: tab.badge: {nope} is not one of"),
        ("[colors]\nidle = #ffffff", "config.toml line 2: idle: "),
        (
            "[[projects]]\npath = 'a'\n[[projects]]\npath = '['",
            "config.toml line 4: projects[1].path: ",
        ),
        (
            "[colors]\nidle = 'abc'\n[colours]\nIdle = 'abc'",
            "config.toml line 4: colors.idle: this is set twice",
        ),
        ("dashboard.short_task = 3", "config.toml line 1: dashboard.short_task: this needs a unit"),
        ("telemetry.endpoint = 'localhost:4318'", "config.toml line 1: telemetry.endpoint: write"),
        ("[notifications]\nafter = -1", "config.toml line 2: notifications.after: "),
    ] {
        assert!(problem(text).starts_with(start), "{}", problem(text));
    }
}

#[test]
fn a_message_holds_nothing_that_a_terminal_would_obey() {
    assert!(problem("a \x1b[2J = 1").starts_with("config.toml line 1: a [2J: "));
}

#[test]
fn an_unknown_key_is_reported_and_the_rest_applies() {
    let loaded = Loaded::parse("[colors]\nidle = '000'\nworkng = '111'".into()).unwrap();
    assert_eq!(loaded.settings.colors.of(State::Idle), Color([0, 0, 0]));
    assert_eq!(loaded.unknown[0].to_string(), "config.toml line 3: colors.workng: no such setting");
    let pasted = Loaded::parse("[tab]\n[tray]\n[tab]\nbadg = 1".into()).unwrap();
    assert_eq!(pasted.unknown[0].to_string(), "config.toml line 4: tab.badg: no such setting");
}

#[test]
fn a_language_is_named_by_any_of_its_tags() {
    assert_eq!(settings("statusline.language = 'zh-CN'"), settings("statusline.language = 'zh'"));
}

#[test]
fn an_edit_finds_the_key_in_any_spelling_and_keeps_the_comments() {
    let dir = tempfile::tempdir().unwrap();
    let paths = Paths::all_in(dir.path());
    let before = "[colors]\n# Mine\nidle = '111' # dark\n[colours]\nError = '222'\n";
    std::fs::write(paths.config_file(), before).unwrap();
    let mut editor = Editor::open(&paths).unwrap();
    editor.set("colors", "idle", None).unwrap();
    editor.set("colors", "error", Some("333".into())).unwrap();
    editor.save(&paths).unwrap();
    let after = "[colors]\n# Mine\n[colours]\nError = \"333\"\n";
    assert_eq!(std::fs::read_to_string(paths.config_file()).unwrap(), after);
}

#[test]
fn a_new_section_goes_below_the_comments_of_the_last() {
    let dir = tempfile::tempdir().unwrap();
    let paths = Paths::all_in(dir.path());
    std::fs::write(paths.config_file(), "[notifications]\n#after = '30s'\n").unwrap();
    let mut editor = Editor::open(&paths).unwrap();
    editor.set("colors", "error", Some("333".into())).unwrap();
    editor.set("tab", "badge", None).unwrap();
    editor.save(&paths).unwrap();
    let after = "[notifications]\n#after = '30s'\n\n[colors]\nerror = \"333\"\n";
    assert_eq!(std::fs::read_to_string(paths.config_file()).unwrap(), after);
}

#[test]
fn projects_match_by_glob_home_or_name() {
    let settings = settings(
        "[[projects]]\npath = '*/api-server*'\ncolors.working = '111111'\n\
         [[projects]]\npath = '~/src/*'\ncolors = { working = '222222', done = '333333' }\n\
         [[projects]]\npath = 'web'\ncolors.working = '444444'",
    );
    let color = |state, dir| settings.color(state, Path::new(dir), Path::new("/h")).to_string();
    assert_eq!(color(State::Working, "/h/src/api-server-2/src"), "111111");
    assert_eq!(color(State::Done, "/h/src/api-server"), "333333");
    assert_eq!(color(State::Working, "/h/src/x"), "222222");
    assert_eq!(color(State::Working, "/srv/web/src"), "444444");
    assert_eq!(color(State::Working, "/srv/webby"), "3a82f5");
}

#[test]
fn durations_take_units_or_bare_minutes() {
    for (text, seconds) in
        [("0", 0), ("10", 600), ("0.5", 30), ("90s", 90), ("5M", 300), ("1h 30 min", 5400)]
    {
        assert_eq!(text.parse(), Ok(Span(Duration::from_secs(seconds))), "{text}");
    }
}

#[test]
fn a_value_that_looks_like_a_placeholder_stays() {
    let values = TemplateValues { agent: "Claude", name: "{state}", ..Default::default() };
    assert_eq!(Tab::default().title.render(&values).unwrap(), "Claude · {state}");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn colours_survive_printing(rgb: [u8; 3]) {
        prop_assert_eq!(Color(rgb).to_string().parse(), Ok(Color(rgb)));
    }

    #[test]
    fn a_refusal_always_names_a_line(value in "[ -~é]{0,12}") {
        if let Err(problem) = Loaded::parse(format!("[colors]\nidle = {value}")) {
            prop_assert!(problem.to_string().starts_with("config.toml line 2"), "{}", problem);
        }
    }
}

#[test]
fn a_section_within_another_may_come_twice_too() {
    let keys = ["model = 'red'", "git = 'blue'"];
    let [once, twice] = ["\n", "\n[statusline.colors]\n"].map(|between| {
        Loaded::parse(format!("[statusline.colors]\n{}", keys.join(between))).unwrap()
    });
    assert_eq!((twice.settings, twice.unknown), (once.settings, Vec::new()));
}
