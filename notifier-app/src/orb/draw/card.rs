//! The card, from top to bottom: the headline, the waiting sessions, the quotas, the budget,
//! any problems, and the buttons.

use anyhow::Result;
use tiny_skia::Pixmap;

use super::canvas::{Canvas, circle, outline, rounded};
use super::fonts::{Fonts, Style};
use super::palette::{Color, Palette, mix};
use super::seedling;
use crate::orb::placement::{Point, Rect};
use crate::tray::icon::ink_on;
use crate::tray::protocol::{Action, Budget, Card, Entry, Quota, Sign};

const WIDTH: f32 = 360.0;
const RADIUS: f32 = 14.0;
const LEFT: f32 = 16.0;
const RIGHT: f32 = WIDTH - LEFT;
/// The heights of the parts.
const HEADLINE: f32 = 48.0;
const ENTRY: f32 = 46.0;
const ACCOUNT: f32 = 22.0;
const QUOTA: f32 = 34.0;
const BUDGET: f32 = 84.0;
const PROBLEM_LINE: f32 = 17.0;
const BUTTONS: f32 = 40.0;
const PADDING: f32 = 6.0;
/// More entries than fit are reached by scrolling.
const ENTRIES_IN_SIGHT: std::ops::RangeInclusive<usize> = 2..=8;
const MAX_PROBLEM_LINES: usize = 6;

pub struct CardInputs<'a> {
    pub card: &'a Card,
    pub is_dark: bool,
    pub pixels_per_point: f32,
    /// The most room that it may take.
    pub limit: Point,
    pub first_entry: usize,
    /// In pixels.
    pub pointer: Option<Point>,
}

/// A part that can be clicked.
pub struct Target {
    pub area: Rect,
    pub action: Action,
}

pub struct DrawnCard {
    pub picture: Pixmap,
    /// In pixels.
    pub targets: Vec<Target>,
    /// The `first_entry` of a list that is scrolled to its end.
    pub last_first_entry: usize,
}

pub fn card(inputs: &CardInputs, fonts: &mut Fonts) -> Result<DrawnCard> {
    let (card, palette) = (inputs.card, Palette::of(inputs.is_dark));
    let warning = plain(12.0, palette.red);
    let problems = card.note.iter().chain(&card.problems);
    let problems = problems.flat_map(|text| fonts.wrap(text, RIGHT - LEFT, warning));
    let problems: Vec<_> = problems.take(MAX_PROBLEM_LINES).collect();

    let padded = |height: f32| if height > 0.0 { height + 2.0 * PADDING } else { 0.0 };
    let quotas = padded(card.quotas.iter().map(quota_height).sum());
    let budget = if card.budget.is_some() { BUDGET } else { 0.0 };
    let problems_height = padded(problems.len() as f32 * PROBLEM_LINE);
    let others = HEADLINE + quotas + budget + problems_height + BUTTONS;
    let fitting = ((inputs.limit[1] - others - PADDING) / ENTRY) as usize;
    let count = fitting.clamp(*ENTRIES_IN_SIGHT.start(), *ENTRIES_IN_SIGHT.end());
    let count = count.min(card.entries.len());
    let entries = if count > 0 { count as f32 * ENTRY + PADDING } else { 0.0 };
    let height = others + entries;
    // On a screen that is too small even for this, the whole card shrinks.
    let zoom = (inputs.limit[0] / WIDTH).min(inputs.limit[1] / height).min(1.0);
    let canvas = Canvas::new([WIDTH, height], inputs.pixels_per_point * zoom)?;
    let mut painter =
        Painter { canvas, fonts, palette, pointer: inputs.pointer, targets: Vec::new() };

    painter.background(height);
    let aside = painter.right(&card.aside, 29.0, plain(12.0, palette.muted));
    painter.text(&card.headline, [LEFT, 29.0], aside, bold(15.0, palette.text));
    let last_first_entry = card.entries.len() - count;
    let first = inputs.first_entry.min(last_first_entry);
    for (index, entry) in card.entries[first..][..count].iter().enumerate() {
        painter.entry(entry, HEADLINE + index as f32 * ENTRY);
    }
    if last_first_entry > 0 {
        painter.scroll_bar(first, count, card.entries.len());
    }

    let mut top = HEADLINE + entries;
    for part in [quotas, budget, problems_height].into_iter().filter(|part| *part > 0.0) {
        painter.rule(top);
        top += part;
    }
    let mut top = HEADLINE + entries + PADDING;
    for quota in &card.quotas {
        painter.quota(quota, top);
        top += quota_height(quota);
    }
    card.budget.iter().for_each(|it| painter.budget(it, HEADLINE + entries + quotas));
    for (index, line) in problems.iter().enumerate() {
        let top = height - BUTTONS - problems_height + PADDING + index as f32 * PROBLEM_LINE;
        painter.text(line, [LEFT, top + 13.0], WIDTH, warning);
    }
    painter.buttons(&card.buttons, height - BUTTONS);
    Ok(DrawnCard { picture: painter.canvas.pixmap, targets: painter.targets, last_first_entry })
}

