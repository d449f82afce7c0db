//! Finds the lines worth parsing in a part of a file, in the same memory however long they are.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use memchr::memmem::Finder;
use memchr::{memchr2, memrchr2};
use serde::Deserialize;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// A power cut can leave NUL bytes in place of some text and its newline, so they end a line too.
fn first_break(text: &[u8]) -> Option<usize> {
    memchr2(b'\n', 0, text)
}

fn last_break(text: &[u8]) -> Option<usize> {
    memrchr2(b'\n', 0, text)
}

#[derive(Clone)]
pub struct Line<'a> {
    pub offset: u64,
    /// A bit for each marker that it is known to hold.
    marks: u8,
    /// Those that `head` has yet to be searched for, and where in the list they begin.
    unsought: (usize, &'a [Finder<'a>]),
    /// As much of it as the buffer holds.
    head: &'a [u8],
    /// Where the whole of it is, if `head` is only a part.
    rest: Option<(&'a File, Range<u64>)>,
}

impl<'a> Line<'a> {
    /// A line that may hold any marker.
    pub fn of(bytes: &'a [u8]) -> Self {
        Self {
            offset: 0,
            marks: u8::MAX,
            unsought: (0, &[]),
            head: bytes.strip_prefix(BOM).unwrap_or(bytes),
            rest: None,
        }
    }

    /// Whether it holds the marker at this place in the list.
    pub fn has_marker(&self, index: usize) -> bool {
        let (first, markers) = self.unsought;
        let unsought = index.checked_sub(first).and_then(|index| markers.get(index));
        self.marks & 1 << index != 0 || unsought.is_some_and(|it| it.find(self.head).is_some())
    }

    pub fn head(&self) -> &'a [u8] {
        self.head
    }

    /// Whether it is a JSON object, or could yet become one.
    pub fn begins_an_object(&self) -> bool {
        #[derive(Deserialize)]
        struct Object {}
        serde_json::from_slice::<Object>(self.head).err().is_none_or(|error| error.is_eof())
    }

    /// `None` if it is longer than the buffer.
    pub fn whole(&self) -> Option<&'a [u8]> {
        self.rest.is_none().then_some(self.head)
    }

    /// `None` for a line that is torn, or is not the JSON that `T` describes.
    pub fn json<T: Deserialize<'a>>(&self) -> Option<T> {
        let Some((mut file, range)) = self.rest.clone() else {
            // One check of the line is far quicker than serde's of each key.
            return match simdutf8::basic::from_utf8(self.head) {
                Ok(text) => serde_json::from_str(text).ok(),
                Err(_) => serde_json::from_slice(self.head).ok(),
            };
        };
        file.seek(SeekFrom::Start(range.start)).ok()?;
        let reader = BufReader::new(file.take(range.end - range.start));
        T::deserialize(&mut serde_json::Deserializer::from_reader(reader)).ok()
    }
}

/// Finds the lines that hold any of some markers.
pub struct LineFinder {
    buffer: Buffer,
    /// Those of the last file, which the next one nearly always shares.
    markers: Vec<Finder<'static>>,
}

impl Default for LineFinder {
    /// Small enough to stay in a core's own cache between the read and the search.
    fn default() -> Self {
        Self::new(256 << 10)
    }
}

impl LineFinder {
    /// `capacity` must be well above the length of any marker.
    pub fn new(capacity: usize) -> Self {
        Self { buffer: Buffer::new(capacity), markers: Vec::new() }
    }

    /// Passes on the marked lines that start within `part`, and returns where the last whole line
    /// ends. A last line with no newline is passed on too, but left to be read again.
    pub fn each(
        &mut self,
        file: &File,
        part: Range<u64>,
        markers: &[&str],
        mut each: impl FnMut(Line),
    ) -> io::Result<Option<u64>> {
        if !self.markers.iter().map(Finder::needle).eq(markers.iter().map(|it| it.as_bytes())) {
            self.markers = markers.iter().map(|it| Finder::new(it).into_owned()).collect();
        }
        let Self { buffer, markers } = self;
        let capacity = buffer.capacity;
        buffer.holds = 0..0;
        let first = match part.start.checked_sub(1) {
            Some(before) => search(buffer, file, before..part.end, &[])?.0,
            None => Some(0),
        };
        let Some(mut at) = first else { return Ok(None) };
        while at < part.end {
            let wanted = (part.end - at) as usize;
            let chunk = buffer.fill(file, at, wanted)?;
            let last_wanted = chunk.len().min(wanted - 1);
            let beyond = first_break(&chunk[last_wanted..]).map(|found| last_wanted + found);
            if let Some(newline) = beyond.or_else(|| last_break(chunk)) {
                marked_lines(markers, &chunk[..newline], at, &mut each);
                at += newline as u64 + 1;
            } else if chunk.len() < capacity {
                marked_lines(markers, chunk, at, &mut each);
                break;
            } else {
                let start = at + if chunk.starts_with(BOM) { BOM.len() as u64 } else { 0 };
                let (end, marks) = search(buffer, file, at..u64::MAX, markers)?;
                if marks != 0 {
                    let head = buffer.fill(file, start, capacity)?;
                    let head = &head[..head.len().min(capacity - BOM.len())];
                    let rest = Some((file, start..end.unwrap_or(u64::MAX)));
                    each(Line { offset: at, marks, unsought: (0, &[]), head, rest });
                }
                let Some(end) = end else { break };
                at = end;
            }
        }
        Ok(Some(at))
    }

