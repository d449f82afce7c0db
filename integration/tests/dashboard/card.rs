//! The card in Chromium, and the routes behind it. Screenshots go to `target/tmp/card/`;
//! `docs/images/card.png` is three of them side by side.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::dashboard::Dashboard;
use crate::support::sandbox::{Running, Sandbox};
use crate::support::wait;

/// Gives the test the page's clock, and an ear on what reaches the speakers.
const INSTRUMENTS: &str = "
    window.time = 0; performance.now = () => time;
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (to) {
      if (to instanceof AudioDestinationNode) {
        const ear = (window.ear = connect.call(this, new AnalyserNode(this.context)));
        const hears = (analyser) => {
          const samples = new Float32Array(analyser.fftSize);
          analyser.getFloatTimeDomainData(samples);
          return samples.some((sample) => Math.abs(sample) > 0.01);
        };
        window.isHeard = () => hears(ear);
        // It holds the last 0.7 s, so that a page which stalls still hears a short sound.
        const echo = connect.call(this, new AnalyserNode(this.context, { fftSize: 32768 }));
        setInterval(() => (window.wasHeard ||= hears(echo)), 10);
      }
      return connect.call(this, to);
    };
    window.stage = document.querySelector('.stage');
    window.hops = 0;
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (...all) { hops++; return animate.apply(this, all); };
    null";

/// A daemon with a cap of 20 points.
fn serve(sandbox: &Sandbox) -> (Running, Dashboard) {
    sandbox.type_prompts("yesterday", 10, 1);
    (sandbox.daemon(), sandbox.dashboard(&Vec::new()))
}

fn open(browser: &mut Browser, url: &str, options: Value) {
    browser.call(json!(["open", url, options]));
    browser.see(".budget[data-mood]");
}

fn card_url(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.headsup(&[&["card", "--no-open"], arguments].concat()).trim().into()
}

/// Clicks so many milliseconds after the last click, and returns what then plays.
fn click_after(browser: &mut Browser, gap: u32) -> String {
    let played = browser.evaluate(&format!("time += {gap}, stage.click(), stage.dataset.playing"));
    played.as_str().unwrap().into()
}

/// A tone that outlasts any test.
fn long_wav() -> Vec<u8> {
    const RATE: u32 = 8000;
    const LENGTH: u32 = 300 * RATE;
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    // One channel of plain 8-bit samples.
    let format = words(&[16, 0x1_0001, RATE, RATE, 0x8_0001]);
    let tone = (0..LENGTH).map(|at| if at / 10 % 2 == 0 { 100 } else { 156 }).collect();
    let [riff, wave, data] = ["RIFF", "WAVEfmt ", "data"].map(Vec::from);
    [riff, words(&[36 + LENGTH]), wave, format, data, words(&[LENGTH]), tone].concat()
}

