//! How `top` looks.

use ratatui::Frame;
use ratatui::layout::Constraint::{self, Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Row, Table, TableState};

use super::model::Model;
use super::review::Review;
use crate::cli::status::age;
use crate::domain::text::{self, plain};
use crate::domain::{State, figures};
use crate::protocol::report::Session;
use crate::usage::calendar::{self, Zone};
use crate::usage::quota::gauge::Gauge;

const BAR_CELLS: usize = 20;
/// The last number is the narrowest screen that shows the column. A tmux popup can be narrow.
const COLUMNS: [(&str, Constraint, u16); 8] = [
    ("STATE", Length(11), 0),
    ("  FOR", Length(5), 0),
    ("AGENT", Length(8), 76),
    ("SESSION", Fill(3), 0),
    ("BRANCH", Fill(2), 76),
    ("DETAIL", Fill(3), 0),
    (" CTX", Length(4), 60),
    ("   COST", Length(7), 60),
];

pub fn frame(frame: &mut Frame, model: &mut Model, preview: &str) {
    if let Some(recent) = &model.recent {
        return recent.draw(frame);
    }
    let listed = model.listed();
    let share = if model.review.is_some() { 4 } else { 2 };
    let rows = (listed.len().max(1) + 1).min(usize::from(frame.area().height) / share + 1) as u16;
    let name_width = model.gauges.iter().map(|(name, _)| text::width(name)).max().unwrap_or(0);
    let mut lines: Vec<_> = model.gauges.iter().map(|it| gauge(it, name_width)).collect();
    if model.restorable > 0 {
        let sessions = text::counted(model.restorable, "session");
        lines.push(
            format!("{sessions} can be restored: quit, and run `headsup restore`").yellow().into(),
        );
    }
    let heading = lines.len() as u16;
    let [top, list, below, keys] =
        Layout::vertical([Length(heading + heading.min(1)), Length(rows), Fill(1), Length(1)])
            .areas(frame.area());

    frame.render_widget(Paragraph::new(lines), top);
    if listed.is_empty() {
        let text = if model.filter.is_empty() { "No sessions." } else { "No session matches." };
        frame.render_widget(text, list);
    } else {
        let mut state = TableState::new().with_selected(model.position());
        frame.render_stateful_widget(table(&listed, model, list.width), list, &mut state);
    }
    if let Some(review) = &mut model.review {
        request(frame, below, review);
    } else if let Some(session) = model.chosen() {
        screen(frame, below, session, preview);
    }
    frame.render_widget(footer(model), keys);
}

fn gauge((name, gauge): &(String, Gauge), name_width: usize) -> Line<'static> {
    let full =
        (gauge.percent / 100.0 * BAR_CELLS as f64).round().clamp(0.0, BAR_CELLS as f64) as usize;
    let color = match gauge.percent {
        90.0.. => Color::Red,
        70.0.. => Color::Yellow,
        _ => Color::Green,
    };
    let padding = " ".repeat(name_width - text::width(name));
    let mark = if gauge.forecast.is_none() { "~" } else { " " };
    let forecast = gauge.forecast.unwrap_or_default();
    Line::from(vec![
        format!("{}{padding} ", plain(name)).into(),
        "█".repeat(full).fg(color),
        "░".repeat(BAR_CELLS - full).dim(),
        format!(" {mark}{}  ", figures::percent(gauge.percent)).into(),
        forecast.outlook(gauge.resets_at, Zone::local(), calendar::now()).dim(),
    ])
}

