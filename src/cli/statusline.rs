//! `headsup statusline`.

use std::io::{self, IsTerminal, Write};
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use toml_edit::Value;

use super::output::{self, BOLD, DIM, Out};
use crate::platform::paths::Paths;
use crate::settings::language::Language;
use crate::settings::statusline::{Preset, Segment, Statusline, TimeFormat};
use crate::settings::{Editor, Loaded};
use crate::statusline::{self, sample};
use crate::usage::calendar::{self, Zone};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show your status line, or a preset, on sample data
    Preview(PreviewArgs),
    /// Choose a preset and its look; asks, unless flags say
    Configure(Choices),
}

#[derive(Default, clap::Args)]
struct PreviewArgs {
    /// default, classic, minimal, essential or full
    preset: Option<Preset>,
    /// Show every preset
    #[arg(long, conflicts_with = "preset")]
    all: bool,
    /// The terminal's width
    #[arg(long, value_name = "N")]
    columns: Option<usize>,
}

#[derive(Default, PartialEq, clap::Args)]
struct Choices {
    /// default, classic, minimal, essential or full
    #[arg(long)]
    preset: Option<Preset>,
    /// One line's segments in order, such as model,git,context; repeat for each line
    #[arg(long = "line", value_name = "SEGMENTS", value_parser = segments)]
    lines: Vec<Line>,
    /// Drop your own lines, and use the preset's
    #[arg(long, conflicts_with = "lines")]
    reset_lines: bool,
    /// en or zh
    #[arg(long)]
    language: Option<Language>,
    /// 24h, 12h or relative
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<TimeFormat>,
    /// Whether to use only ASCII glyphs
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    ascii: Option<bool>,
}

type Line = Vec<Segment>;

fn segments(list: &str) -> Result<Line, String> {
    list.split(',').map(str::parse).collect()
}

pub fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let loaded = Loaded::read(paths);
    loaded.problems().for_each(|problem| eprintln!("warning: {problem}"));
    let settings = loaded.settings.statusline;
    match args.command.unwrap_or(Command::Preview(PreviewArgs::default())) {
        Command::Preview(PreviewArgs { all: true, columns, .. }) => {
            show_all(&settings, columns, out)
        }
        Command::Preview(PreviewArgs { preset, columns, .. }) => {
            show(&preset.map_or(settings.clone(), |it| with_preset(&settings, it)), columns, out)
        }
        Command::Configure(mut choices) => {
            if choices == Choices::default() {
                ensure!(
                    io::stdin().is_terminal(),
                    "there is no terminal to ask in; pass flags, such as --preset full"
                );
                ensure!(loaded.error.is_none(), "mend that first, with `headsup config edit`");
                choices = ask_for_choices(&settings, out)?;
            }
            save(choices, paths)?;
            let file = paths.abbreviate(&paths.config_file());
            writeln!(out, "Saved in {file}. Your status line:\n")?;
            show(&Loaded::read(paths).settings.statusline, None, out)
        }
    }
}

fn with_preset(settings: &Statusline, preset: Preset) -> Statusline {
    Statusline { preset, lines: Vec::new(), ..settings.clone() }
}

fn show(settings: &Statusline, columns: Option<usize>, out: &mut Out) -> Result<()> {
    let scene = sample::scene(calendar::now(), Zone::local());
    let lines = statusline::render(&scene, settings, columns.or_else(output::columns), true);
    Ok(out.write_all(lines.as_bytes())?)
}

fn show_all(settings: &Statusline, columns: Option<usize>, out: &mut Out) -> Result<()> {
    Preset::ALL.iter().try_for_each(|&preset| {
        writeln!(out, "{BOLD}{}{BOLD:#}", preset.name())?;
        show(&with_preset(settings, preset), columns, out)?;
        Ok(writeln!(out)?)
    })
}

fn ask_for_choices(settings: &Statusline, out: &mut Out) -> Result<Choices> {
    show_all(settings, None, out)?;
    writeln!(out, "Enter keeps what is in brackets.")?;
    let yes_or_no = |answer: &str| match answer.to_lowercase().as_str() {
        "y" | "yes" => Ok(true),
        "n" | "no" => Ok(false),
        _ => Err("answer yes or no".to_owned()),
    };
    let preset = ask(out, "Preset", settings.preset.name(), Preset::from_str)?;
    let reset_lines = preset.is_some()
        && !settings.lines.is_empty()
        && ask(out, "Replace your own lines with the preset's", "no", yes_or_no)? == Some(true);
    let (language, time_format) = (settings.language.code(), settings.time_format.name());
    Ok(Choices {
        preset,
        lines: Vec::new(),
        reset_lines,
        language: ask(out, "Language, en or zh", language, Language::from_str)?,
        time_format: ask(out, "Times, 24h, 12h or relative", time_format, TimeFormat::from_str)?,
        ascii: ask(out, "ASCII glyphs only", if settings.ascii { "yes" } else { "no" }, yes_or_no)?,
    })
}

/// `None` keeps what is set.
fn ask<T>(
    out: &mut Out,
    question: &str,
    current: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>> {
    loop {
        write!(out, "{question} {DIM}[{current}]{DIM:#}: ")?;
        out.flush()?;
        let answer = io::stdin().lines().next().ok_or(anyhow!("no answer; nothing changed"))??;
        match Some(answer.trim()).filter(|answer| !answer.is_empty()).map(&parse).transpose() {
            Ok(choice) => return Ok(choice),
            Err(why) => writeln!(out, "{why}")?,
        }
    }
}

fn save(choices: Choices, paths: &Paths) -> Result<()> {
    let mut editor = Editor::open(paths)?;
    if choices.reset_lines {
        editor.set("statusline", "lines", None)?;
    } else if choices.preset.is_some()
        && choices.lines.is_empty()
        && editor.has("statusline", "lines")
    {
        eprintln!("note: your own lines stay in force; --reset-lines uses the preset's");
    }
    let values: [(_, Option<Value>); 5] = [
        ("preset", choices.preset.map(|it| it.name().into())),
        ("lines", (!choices.lines.is_empty()).then(|| Segment::as_setting(&choices.lines))),
        ("language", choices.language.map(|it| it.code().into())),
        ("time_format", choices.time_format.map(|it| it.name().into())),
        ("ascii", choices.ascii.map(Value::from)),
    ];
    for (key, value) in values.into_iter().filter(|(_, value)| value.is_some()) {
        editor.set("statusline", key, value)?;
    }
    editor.save(paths)
}
