//! The orb and its card, on a real X server.

use std::collections::{HashMap, HashSet};

use serde_json::json;
use tokio::sync::watch;

use super::desktop::{Panel, bus};
use crate::support::agent::{BLUE, ORANGE, RED};
use crate::support::sandbox::Sandbox;
use crate::support::screen::{Frame, Screen};
use crate::support::spending::{now, payload};
use crate::support::wait;

const ORB: &str = "headsup";
const CARD: &str = "headsup card";
const TERMINAL: u32 = 0x445566;
const LIGHT: &str = "ffffff";
const DARK: &str = "181d29";
/// Places on the orb: inside the colour of a wait but clear of its number, and on the ring.
const FILL: [i16; 2] = [15, 28];
const RING_AT_3_O_CLOCK: [i16; 2] = [50, 28];
const RING_AT_9_O_CLOCK: [i16; 2] = [5, 28];
const KEY_ESCAPE: u8 = 9;
const KEY_A: u8 = 38;

impl Screen {
    #[track_caller]
    fn open_card(&self) -> Frame {
        self.click(self.await_frame(ORB).middle());
        self.await_frame(CARD)
    }

    /// The card grows when its figures have been read, and that moves the buttons at its foot.
    #[track_caller]
    fn open_card_with_figures(&self) -> Frame {
        self.open_card();
        wait::until_some("the figures", || self.frames(CARD).pop().filter(|it| it.height > 100))
    }

    #[track_caller]
    fn await_gone(&self, title: &str) {
        wait::until_eq(|| self.frames(title), []);
    }

    #[track_caller]
    fn await_color(&self, title: &str, at: [i16; 2], color: &str) {
        wait::until_eq(|| self.color(self.await_frame(title), at), color);
    }
}

fn entry(card: Frame, index: i16) -> [i16; 2] {
    [card.middle()[0], card.y + 70 + 46 * index]
}

#[test]
fn the_orb_shows_the_waits_and_its_card_goes_to_them_without_taking_the_keyboard() {
    let mut sandbox = Sandbox::new();
    let screen = Screen::start(&mut sandbox, 1280, 800);
    let _manager = screen.start_window_manager(&sandbox);
    let tmux = sandbox.tmux("tmux");
    let (one, two, _client) = (tmux.new_window(), tmux.new_window(), tmux.attach());
    let (api, web) = (sandbox.agent("api", tmux.env(&one)), sandbox.agent("web", tmux.env(&two)));
    let _daemon = sandbox.daemon();
    assert!(sandbox.headsup(&["orb"]).starts_with("The orb is running"));
    let [orb] = screen.frames(ORB)[..] else { panic!("it returned before the window was there") };
    let terminal = screen.open_terminal(TERMINAL);

    // It is round, and above a window that opened later.
    web.hooks("UserPromptSubmit");
    screen.await_color(ORB, [28, 28], BLUE);
    screen.await_color(ORB, [3, 3], "445566");
    web.hooks("StopFailure");
    screen.await_color(ORB, FILL, RED);
    api.hooks("UserPromptSubmit PermissionRequest");
    screen.await_color(ORB, FILL, ORANGE);

    let card = screen.open_card();
    assert!(card.x + card.width <= orb.x, "{card:?} is not beside {orb:?}");
    screen.xdotool("key a key Escape");
    screen.await_gone(CARD);
    screen.xdotool("key a key Escape");
    assert_eq!([0; 3].map(|_| screen.next_key()), [KEY_A, KEY_A, KEY_ESCAPE]);
    screen.open_card();
    screen.click(orb.middle());
    screen.await_gone(CARD);

    for (index, pane) in [(1, &two), (0, &one)] {
        screen.click(entry(screen.open_card(), index));
        tmux.await_format("main", "#{pane_id}", pane);
        screen.await_gone(CARD);
    }
    assert_eq!(screen.focused(), terminal);
    assert_eq!(sandbox.headsup(&["orb", "stop"]), "The orb has stopped.\n");
    screen.await_gone(ORB);
}

#[test]
fn the_orb_keeps_its_place_and_stays_on_the_screen() {
    let mut sandbox = Sandbox::new();
    let screen = Screen::start(&mut sandbox, 1600, 600);
    let [laptop, second] = [0, 800].map(|x| Frame { x, y: 0, width: 800, height: 600 });
    screen.plug_in("laptop", laptop, true);
    screen.plug_in("second", second, false);
    sandbox.headsup(&["orb"]);
    let at = |x, y, side| [Frame { x, y, width: side, height: side }];
    assert_eq!(screen.frames(ORB), at(730, 150, 56));

    screen.drag(screen.await_frame(ORB).middle(), [1228, 568]);
    wait::until_eq(|| screen.frames(ORB), at(1200, 540, 56));
    wait::until("the place to be saved", || sandbox.state("orb.json").exists());
    assert_eq!(screen.frames(CARD), []);
    sandbox.headsup(&["orb", "stop"]);
    screen.await_gone(ORB);
    sandbox.headsup(&["orb"]);
    assert_eq!(screen.frames(ORB), at(1200, 540, 56));

    screen.unplug("second");
    wait::until_eq(|| screen.frames(ORB), at(744, 540, 56));
    screen.plug_in("second", second, false);
    wait::until_eq(|| screen.frames(ORB), at(1200, 540, 56));
    screen.set_work_area([0, 0, 1600, 560]);
    wait::until_eq(|| screen.frames(ORB), at(1200, 504, 56));
    let card = screen.open_card();
    assert_eq!([card.x, card.y + card.height], [832, 552]);
    screen.set_scale(2);
    wait::until_eq(|| screen.frames(ORB), at(1200, 448, 112));
    wait::until_eq(|| screen.await_frame(CARD).width, 720);
}