fn table(listed: &[&Session], model: &Model, width: u16) -> Table<'static> {
    let row = |session: &&Session| {
        let state = State::named(&session.state).unwrap_or_default();
        let [red, green, blue] = model.colors.of(state).0;
        // White would vanish on a light theme.
        let style = if state == State::Idle {
            Style::new().dim()
        } else {
            Style::new().fg(Color::Rgb(red, green, blue))
        };
        let extra = model.extras.get(&session.id);
        let right = |text: String| Line::from(text).right_aligned();
        let context = extra.and_then(|it| it.context_percent).map(|percent| format!("{percent}%"));
        let cost = session.usage.filter(|usage| usage.calls > 0).map(|usage| usage.cost_text());
        let task = session.task().map(|task| format!(" {task}")).unwrap_or_default();
        [
            Line::from(Span::styled(session.state.clone(), style)),
            right(age(session.since)),
            session.agent.clone().into(),
            Line::from_iter([session.name.clone().bold(), task.dim()]),
            session.branch.clone().unwrap_or_default().into(),
            session.detail.clone().unwrap_or_default().into(),
            right(context.unwrap_or_default()),
            right(cost.unwrap_or_default()),
        ]
    };
    let rows: Vec<[Line; COLUMNS.len()]> = listed.iter().map(row).collect();
    let is_shown =
        |&index: &usize| COLUMNS[index].2 <= width && rows.iter().any(|row| row[index].width() > 0);
    let shown: Vec<_> = (0..COLUMNS.len()).filter(is_shown).collect();
    let (headings, widths): (Vec<_>, Vec<_>) =
        shown.iter().map(|&index| (COLUMNS[index].0, COLUMNS[index].1)).unzip();
    let rows = rows.iter().map(|row| Row::new(shown.iter().map(|&index| row[index].clone())));
    Table::new(rows, widths)
        .header(Row::new(headings).dim())
        .highlight_symbol("▶ ")
        .row_highlight_style(Style::new().bold())
}

/// The text under a heading, and below it the keys that answer.
fn request(frame: &mut Frame, area: Rect, review: &mut Review) {
    let offer_rows = if review.item.questions.is_empty() { 1 } else { 3 };
    let [heading, body, offer] =
        Layout::vertical([Length(1), Fill(1), Length(offer_rows)]).areas(area);
    // The mark keeps an agent's text from passing for ours.
    let rows = review.pager.show(body.width.saturating_sub(2).into(), body.height.into());
    let lines = rows.iter().map(|row| {
        let mark = if row.is_continued { "↳ " } else { "│ " };
        Line::from(vec![mark.dim(), row.text.as_str().into()])
    });
    frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), body);

    let item = &review.item;
    let tool = item.tool.as_ref().map(|tool| format!(": {tool}")).unwrap_or_default();
    let title = plain(&format!(" {}  {}{tool} ", item.session.name, item.kind.name()));
    let position = review.pager.position().map(|rows| format!(" {rows}  Space ↓  b ↑ "));
    let block = Block::new().borders(Borders::TOP).border_style(Style::new().dim());
    let position = Line::from(position.unwrap_or_default()).right_aligned();
    frame.render_widget(block.title(title).title(position), heading);

    let columns = usize::from(offer.width);
    let keys = review.offer().unwrap_or_default();
    let mut keys = textwrap::wrap(&keys, columns);
    let progress = review.progress().map(|question| Line::from(text::fit(&question, columns)));
    if review.is_typing() {
        // The end, where the cursor is.
        let room = usize::from(offer.height).saturating_sub(progress.iter().len());
        keys.drain(..keys.len().saturating_sub(room));
    }
    let lines = progress.into_iter().chain(keys.into_iter().map(|row| Line::from(row).bold()));
    frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), offer);
}

/// The end of the screen, where an agent asks its questions.
fn screen(frame: &mut Frame, area: Rect, session: &Session, text: &str) {
    let title = format!(" {} ", plain(&session.cwd.to_string_lossy()));
    let block = Block::new().borders(Borders::TOP).border_style(Style::new().dim()).title(title);
    let lines: Vec<Line> = text.trim_end().lines().map(|line| plain(line).into()).collect();
    let hidden = lines.len().saturating_sub(block.inner(area).height.into());
    frame.render_widget(Paragraph::new(lines[hidden..].to_vec()).block(block), area);
}

fn footer(model: &Model) -> Line<'static> {
    let keys = if model.is_typing {
        format!("/{}▏", model.filter).into()
    } else if let Some(message) = &model.message {
        plain(message).yellow()
    } else {
        "↑↓ choose   Enter go there   / filter   r recent   q quit".dim()
    };
    let warning = (!model.has_daemon).then(|| "   the daemon is not running".yellow());
    [keys].into_iter().chain(warning).collect()
}
