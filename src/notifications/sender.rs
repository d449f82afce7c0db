//! Delivers a notice by the best route that works: our notifier, PowerShell or osascript, or
//! tmux's status line.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use super::preview::Preview;
use super::protocol::{PROGRAM_VARIABLE, Post, Reply, Request};
use super::tmux_messages::TmuxMessages;
use super::{Notice, powershell};
use crate::domain::ServerId;
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::{command, wsl};
use crate::settings::Notifications;

/// Long enough for a person to answer macOS's permission prompt.
const RECEIPT_DEADLINE: Duration = Duration::from_secs(120);
const COMMAND_DEADLINE: Duration = Duration::from_secs(30);

const TEXT_VARIABLE: &str = "HEADSUP_TEXT";

/// The texts are arguments, so none of them is ever read as AppleScript.
const SCRIPT: [&str; 7] = [
    "on run argv",
    "if item 3 of argv is \"\" then",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "else",
    "display notification (item 2 of argv) with title (item 1 of argv) sound name (item 3 of argv)",
    "end if",
    "end run",
];

/// On macOS the notifier works only from inside its app bundle.
pub fn notifier_program(paths: &Paths) -> Option<PathBuf> {
    let in_bundle = paths.notifier_app().join("Contents/MacOS/headsup-notifier");
    let bare = sibling_program("headsup-notifier").ok().filter(|_| !cfg!(target_os = "macos"));
    wsl::notifier().into_iter().chain([in_bundle]).chain(bare).find(|program| program.is_file())
}

/// Called with the key of a button that the user has pressed.
type OnPress = Arc<dyn Fn(String) + Send + Sync>;

pub struct NotificationSender {
    paths: Paths,
    on_press: OnPress,
    /// Started with the first notice, and ended by dropping it.
    notifier: Option<Notifier>,
    tmux_messages: Arc<TmuxMessages>,
}

impl NotificationSender {
    pub fn new(paths: Paths, on_press: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { paths, on_press: Arc::new(on_press), notifier: None, tmux_messages: Arc::default() }
    }

    /// Hands the notice over at once, so that a withdrawal cannot overtake it. The future tries the
    /// other routes if that fails, and names the one that worked. Only our notifier gets `preview`,
    /// since the other routes would put it in the process list and in tmux's log of messages.
    pub fn post(
        &mut self,
        notice: &Notice,
        preview: Option<Preview>,
        settings: &Notifications,
        tmux: Vec<ServerId>,
    ) -> impl Future<Output = Result<&'static str>> + use<> {
        let (Notice { id, title, body, .. }, sound) = (notice.clone(), settings.sound.clone());
        let (heading, text, buttons) = match preview {
            Some(Preview { text, buttons }) => (format!("{title}: {body}"), text, buttons),
            None => (title.clone(), body.clone(), Vec::new()),
        };
        let post =
            Post { id: id.clone(), title: heading, body: text, sound: sound.clone(), buttons };
        let receipt = self.notifier().map(|notifier| notifier.post(post));
        let (notice, tmux_messages) = (notice.clone(), Arc::clone(&self.tmux_messages));
        async move {
            let Err(by_notifier) = async { receipt?.await }.await else { return Ok("the desktop") };
            let plain = Post { id, title, body, sound, buttons: Vec::new() };
            if powershell::show(&plain, COMMAND_DEADLINE).await.is_ok() {
                return Ok("PowerShell");
            }
            let Post { title, body, sound, .. } = plain;
            let lines = SCRIPT.into_iter().flat_map(|line| ["-e", line]);
            let osascript = command::new("osascript", lines.chain(["--", &title, &body, &sound]));
            if command::stdout(osascript, COMMAND_DEADLINE).await.is_ok() {
                return Ok("osascript");
            }
            if tmux_messages.show(notice, tmux).await == 0 {
                bail!(
                    "cannot show a notification: {by_notifier:#}, and no tmux client is attached"
                );
            }
            Ok("tmux")
        }
    }

    pub fn withdraw(&mut self, id: String) {
        self.tmux_messages.withdraw(&id);
        if let Ok(notifier) = self.notifier() {
            let _ = notifier.orders.send(Request::Withdraw { id });
        }
    }

    /// Runs the user's command, if there is one. The facts reach it only through its environment.
    pub fn forward(
        notice: &Notice,
        preview: Option<&Preview>,
        settings: &Notifications,
    ) -> impl Future<Output = Result<()>> + use<> {
        let mut shell = command::new("/bin/sh", ["-c", &settings.command]);
        shell.env("HEADSUP_TITLE", &notice.title).env("HEADSUP_BODY", &notice.body);
        shell.envs(
            notice
                .info
                .iter()
                .map(|(name, value)| (format!("HEADSUP_{name}"), value.replace('\0', ""))),
        );
        // The command may pass all that it gets to a service, so it has to ask for this by name.
        let preview = preview.filter(|_| settings.command.contains(TEXT_VARIABLE));
        shell.envs(preview.map(|preview| (TEXT_VARIABLE, &preview.text)));
        let is_set = !settings.command.trim().is_empty();
        async move {
            if is_set {
                command::stdout(shell, COMMAND_DEADLINE).await.context("notifications.command")?;
            }
            Ok(())
        }
    }

    fn notifier(&mut self) -> Result<&Notifier> {
        let running = self.notifier.take().filter(|notifier| !notifier.orders.is_closed());
        let start = || Notifier::start(&self.paths, Arc::clone(&self.on_press));
        Ok(self.notifier.insert(running.map_or_else(start, Ok)?))
    }
}