fn quota_height(quota: &Quota) -> f32 {
    QUOTA + if quota.account.is_some() { ACCOUNT } else { 0.0 }
}

fn plain(size: f32, color: Color) -> Style {
    Style { size, is_bold: false, color }
}

fn bold(size: f32, color: Color) -> Style {
    Style { size, is_bold: true, color }
}

struct Painter<'a> {
    canvas: Canvas,
    fonts: &'a mut Fonts,
    palette: &'static Palette,
    pointer: Option<Point>,
    targets: Vec<Target>,
}

impl Painter<'_> {
    /// The text is cut before `end`. Returns where the next may start.
    fn text(&mut self, text: &str, at: Point, end: f32, style: Style) -> f32 {
        at[0] + self.fonts.draw(&mut self.canvas, text, at, end - at[0], style) + 7.0
    }

    /// Against the right margin. Returns where text to its left must end.
    fn right(&mut self, text: &str, baseline: f32, style: Style) -> f32 {
        let start = RIGHT - self.fonts.width(text, style).min(WIDTH / 2.0);
        self.text(text, [start, baseline], RIGHT + 1.0, style);
        start - 8.0
    }

    /// Makes `area` clickable, and lights it up under the pointer.
    fn target(&mut self, area: Rect, action: &Action) {
        let scale = self.canvas.pixels_per_point();
        let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(|it| it * scale);
        let in_pixels = Rect::new(x, y, width, height);
        if self.pointer.is_some_and(|pointer| in_pixels.contains(pointer)) {
            self.canvas.block(area, 9.0, mix(self.palette.footer, self.palette.sunken, 0.7));
        }
        self.targets.push(Target { area: in_pixels, action: action.clone() });
    }

    fn background(&mut self, height: f32) {
        let whole = Rect::new(0.0, 0.0, WIDTH, height);
        let inner = whole.inset(1.0);
        self.canvas.block(whole, RADIUS, self.palette.edge);
        self.canvas.block(inner, RADIUS - 1.0, self.palette.surface);
        let footer = Rect { y: height - BUTTONS, height: BUTTONS - 1.0, ..inner };
        self.canvas.block(footer, RADIUS - 1.0, self.palette.footer);
        self.canvas.block(Rect { height: RADIUS, ..footer }, 0.0, self.palette.footer);
        self.rule(footer.y);
    }

    fn rule(&mut self, y: f32) {
        self.canvas.block(Rect::new(1.0, y, WIDTH - 2.0, 1.0), 0.0, self.palette.sunken);
    }

    fn bar(&mut self, area: Rect, percent_left: u8, color: Color) {
        self.canvas.block(area, area.height, self.palette.sunken);
        if percent_left > 0 {
            let width = (area.width * f32::from(percent_left) / 100.0).max(area.height);
            self.canvas.block(Rect { width, ..area }, area.height, color);
        }
    }

    fn entry(&mut self, entry: &Entry, top: f32) {
        let Palette { text, muted, .. } = *self.palette;
        let area = Rect::new(8.0, top, WIDTH - 16.0, ENTRY);
        entry.action.iter().for_each(|action| self.target(area, action));
        let color = if entry.sign == Sign::More { self.palette.sunken } else { entry.color };
        let middle = [LEFT + 12.0, top + ENTRY / 2.0];
        self.canvas.at(middle, [1.0; 2], |canvas| sign(canvas, entry.sign, color));

        let left = LEFT + 35.0;
        let end = self.right(&entry.waited, top + 20.0, plain(12.0, muted));
        let name = bold(13.0, if entry.action.is_some() { text } else { muted });
        let next = self.text(&entry.name, [left, top + 20.0], end, name);
        self.text(&entry.task, [next, top + 20.0], end, plain(13.0, text));
        self.text(&entry.detail, [left, top + 36.0], RIGHT, plain(12.0, muted));
    }

    fn scroll_bar(&mut self, first: usize, count: usize, all: usize) {
        let track = Rect::new(WIDTH - 7.0, HEADLINE, 3.0, count as f32 * ENTRY);
        let height = (track.height * count as f32 / all as f32).max(20.0);
        let y = track.y + (track.height - height) * first as f32 / (all - count) as f32;
        self.canvas.block(Rect { y, height, ..track }, 2.0, self.palette.edge);
    }

    fn quota(&mut self, quota: &Quota, mut top: f32) {
        let Palette { text, muted, .. } = *self.palette;
        if let Some(account) = &quota.account {
            self.text(account, [LEFT, top + 17.0], RIGHT, plain(12.0, muted));
            top += ACCOUNT;
        }
        let end = self.right(&quota.figure, top + 16.0, bold(13.0, text));
        let next = self.text(&quota.name, [LEFT, top + 16.0], end, plain(13.0, text));
        self.text(&quota.when, [next, top + 16.0], end, plain(12.0, muted));
        let color = self.palette.level(quota.percent_left);
        self.bar(Rect::new(LEFT, top + 23.0, RIGHT - LEFT, 4.0), quota.percent_left, color);
    }

    fn budget(&mut self, budget: &Budget, top: f32) {
        let (Palette { text, muted, .. }, color) = (self.palette, self.palette.mood(budget.mood));
        self.target(Rect::new(8.0, top + 7.0, WIDTH - 16.0, BUDGET - 13.0), &Action::Card);
        let corner = [LEFT, top + 14.0].map(|it| self.canvas.snap(it));
        self.canvas.at(corner, [1.0; 2], |canvas| seedling::draw(canvas, budget.mood));
        let left = LEFT + seedling::SIDE + 12.0;
        let end = self.right(&budget.points, top + 33.0, plain(12.0, *muted));
        let next = self.text(&budget.figure, [left, top + 33.0], end, bold(20.0, color));
        self.text(&budget.caption, [next, top + 33.0], end, plain(12.0, *muted));
        self.text(&budget.saying, [left, top + 53.0], RIGHT, plain(13.0, *text));
        self.bar(Rect::new(left, top + 64.0, RIGHT - left, 4.0), budget.percent_left, color);
    }

    /// The last is set apart, at the right.
    fn buttons(&mut self, buttons: &[(String, Action)], top: f32) {
        let mut left = LEFT;
        for (index, (label, action)) in buttons.iter().enumerate() {
            let is_last = index + 1 == buttons.len();
            let style = plain(13.0, if is_last { self.palette.muted } else { self.palette.blue });
            let width = self.fonts.width(label, style);
            let start = if is_last { RIGHT - width } else { left };
            self.target(Rect::new(start - 8.0, top + 6.0, width + 16.0, BUTTONS - 12.0), action);
            left = self.text(label, [start, top + 25.0], WIDTH, style) + 12.0;
        }
    }
}

/// Around the origin. Its shape tells the states apart, which colours alone may not.
fn sign(canvas: &mut Canvas, sign: Sign, color: Color) {
    let square = rounded(Rect::new(-11.0, -11.0, 22.0, 22.0), 7.0);
    let (background, mark) = match sign {
        Sign::Dialog => (circle([0.0; 2], 12.0), "M0 -5.5 L0 1 M0 5.3 L0 5.6"),
        Sign::Failed => (square, "M-3.8 -3.8 L3.8 3.8 M3.8 -3.8 L-3.8 3.8"),
        Sign::Done => (square, "M-4.8 0.4 L-1.5 3.8 L4.8 -3.8"),
        Sign::More => (square, "M-5 0 L-4.8 0 M-0.1 0 L0.1 0 M4.8 0 L5 0"),
    };
    canvas.fill(&background, color);
    canvas.stroke(&outline(mark), 2.3, ink_on(color));
}
