//! Reading and naming panes, and clicks on a page whose cards come and go.

use serde_json::json;

use super::browser::{Browser, pane};
use crate::support::sandbox::Sandbox;

#[test]
fn a_pane_opens_at_a_readable_size_and_emoji_keep_their_columns() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    let lines = ["ab", "❤\u{fe0f}", "👍🏽", "👩\u{200d}💻"]
        .map(|it| format!(r"{it}\033[9G\033[1m|\033[0m\n"));
    tmux.play("%0", &format!("printf '{}'", lines.concat()));
    let _daemon = sandbox.daemon();
    let phone = json!({"viewport": {"width": 390, "height": 800}, "hasTouch": true});
    browser.open(&sandbox.dashboard(&tmux.env("%0")).url, phone);
    browser.see(".screen text.b >> nth=3");
    let columns = "[...document.querySelectorAll('text.b')].map((it) => it.getAttribute('x'))";
    assert_eq!(browser.evaluate(columns), json!(["85", "85", "85", "85"]));

    for way in ["tap", "click", "key"] {
        match way {
            "key" => browser.press("z"),
            _ => drop(browser.on(".enlarge", way)),
        }
        let height = browser.on(".enlarged text", "boundingBox")["height"].as_f64().unwrap();
        assert!(height >= 13.0, "{way}: {height}");
        tmux.play("%0", &format!("echo by {way}"));
        browser.see(&format!(".enlarged text:text('by {way}')"));
        browser.press("Escape");
        browser.see(".go:focus");
    }
}

#[test]
fn names_stay_as_they_were_typed_and_a_refused_one_can_be_corrected() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["new-session", "-d", "-s", "other", "sleep 3600"]);
    let _daemon = sandbox.daemon();
    browser.open(&sandbox.dashboard(&tmux.env("%0")).url, json!({}));
    let rename = |browser: &mut Browser, area: &str| {
        browser.call(json!(["on", area, "click", {"button": "right"}]));
        browser.press("r");
    };

    for name in [tmux.format("%0", "#{host}"), "server logs".into()] {
        rename(&mut browser, &pane("%0"));
        browser.enter_name(&name);
        browser.await_texts(&format!("{} .name", pane("%0")), &[&name]);
    }
    tmux.play("%0", r"printf '\033]2;~/scratch\007titled'");
    browser.see(".screen :text('titled')");
    browser.await_texts(&format!("{} .name", pane("%0")), &["server logs"]);

    rename(&mut browser, ".window > header");
    browser.submit_name("other");
    browser.await_texts("dialog .refusal", &["another tmux session has that name"]);
    assert_eq!(browser.on("dialog input", "inputValue"), "other");
    browser.on("dialog input", "selectText");
    let name = r"a\b $HOME";
    browser.enter_name(name);
    rename(&mut browser, ".window:has([data-id='%0']) .tab > header");
    browser.enter_name(name);
    browser.await_texts(".window:has([data-id='%0']) :is(h2, h3)", &[name, name]);
}

#[test]
fn new_hidden_and_covered_panes_can_be_found() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    let covered = tmux.split("%0");
    tmux.run(&["resize-pane", "-Z", "-t", "%0"]);
    let _client = tmux.attach();
    let folder = sandbox.write("current/file", "").parent().unwrap().canonicalize().unwrap();
    tmux.run(&["new-session", "-d", "-s", "other", "-c", folder.to_str().unwrap(), "sleep 3600"]);
    (0..3).for_each(|_| drop(tmux.run(&["new-window", "-d", "-t", "other:", "-c/", "sleep 3600"])));
    let agent = sandbox.agent("api", tmux.env(&covered));
    let _daemon = sandbox.daemon();
    let phone = json!({"viewport": {"width": 390, "height": 600}});
    browser.open(&sandbox.dashboard(&tmux.env("%0")).url, phone);
    agent.hooks("UserPromptSubmit PermissionRequest");
    browser.see(".tab[data-state=needs_input]:has([data-id='%0'])");

    browser.on(".new-tab >> nth=1", "focus");
    browser.press("Enter Enter");
    browser.see(&format!("{} .go:focus", pane("%6")));
    assert!(browser.on(&pane("%6"), "boundingBox")["y"].as_f64().unwrap() < 600.0);
    tmux.await_format("%6", "#{pane_current_path}", folder.to_str().unwrap());

    browser.press("h");
    browser.see(&format!("{} .go:focus", pane("%5")));
    browser.on(".window >> nth=1 >> .more", "focus");
    browser.press("Enter h");
    browser.see(&format!("{} .go:focus", pane("%0")));
    browser.on("#hidden", "focus");
    browser.press("Enter ArrowDown Enter");
    browser.see(&format!("{} .go:focus", pane("%6")));
}

#[test]
fn cards_that_come_and_go_move_no_click() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    let long = "a-project-whose-name-is-too-long-for-one-line-of-any-card-on-a-phone";
    let [first, second, third] =
        ["first", "second", long].map(|it| sandbox.agent(it, tmux.env(&tmux.new_window())));
    let _daemon = sandbox.daemon();
    browser.open(
        &sandbox.dashboard(&Vec::new()).url,
        json!({"viewport": {"width": 390, "height": 800}}),
    );
    [&first, &second].iter().for_each(|agent| agent.hooks("UserPromptSubmit Stop"));
    browser.await_texts("#needs .card b", &["first", "second"]);
    browser.see(".pane");
    // The page's clock stands still from here, so that no step depends on the machine's speed.
    browser.evaluate("window.clock = 1e9, performance.now = () => clock, 0");
    browser.evaluate(
        "window.clicked = [], document.addEventListener('click', (event) => {
        clicked.push(event.target.closest('.card')?.querySelector('b').textContent);
        event.stopPropagation();
    }, true)",
    );

    let [x, y] = browser.point_at("#needs .card");
    let top = browser.on(".pane", "boundingBox")["y"].clone();
    first.hooks("UserPromptSubmit");
    third.hooks("UserPromptSubmit PermissionRequest");
    browser.await_texts("#needs [inert] b", &["first"]);
    browser.await_texts("#needs .card b", &["first", "second", long]);
    assert_eq!(browser.on(".pane", "boundingBox")["y"], top);
    browser.call(json!(["mouse", "click", x, y]));

    // Once the pointer has rested the list moves, and what comes under it is deaf at first.
    browser.evaluate("clock += 2000");
    browser.await_texts("#needs .card b", &[long, "second"]);
    browser.call(json!(["mouse", "click", x, y]));
    assert_eq!(browser.evaluate("clicked.filter(Boolean)"), json!([]));
    browser.evaluate("clock += 2000");
    browser.call(json!(["mouse", "click", x, y]));
    assert_eq!(browser.evaluate("clicked.filter(Boolean)"), json!([long]));
    let is_cut = "[...document.querySelectorAll('#needs .card > *')].some((it) => it.scrollWidth > it.clientWidth)";
    assert_eq!(browser.evaluate(is_cut), false);
}
