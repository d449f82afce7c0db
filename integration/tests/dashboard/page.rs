//! The page in Chromium, against the real daemon with real tmux and with the iTerm2 stand-in.

use serde_json::json;

use super::browser::{Browser, pane};
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

const MARKUP: &str = r#"<img src=x onerror="alert(1)">"#;

#[test]
fn tmux_is_mirrored_and_answers_the_pointer() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["split-window", "-dh", "-l", "24", "sleep 3600"]);
    tmux.play(
        "%0",
        &format!(r"printf '\033[38;2;1;2;3m日本語\033[0m|\nabcdef\033[1m|\033[0m\n{MARKUP}'"),
    );
    let [api, web] =
        [("api", "%0"), ("web", "%1")].map(|(name, id)| sandbox.agent(name, tmux.env(id)));
    let _daemon = sandbox.daemon();
    browser.open(&sandbox.dashboard(&tmux.env("%0")).url, json!({}));

    browser.await_texts(".screen text[fill='#010203']", &["日", "本", "語"]);
    let [after_wide, after_narrow] = [0, 1].map(|n| {
        browser.on(&format!(".screen text:text-is('|') >> nth={n}"), "boundingBox")["x"]
            .as_f64()
            .unwrap()
    });
    assert!((after_wide - after_narrow).abs() < 1.0, "{after_wide} and {after_narrow}");
    assert_eq!(browser.place(&pane("%1"), ".splits"), [75, 0, 25, 100]);

    api.hooks("UserPromptSubmit");
    browser.await_texts(".badge b", &["Running"]);
    api.hooks("Stop");
    web.hooks("UserPromptSubmit PermissionRequest");
    browser.await_texts("#needs .request", &["Wants permission to use Bash", "Has finished"]);
    browser.await_texts(".badge b", &["Done", "Needs input"]);
    assert_eq!(browser.evaluate("document.title"), "(2) headsup");
    assert!(
        browser
            .evaluate("decodeURIComponent(favicon.href)")
            .as_str()
            .unwrap()
            .contains(">2</text>")
    );

    browser.on(&pane("%1"), "hover");
    browser.see(&format!(
        "#tooltip:has-text('sleep · pid {}'):has-text('~')",
        tmux.format("%1", "#{pane_pid}")
    ));
    browser.on(&pane("%1"), "dblclick");
    browser.see("#toast :text('Copied %1')");
    assert_eq!(browser.evaluate("navigator.clipboard.readText()"), "%1");
    assert_eq!(tmux.format("%1", "#{pane_active}"), "0");
    browser.click(&pane("%1"));
    tmux.await_format("%1", "#{pane_active}", "1");
    browser.see(&format!("{} .mark", pane("%1")));
    browser.click("#needs .card:has-text('api')");
    tmux.await_format("%0", "#{pane_active}", "1");

    let name = format!("{MARKUP} #(touch ran) #[fg=red] #{{pid}};");
    for (area, format) in [(".window > header", "#S"), (".tab > header", "#W"), (&pane("%0"), "#T")]
    {
        browser.call(json!(["on", area, "click", {"button": "right"}]));
        browser.click(".menu :text('Rename')");
        browser.enter_name(&name);
        tmux.await_format("%0", format, &name);
    }
    browser.await_texts(".window h2, .tab h3, .pane[data-id='%0'] .name", &[&name, &name, &name]);
    browser.await_texts(".screen text:has-text('<img')", &[MARKUP]);
    assert_eq!(browser.evaluate("document.querySelectorAll('main img').length"), 0);
    assert!(!sandbox.home.join("ran").exists());

    let presets = [
        ("Single", "0,0"),
        ("Two rows", "0,0 0,13"),
        ("Two columns", "0,0 51,0"),
        ("2 × 2", "0,0 0,13 51,0 51,13"),
        ("One beside two", "0,0 51,0 51,13"),
    ];
    for (index, (preset, corners)) in (1..).zip(presets) {
        browser.click(".new-tab");
        browser.click(&format!(".menu :text-is('{preset}')"));
        browser.see(&format!(".tab >> nth={index}"));
        let shown =
            tmux.run(&["list-panes", "-t", &format!("@{index}"), "-F#{pane_left},#{pane_top}"]);
        assert_eq!(shown.replace('\n', " "), corners, "{preset}");
    }
}

