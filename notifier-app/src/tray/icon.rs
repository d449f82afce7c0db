//! The icon as pixels, alike on every desktop: the logo's three tabs, or the count of waits.

use super::protocol::Icon;

/// The side of the square in which the shapes are placed.
const CANVAS: f32 = 32.0;
const DARK: [u8; 3] = [0x1d, 0x23, 0x30];
const SLATE: [u8; 3] = [0x7d, 0x87, 0x9c];
const WHITE: [u8; 3] = [0xff; 3];

/// Each digit is one stroke, through points `xy` of a grid 4 wide and 8 high.
const DIGITS: [&str; 10] = [
    "10 30 41 47 38 18 07 01 10",
    "12 30 38",
    "01 10 30 41 43 08 48",
    "01 10 30 41 43 34 24 34 45 47 38 18 07",
    "38 30 06 46",
    "40 00 04 13 33 44 47 38 18 07",
    "30 10 01 07 18 38 47 44 33 13 04",
    "00 40 18",
    "14 03 01 10 30 41 43 34 14 05 07 18 38 47 45 34",
    "18 38 47 41 30 10 01 04 15 35 44",
];

type Point = [f32; 2];

/// A rectangle or a line, by two points, grown on every side by a radius.
#[derive(Clone, Copy)]
enum Shape {
    Rectangle(Point, Point, f32),
    Stroke(Point, Point, f32),
}

impl Shape {
    /// From the edge; negative inside.
    fn distance(self, [x, y]: Point) -> f32 {
        match self {
            Self::Rectangle([left, top], [right, bottom], radius) => {
                (x - x.clamp(left, right)).hypot(y - y.clamp(top, bottom)) - radius
            }
            Self::Stroke([x0, y0], [x1, y1], radius) => {
                let (dx, dy) = (x1 - x0, y1 - y0);
                let along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
                (x - x0 - along * dx).hypot(y - y0 - along * dy) - radius
            }
        }
    }
}

/// Red, green, blue and alpha, not premultiplied, row by row.
pub fn pixels(icon: Icon, side: usize) -> Vec<[u8; 4]> {
    let layers = layers(icon);
    let pixel = CANVAS / side as f32;
    let paint = |index: usize| {
        let at = [index % side, index / side].map(|step| (step as f32 + 0.5) * pixel);
        let cover = |shape: Shape| (0.5 - shape.distance(at) / pixel).clamp(0.0, 1.0);
        let (background, color) = layers[0];
        let mut color = color.map(f32::from);
        for &(shape, ink) in &layers[1..] {
            let cover = cover(shape);
            color = [0, 1, 2].map(|n| color[n] + (f32::from(ink[n]) - color[n]) * cover);
        }
        [color[0], color[1], color[2], 255.0 * cover(background)].map(|value| value.round() as u8)
    };
    (0..side * side).map(paint).collect()
}

/// The first is the background.
fn layers(icon: Icon) -> Vec<(Shape, [u8; 3])> {
    let background = |radius: f32| Shape::Rectangle([1.0 + radius; 2], [31.0 - radius; 2], radius);
    let tab = |left: f32, top: f32| Shape::Rectangle([left, top], [left + 2.6, 23.5], 1.8);
    let tabs = |top, color| {
        let sides = [6.7, 22.7].map(|left| (tab(left, 17.5), SLATE));
        [(background(7.0), DARK), sides[0], sides[1], (tab(14.7, top), color)].into()
    };
    match icon {
        Icon::Off => tabs(17.5, SLATE),
        Icon::Calm { color } => tabs(8.0, color),
        Icon::Waiting { color, count, is_dialog } => {
            let ink = ink_on(color);
            let background = (background(if is_dialog { 15.0 } else { 7.0 }), color);
            [background].into_iter().chain(number(count).map(|stroke| (stroke, ink))).collect()
        }
    }
}

/// The colour of a figure that must stand out from `background`.
pub fn ink_on(background: [u8; 3]) -> [u8; 3] {
    let [red, green, blue] = background.map(f32::from);
    if 0.3 * red + 0.59 * green + 0.11 * blue > 110.0 { DARK } else { WHITE }
}

fn number(count: usize) -> impl Iterator<Item = Shape> {
    let (digits, unit, radius) = match count.min(99) {
        count @ ..10 => (vec![(count, 16.0)], 1.95, 1.7),
        count => (vec![(count / 10, 11.0), (count % 10, 21.0)], 1.5, 1.35),
    };
    digits.into_iter().flat_map(move |(digit, middle)| {
        let points = DIGITS[digit].as_bytes().chunks(3).map(move |xy| {
            let [x, y] = [xy[0], xy[1]].map(|step| f32::from(step - b'0'));
            [middle + (x - 2.0) * unit, 16.0 + (y - 4.0) * unit]
        });
        points.clone().zip(points.skip(1)).map(move |(from, to)| Shape::Stroke(from, to, radius))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const ORANGE: [u8; 3] = [0xe6, 0x7e, 0x22];

    fn waiting(color: [u8; 3], count: usize) -> Icon {
        Icon::Waiting { color, count, is_dialog: false }
    }

    #[test]
    fn every_count_and_kind_looks_different_at_the_smallest_size() {
        let dialog = Icon::Waiting { color: ORANGE, count: 1, is_dialog: true };
        let icons = (1..100).map(|count| waiting(ORANGE, count));
        let icons = icons.chain([Icon::Off, Icon::Calm { color: ORANGE }, dialog]);
        assert_eq!(icons.map(|icon| pixels(icon, 16)).collect::<HashSet<_>>().len(), 102);
        assert_eq!(pixels(waiting(ORANGE, 5000), 16), pixels(waiting(ORANGE, 99), 16));
    }

    #[test]
    fn the_count_stands_out_from_any_colour() {
        for (color, [red, green, blue]) in [(ORANGE, DARK), (WHITE, DARK), ([0, 0, 0x80], WHITE)] {
            let pixels = pixels(waiting(color, 8), 32);
            assert_eq!(pixels[0][3], 0);
            assert_eq!(pixels[16 * 32 + 3][..3], color);
            assert_eq!(pixels[16 * 32 + 16], [red, green, blue, 255]);
        }
    }
}
