//! `headsup notifications`.

use std::io::Write;

use anyhow::{Result, anyhow, bail};
use serde_json::json;
use toml_edit::Value;

use super::output::{self, Out};
use crate::domain::State;
use crate::domain::text::plain;
use crate::notifications::{Notice, NotificationSender};
use crate::platform::paths::Paths;
use crate::protocol::control;
use crate::settings::{Editor, Loaded, Notifications, Span};
use crate::terminals::{self, tmux};

#[derive(clap::Args)]
pub struct Args {
    /// on, off, test, sound, or how long to wait: minutes, or a duration such as 90s
    action: Option<String>,
    /// After "sound": a macOS sound such as Ping, or "none"
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let change: Option<(&str, Value)> =
        match (args.action.map(|action| action.to_lowercase()).as_deref(), args.name) {
            (None, _) => None,
            (Some("test"), None) => return test(paths, out).await,
            (Some(switch @ ("on" | "off")), None) => Some(("enabled", (switch == "on").into())),
            (Some("sound"), Some(name)) => {
                Some(("sound", if name == "none" { "".into() } else { name.into() }))
            }
            (Some("sound"), None) => {
                bail!("name the sound, as in `headsup notifications sound Ping`")
            }
            (Some(after), None) => {
                let span: Span = after
                    .parse()
                    .map_err(|why| anyhow!("{why}; or use on, off, test or sound NAME"))?;
                Some(("after", span.to_string().into()))
            }
            (Some(_), Some(extra)) => bail!("unexpected {extra:?}; only `sound` takes a name"),
        };
    if let Some((key, value)) = change {
        let mut editor = Editor::open(paths)?;
        editor.set("notifications", key, Some(value))?;
        editor.save(paths)?;
        control::reload(paths).await;
    }
    show(&Loaded::read(paths).settings.notifications, args.json, out)
}

fn show(settings: &Notifications, as_json: bool, out: &mut Out) -> Result<()> {
    let [done, needs_input, error] =
        [State::Done, State::NeedsInput, State::Error].map(|state| settings.threshold(state));
    if as_json {
        let seconds = |span: Span| span.0.as_secs_f64();
        let after = json!({"done": seconds(done), "needs_input": seconds(needs_input), "error": seconds(error)});
        let report = json!({"enabled": settings.enabled, "after_seconds": after, "sound": settings.sound, "command": settings.command});
        return output::json(out, &report);
    }
    writeln!(out, "Notifications are {}.", if settings.enabled { "on" } else { "off" })?;
    writeln!(
        out,
        "after    {done} for a finished turn, {needs_input} for a dialog, {error} for an error"
    )?;
    for (name, value) in [("sound", &settings.sound), ("command", &settings.command)] {
        writeln!(out, "{name:<8} {}", if value.is_empty() { "none".into() } else { plain(value) })?;
    }
    Ok(())
}

async fn test(paths: &Paths, out: &mut Out) -> Result<()> {
    let settings = Loaded::read(paths).settings.notifications;
    let notice = Notice {
        id: "test".into(),
        title: "headsup".into(),
        body: "Notifications work.".into(),
        info: Vec::new(),
    };
    let servers = match terminals::current_pane().as_ref().and_then(tmux::server_of) {
        Some(server) => vec![server.clone()],
        _ => tmux::servers_in_use(&paths.state_dir)?,
    };
    let mut sender = NotificationSender::new(paths.clone(), drop);
    let (route, forwarded) = tokio::join!(
        sender.post(&notice, None, &settings, servers),
        NotificationSender::forward(&notice, None, &settings)
    );
    writeln!(out, "Sent a test notification through {}.", route?)?;
    forwarded
}
