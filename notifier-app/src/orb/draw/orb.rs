//! The orb: quiet while nothing waits, and filled with colour when something does.

use std::f32::consts::TAU;

use anyhow::Result;
use tiny_skia::Pixmap;

use super::canvas::{Canvas, circle, outline, rounded};
use super::palette::{Color, Palette, mix};
use crate::orb::placement::Rect;
use crate::tray::icon::ink_on;
use crate::tray::protocol::Icon;

pub const ORB_SIDE: f32 = 56.0;
const RING_RADIUS: f32 = 22.75;
const RING_WIDTH: f32 = 3.5;

/// Strokes in a box 10 wide and 16 high. With these, an orb at rest holds no font in memory.
const DIGITS: [&str; 10] = [
    "M5 0 C1.5 0 0 3 0 8 C0 13 1.5 16 5 16 C8.5 16 10 13 10 8 C10 3 8.5 0 5 0 Z",
    "M1.8 3.2 L6.4 0 L6.4 16",
    "M0.4 3.8 C0.8 1.4 2.6 0 5 0 C7.8 0 9.5 1.8 9.5 4.2 C9.5 8.2 4 11 0.5 16 L9.8 16",
    "M0.6 2.8 C1.3 1 3 0 5 0 C7.6 0 9.3 1.5 9.3 3.8 C9.3 6.2 7.3 7.6 4.4 7.6 \
     C7.8 7.6 9.8 9.2 9.8 11.8 C9.8 14.4 7.7 16 5 16 C2.7 16 0.9 14.9 0.2 13.1",
    "M8 16 L8 0 L7 0 L-1 12 L10.6 12",
    "M8.9 0 L1.7 0 L0.9 7.4 C2 6.3 3.4 5.8 5.1 5.8 C7.9 5.8 9.8 7.9 9.8 10.9 \
     C9.8 14 7.7 16 4.9 16 C2.7 16 1 15 0.3 13.2",
    "M8.8 1.6 C8 0.6 6.8 0 5.3 0 C1.8 0 0 3.3 0 8.6 C0 13.6 1.9 16 5.1 16 \
     C7.9 16 9.9 13.9 9.9 11 C9.9 8.1 7.9 6.2 5.2 6.2 C2.6 6.2 0.5 7.9 0.1 10.4",
    "M0.3 0 L9.7 0 L3.4 16",
    "M5 7.5 C2.4 7.5 0.8 6 0.8 3.8 C0.8 1.5 2.6 0 5 0 C7.4 0 9.2 1.5 9.2 3.8 C9.2 6 7.6 7.5 5 7.5 \
     C2 7.5 0.1 9.3 0.1 11.8 C0.1 14.3 2.1 16 5 16 C7.9 16 9.9 14.3 9.9 11.8 C9.9 9.3 8 7.5 5 7.5",
    "M1.2 14.4 C2 15.4 3.2 16 4.7 16 C8.2 16 10 12.7 10 7.4 C10 2.4 8.1 0 4.9 0 \
     C2.1 0 0.1 2.1 0.1 5 C0.1 7.9 2.1 9.8 4.8 9.8 C7.4 9.8 9.5 8.1 9.9 5.6",
];
const POWER_SIGN: &str =
    "M0 -9 L0 -1 M-5.2 -5.6 C-11.4 -0.6 -7.6 8.6 0 8.6 C7.6 8.6 11.4 -0.6 5.2 -5.6";

#[derive(Clone, Copy, PartialEq)]
pub struct OrbLook {
    pub icon: Icon,
    pub ring: Option<u8>,
    pub is_dark: bool,
    pub pixels_per_point: f32,
}

pub fn orb(look: OrbLook) -> Result<Pixmap> {
    let palette = Palette::of(look.is_dark);
    let mut canvas = Canvas::new([ORB_SIDE; 2], look.pixels_per_point)?;
    let radius = canvas.snap(ORB_SIDE) / 2.0;
    canvas.at([radius; 2], [1.0; 2], |canvas| {
        canvas.fill(&disc(radius), palette.edge);
        canvas.fill(&disc(radius - 1.0), palette.surface);
        ring(canvas, look, palette);
        match look.icon {
            Icon::Off => canvas.stroke(&outline(POWER_SIGN), 2.4, palette.muted),
            Icon::Calm { color } => {
                canvas.fill(&disc(13.0), mix(palette.surface, color, 0.16));
                // Without this, a colour like the surface's could not be seen.
                canvas.fill(&disc(8.0), mix(color, palette.muted, 0.45));
                canvas.fill(&disc(7.0), color);
            }
            // As in the tray, a circle is a dialog and a square is a turn that has ended.
            Icon::Waiting { color, count, is_dialog } => {
                let square = rounded(Rect::new(-15.0, -15.0, 30.0, 30.0), 9.0);
                canvas.fill(&if is_dialog { disc(18.0) } else { square }, color);
                number(canvas, count, ink_on(color));
            }
        }
    });
    Ok(canvas.pixmap)
}

fn disc(radius: f32) -> Option<tiny_skia::Path> {
    circle([0.0; 2], radius)
}

/// It runs clockwise from the top.
fn ring(canvas: &mut Canvas, look: OrbLook, palette: &Palette) {
    let top = Rect::new(-RING_RADIUS, -RING_RADIUS, 2.0 * RING_RADIUS, 2.0 * RING_RADIUS);
    let (shape, length) = (rounded(top, RING_RADIUS), TAU * RING_RADIUS);
    let track = match look.ring {
        Some(0) => mix(palette.surface, palette.red, 0.35),
        _ => palette.sunken,
    };
    canvas.stroke(&shape, RING_WIDTH, track);
    if let Some(left @ 1..) = look.ring {
        let color = if look.icon == Icon::Off { palette.edge } else { palette.level(left) };
        // The round ends add to an arc, and only a full ring may close.
        let room = if left < 100 { length - RING_WIDTH } else { length };
        canvas.dashed(&shape, RING_WIDTH, color, Some([room * f32::from(left) / 100.0, length]));
    }
}

fn number(canvas: &mut Canvas, count: usize, ink: Color) {
    let (digits, scale) = match count.min(99) {
        count @ ..10 => (vec![(count, 0.0)], 0.94),
        count => (vec![(count / 10, -5.6), (count % 10, 5.6)], 0.76),
    };
    for (digit, middle) in digits {
        let stroke = |canvas: &mut Canvas| canvas.stroke(&outline(DIGITS[digit]), 3.0, ink);
        canvas.at([middle - 5.0 * scale, -8.0 * scale], [scale; 2], stroke);
    }
}
