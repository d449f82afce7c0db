//! Finds the lines worth parsing in a part of a file, in the same memory however long they are.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};
use serde::Deserialize;

const BOM: &[u8] = "\u{feff}".as_bytes();

pub enum Line<'a> {
    Held(&'a [u8]),
    /// One that is longer than the buffer.
    Streamed(io::Take<&'a File>),
}

impl<'a> Line<'a> {
    /// `None` for a line that is torn, or is not the JSON that `T` describes.
    pub fn json<T: Deserialize<'a>>(self) -> Option<T> {
        match self {
            Self::Held(bytes) => serde_json::from_slice(bytes).ok(),
            Self::Streamed(rest) => {
                T::deserialize(&mut serde_json::Deserializer::from_reader(BufReader::new(rest)))
                    .ok()
            }
        }
    }
}

pub struct LineFinder {
    marker: Finder<'static>,
    buffer: Vec<u8>,
    capacity: usize,
}

impl LineFinder {
    /// Finds lines that hold `marker`. `capacity` must be well above its length.
    pub fn new(marker: &'static str, capacity: usize) -> Self {
        Self { marker: Finder::new(marker), buffer: Vec::new(), capacity }
    }

    /// Passes on the marked lines that start within `part`, and returns where the last whole line
    /// ends. A last line with no newline is passed on too, but left to be read again.
    pub fn each(
        &mut self,
        mut file: &File,
        part: Range<u64>,
        mut each: impl FnMut(Line),
    ) -> io::Result<Option<u64>> {
        let first = match part.start.checked_sub(1) {
            Some(before) => self.search(file, before..part.end)?.0,
            None => Some(0),
        };
        let Some(mut at) = first else { return Ok(None) };
        while at < part.end {
            let wanted = (part.end - at) as usize;
            let chunk = fill(&mut self.buffer, self.capacity, file, at)?;
            let last_wanted = chunk.len().min(wanted - 1);
            let beyond = memchr(b'\n', &chunk[last_wanted..]).map(|found| last_wanted + found);
            if let Some(newline) = beyond.or_else(|| memrchr(b'\n', chunk)) {
                marked_lines(&self.marker, &chunk[..newline], &mut each);
                at += newline as u64 + 1;
            } else if chunk.len() < self.capacity {
                marked_lines(&self.marker, chunk, &mut each);
                break;
            } else {
                let start = at + if chunk.starts_with(BOM) { BOM.len() as u64 } else { 0 };
                let (end, is_marked) = self.search(file, at..u64::MAX)?;
                if is_marked {
                    file.seek(SeekFrom::Start(start))?;
                    each(Line::Streamed(file.take(end.unwrap_or(u64::MAX) - start)));
                }
                let Some(end) = end else { break };
                at = end;
            }
        }
        Ok(Some(at))
    }

    /// Where the line at the start of `within` ends, and whether the marker comes before that.
    fn search(&mut self, file: &File, within: Range<u64>) -> io::Result<(Option<u64>, bool)> {
        let (mut at, mut is_marked) = (within.start, false);
        while at < within.end {
            let chunk = fill(&mut self.buffer, self.capacity, file, at)?;
            let newline = memchr(b'\n', chunk);
            is_marked |= self.marker.find(&chunk[..newline.unwrap_or(chunk.len())]).is_some();
            if newline.is_some() || chunk.len() < self.capacity {
                return Ok((newline.map(|newline| at + newline as u64 + 1), is_marked));
            }
            // The chunks overlap, so that no marker falls between two.
            at += (chunk.len() - self.marker.needle().len()) as u64;
        }
        Ok((None, is_marked))
    }
}

/// `capacity` bytes from `at`, or fewer at the end of the file. The buffer grows only as needed,
/// since most reads are of a few new lines.
fn fill<'a>(
    buffer: &'a mut Vec<u8>,
    capacity: usize,
    file: &File,
    at: u64,
) -> io::Result<&'a [u8]> {
    let mut filled = 0;
    while filled < capacity {
        if filled == buffer.len() {
            buffer.resize(capacity.min((4 * filled).max(16 << 10)), 0);
        }
        match file.read_at(&mut buffer[filled..], at + filled as u64)? {
            0 => break,
            count => filled += count,
        }
    }
    Ok(&buffer[..filled])
}

fn marked_lines(marker: &Finder, mut text: &[u8], each: &mut impl FnMut(Line)) {
    while let Some(found) = marker.find(text) {
        let start = memrchr(b'\n', &text[..found]).map_or(0, |newline| newline + 1);
        let end = memchr(b'\n', &text[found..]).map_or(text.len(), |newline| found + newline);
        let line = &text[start..end];
        each(Line::Held(line.strip_prefix(BOM).unwrap_or(line)));
        text = &text[end..];
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_parts_and_any_buffer_find_each_marked_line_once(
            lines in prop::collection::vec("(\u{feff})?x{0,30}(mark)?y{0,30}", 1..12),
            part_len in 1..200usize,
            capacity in 8..64usize,
        ) {
            let text = lines.join("\n");
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();

            let (mut finder, mut found, mut reached) = (LineFinder::new("mark", capacity), vec![], 0);
            for start in (0..text.len()).step_by(part_len) {
                let part = start as u64..text.len().min(start + part_len) as u64;
                let end = finder.each(&file, part, |line| found.push(match line {
                    Line::Held(bytes) => String::from_utf8(bytes.to_vec()).unwrap(),
                    Line::Streamed(rest) => io::read_to_string(rest).unwrap().trim_end().to_owned(),
                }));
                reached = end.unwrap().unwrap_or(reached);
            }

            let marked = lines.iter().filter(|line| line.contains("mark"));
            prop_assert_eq!(found, marked.map(|line| line.replace('\u{feff}', "")).collect::<Vec<_>>());
            prop_assert_eq!(reached as usize, text.rfind('\n').map_or(0, |newline| newline + 1));
        }
    }
}
