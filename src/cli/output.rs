//! How commands print: styles, JSON and tables that fit the terminal.
//!
//! Commands write to the `Out` they are given and pass its errors up, so that a closed pipe ends
//! them quietly. It drops colour when piped or under `NO_COLOR`.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use textwrap::WordSplitter::NoHyphenation;

use crate::domain::text;

pub type Out = anstream::AutoStream<io::Stdout>;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

pub fn json(out: &mut Out, value: &impl Serialize) -> anyhow::Result<()> {
    // Past the filter for styles, which JSON has none of.
    let mut out = BufWriter::with_capacity(64 << 10, out.as_inner());
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    Ok(writeln!(out).and_then(|()| out.flush())?)
}

/// The terminal's width, or `COLUMNS`. `None` when piped, where nothing is cut.
pub fn columns() -> Option<usize> {
    let of_terminal =
        terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
}

pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn styled(text: impl AsRef<str>, style: Style) -> Self {
        let text = text::plain(text.as_ref());
        // Escapes around nothing would keep a row's trailing spaces from being trimmed.
        Self { style: if text.is_empty() { Style::new() } else { style }, text }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(text, Style::new())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    /// Left-aligned, and shortened when the table is too wide.
    Text(&'static str),
    /// Left-aligned, and never shortened.
    Word(&'static str),
    /// Right-aligned, and never shortened.
    Number(&'static str),
}

/// As [`table`], without the columns that no row has anything in.
pub fn sparse_table(out: &mut Out, columns: &[Column], rows: Vec<Vec<Cell>>) -> io::Result<()> {
    fn kept<T>(items: impl IntoIterator<Item = T>, is_used: &[bool]) -> Vec<T> {
        items.into_iter().zip(is_used).filter(|(_, is_used)| **is_used).map(|it| it.0).collect()
    }
    let is_used: Vec<_> = (0..columns.len())
        .map(|index| rows.iter().any(|row| !row[index].text.is_empty()))
        .collect();
    let rows = rows.into_iter().map(|row| kept(row, &is_used)).collect();
    table(out, &kept(columns.iter().copied(), &is_used), rows)
}

/// Not comfy-table, whose 5 ms for a thousand rows would be a sixth of the time of `status`.
pub fn table(out: &mut Out, columns: &[Column], rows: Vec<Vec<Cell>>) -> io::Result<()> {
    const GAP: &str = "  ";
    const NARROWEST: usize = 6;

    let heading = |&(Column::Text(name) | Column::Word(name) | Column::Number(name)): &Column| {
        Cell::styled(name, DIM)
    };
    let rows: Vec<Vec<Cell>> =
        [columns.iter().map(heading).collect()].into_iter().chain(rows).collect();
    let widest = |index: usize| rows.iter().map(|row| text::width(&row[index].text)).max();
    let mut widths: Vec<usize> = (0..columns.len()).filter_map(widest).collect();

    let available =
        self::columns().unwrap_or(usize::MAX).saturating_sub(GAP.len() * (columns.len() - 1));
    while widths.iter().sum::<usize>() > available {
        let can_shrink =
            |&index: &usize| matches!(columns[index], Column::Text(_)) && widths[index] > NARROWEST;
        match (0..columns.len()).filter(can_shrink).max_by_key(|&index| widths[index]) {
            Some(index) => widths[index] -= 1,
            None => break,
        }
    }

    // Written at once, and with no style that would only be stripped again, since each piece
    // between two styles costs a system call.
    let has_color = out.current_choice() != anstream::ColorChoice::Never;
    let spaces = " ".repeat(widths.iter().copied().max().unwrap_or(0));
    let mut lines = String::new();
    for row in &rows {
        let start = lines.len();
        for ((cell, column), &width) in row.iter().zip(columns).zip(&widths) {
            let cut = (text::width(&cell.text) > width).then(|| text::fit(&cell.text, width));
            let (text, style) = (cut.as_ref().unwrap_or(&cell.text), cell.style);
            let padding = &spaces[..width.saturating_sub(text::width(text))];
            let styled = has_color.then(|| format!("{style}{text}{style:#}"));
            let text = styled.as_ref().unwrap_or(text);
            lines.extend(match column {
                Column::Text(_) | Column::Word(_) => [text, padding, GAP],
                Column::Number(_) => [padding, text, GAP],
            });
        }
        lines.truncate(start + lines[start..].trim_end().len());
        lines.push('\n');
    }
    // Past the filter for styles, which has nothing left to do.
    out.as_inner().write_all(lines.as_bytes())
}

/// A gauge of `width` columns.
pub fn bar(percent: f64, width: usize, style: Style) -> String {
    let filled = ((percent / 100.0 * width as f64).round() as usize).min(width);
    format!("{style}{}{style:#}{DIM}{}{DIM:#}", "█".repeat(filled), "░".repeat(width - filled))
}

/// Reports a problem that does not stop the command.
pub fn warn(problem: &str) {
    let _ = writeln!(anstream::stderr(), "{WARNING}headsup:{WARNING:#} {}", text::plain(problem));
}

/// Asks a question whose answer is no, unless the user says yes.
pub fn confirm(out: &mut Out, question: &str) -> io::Result<bool> {
    write!(out, "{question} [y/N] ")?;
    out.flush()?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A remark under a table, wrapped to the terminal.
pub fn note(out: &mut Out, indent: &str, remark: &str) -> io::Result<()> {
    let width = columns().unwrap_or(usize::MAX).saturating_sub(indent.len());
    let remark = text::plain(remark);
    let lines = textwrap::wrap(&remark, textwrap::Options::new(width).word_splitter(NoHyphenation));
    lines.iter().try_for_each(|line| writeln!(out, "{indent}{DIM}{line}{DIM:#}"))
}
