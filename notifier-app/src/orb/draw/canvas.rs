//! Shapes on a pixmap.

use anyhow::{Context, Result};
use tiny_skia::{
    FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform,
};

use super::palette::Color;
use crate::orb::placement::{Point, Rect};

pub struct Canvas {
    pub pixmap: Pixmap,
    /// From points to pixels.
    transform: Transform,
}

impl Canvas {
    pub fn new(size: Point, pixels_per_point: f32) -> Result<Self> {
        let [width, height] = size.map(|it| (it * pixels_per_point).round() as u32);
        let pixmap = Pixmap::new(width, height).context("the screen has no room for a window")?;
        Ok(Self { pixmap, transform: Transform::from_scale(pixels_per_point, pixels_per_point) })
    }

    pub fn pixels_per_point(&self) -> f32 {
        self.transform.sy
    }

    /// The nearest length of whole pixels, which keeps an edge sharp.
    pub fn snap(&self, length: f32) -> f32 {
        (length * self.pixels_per_point()).round() / self.pixels_per_point()
    }

    /// Runs `draw` with its origin at `[x, y]`, and its lengths multiplied by `scale`.
    pub fn at(&mut self, [x, y]: Point, scale: Point, draw: impl FnOnce(&mut Self)) {
        let outer = self.transform;
        self.transform = outer.pre_translate(x, y).pre_scale(scale[0], scale[1]);
        draw(self);
        self.transform = outer;
    }

    /// A shape with no area is `None`, and draws nothing.
    pub fn fill(&mut self, shape: &Option<Path>, color: Color) {
        if let Some(path) = shape {
            self.pixmap.fill_path(path, &paint(color), FillRule::Winding, self.transform, None);
        }
    }

    pub fn stroke(&mut self, shape: &Option<Path>, width: f32, color: Color) {
        self.dashed(shape, width, color, None);
    }

    /// `dashes` are the lengths of a dash and of a gap.
    pub fn dashed(
        &mut self,
        shape: &Option<Path>,
        width: f32,
        color: Color,
        dashes: Option<Point>,
    ) {
        let stroke = Stroke {
            width,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            dash: dashes.and_then(|lengths| StrokeDash::new(lengths.into(), 0.0)),
            ..Stroke::default()
        };
        if let Some(path) = shape {
            self.pixmap.stroke_path(path, &paint(color), &stroke, self.transform, None);
        }
    }

    /// A rectangle with round corners, on whole pixels.
    pub fn block(&mut self, area: Rect, radius: f32, color: Color) {
        let [x, y, right, bottom] =
            [area.x, area.y, area.right(), area.bottom()].map(|it| self.snap(it));
        self.fill(&rounded(Rect::new(x, y, right - x, bottom - y), radius), color);
    }
}

fn paint([red, green, blue]: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

pub fn circle([x, y]: Point, radius: f32) -> Option<Path> {
    PathBuilder::from_circle(x, y, radius)
}

pub fn rounded(area: Rect, radius: f32) -> Option<Path> {
    /// How far from a corner the control points of a quarter circle lie, in radii.
    const CONTROL: f32 = 0.4477;
    let radius = radius.min(area.width / 2.0).min(area.height / 2.0);
    let (near, [left, top, right, bottom]) =
        (radius * CONTROL, [area.x, area.y, area.right(), area.bottom()]);
    let mut path = PathBuilder::new();
    path.move_to(right - radius, top);
    path.cubic_to(right - near, top, right, top + near, right, top + radius);
    path.line_to(right, bottom - radius);
    path.cubic_to(right, bottom - near, right - near, bottom, right - radius, bottom);
    path.line_to(left + radius, bottom);
    path.cubic_to(left + near, bottom, left, bottom - near, left, bottom - radius);
    path.line_to(left, top + radius);
    path.cubic_to(left, top + near, left + near, top, left + radius, top);
    path.close();
    path.finish()
}

/// From path data as in SVG, with only `M`, `L`, `Q`, `C` and `Z`, each with one set of numbers.
pub fn outline(data: &str) -> Option<Path> {
    let mut path = PathBuilder::new();
    let commands = data.matches(char::is_alphabetic);
    for (command, numbers) in commands.zip(data.split(char::is_alphabetic).skip(1)) {
        let numbers: Vec<f32> = numbers.split_whitespace().flat_map(str::parse).collect();
        match (command, numbers.as_slice()) {
            ("M", &[x, y]) => path.move_to(x, y),
            ("L", &[x, y]) => path.line_to(x, y),
            ("Q", &[x1, y1, x, y]) => path.quad_to(x1, y1, x, y),
            ("C", &[x1, y1, x2, y2, x, y]) => path.cubic_to(x1, y1, x2, y2, x, y),
            ("Z", []) => path.close(),
            _ => unreachable!("malformed path data: {data}"),
        }
    }
    path.finish()
}