#[test]
fn the_ring_is_the_budget_until_there_is_a_quota() {
    let mut sandbox = Sandbox::counting_prompts();
    let screen = Screen::start(&mut sandbox, 800, 600);
    sandbox.log_in("me@example.com");
    sandbox.type_prompts("yesterday", 10, 1);
    sandbox.type_prompts("today", 5, 0);
    let _daemon = sandbox.daemon();
    sandbox.headsup(&["orb"]);
    screen.await_color(ORB, RING_AT_3_O_CLOCK, "1f9254");
    screen.await_color(ORB, RING_AT_9_O_CLOCK, "e6e9f0");

    sandbox.statusline(&payload("one", 1, 10.0, now() + 3600));
    sandbox.agent("api", vec![]).hooks("Stop");
    screen.await_color(ORB, RING_AT_9_O_CLOCK, "1f9254");
}

#[test]
fn there_is_one_orb_however_it_is_started_and_it_can_start_the_daemon() {
    let mut sandbox = Sandbox::new();
    let refusal = "headsup: cannot show the orb: there is no X11 or XWayland display\n";
    assert_eq!(sandbox.run(&["orb"]).failure(), refusal);
    let screen = Screen::start(&mut sandbox, 800, 600);
    assert!(sandbox.headsup(&["tray", "--mode", "orb"]).starts_with("The orb is running"));
    let by_variable = sandbox.run_in(&[("HEADROOM_DESKTOP_MODE", "orb".into())], &["tray"]);
    for said in [by_variable.success(), sandbox.headsup(&["orb"])] {
        assert!(said.starts_with("The orb is already running"), "{said}");
    }
    let [orb] = screen.frames(ORB)[..] else { panic!("there is not one orb") };

    let down = screen.pixels(orb);
    let card = screen.open_card_with_figures();
    screen.click([card.x + 40, card.y + card.height - 20]);
    wait::until("the daemon", || sandbox.answering_pid().is_some());
    wait::until("the orb to change", || screen.pixels(orb) != down);
    assert_eq!(sandbox.headsup(&["tray", "stop"]), "The orb has stopped.\n");

    sandbox.stand_in("systemctl", &format!("echo DISPLAY={}", sandbox.env["DISPLAY"].display()));
    screen.await_gone(ORB);
    sandbox.configure("[tray]\nmode = 'orb'\nstart_with_daemon = true");
    let card = screen.open_card_with_figures();
    screen.click([card.x + card.width - 25, card.y + card.height - 20]);
    screen.await_gone(ORB);

    wait::until_eq(|| sandbox.headsup(&["orb", "status"]), "The orb is not running.\n");
    sandbox.headsup(&["orb"]);
    drop(screen);
    wait::until_eq(|| sandbox.headsup(&["orb", "status"]), "The orb is not running.\n");
}

#[test]
fn the_trays_icon_opens_the_same_card() {
    let mut sandbox = Sandbox::new();
    let (_bus, screen) = (bus(&mut sandbox), Screen::start(&mut sandbox, 800, 600));
    screen.set_work_area([0, 30, 800, 570]);
    let (panel, tmux) = (Panel::start(&sandbox), sandbox.tmux("tmux"));
    let (pane, _client) = (tmux.new_window(), tmux.attach());
    let api = sandbox.agent("api", tmux.env(&pane));
    let _daemon = sandbox.daemon();
    api.hooks("UserPromptSubmit PermissionRequest");
    sandbox.headsup(&["tray"]);
    panel.await_row("▲ api");

    panel.activate([790, 15]);
    let card = screen.await_frame(CARD);
    assert_eq!([card.x + card.width, card.y], [792, 38]);
    assert_eq!(screen.frames(ORB), []);
    panel.activate([790, 15]);
    screen.await_gone(CARD);
    panel.activate([790, 15]);
    screen.click(entry(screen.await_frame(CARD), 0));
    tmux.await_format("main", "#{pane_id}", &pane);
}

struct Portal(watch::Receiver<u32>);