#[test]
fn iterm2_is_mirrored_and_answers_the_keyboard() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    iterm.tab("B");
    iterm.app().desk.paths.insert("B".into(), "/home/dev/b".into());
    let _daemon = sandbox.daemon();
    browser.open(&sandbox.dashboard(&Vec::new()).url, json!({}));
    browser.see(&pane("B"));
    iterm.app().print("A", "日本 RED <b>");
    browser.await_texts(".screen text", &["日", "本", " ", "RED", " <b>"]);
    browser.await_texts(".screen text[fill='#f0716c']", &["RED"]);
    agent.hooks("UserPromptSubmit StopFailure");
    browser.await_texts(".badge b, #needs .request", &["Has hit a rate limit", "Failed"]);

    browser.on(&format!("{} .go", pane("A")), "focus");
    browser.press("ArrowRight");
    browser.see("#tooltip:has-text('/home/dev/b')");
    browser.press("Enter");
    wait::until_eq(|| iterm.app().in_front(), Some("B".to_owned()));
    browser.see(&format!("{} .mark", pane("B")));

    let name = r#"say "\(session.path)" \n"#;
    browser.press("r");
    browser.enter_name(name);
    for heading in [".tab .more", ".window .more"] {
        browser.on(heading, "focus");
        browser.press("Enter Enter");
        browser.enter_name(name);
    }
    browser
        .await_texts(".window h2, .tab h3, .pane[data-id=B] .name", &[name, name, "Tab 2", name]);

    browser.on(".new-tab", "focus");
    browser.press("Enter End Enter");
    let places = ["NEW2", "NEW3", "NEW4"].map(|id| browser.place(&pane(id), ".splits >> nth=2"));
    assert_eq!(places, [[0, 0, 50, 100], [50, 0, 50, 50], [50, 50, 50, 50]]);
    assert_eq!(iterm.app().desk.paths["NEW4"], "/home/dev/b");

    browser.on(".tab >> nth=1 >> .more", "focus");
    browser.press("Enter h");
    browser.await_texts(".tab h3", &[name, "Tab 3"]);
    browser.on(&format!("{} .go", pane("NEW4")), "focus");
    browser.press("m ArrowUp Enter");
    browser.see(&format!("{} .go:focus", pane("NEW3")));
    browser.await_texts("#hidden", &["Hidden: 2"]);
    browser.on("#hidden", "focus");
    browser.press("Enter Enter");
    browser.await_texts(".tab h3", &[name, "Tab 2", "Tab 3"]);
    browser.see(&format!("{} .go:focus", pane("B")));

    browser.on("#settings", "focus");
    browser.press("Enter ArrowRight");
    assert_eq!(browser.place(".tab", ".tabs")[2], 100);
    browser.press("ArrowLeft ArrowLeft Escape");
    assert_eq!(browser.place(".tab", ".tabs")[2], 16);
}

