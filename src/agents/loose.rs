//! JSON values whose type is not documented. An unexpected type loses one field, not the record.
//!
//! [`Lenient`] takes any type, and needs the whole text. The rest are read in one pass and also
//! from a stream, as gigabytes of history need.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use chrono::{DateTime, Datelike};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::usage::call::Millis;

pub type Text = Lenient<String>;

/// Absent if it has an unexpected type or half a character, so that the event still parses.
pub struct Lenient<T>(pub Option<T>);

impl<T> Default for Lenient<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        Ok(Self(serde_json::from_str(raw.get()).ok()))
    }
}

impl Text {
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    /// The text as an id or a name: printable, short, and not empty.
    pub fn name(&self) -> Option<String> {
        name(self.as_str())
    }

    pub fn path(&self) -> Option<PathBuf> {
        const PATH_MAX: usize = 4096;
        Some(self.as_str()).filter(|path| (1..PATH_MAX).contains(&path.len())).map(Into::into)
    }
}

/// See [`Text::name`].
pub fn name(text: &str) -> Option<String> {
    const MAX_CHARS: usize = 120;
    let name: String = text.chars().take(MAX_CHARS).collect();
    Some(crate::domain::text::plain(&name)).filter(|name| !name.is_empty())
}

/// Those of the lines that are JSON of this type.
pub fn lines<'a, T: Deserialize<'a>>(text: &'a str) -> impl DoubleEndedIterator<Item = T> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok())
}

#[derive(Default)]
pub enum Loose<'a> {
    Text(Cow<'a, str>),
    Number(f64),
    True,
    #[default]
    Other,
}

impl Loose<'_> {
    /// Empty text counts as none.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// ISO 8601 with an offset, or milliseconds since 1970.
    pub fn time(&self) -> Option<Millis> {
        match self {
            Self::Text(text) => {
                let at = DateTime::parse_from_rfc3339(text).or_else(|_| text.parse());
                Some(at.ok().filter(|at| (0..=9999).contains(&at.year()))?.timestamp_millis())
            }
            Self::Number(number @ 0.0..=1e14) => Some(*number as Millis),
            _ => None,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text() == Some(text)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::True)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Loose<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LooseVisitor)
    }
}

/// Zero for whatever cannot be a count of tokens. The bound keeps every sum in range.
#[derive(Clone, Copy, Default)]
pub struct Count(pub i64);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Loose::deserialize(deserializer)? {
            Loose::Number(number @ 0.0..=1e12) => Self(number as i64),
            Loose::Text(digits) => Self(digits.trim().parse::<u32>().map_or(0, i64::from)),
            _ => Self(0),
        })
    }
}

struct LooseVisitor;

impl<'de> Visitor<'de> for LooseVisitor {
    type Value = Loose<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Loose::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Loose::Text(text.to_owned().into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Loose::Number(number as f64))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Loose::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Loose::Number(number))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(if value { Loose::True } else { Loose::Other })
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Loose::Other)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Loose::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Loose::Other)
    }
}

/// A string that may not be valid Unicode, as a path or a prompt may not. A list of parts, which is
/// how a message's content may also be written, reads as the `text` of each on a line.
pub struct Lossy<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Lossy<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyVisitor)
    }
}

struct LossyVisitor;

impl<'de> Visitor<'de> for LossyVisitor {
    type Value = Lossy<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Lossy(String::from_utf8_lossy(bytes)))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Lossy(String::from_utf8_lossy(bytes).into_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Self::Value, A::Error> {
        #[derive(Deserialize)]
        struct Part<'a> {
            #[serde(borrow)]
            text: Option<Lossy<'a>>,
        }
        let mut texts = Vec::new();
        while let Some(Part { text }) = parts.next_element()? {
            texts.extend(text.map(|text| text.0));
        }
        Ok(Lossy(texts.join("\n").into()))
    }
}

/// Any JSON. JavaScript can cut a string in the middle of a character, which costs only that character.
pub fn value(json: &str) -> Value {
    fn within(depth: usize, json: &str) -> Value {
        let inner = |raw: &RawValue| within(depth - 1, raw.get());
        if let Ok(value) = serde_json::from_str(json) {
            value
        } else if depth == 0 {
            Value::Null
        } else if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
            fields.into_iter().map(|(name, raw)| (name, inner(raw))).collect()
        } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
            items.into_iter().map(inner).collect()
        } else {
            serde_json::from_str(json).map_or(Value::Null, |Lossy(text)| text.into())
        }
    }
    // Each level reads the text again, and no field that we use lies deeper.
    within(8, json)
}

/// [`value`] for a field.
pub fn any<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    Ok(value(Box::<RawValue>::deserialize(deserializer)?.get()))
}

/// What stands between `<tag>` and `</tag>`, or all of `text` if it has no such part.
pub fn tagged<'a>(text: &'a str, tag: &str) -> &'a str {
    let Some((_, rest)) = text.split_once(&format!("<{tag}>")) else { return text };
    rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside).trim()
}

#[test]
fn half_a_character_costs_nothing_else() {
    let value = value(r#"{"a": [{"cut": "x\ud83d", "n": 1}], "b": true}"#);
    assert!(value["a"][0]["cut"].as_str().unwrap().starts_with("x\u{fffd}"));
    assert_eq!((&value["a"][0]["n"], &value["b"]), (&1.into(), &true.into()));
}
