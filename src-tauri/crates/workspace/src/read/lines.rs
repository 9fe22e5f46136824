//! A bounded run of numbered lines out of a stream of any length, in constant memory.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

/// Lines after the first are cut here, so that one of them can't crowd out the rest.
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// From 1.
    pub first_line: u64,
    /// Where to start in the first line, in bytes of its UTF-8 form, from 1.
    pub column: u64,
    pub max_lines: u64,
    pub max_bytes: usize,
}

#[derive(Debug, Default)]
pub struct Excerpt {
    /// Each line after its number and a tab.
    pub text: String,
    /// The last line shown; 0 if there is none.
    pub last_line: u64,
    pub total_lines: u64,
    /// Each line that was cut, with the column at which it goes on.
    pub cut_lines: Vec<(u64, u64)>,
}

impl Range {
    /// `source` is UTF-8, but for stray bytes.
    pub(super) fn cut(self, source: impl Read) -> io::Result<Excerpt> {
        let mut source = Lines::new(source)?;
        let mut excerpt =
            Excerpt { total_lines: source.skip(self.first_line.saturating_sub(1))?, ..Excerpt::default() };
        let mut column = self.column.max(1);
        for nth in 0..self.max_lines {
            let room = if nth == 0 { self.max_bytes } else { MAX_LINE_BYTES };
            let Some(line) = source.next(column - 1, room + 4)? else { break };
            excerpt.total_lines += 1;
            let line = line.strip_suffix(b"\r").unwrap_or(&line);
            let taken = fitting(line, room);
            let shown = String::from_utf8_lossy(&line[..taken]);
            if nth > 0 && excerpt.text.len() + shown.len() > self.max_bytes {
                break;
            }
            excerpt.last_line = excerpt.total_lines;
            excerpt.text += &format!("{}\t{shown}", excerpt.last_line);
            if taken < line.len() {
                excerpt.text.push('…');
                excerpt.cut_lines.push((excerpt.last_line, column + taken as u64));
            }
            excerpt.text.push('\n');
            column = 1;
        }
        excerpt.total_lines += source.skip(u64::MAX)?;
        Ok(excerpt)
    }
}

/// How many bytes of `line` fit in `room` as text, where a stray one takes the room of a U+FFFD.
fn fitting(line: &[u8], mut room: usize) -> usize {
    let mut taken = 0;
    for chunk in line.utf8_chunks() {
        let needed = chunk.valid().len() + if chunk.invalid().is_empty() { 0 } else { '\u{FFFD}'.len_utf8() };
        if needed > room {
            return taken + chunk.valid().floor_char_boundary(room);
        }
        (room, taken) = (room - needed, taken + chunk.valid().len() + chunk.invalid().len());
    }
    taken
}

struct Lines<R> {
    source: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    /// `\r` in a file that has no other line end.
    end: u8,
}

impl<R: Read> Lines<R> {
    fn new(mut source: R) -> io::Result<Self> {
        // A decoder's first read may give a few bytes only.
        let mut start = Vec::new();
        source.by_ref().take(super::BUFFER_BYTES as u64).read_to_end(&mut start)?;
        let returns_only = !start.contains(&b'\n') && start.split_last().is_some_and(|(_, rest)| rest.contains(&b'\r'));
        let source = BufReader::with_capacity(super::BUFFER_BYTES, Cursor::new(start).chain(source));
        Ok(Self { source, end: if returns_only { b'\r' } else { b'\n' } })
    }

    /// Passes over up to `wanted` lines, and counts them.
    fn skip(&mut self, wanted: u64) -> io::Result<u64> {
        let (mut passed, mut in_line) = (0, false);
        while passed < wanted {
            let chunk = self.source.fill_buf()?;
            let Some(last) = chunk.last() else { return Ok(passed + u64::from(in_line)) };
            in_line = *last != self.end;
            let ends = (memchr::memchr_iter(self.end, chunk).count() as u64).min(wanted - passed);
            passed += ends;
            let goal =
                (passed == wanted).then(|| memchr::memchr_iter(self.end, chunk).nth(ends as usize - 1)).flatten();
            let length = goal.map_or(chunk.len(), |at| at + 1);
            self.source.consume(length);
        }
        Ok(passed)
    }

    /// Up to `room` bytes of the next line, after its first `skipped` bytes.
    fn next(&mut self, mut skipped: u64, room: usize) -> io::Result<Option<Vec<u8>>> {
        let mut line = None;
        loop {
            let chunk = self.source.fill_buf()?;
            if chunk.is_empty() {
                return Ok(line);
            }
            let (kept, end) = (line.get_or_insert_with(Vec::new), memchr::memchr(self.end, chunk));
            let part = &chunk[..end.unwrap_or(chunk.len())];
            let (passed, part) = part.split_at(skipped.min(part.len() as u64) as usize);
            skipped -= passed.len() as u64;
            kept.extend_from_slice(&part[..part.len().min(room - kept.len())]);
            let length = end.map_or(chunk.len(), |at| at + 1);
            self.source.consume(length);
            if end.is_some() {
                return Ok(line);
            }
        }
    }
}