    /// These bytes of the file that [`Self::each`] has just gone over, if they are still at hand.
    pub fn just_read(&self, range: &Range<u64>) -> Option<&[u8]> {
        let Buffer { memory, start, holds, .. } = &self.buffer;
        (holds.start <= range.start && range.end <= holds.end).then(|| {
            &memory[*start..]
                [(range.start - holds.start) as usize..(range.end - holds.start) as usize]
        })
    }
}

/// Where the line at the start of `within` ends, and the markers that come before that.
fn search(
    buffer: &mut Buffer,
    file: &File,
    within: Range<u64>,
    markers: &[Finder],
) -> io::Result<(Option<u64>, u8)> {
    // The chunks overlap, so that no marker falls between two.
    let overlap = markers.iter().map(|marker| marker.needle().len()).max().unwrap_or(0);
    let (mut at, mut marks, capacity) = (within.start, 0, buffer.capacity);
    while at < within.end {
        let chunk = buffer.fill(file, at, 1)?;
        let newline = first_break(chunk);
        for (index, marker) in markers.iter().enumerate() {
            let found = marker.find(&chunk[..newline.unwrap_or(chunk.len())]);
            marks |= u8::from(found.is_some()) << index;
        }
        if newline.is_some() || chunk.len() < capacity {
            return Ok((newline.map(|newline| at + newline as u64 + 1), marks));
        }
        at += (chunk.len() - overlap) as u64;
    }
    Ok((None, marks))
}

struct Buffer {
    memory: Vec<u8>,
    /// Where in `memory` the bytes begin.
    start: usize,
    capacity: usize,
    /// Where in the file they are from.
    holds: Range<u64>,
}

impl Buffer {
    /// A large block from the allocator begins 16 bytes into a page. On AMD's Zen 3, Linux takes
    /// three times as long to read a file to there, so the bytes begin at the next cache line.
    fn new(capacity: usize) -> Self {
        const CACHE_LINE: usize = 64;
        let memory = vec![0; capacity + CACHE_LINE];
        Self { start: memory.as_ptr().align_offset(CACHE_LINE), memory, capacity, holds: 0..0 }
    }

    /// The bytes from `at`. They fall short of the capacity only at the end of the file, or where a
    /// read has ended with a newline after at least `wanted` of them.
    fn fill(&mut self, file: &File, at: u64, wanted: usize) -> io::Result<&[u8]> {
        let Self { memory, start, capacity, holds } = self;
        let (bytes, mut filled) = (&mut memory[*start..][..*capacity], 0);
        while filled < *capacity && (filled < wanted || bytes[filled - 1] != b'\n') {
            match file.read_at(&mut bytes[filled..], at + filled as u64)? {
                0 => break,
                count => filled += count,
            }
        }
        *holds = at..at + filled as u64;
        Ok(&bytes[..filled])
    }
}

/// Each search is a pass over the line, so they stop at the first marker that it holds.
fn marked_lines(markers: &[Finder], text: &[u8], offset: u64, each: &mut impl FnMut(Line)) {
    let mut start = 0;
    while start < text.len() {
        let end = first_break(&text[start..]).map_or(text.len(), |newline| start + newline);
        let line = &text[start..end];
        if let Some(index) = markers.iter().position(|marker| marker.find(line).is_some()) {
            each(Line {
                offset: offset + start as u64,
                marks: 1 << index,
                unsought: (index + 1, &markers[index + 1..]),
                ..Line::of(line)
            });
        }
        start = end + 1;
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_end_of_a_short_file_is_still_at_hand() {
        let (mut file, mut finder) = (tempfile::tempfile().unwrap(), LineFinder::default());
        file.write_all(b"one\ntwo\n").unwrap();
        finder.each(&file, 0..8, &[], |_| {}).unwrap();
        assert_eq!(finder.just_read(&(2..8)), Some(&b"e\ntwo\n"[..]));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_parts_and_any_buffer_find_each_marked_line_once(
            lines in prop::collection::vec("(\u{feff})?\"x{0,30}(mark)?y{0,30}(sign)?\"", 1..12),
            separator in "\n|\0|\0{70}\n?",
            part_len in 1..200usize,
            capacity in 8..64usize,
        ) {
            let text = lines.join(&separator);
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();

            let (mut finder, mut found, mut reached) = (LineFinder::new(capacity), vec![], 0);
            for start in (0..text.len()).step_by(part_len) {
                let part = start as u64..text.len().min(start + part_len) as u64;
                let end = finder.each(&file, part, &["mark", "sign"], |line| {
                    let marks = [line.has_marker(0), line.has_marker(1)];
                    found.push((line.offset as usize, marks, line.json::<String>().unwrap()));
                });
                reached = end.unwrap().unwrap_or(reached);
                let tail = reached.saturating_sub(5)..reached;
                let expected = &text.as_bytes()[tail.start as usize..tail.end as usize];
                prop_assert!(finder.just_read(&tail).is_none_or(|bytes| bytes == expected));
            }

            let (mut expected, mut offset) = (vec![], 0);
            for line in &lines {
                let marks = [line.contains("mark"), line.contains("sign")];
                if marks.contains(&true) {
                    expected.push((offset, marks, line.replace(['\u{feff}', '"'], "")));
                }
                offset += line.len() + separator.len();
            }
            prop_assert_eq!(found, expected);
            prop_assert_eq!(reached as usize, text.rfind(['\n', '\0']).map_or(0, |newline| newline + 1));
        }
    }
}
