//! Half of the lines that have a `usage` only repeat the line before, since a reply takes a line
//! for each of its blocks. Recognising them by their bytes is ten times quicker than parsing them.

use std::cell::OnceCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr_iter, memchr3_iter};

static USAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"usage\":"));
static TIMESTAMP: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"timestamp\":\""));

/// A line that has not been parsed.
pub struct LineBytes<'a> {
    whole: &'a [u8],
    after_usage: Option<&'a [u8]>,
}

impl<'a> LineBytes<'a> {
    pub fn of(whole: &'a [u8]) -> Self {
        Self { whole, after_usage: after_only(&USAGE, whole) }
    }
}

/// The last line that was parsed as a reply.
#[derive(Default)]
pub struct LastReply {
    /// Its bytes from where its usage begins. Empty if there is none to compare with.
    from_usage: Vec<u8>,
    /// Sought only once the usage of another line begins in the same way.
    usage_length: OnceCell<Option<usize>>,
    id: String,
    timestamp: String,
}

impl LastReply {
    /// `id` must be one that no other reply has.
    pub fn remember(&mut self, line: &LineBytes, id: &str, timestamp: &str) {
        // Only times in UTC and of one length are in order as text.
        let rest = line.after_usage.filter(|_| timestamp.ends_with('Z')).unwrap_or_default();
        rest.clone_into(&mut self.from_usage);
        self.usage_length.take();
        self.id.clear();
        self.id.extend(["\"", id, "\""]);
        self.timestamp.clear();
        self.timestamp.extend([timestamp, "\""]);
    }

    /// Whether `line` has that reply's id and counts, and is no earlier.
    pub fn is_repeated_by(&self, &LineBytes { whole: line, after_usage }: &LineBytes) -> bool {
        let is_no_earlier = |rest: &[u8]| {
            let time = rest.get(..self.timestamp.len());
            time.is_some_and(|time| time.ends_with(b"Z\"") && time >= self.timestamp.as_bytes())
        };
        !self.from_usage.is_empty()
            && after_usage.is_some_and(|rest| self.has_its_usage(rest))
            && memchr_iter(b'"', line).any(|at| line[at..].starts_with(self.id.as_bytes()))
            && after_only(&TIMESTAMP, line).is_some_and(is_no_earlier)
    }

    fn has_its_usage(&self, after_usage: &[u8]) -> bool {
        /// Enough for a count or two.
        const START_BYTES: usize = 64;
        let length = || object_at_start(&self.from_usage).map(<[u8]>::len);
        self.from_usage.get(..START_BYTES) == after_usage.get(..START_BYTES)
            && (self.usage_length.get_or_init(length))
                .is_some_and(|length| after_usage.starts_with(&self.from_usage[..length]))
    }
}

/// What follows a key, if the line has it just once. Any second one could be the true one.
fn after_only<'a>(key: &Finder, line: &'a [u8]) -> Option<&'a [u8]> {
    let rest = &line[key.find(line)? + key.needle().len()..];
    key.find(rest).is_none().then_some(rest)
}

/// The object with which valid JSON begins, found by its braces alone. `None` if one of its strings
/// has a brace or an escape, since only a parser could then tell.
fn object_at_start(json: &[u8]) -> Option<&[u8]> {
    json.trim_ascii_start().strip_prefix(b"{")?;
    let (mut depth, mut last_brace) = (0, 0);
    for at in memchr3_iter(b'{', b'}', b'\\', json) {
        if memchr_iter(b'"', &json[last_brace..at]).count() % 2 == 1 {
            return None;
        }
        (depth, last_brace) = (depth + if json[at] == b'{' { 1 } else { -1 }, at);
        if depth == 0 {
            return Some(&json[..=at]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_object_is_found_whole_or_not_at_all(texts in [r#"[a{}"\\]{0,2}"#; 3]) {
            let [key, inner, last] = &texts;
            let object = json!({key: {"in": [inner]}, "last": last}).to_string();
            let line = format!(r#"{object}}},"next":{{}}}}"#);
            let is_plain = texts.concat().chars().all(|it| it == 'a');
            prop_assert_eq!(object_at_start(line.as_bytes()), is_plain.then_some(object.as_bytes()));
        }
    }
}