type Awaited = Arc<Mutex<HashMap<String, Vec<oneshot::Sender<Option<String>>>>>>;

struct Notifier {
    orders: mpsc::UnboundedSender<Request>,
    awaited: Awaited,
}

impl Notifier {
    fn start(paths: &Paths, on_press: OnPress) -> Result<Self> {
        let program = notifier_program(paths)
            .context("the notifier is not installed (run `headsup install`)")?;
        let mut command = tokio::process::Command::new(program);
        let headsup = sibling_program("headsup")?;
        command.env(PROGRAM_VARIABLE, &headsup);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (orders, mut queue) = mpsc::unbounded_channel::<Request>();
        let awaited = Awaited::default();

        let waiting = Arc::clone(&awaited);
        tokio::spawn(async move {
            let write = async {
                while let Some(order) = queue.recv().await {
                    stdin.write_all((serde_json::to_string(&order)? + "\n").as_bytes()).await?;
                }
                anyhow::Ok(())
            };
            let read = async {
                let mut lines = BufReader::new(stdout).lines();
                while let Some(line) = lines.next_line().await? {
                    match serde_json::from_str(&line)? {
                        Reply::Pressed { pressed } => on_press(pressed),
                        Reply::Clicked { clicked } => {
                            let focus = command::new(&headsup, ["focus", "--", &clicked]);
                            tokio::spawn(command::output(focus, COMMAND_DEADLINE));
                        }
                        Reply::Receipt { id, error } => {
                            for caller in waiting.lock().remove(&id).unwrap_or_default() {
                                let _ = caller.send(error.clone());
                            }
                        }
                    }
                }
                anyhow::Ok(())
            };
            tokio::select! { _ = write => {}, _ = read => {} }
            drop((queue, stdin));
            waiting.lock().clear();
            let _ = child.wait().await;
        });
        Ok(Self { orders, awaited })
    }

    fn post(&self, post: Post) -> impl Future<Output = Result<()>> + use<> {
        let (sender, receipt) = oneshot::channel();
        self.awaited.lock().entry(post.id.clone()).or_default().push(sender);
        let _ = self.orders.send(Request::Post(post));
        async move {
            let receipt = tokio::time::timeout(RECEIPT_DEADLINE, receipt)
                .await
                .context("the notifier is not answering")?;
            receipt.ok().context("there is no desktop")?.map_or(Ok(()), |error| Err(anyhow!(error)))
        }
    }
}
