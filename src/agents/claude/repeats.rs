//! Half of the lines that have a `usage` only repeat the line before, since a reply takes a line
//! for each of its blocks. Recognising them by their bytes is ten times quicker than parsing them.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

static USAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"usage\":"));
static TIMESTAMP: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"timestamp\":\""));

/// The last line that was parsed as a reply.
#[derive(Default)]
pub struct LastReply {
    /// Empty if there is none to compare with.
    usage: Vec<u8>,
    id: Vec<u8>,
    timestamp: Vec<u8>,
}

impl LastReply {
    /// `id` must be one that no other reply has.
    pub fn remember(&mut self, line: &[u8], id: &str, timestamp: &str) {
        let usage = after_only(&USAGE, line).and_then(|rest| {
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
            values.next()?.ok().map(|_| &rest[..values.byte_offset()])
        });
        // Only times in UTC and of one length are in order as text.
        let usage = usage.filter(|_| timestamp.ends_with('Z')).unwrap_or_default();
        usage.clone_into(&mut self.usage);
        self.id = [b"\"", id.as_bytes(), b"\""].concat();
        self.timestamp = [timestamp.as_bytes(), b"\""].concat();
    }

    /// Whether `line` has that reply's id and counts, and is no earlier.
    pub fn is_repeated_by(&self, line: &[u8]) -> bool {
        let is_no_earlier = |rest: &[u8]| {
            let time = rest.get(..self.timestamp.len());
            time.is_some_and(|time| time.ends_with(b"Z\"") && time >= &self.timestamp[..])
        };
        !self.usage.is_empty()
            && after_only(&USAGE, line).is_some_and(|rest| rest.starts_with(&self.usage))
            && memchr::memchr_iter(b'"', line).any(|at| line[at..].starts_with(&self.id))
            && after_only(&TIMESTAMP, line).is_some_and(is_no_earlier)
    }
}

/// What follows a key, if the line has it just once. Any second one could be the true one.
fn after_only<'a>(key: &Finder, line: &'a [u8]) -> Option<&'a [u8]> {
    let rest = &line[key.find(line)? + key.needle().len()..];
    key.find(rest).is_none().then_some(rest)
}
