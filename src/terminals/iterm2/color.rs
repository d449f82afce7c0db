//! Colours as iTerm2's profiles hold them.

use serde_json::{Value, json};

use crate::settings::Color;

const COMPONENTS: [&str; 3] = ["Red Component", "Green Component", "Blue Component"];
const SPACE: &str = "Color Space";
/// Between linear components.
const P3_TO_SRGB: [[f64; 3]; 3] =
    [[1.22494, -0.22494, 0.0], [-0.042057, 1.042057, 0.0], [-0.019638, -0.078636, 1.098274]];
/// How far a component may be off, of 255, after a trip through another colour space.
const TOLERANCE: u8 = 3;

pub fn encode(color: Color) -> Value {
    let mut value = json!({"Alpha Component": 1, SPACE: "sRGB"});
    for (name, byte) in COMPONENTS.into_iter().zip(color.0) {
        value[name] = json!(f64::from(byte) / 255.0);
    }
    value
}

/// In sRGB. iTerm2 keeps a colour that came by escape sequence in Display P3.
pub fn decode(value: &Value) -> Option<Color> {
    let [red, green, blue] = COMPONENTS.map(|name| value.get(name)?.as_f64());
    let mut components = [red?, green?, blue?];
    if value[SPACE] == "P3" {
        let linear = components.map(to_linear);
        components = P3_TO_SRGB
            .map(|row| from_linear(row.iter().zip(linear).map(|(weight, it)| weight * it).sum()));
    }
    Some(Color(components.map(|it| (it * 255.0).round() as u8)))
}

pub fn is_among(value: &Value, palette: &[Color]) -> bool {
    let tolerance = if value[SPACE] == "P3" { TOLERANCE } else { 0 };
    let is_near =
        |a: Color, b: &Color| a.0.iter().zip(b.0).all(|(a, b)| a.abs_diff(b) <= tolerance);
    decode(value).is_some_and(|color| palette.iter().any(|other| is_near(color, other)))
}

/// Both spaces use sRGB's transfer curve.
fn to_linear(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn from_linear(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orange_is_known_again_in_display_p3() {
        let orange = [Color([0xe6, 0x7e, 0x22])];
        let mut read_back = encode(Color([0xd8, 0x83, 0x3b]));
        assert!(!is_among(&read_back, &orange));
        read_back[SPACE] = json!("P3");
        assert!(is_among(&read_back, &orange), "{:?}", decode(&read_back));
    }
}
