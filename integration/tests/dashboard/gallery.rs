//! The page with 1, 8 and 40 panes, from a phone to a wide screen. It leaves its screenshots in
//! `target/tmp/dashboard/`, from where `docs/images/dashboard.png` comes.

use std::path::Path;

use serde_json::json;

use super::browser::Browser;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};

/// A project, its session's hooks, and its screen.
const SCENES: [(&str, &str, &str); 8] = [
    (
        "api",
        "UserPromptSubmit PermissionRequest",
        "\x1b[2m> add rate limiting to the login route\x1b[0m\n\n\x1b[32m●\x1b[0m \x1b[1mEdit\x1b[0m src/routes/login.rs\n\
         \x1b[48;5;52m  41 - .route(\"/login\", post(login))               \x1b[0m\n\
         \x1b[48;5;22m  41 + .route(\"/login\", post(login).layer(limit))  \x1b[0m\n\n\
         \x1b[33m┌─────────────────────────────────────────────────┐\n\
         │ Run cargo test --package api?                   │\n\
         │ > 1. Yes                                        │\n\
         │   2. No                                         │\n\
         └─────────────────────────────────────────────────┘",
    ),
    (
        "web",
        "UserPromptSubmit",
        "\x1b[2m> move settings to the new layout\x1b[0m\n\n\x1b[32m●\x1b[0m \x1b[1mRead\x1b[0m src/Settings.tsx\n\
         \x1b[32m●\x1b[0m \x1b[1mRead\x1b[0m src/Layout.tsx\n\x1b[32m●\x1b[0m \x1b[1mEdit\x1b[0m src/Settings.tsx\n\n\
         The form now sits in the sidebar.\nNext come its tests.\n\n\x1b[35m* Thinking…\x1b[0m",
    ),
    (
        "web",
        "",
        "$ npm run dev\n\n\x1b[32mready\x1b[0m in 312 ms\n\x1b[36mupdated\x1b[0m Settings.tsx\n\x1b[36mupdated\x1b[0m Layout.tsx",
    ),
    (
        "web",
        "",
        "$ git status -s\n \x1b[31mM\x1b[0m src/Settings.tsx\n \x1b[31mM\x1b[0m src/Layout.tsx\n$",
    ),
    (
        "docs",
        "UserPromptSubmit Stop",
        "\x1b[2m> translate the install guide\x1b[0m\n\n\x1b[32m●\x1b[0m \x1b[1mWrite\x1b[0m docs/zh/install.md\n\n\
         ┌──────────────┬──────────┐\n│ Install      │ 安装     │\n│ First steps  │ 快速上手 │\n\
         │ Settings     │ 设置     │\n└──────────────┴──────────┘\n\nAll three sections are translated.",
    ),
    (
        "deploy",
        "UserPromptSubmit StopFailure",
        "\x1b[2m> why did last night's release fail?\x1b[0m\n\n\x1b[32m●\x1b[0m \x1b[1mBash\x1b[0m gh run view --log-failed\n\
         \x1b[2m  212 lines\x1b[0m\n\n\x1b[31mAPI error: rate limit reached\x1b[0m",
    ),
    (
        "search",
        "UserPromptSubmit",
        "\x1b[2m> make the indexer incremental\x1b[0m\n\n\x1b[32m●\x1b[0m \x1b[1mBash\x1b[0m cargo bench index\n\n\
         \x20 full         \x1b[34m████████████████████████\x1b[0m 8.4 s\n  incremental  \x1b[32m██\x1b[0m 0.6 s\n\n\x1b[35m* Writing tests…\x1b[0m",
    ),
    ("billing", "SessionStart", "\x1b[1mA new session\x1b[0m in ~/billing\n\n> \x1b[7m \x1b[0m"),
];

const LOOKS: [(u32, &str, &str); 4] = [
    (1280, "dark", "en-US"),
    (1280, "light", "en-US"),
    (390, "dark", "en-US"),
    (390, "light", "zh-CN"),
];

#[test]
fn nothing_overflows_or_is_inaccessible_with_1_8_or_40_panes() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    sandbox.log_in("me@example.com");
    let call =
        |n: i64| reply(&format!("m{n}"), &minutes_ago(n * 700), (n * n * 7919 % 400_000) as u64);
    sandbox.spend("one", &Vec::from_iter((1..60).map(call)));
    let _daemon = sandbox.daemon();
    sandbox.statusline(&payload("one", 1, 42.0, now() + 2 * 3600));
    let url = sandbox.dashboard(&tmux.env("%0")).url;
    let shoot = |browser: &mut Browser, name: &str| {
        browser.screenshot(
            &Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("dashboard/{name}.png")),
        );
        let is_too_wide = browser.evaluate("document.documentElement.scrollWidth > innerWidth");
        assert_eq!(is_too_wide, false, "{name}");
    };
    let open = |browser: &mut Browser, count: usize, width: u32, scheme: &str, locale: &str| {
        let viewport = json!({"width": width, "height": 800});
        browser.open(&url, json!({"viewport": viewport, "colorScheme": scheme, "locale": locale, "reducedMotion": "reduce"}));
        browser.see(&format!(".pane:has(text) >> nth={}", count - 1));
        assert_eq!(browser.evaluate("document.getAnimations().length"), 0);
        shoot(browser, &format!("{count}-{width}-{scheme}"));
    };

    let mut agents = Vec::new();
    for (index, (project, events, screen)) in SCENES.iter().cycle().take(40).enumerate() {
        let (pane, before) = (format!("%{index}"), format!("%{}", index.max(1) - 1));
        match index % SCENES.len() {
            _ if index == 0 => {}
            2 => drop(tmux.run(&["split-window", "-dh", "-l24", "-t", &before, "sleep 3600"])),
            3 => drop(tmux.split(&before)),
            _ => drop(tmux.new_window()),
        }
        tmux.run(&[
            "rename-window",
            "-t",
            &pane,
            project,
            ";",
            "resize-window",
            "-t",
            &pane,
            "-x62",
            "-y16",
        ]);
        tmux.play(
            &pane,
            &format!("cat '{}'", sandbox.write(sandbox.scratch(&pane), screen).display()),
        );
        if events.is_empty() {
            tmux.run(&["select-pane", "-t", &pane, "-T", "shell"]);
        }
        agents.push(sandbox.agent(project, tmux.env(&pane)));
        agents[index].hooks(events);
        match index + 1 {
            1 => open(&mut browser, 1, 1280, "light", "en-US"),
            8 => {
                for (width, scheme, locale) in LOOKS {
                    open(&mut browser, 8, width, scheme, locale);
                    browser.assert_accessible("panes");
                    for control in ["#bell", "#settings", ".new-tab", ".enlarge"] {
                        browser.click(control);
                        shoot(&mut browser, &format!("{}-{width}-{scheme}", &control[1..]));
                        browser.assert_accessible(control);
                        browser.press("Escape");
                    }
                    for view in ["usage", "timeline", "debug"] {
                        browser.click(&format!("a[href='#{view}']"));
                        browser.see(&format!("#{view} .panel"));
                        if view == "usage" {
                            browser.see(".budget[data-mood]");
                        }
                        shoot(&mut browser, &format!("{view}-{width}-{scheme}"));
                        browser.assert_accessible(view);
                    }
                }
            }
            40 => open(&mut browser, 40, 1920, "light", "en-US"),
            _ => {}
        }
    }
}
