//! Lines of text in the system's fonts. Each character is one glyph: nothing is shaped.

use std::collections::HashMap;

use fontdb::{Database, Family, ID, Query, Weight};
use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, GlyphId, OutlineBuilder, Tag};

use super::canvas::Canvas;
use super::palette::Color;
use crate::orb::placement::Point;

/// Each character comes from the first of these that has it, or else from any font.
const FAMILIES: &[&str] = &[
    "Segoe UI",
    "Helvetica Neue",
    "Inter",
    "Adwaita Sans",
    "Noto Sans",
    "Ubuntu",
    "Cantarell",
    "Liberation Sans",
    "DejaVu Sans",
    "Microsoft YaHei UI",
    "Hiragino Sans GB",
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
];

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub is_bold: bool,
    pub color: Color,
}

/// Its lengths are shares of the font's size.
#[derive(Default)]
struct Glyph {
    outline: Option<Path>,
    advance: f32,
}

pub struct Fonts {
    database: Database,
    glyphs: HashMap<(char, bool), Glyph>,
}

impl Fonts {
    pub fn load() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        Self { database, glyphs: HashMap::new() }
    }

    pub fn width(&mut self, text: &str, style: Style) -> f32 {
        text.chars().map(|it| self.glyph(it, style.is_bold).advance).sum::<f32>() * style.size
    }

    /// Draws as much of `text` as fits in `room`, from the start of its baseline. Returns its width.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        text: &str,
        [start, baseline]: Point,
        room: f32,
        style: Style,
    ) -> f32 {
        // Small letters are sharper if they end on a pixel's edge, and read better tall than squat.
        let letter = self.glyph('x', false).outline.as_ref().map(|it| it.bounds().height());
        let height = letter.map_or(style.size, |it| canvas.snap(it * style.size + 0.1) / it);
        let (mut x, baseline) = (canvas.snap(start), canvas.snap(baseline));
        for character in self.fit(text, room, style).chars() {
            let glyph = self.glyph(character, style.is_bold);
            let fill = |canvas: &mut Canvas| canvas.fill(&glyph.outline, style.color);
            canvas.at([x, baseline], [style.size, height], fill);
            x += glyph.advance * style.size;
        }
        x - start
    }

    fn fit(&mut self, text: &str, room: f32, style: Style) -> String {
        if self.width(text, style) <= room {
            return text.into();
        }
        let mut used = self.width("…", style);
        let kept = text.chars().take_while(|character| {
            used += self.glyph(*character, style.is_bold).advance * style.size;
            used <= room
        });
        let kept: String = kept.collect();
        if kept.is_empty() { kept } else { format!("{}…", kept.trim_end()) }
    }

    /// Breaks `text` at spaces, or anywhere in a line that has none.
    pub fn wrap(&mut self, mut text: &str, room: f32, style: Style) -> Vec<String> {
        let mut lines = Vec::new();
        while !text.is_empty() {
            let mut used = 0.0;
            let overflow = text.char_indices().find(|(index, character)| {
                used += self.glyph(*character, style.is_bold).advance * style.size;
                used > room && *index > 0
            });
            let end = overflow.map_or(text.len(), |(end, _)| {
                text[..end].rfind(' ').filter(|space| *space > 0).unwrap_or(end)
            });
            lines.push(text[..end].into());
            text = text[end..].trim_start();
        }
        lines
    }

    fn glyph(&mut self, character: char, is_bold: bool) -> &Glyph {
        let find = || find(&self.database, character, is_bold).unwrap_or_default();
        self.glyphs.entry((character, is_bold)).or_insert_with(find)
    }
}

fn find(database: &Database, character: char, is_bold: bool) -> Option<Glyph> {
    // Joiners and variation selectors only modify an emoji.
    if matches!(character, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}') {
        return None;
    }
    let weight = if is_bold { Weight::SEMIBOLD } else { Weight::NORMAL };
    let named = |name| {
        database.query(&Query { families: &[Family::Name(name)], weight, ..Query::default() })
    };
    let faces =
        || FAMILIES.iter().copied().filter_map(named).chain(database.faces().map(|it| it.id));
    let read = |id: ID, character: Option<char>| {
        database.with_face_data(id, |data, index| {
            let mut face = Face::parse(data, index).ok()?;
            face.set_variation(Tag::from_bytes(b"wght"), weight.0.into());
            // Glyph 0 is the box that stands for a missing character.
            let id = character.map_or(Some(GlyphId(0)), |it| face.glyph_index(it))?;
            let scale = 1.0 / f32::from(face.units_per_em());
            let mut pen = Pen { path: PathBuilder::new(), scale };
            // Emoji fonts hold pictures instead of outlines.
            if face.outline_glyph(id, &mut pen).is_none() && !character?.is_whitespace() {
                return None;
            }
            let advance = f32::from(face.glyph_hor_advance(id)?) * scale;
            Some(Glyph { outline: pen.path.finish(), advance })
        })?
    };
    // An emoji that no font has an outline for is left out, rather than shown as a box.
    let is_emoji = matches!(character, '\u{2600}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}');
    let found = faces().find_map(|id| read(id, Some(character)));
    if found.is_some() || is_emoji { found } else { faces().find_map(|id| read(id, None)) }
}

/// It also turns a glyph over, since a font's y grows upwards.
struct Pen {
    path: PathBuilder,
    scale: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(x * self.scale, -y * self.scale);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(x * self.scale, -y * self.scale);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [x1, y1, x, y] = [x1, -y1, x, -y].map(|it| it * self.scale);
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [x1, y1, x2, y2, x, y] = [x1, -y1, x2, -y2, x, -y].map(|it| it * self.scale);
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
