//! Headless Chromium or Firefox, driven through `integration/web/browser.js`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::support::sandbox::{Ran, Sandbox};
use crate::support::wait;

const WEB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/web");

/// Several browsers at once would starve the other tests on a small machine.
static TURN: Mutex<()> = Mutex::new(());

pub fn pane(id: &str) -> String {
    format!(".pane[data-id='{id}']")
}

pub struct Browser {
    driver: Child,
    answers: BufReader<ChildStdout>,
    _turn: MutexGuard<'static, ()>,
}

/// The program that `variable` names, or else the first of `names` that exists.
fn find(variable: &str, names: &[&str]) -> PathBuf {
    let chosen = std::env::var(variable).ok();
    let found = chosen.as_deref().iter().chain(names).find_map(|name| which::which(name).ok());
    found.unwrap_or_else(|| {
        panic!("these tests need {} on PATH, or its path in {variable}", names[0])
    })
}

impl Browser {
    pub fn start(sandbox: &Sandbox) -> Self {
        let on_macos = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
        let names = ["chromium", "chromium-browser", "google-chrome", on_macos];
        Self::launch(sandbox, "chromium", &find("CHROMIUM", &names))
    }

    pub fn firefox(sandbox: &Sandbox) -> Self {
        let names = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];
        Self::launch(sandbox, "firefox", &find("FIREFOX", &names))
    }

    fn launch(sandbox: &Sandbox, kind: &str, program: &Path) -> Self {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Ran::from(Command::new(format!("{WEB}/tools.sh")).output().unwrap()).success();
        let mut node = sandbox.command("node");
        node.arg(format!("{WEB}/browser.js"))
            .arg(kind)
            .arg(program)
            .arg(wait::PATIENCE.as_millis().to_string());
        node.env("HOME", sandbox.scratch("browser"));
        let mut driver = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(driver.stdout.take().unwrap()), driver, _turn }
    }

    #[track_caller]
    pub fn call(&mut self, command: Value) -> Value {
        writeln!(self.driver.stdin.as_mut().unwrap(), "{command}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let answer: Value = serde_json::from_str(&line).expect("the browser has ended");
        assert!(answer["error"].is_null(), "{command}: {}", answer["error"].as_str().unwrap());
        answer["value"].clone()
    }

    /// `options` are those of a Playwright context.
    #[track_caller]
    pub fn open(&mut self, url: &str, options: Value) {
        self.call(json!(["open", url, options]));
        self.see("body[data-connection=live]");
    }

    /// Has the first element that matches do `action`: `click`, `hover`, `focus` and the like.
    #[track_caller]
    pub fn on(&mut self, selector: &str, action: &str) -> Value {
        self.call(json!(["on", selector, action]))
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        self.on(selector, "click");
    }

    #[track_caller]
    pub fn see(&mut self, selector: &str) {
        self.on(selector, "waitFor");
    }

    /// Waits until the elements that match have exactly these texts.
    #[track_caller]
    pub fn await_texts(&mut self, selector: &str, texts: &[&str]) {
        wait::until_eq(|| self.call(json!(["texts", selector])), json!(texts));
    }

    #[track_caller]
    pub fn press(&mut self, keys: &str) {
        keys.split(' ').for_each(|key| drop(self.call(json!(["press", key]))));
    }

    /// Answers the dialog that asks for a name, and waits until the name has been accepted.
    #[track_caller]
    pub fn enter_name(&mut self, name: &str) {
        self.submit_name(name);
        self.await_texts("dialog", &[]);
    }

    #[track_caller]
    pub fn submit_name(&mut self, name: &str) {
        self.see("dialog input:focus");
        self.call(json!(["type", name]));
        self.press("Enter");
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.call(json!(["evaluate", expression]))
    }

    /// Left, top, width and height, in hundredths of the box around `within`.
    #[track_caller]
    pub fn place(&mut self, selector: &str, within: &str) -> [i64; 4] {
        let [inner, outer] = [selector, within].map(|it| self.on(it, "boundingBox"));
        let of = |it: &Value, key| it[key].as_f64().unwrap();
        let offset = |key, size| (of(&inner, key) - of(&outer, key)) / of(&outer, size);
        let share = |size| of(&inner, size) / of(&outer, size);
        [offset("x", "width"), offset("y", "height"), share("width"), share("height")]
            .map(|fraction| (fraction * 100.0).round() as i64)
    }

    /// Moves the pointer to the middle of an element, and returns that point.
    #[track_caller]
    pub fn point_at(&mut self, selector: &str) -> [f64; 2] {
        let area = self.on(selector, "boundingBox");
        let middle = |at, size| area[at].as_f64().unwrap() + area[size].as_f64().unwrap() / 2.0;
        let [x, y] = [middle("x", "width"), middle("y", "height")];
        self.call(json!(["mouse", "move", x, y]));
        [x, y]
    }

    #[track_caller]
    pub fn assert_accessible(&mut self, what: &str) {
        let violations = self.call(json!(["accessibility"]));
        assert!(violations == json!([]), "{what}: {violations:#}");
    }

    pub fn screenshot(&mut self, path: &Path) {
        self.call(json!(["screenshot", path]));
    }
}

/// Any script error, breach of the page's policy, or request to another site fails the test.
impl Drop for Browser {
    fn drop(&mut self) {
        let problems =
            if std::thread::panicking() { json!([]) } else { self.call(json!(["problems"])) };
        drop(self.driver.stdin.take());
        let _ = self.driver.wait();
        assert_eq!(problems, json!([]));
    }
}
