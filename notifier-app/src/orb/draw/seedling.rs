//! The budget's mood as a small picture: the seedling of the card in the browser.

use super::canvas::{Canvas, circle, outline};
use super::palette::{Color, hex};
use crate::orb::placement::Rect;
use crate::tray::protocol::Mood;

pub const SIDE: f32 = 56.0;
const INK: Color = hex(0x3a2a2e);
const LINE: f32 = 1.5;

/// Its shapes lie in a square of [`SIDE`].
struct Pose {
    sky: Color,
    skin: Color,
    leaf: Color,
    stem: &'static str,
    leaves: &'static str,
    body: &'static str,
    /// The height of the cheeks, if they show.
    cheeks: Option<f32>,
    /// The filled parts of the face, and its lines.
    face: [&'static str; 2],
}

const FRESH: Pose = Pose {
    sky: hex(0xbfe5f8),
    skin: hex(0xffb45e),
    leaf: hex(0x62c577),
    stem: "M28 20 L28 13",
    leaves: "M28.3 14 C28 8 32 5 38 5.6 C38 11.6 34 14.6 28.3 14 Z \
             M28 15.4 C28 10.8 24.8 8.4 20 9 C20 13.6 23.2 16 28 15.4 Z",
    body: "M12.5 35 C12.5 25 18 19.5 28 19.5 C38 19.5 43.5 25 43.5 35 L43.5 41 \
           C43.5 47.5 39 51 33 51 L23 51 C17 51 12.5 47.5 12.5 41 Z",
    cheeks: Some(38.5),
    face: [
        "M20 33 C20 29.6 24.2 29.6 24.2 33 C24.2 36.4 20 36.4 20 33 Z \
         M31.8 33 C31.8 29.6 36 29.6 36 33 C36 36.4 31.8 36.4 31.8 33 Z \
         M24.2 38 L31.8 38 C31.8 44.4 24.2 44.4 24.2 38 Z",
        "",
    ],
};

const TIRED: Pose = Pose {
    sky: hex(0xf8d5c0),
    skin: hex(0xffb45e),
    leaf: hex(0xa9bf55),
    stem: "M28 23 C28 18 29.6 15.4 33 14.6",
    leaves: "M32.4 14.6 C37 11.4 41.6 13.6 43.4 19 C38.2 21.4 34.2 19.4 32.4 14.6 Z \
             M28.6 18 C25.6 15.2 21.8 16 20 19.8 C23.4 22 26.8 21.4 28.6 18 Z",
    body: "M11.5 38 C11.5 28.4 18 23 28 23 C38 23 44.5 28.4 44.5 38 L44.5 42 \
           C44.5 48 40 51 34 51 L22 51 C16 51 11.5 48 11.5 42 Z",
    cheeks: None,
    face: [
        "M19.4 35.4 L24.2 35.4 C24.2 39.4 19.4 39.4 19.4 35.4 Z \
         M31.8 35.4 L36.6 35.4 C36.6 39.4 31.8 39.4 31.8 35.4 Z",
        "M18.2 35.6 L24.8 35 M31.2 35 L37.8 35.6 M24.6 44 Q26.3 42.2 28 43.4 Q29.7 44.6 31.4 43",
    ],
};

const DRAINED: Pose = Pose {
    sky: hex(0x8d88cf),
    skin: hex(0xf0b683),
    leaf: hex(0xb8a262),
    stem: "M27 29 C26 21.6 19.4 20.4 16 25.4 M37 19 L41 19 L37 24 L41 24 M43 8 L49 8 L43 15 L49 15",
    leaves: "M16.4 24.8 C11.2 25.2 8.8 29 9.8 34 C14.6 33.4 17 30 16.4 24.8 Z",
    body: "M5 48 C5 45.4 8 44.8 9.8 42.8 C13.4 34.4 18 29 28 29 C38 29 42.6 34.4 46.2 42.8 \
           C48 44.8 51 45.4 51 48 C51 50.6 48 51 45 51 L11 51 C8 51 5 50.6 5 48 Z",
    cheeks: Some(44.8),
    face: [
        "M26.4 45.6 C26.4 43.2 29.6 43.2 29.6 45.6 C29.6 48 26.4 48 26.4 45.6 Z",
        "M18.8 39.6 Q21.6 42.6 24.4 39.6 M31.6 39.6 Q34.4 42.6 37.2 39.6",
    ],
};

pub fn draw(canvas: &mut Canvas, mood: Mood) {
    let pose = match mood {
        Mood::Fresh => FRESH,
        Mood::Tired => TIRED,
        Mood::Drained => DRAINED,
    };
    canvas.block(Rect::new(0.0, 0.0, SIDE, SIDE), 13.0, pose.sky);
    canvas.stroke(&outline(pose.stem), LINE, INK);
    for (shape, color) in [(pose.leaves, pose.leaf), (pose.body, pose.skin)] {
        canvas.fill(&outline(shape), color);
        canvas.stroke(&outline(shape), LINE, INK);
    }
    for cheek in pose.cheeks.into_iter().flat_map(|y| [[17.8, y], [38.2, y]]) {
        canvas.fill(&circle(cheek, 2.3), hex(0xff966b));
    }
    canvas.fill(&outline(pose.face[0]), INK);
    canvas.stroke(&outline(pose.face[1]), LINE, INK);
}