#[test]
fn the_card_shows_each_mood_in_each_theme_and_language_and_charges_nothing() {
    let sandbox = Sandbox::counting_prompts();
    let mut browser = Browser::start(&sandbox);
    let (_daemon, dashboard) = serve(&sandbox);
    let url = card_url(&sandbox, &[]);
    open(&mut browser, &url, json!({}));
    browser.await_texts(".figures strong, .shares", &["100%", "No prompts yet today."]);
    browser.see("footer :text('Just for fun')");

    let mut pictures = BTreeSet::new();
    for (more, mood, left, used) in
        [(3, "fresh", 70, 6), (4, "tired", 30, 14), (1, "drained", 20, 16)]
    {
        sandbox.type_prompts(mood, more, 0);
        for (scheme, language) in [("dark", "zh"), ("light", "en")] {
            let viewport = json!({"width": 420, "height": 640});
            let options =
                json!({"viewport": viewport, "colorScheme": scheme, "deviceScaleFactor": 2});
            open(&mut browser, &format!("{url}&lang={language}"), options);
            browser.see(&format!(".budget[data-mood={mood}] strong:text-is('{left}%')"));
            let name = format!("card/{mood}-{scheme}.png");
            browser.screenshot(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        }
        let (tally, prompts) =
            (format!("{used} of 20 points used"), format!("{} prompts · counted", used / 2));
        browser.await_texts(".tally span, .shares small", &[&tally, &prompts, "100%"]);
        assert_eq!(browser.place(".reserve i", ".reserve")[2], left);
        pictures.insert(browser.on(".stage", "innerHTML").to_string());
    }
    assert_eq!(pictures.len(), 3);

    browser.open(&format!("{}#usage", dashboard.url), json!({}));
    browser.click("#usage .stage");
    browser.click("#usage .refresh");
    browser.see("#usage .budget strong:text-is('20%')");
    let budget = sandbox.json(&["budget", "--json"]);
    assert_eq!((&budget["spent"], &dashboard.get("/api/budget")), (&json!(16.0), &budget));

    sandbox.write(".headroom/agents.json", "{");
    browser.click("#usage .refresh");
    browser.see("#usage .figures:has(.trouble:has-text('agents.json')) strong:text-is('20%')");
}

#[test]
fn clicks_play_our_sounds_by_the_rules() {
    let sandbox = Sandbox::counting_prompts();
    let mut browser = Browser::start(&sandbox);
    let _served = serve(&sandbox);
    open(&mut browser, &card_url(&sandbox, &[]), json!({}));
    assert_eq!(browser.evaluate("document.querySelector('[data-playing]')"), Value::Null);
    browser.evaluate(INSTRUMENTS);

    browser.click(".stage");
    // The ear is attached only if the audio is first opened by this click.
    wait::until_eq(|| browser.evaluate("window.wasHeard"), true);
    assert_eq!(browser.evaluate("hops"), 1);
    browser.see(".stage:not([data-playing])");
    wait::until_eq(|| browser.evaluate("ear.context.state"), "suspended");

    assert_eq!(click_after(&mut browser, 3500), "hello");
    let run: Vec<_> = (0..200).map(|_| click_after(&mut browser, 3499)).collect();
    assert!(run.windows(2).all(|pair| pair[0] != pair[1]), "{run:?}");
    let others = ["bird", "boing", "bubbles", "chime", "shuffle", "stairs", "yawn"];
    assert_eq!(BTreeSet::from_iter(run), others.map(String::from).into());
    assert_eq!(click_after(&mut browser, 3500), "hello");
}

#[test]
fn a_clip_plays_on_through_mute_and_refresh_until_a_click_or_escape() {
    let sandbox = Sandbox::counting_prompts();
    let mut browser = Browser::start(&sandbox);
    const ODD: &str = "B <b>#?%20 长.WAV";
    for name in ["a.wav", ODD] {
        sandbox.write(format!("clips/{name}"), long_wav());
    }
    sandbox.configure("card.clips = '~/clips'");
    let (daemon, dashboard) = serve(&sandbox);
    let url = card_url(&sandbox, &[]);
    let await_heard =
        |browser: &mut Browser, is| wait::until_eq(|| browser.evaluate("isHeard()"), json!(is));
    let beat = "Number(stage.style.getPropertyValue('--beat')) > 0.3";
    open(&mut browser, &url, json!({}));
    browser.evaluate(INSTRUMENTS);
    browser.evaluate(
        "window.starts = []; const play = HTMLMediaElement.prototype.play;
         HTMLMediaElement.prototype.play = function () { starts.push(this); return play.call(this); }; null",
    );
    let paused = "starts.map((media) => media.paused)";

    browser.click(".stage");
    await_heard(&mut browser, true);
    browser.click(".mute");
    await_heard(&mut browser, false);
    // Nothing is pressed, so this waits for the card's own refresh.
    sandbox.type_prompts("today", 4, 0);
    browser.see(".budget[data-mood=tired] .stage[data-playing='a.wav']");
    wait::until_eq(|| browser.evaluate(beat), true);
    browser.click(".mute");
    await_heard(&mut browser, true);
    assert_eq!(browser.evaluate(paused), json!([false]));

    assert_eq!(click_after(&mut browser, 100), ODD);
    wait::until_eq(|| browser.evaluate(paused), json!([true, false]));
    browser.press("Escape");
    browser.see(".stage:not([data-playing])");
    assert_eq!(browser.evaluate(paused), json!([true, true]));

    browser.click(".mute");
    browser.call(json!(["reload"]));
    browser.see(".budget[data-mood] .mute[aria-pressed=true]");
    browser.evaluate(INSTRUMENTS);
    browser.click(".stage");
    wait::until_eq(|| browser.evaluate(beat), true);
    assert_eq!(browser.evaluate("Boolean(window.wasHeard)"), false);

    open(&mut browser, &format!("{}#usage", dashboard.url), json!({"reducedMotion": "reduce"}));
    browser.evaluate(INSTRUMENTS);
    browser.click(".stage");
    await_heard(&mut browser, true);
    browser.evaluate(
        "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))",
    );
    assert_eq!(browser.evaluate(&format!("[hops, {beat}]")), json!([0, false]));
    browser.click("a[href='#panes']");
    wait::until_eq(|| browser.evaluate("'playing' in stage.dataset"), false);

    open(&mut browser, &url, json!({}));
    drop(daemon);
    browser.click(".refresh");
    browser.see(".budget[data-stale] :text('The daemon is not answering')");
    let _daemon = sandbox.daemon();
    browser.see(".budget:not([data-stale])");
}

#[test]
fn a_video_covers_the_picture_until_it_ends_and_a_bad_clip_is_named() {
    let sandbox = Sandbox::counting_prompts();
    let mut browser = Browser::start(&sandbox);
    sandbox.configure("card.clips = '~/clips'");
    let _served = serve(&sandbox);
    open(&mut browser, &card_url(&sandbox, &[]), json!({}));
    browser.see(".trouble:has-text('Your clips are not used. ~/clips: No such file')");
    let video = browser.evaluate(
        "new Promise((done) => {
          const pen = document.createElement('canvas').getContext('2d');
          const recorder = new MediaRecorder(pen.canvas.captureStream(), { mimeType: 'video/webm' });
          recorder.ondataavailable = async ({ data }) => done([...new Uint8Array(await data.arrayBuffer())]);
          recorder.start();
          const draw = (n) => (pen.fillRect(n, n, 9, 9), n < 90 ? requestAnimationFrame(() => draw(n + 1)) : recorder.stop());
          draw(0);
        })",
    );
    sandbox.write("clips/1.webm", serde_json::from_value::<Vec<u8>>(video).unwrap());
    sandbox.write("clips/2 <i>.mp3", "not a sound");
    browser.click(".refresh");
    browser.await_texts(".trouble:not(:empty)", &[]);
    browser.evaluate(INSTRUMENTS);
    browser.evaluate(
        "new MutationObserver(() => (window.width ||= stage.querySelector('video')?.offsetWidth))
           .observe(stage, { childList: true })",
    );

    browser.click(".stage");
    wait::until_eq(|| browser.evaluate("window.width === stage.offsetWidth"), true);
    browser.see(".stage:not([data-playing]):not(:has(video)) svg");
    browser.click(".stage");
    browser.see(".trouble:has-text('Cannot play 2 <i>.mp3: ')");
    browser.see(".stage:not([data-playing])");
}

