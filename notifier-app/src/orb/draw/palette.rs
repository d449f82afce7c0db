//! The colours, which are those of the dashboard.

use crate::tray::protocol::Mood;

pub type Color = [u8; 3];

pub const fn hex(value: u32) -> Color {
    let [_, red, green, blue] = value.to_be_bytes();
    [red, green, blue]
}

/// `share` of the way from one colour to another.
pub fn mix(from: Color, to: Color, share: f32) -> Color {
    [0, 1, 2].map(|n| (f32::from(from[n]) * (1.0 - share) + f32::from(to[n]) * share) as u8)
}

pub struct Palette {
    pub surface: Color,
    pub footer: Color,
    pub sunken: Color,
    pub edge: Color,
    pub text: Color,
    pub muted: Color,
    pub blue: Color,
    green: Color,
    amber: Color,
    pub red: Color,
    violet: Color,
}

const LIGHT: Palette = Palette {
    surface: hex(0xffffff),
    footer: hex(0xf4f5f8),
    sunken: hex(0xe6e9f0),
    edge: hex(0xc4c9d6),
    text: hex(0x1b2130),
    muted: hex(0x5d667b),
    blue: hex(0x2466d4),
    green: hex(0x1f9254),
    amber: hex(0xc47a08),
    red: hex(0xc9332a),
    violet: hex(0x6a4fd0),
};

const DARK: Palette = Palette {
    surface: hex(0x181d29),
    footer: hex(0x1e2432),
    sunken: hex(0x2b3345),
    edge: hex(0x414b63),
    text: hex(0xe6e9f0),
    muted: hex(0x98a1b5),
    blue: hex(0x62a0fa),
    green: hex(0x5fcb86),
    amber: hex(0xf2c14e),
    red: hex(0xf7756d),
    violet: hex(0xb3a3ff),
};

impl Palette {
    pub fn of(is_dark: bool) -> &'static Self {
        if is_dark { &DARK } else { &LIGHT }
    }

    pub fn level(&self, percent_left: u8) -> Color {
        match percent_left {
            ..=10 => self.red,
            11..30 => self.amber,
            30.. => self.green,
        }
    }

    pub fn mood(&self, mood: Mood) -> Color {
        match mood {
            Mood::Fresh => self.green,
            Mood::Tired => self.amber,
            Mood::Drained => self.violet,
        }
    }
}