#[test]
fn the_page_heals_after_a_restart_and_says_when_its_token_is_gone() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let (tmux, mut iterm) = (sandbox.tmux("tmux"), sandbox.closed_iterm());
    let agent = sandbox.agent("api", tmux.env("%0"));
    let daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&Vec::new());
    sandbox.no_start_on_demand();
    browser.open(&dashboard.url, json!({"locale": "zh-CN"}));
    browser.await_texts("#panes .empty h3", &["还没有可显示的窗格"]);

    drop(daemon);
    browser.see("#connection :text('正在重新连接')");
    iterm.launch();
    iterm.tab("A");
    agent.hooks("UserPromptSubmit PermissionRequest");
    let _daemon = sandbox.daemon();
    browser.await_texts(".badge b", &["等待输入"]);
    browser.await_texts(".chip", &["iTerm2", "tmux"]);
    assert_eq!(browser.on("#connection", "isVisible"), false);

    sandbox.headsup(&["dashboard", "--stop"]);
    sandbox.headsup(&[
        "dashboard",
        "--no-open",
        "--port",
        dashboard.host.rsplit(':').next().unwrap(),
    ]);
    browser.see("#connection :text('此地址已失效')");
    browser.call(json!(["reload"]));
    browser.see("h1:text('This address has expired')");
    browser.see("code:text('headsup dashboard')");
}

#[test]
fn notifications_come_for_unwatched_waits_and_go_by_themselves() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    sandbox.configure("[dashboard]\nshort_task = '1h'\ndismiss_after = '1s'");
    let iterm = sandbox.iterm();
    let agents =
        ["short", "watched", "asks", "dismissed"].map(|name| sandbox.agent(name, iterm.tab(name)));
    iterm.app().look_at("watched");
    let _daemon = sandbox.daemon();
    browser.open(&sandbox.dashboard(&Vec::new()).url, json!({}));
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    browser.await_texts(".badge b", &["Running"; 4]);
    agents[0].hooks("Stop");
    agents[1..].iter().for_each(|agent| agent.hooks("PermissionRequest"));
    browser.click("#bell");
    browser.await_texts("#notices .card b", &["dismissed", "asks"]);
    browser.click("#notices li .tool");
    browser.await_texts("#notices .card b", &["asks"]);
    agents[2].hooks("SessionStart");
    browser.await_texts("#notices .card b", &[]);
}

#[test]
fn usage_the_timeline_and_the_debug_view_show_the_daemons_figures() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    sandbox.log_in("me@example.com");
    sandbox.spend("one", &[reply("a", &minutes_ago(1), 80_000)]);
    let agent = sandbox.agent("api", Vec::new());
    let _daemon = sandbox.daemon();
    wait::until_eq(|| sandbox.calls_in_ledger(), 1);
    browser.open(&format!("{}#usage", sandbox.dashboard(&Vec::new()).url), json!({}));
    browser.see("h3:text('No reading yet')");
    sandbox.statusline(&payload("one", 1, 80.0, now() + 3 * 3600));
    sandbox.backdate_readings(&[(60, 20.0), (30, 50.0), (0, 80.0)]);

    // As a user's browser comes, through the file that keeps the token off its command line.
    for program in ["open", "xdg-open"] {
        sandbox.stand_in(program, "");
    }
    sandbox.headsup(&["dashboard"]);
    browser.open(&format!("file://{}", sandbox.state("dashboard.html").display()), json!({}));
    browser.click("a:text('Usage')");
    browser.await_texts(".quota h3", &["5-hour limit"]);
    browser.await_texts(".quota strong, #by-day header b", &["80%", "$2.00"]);
    browser.see(".quota :text('At this rate, full at')");
    browser.await_texts(".pair .ranking span", &["claude-opus-5", "/home/dev/api"]);
    browser.click("input[value=tokens]");
    browser.await_texts("#by-model b", &["80k"]);

    agent.hooks("UserPromptSubmit");
    browser.click("a:text('Today')");
    browser.see(".track .working");
    agent.hooks("Stop PostToolUse");
    browser.see(".track .waiting");
    browser.see(".stats div:has-text('waited for you') dd:text-matches('^[1-9]')");

    sandbox.drill("gc", "panic");
    browser.click("a:text('Debug')");
    browser.await_texts(".tree [data-state=error]", &["gcRestarts: 1"]);
    browser.await_texts(
        ".steps li > :last-child",
        &["Ignored: the turn is already over", "Running → Done", "Idle → Running"],
    );
}