#[test]
fn only_the_clips_in_the_folder_are_served() {
    let sandbox = Sandbox::counting_prompts();
    let outside = sandbox.write("outside.mp3", "private");
    for name in ["b.mp3", "A.webm", "notes.txt", ".hidden.mp3", "below/c.mp3", "big.wav"] {
        sandbox.write(format!("clips/{name}"), name);
    }
    std::os::unix::fs::symlink(&outside, sandbox.home.join("clips/link.mp3")).unwrap();
    let big = std::fs::File::create(sandbox.home.join("clips/big.wav")).unwrap();
    big.set_len((32 << 20) + 1).unwrap();
    let (_daemon, dashboard) = serve(&sandbox);
    let get = |name: &str| dashboard.send(&format!("GET /page/clips/{name}"), "");
    assert_eq!(dashboard.get("/page/clips"), json!({"clips": [], "problem": null}));
    assert_eq!(get("b.mp3").status, 404);

    sandbox.configure("card.clips = '~/clips'");
    let clip = |name, is_video| json!({"name": name, "isVideo": is_video});
    let listed = json!([clip("A.webm", true), clip("b.mp3", false), clip("big.wav", false)]);
    wait::until_eq(|| dashboard.get("/page/clips")["clips"].clone(), listed);
    assert!(get("b.mp3").head.contains("content-type: audio/mpeg"));
    assert_eq!(get("b.mp3").body, "b.mp3");
    assert_eq!(get("big.wav").body, r#"{"error":"the clip is over 32 MiB"}"#);
    let absolute = outside.to_str().unwrap().replace('/', "%2F");
    let unlisted = ["notes.txt", ".hidden.mp3", "below%2Fc.mp3", "link.mp3", "..%2Foutside.mp3"];
    for name in unlisted.into_iter().chain(["../outside.mp3", &absolute]) {
        assert_eq!(get(name).status, 404, "{name}");
    }

    (0..198).for_each(|n| drop(sandbox.write(format!("clips/{n}.ogg"), "")));
    let too_many = json!({"clips": [], "problem": "~/clips: it holds more than 200 clips"});
    assert_eq!(dashboard.get("/page/clips"), too_many);
}

#[test]
fn the_language_comes_from_the_address_then_the_flag_then_the_environment() {
    let mut sandbox = Sandbox::counting_prompts();
    let mut browser = Browser::start(&sandbox);
    let _daemon = sandbox.daemon();
    for (ours, headrooms, flag, query, browsers, shown) in [
        ("", "", "", "", "zh-TW", "zh-CN"),
        ("", "fr", "", "&lang=", "fr-FR", "en"),
        ("fr", "zh_CN.UTF-8", "", "", "en", "zh-CN"),
        ("en", "zh", "", "", "zh-CN", "en"),
        ("", "zh", "fr", "", "en", "zh-CN"),
        ("en", "", "ZH", "&lang=fr", "en", "zh-CN"),
        ("zh", "", "zh", "&lang=en", "zh-CN", "en"),
    ] {
        sandbox.env.extend([("HEADSUP_LANG", ours.into()), ("HEADROOM_LANG", headrooms.into())]);
        sandbox.headsup(&["dashboard", "--stop"]);
        let flags = if flag.is_empty() { vec![] } else { vec!["--lang", flag] };
        let url = card_url(&sandbox, &[&["--port", "0"], &flags[..]].concat()) + query;
        let in_dashboard = (flag == "ZH").then(|| url.replace("/card", "/") + "#usage");
        for url in in_dashboard.into_iter().chain([url]) {
            open(&mut browser, &url, json!({"locale": browsers}));
            let words = if shown == "en" { "0 of 2 points used" } else { "已用 0 / 2 点" };
            browser.await_texts(".tally span", &[words]);
            assert_eq!(browser.evaluate("document.documentElement.lang"), shown, "{url}");
        }
    }
    browser.click(".language");
    browser.see("html[lang=zh-CN] .stage[aria-label^='小芽']");
    browser.click(".language");
    browser.see("html[lang=en] .stage[aria-label^='A seedling']");
    let ran = sandbox.run(&["dashboard", "--no-open", "--lang", "fr"]);
    assert_eq!(ran.stderr, "headsup: ignoring --lang \"fr\"; use en or zh\n");
}