#[zbus::interface(name = "org.freedesktop.portal.Settings")]
impl Portal {
    fn read_all(&self, groups: Vec<String>) -> HashMap<String, HashMap<&str, zbus::Variant<'_>>> {
        let values = || HashMap::from([("color-scheme", (*self.0.borrow()).into())]);
        groups.into_iter().map(|group| (group, values())).collect()
    }
}

#[tokio::test]
async fn it_follows_the_desktops_dark_mode_unless_a_theme_is_set() {
    const PATH: &str = "/org/freedesktop/portal/desktop";
    let mut sandbox = Sandbox::new();
    let (_bus, screen) = (bus(&mut sandbox), Screen::start(&mut sandbox, 800, 600));
    let (scheme, schemes) = watch::channel(1);
    let address = sandbox.env["DBUS_SESSION_BUS_ADDRESS"].to_str().unwrap();
    let portal = zbus::connection::Builder::address(address).serve_at(PATH, Portal(schemes));
    let portal = portal.name("org.freedesktop.portal.Desktop").build().await.unwrap();
    let (mut changes, surface) = (scheme.subscribe(), [10, 28]);
    tokio::spawn(async move {
        while changes.changed().await.is_ok() {
            let value = zbus::Variant::from(*changes.borrow());
            let change = ("org.freedesktop.appearance", "color-scheme", value);
            let settings = "org.freedesktop.portal.Settings";
            portal
                .emit_signal(None::<&str>, PATH, settings, "SettingChanged", &change)
                .await
                .unwrap();
        }
    });
    let user = move || {
        sandbox.headsup(&["orb"]);
        screen.await_color(ORB, surface, DARK);
        screen.open_card();
        screen.await_color(CARD, surface, DARK);
        scheme.send(2).unwrap();
        screen.await_color(ORB, surface, LIGHT);
        screen.await_color(CARD, surface, LIGHT);
        sandbox.configure("tray.theme = 'dark'");
        screen.await_color(ORB, surface, DARK);
    };
    tokio::task::spawn_blocking(user).await.unwrap();
}

/// With `ORB_PICTURES` naming a folder, it leaves its screenshots there.
#[test]
fn twenty_agents_fit_in_each_language_theme_and_scale() {
    let mut sandbox = Sandbox::counting_prompts();
    let screen = Screen::start(&mut sandbox, 1000, 1600);
    screen.open_terminal(0x8792a8);
    sandbox.log_in("ada@example.com");
    sandbox.type_prompts("yesterday", 20, 1);
    sandbox.type_prompts("today", 9, 0);
    let tmux = sandbox.tmux("tmux");
    let waits = [
        ("api", "Migrate the billing tables", "PermissionRequest"),
        ("web", "Fix the flaky checkout test before the release goes out", "PermissionRequest"),
        ("infra", "Upgrade the cluster", "StopFailure"),
        ("docs", "翻译安装指南", "Stop"),
    ];
    let working = [("worker", "", "PreToolUse"); 16];
    let _daemon = sandbox.daemon();
    let start = |&(project, title, event): &(&str, &str, &str)| {
        let agent = sandbox.agent(project, tmux.env(&tmux.new_window()));
        agent.write_transcript(json!({"type": "ai-title", "aiTitle": title}));
        agent.hooks(&format!("UserPromptSubmit {event}"));
        agent
    };
    let agents: Vec<_> = waits.iter().chain(&working).map(start).collect();
    agents[19].await_state("working");
    sandbox.statusline(&payload("one", 1, 42.0, now() + 3600));

    let mut pictures = HashSet::new();
    for (language, theme, scale) in [
        ("en", "light", 1),
        ("zh", "light", 1),
        ("zh", "dark", 2),
        ("en", "dark", 1),
        ("en", "light", 2),
    ] {
        sandbox.configure(&format!("tray.theme = '{theme}'"));
        screen.set_scale(scale as u16);
        sandbox.headsup(&["orb", "--lang", language]);
        let ring = if theme == "dark" { "5fcb86" } else { "1f9254" };
        screen.await_color(ORB, RING_AT_3_O_CLOCK.map(|it| it * scale), ring);
        let card = screen.open_card();
        assert_eq!(card.width, 360 * scale);
        let both = Frame {
            x: card.x - 16 * scale,
            y: card.y - 16 * scale,
            width: 454 * scale,
            height: card.height + 32 * scale,
        };
        let pixels = screen.pixels(both);
        if let Some(folder) = std::env::var_os("ORB_PICTURES") {
            let header = format!("P6 {} {} 255\n", both.width, both.height);
            let file =
                std::path::Path::new(&folder).join(format!("{language}-{theme}-{scale}.ppm"));
            std::fs::write(file, [header.as_bytes(), pixels.as_flattened()].concat()).unwrap();
        }
        let headline = Frame { x: card.x + 12, width: 150, height: 40 * scale, ..card };
        assert!(pictures.insert(screen.pixels(headline)), "{language} {theme} {scale}");
        sandbox.headsup(&["orb", "stop"]);
        screen.await_gone(ORB);
    }
}
