//! `headsup colors`.

use std::io::Write;

use anstyle::RgbColor;
use anyhow::{Result, anyhow, bail};

use super::output::{self, Out};
use crate::domain::State;
use crate::platform::paths::Paths;
use crate::protocol::control;
use crate::settings::{Color, Editor, Loaded};

#[derive(clap::Args)]
pub struct Args {
    /// idle, working, needs_input, done, error, or waiting for both needs_input and done
    #[arg(requires = "color")]
    state: Option<String>,
    /// Six hex digits, or "default"
    color: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    if let Some((state, color)) = args.state.zip(args.color) {
        let is_default = color.eq_ignore_ascii_case("default");
        let color = (!is_default).then(|| color.parse::<Color>());
        let color = color.transpose().map_err(|why| anyhow!(why))?;
        let mut editor = Editor::open(paths)?;
        for state in states(&state)? {
            editor.set("colors", state.name(), color.map(|color| color.to_string().into()))?;
        }
        editor.save(paths)?;
        control::reload(paths).await;
    }
    let colors = Loaded::read(paths).settings.colors;
    if args.json {
        let entries =
            State::ALL.map(|state| (state.name().to_owned(), colors.of(state).to_string().into()));
        return output::json(out, &serde_json::Map::from_iter(entries));
    }
    for state in State::ALL {
        let color @ Color([red, green, blue]) = colors.of(state);
        let swatch = RgbColor(red, green, blue).on_default();
        writeln!(out, "{:<12} {color} {swatch}████{swatch:#}", state.name())?;
    }
    Ok(())
}

/// Also accepts `waiting`, `wait` and `process`, the names in the original headsup.
fn states(name: &str) -> Result<Vec<State>> {
    Ok(match name.to_lowercase().replace('-', "_").as_str() {
        "waiting" | "wait" => vec![State::NeedsInput, State::Done],
        "process" => vec![State::Working],
        name if let Some(state) = State::named(name) => vec![state],
        _ => {
            bail!("{name:?} is not a state; use idle, working, needs_input, done, error or waiting")
        }
    })
}
