//! Searching contents, in whatever encoding each file has.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use belay_base::text::{head, tail};
use belay_base::{Error, ErrorCode, Result};
use encoding_rs::UTF_8;
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};

use super::query_glob::readings;
use super::{Finder, Found, Query, Skipped, WALK_LIMIT};
use crate::forms::in_any_form;
use crate::place::open_regular;
use crate::text::{Format, Sample};
use crate::walk::Entry;
use crate::{FileSystemService, PathPattern, is_text};

/// A file up to this size is searched in one piece. A larger one is streamed, in the encoding of this much of it.
const WHOLE_BYTES: u64 = 4 * 1024 * 1024;
/// A binary file is given up after this much.
const PROBE_BYTES: u64 = 64 * 1024;
const MAX_LINE_BUFFER_BYTES: usize = 64 * 1024 * 1024;
const MAX_HITS_IN_FILE: usize = 200;
/// How much of a long line is shown before and after the start of its match.
const SHOWN_AROUND: (usize, usize) = (100, 200);

#[derive(Debug, PartialEq)]
pub struct Hit {
    pub line: u64,
    pub text: String,
}

struct Search<'a> {
    matcher: RegexMatcher,
    glob: Option<(Vec<PathPattern>, bool)>,
    files: &'a FileSystemService,
    is_stopped: &'a (dyn Fn() -> bool + Sync),
    deadline: Instant,
    matches: AtomicUsize,
}

thread_local! {
    static TOOLS: RefCell<(Searcher, Vec<u8>)> = RefCell::new((
        SearcherBuilder::new().bom_sniffing(false).heap_limit(Some(MAX_LINE_BUFFER_BYTES)).build(),
        Vec::new(),
    ));
}

impl FileSystemService {
    /// The hits, and how many lines matched in all. A `glob` that starts with `!` leaves its files out.
    pub fn search(&self, query: Query, pattern: &str, glob: Option<&str>) -> Result<(Found<Vec<Hit>>, usize)> {
        let mut builder = RegexMatcherBuilder::new();
        builder.multi_line(true).crlf(true).line_terminator(Some(b'\n'));
        // A mistake is reported in the pattern as it was written.
        let matcher = builder.build(&in_any_form(pattern)).or_else(|_| builder.build(pattern));
        let matcher = matcher.map_err(|error| {
            let error = error.to_string();
            // The cause comes after the whole pattern.
            let error = tail(&error, 1_000);
            let message =
                format!("That is no valid regex for one line: {error}\nEscape what is meant literally, like `\\(`.");
            Error::new(ErrorCode::InvalidArguments, message)
        })?;
        let glob = glob.filter(|glob| !glob.is_empty()).map(|glob| match glob.strip_prefix('!') {
            Some(unwanted) => Ok((readings(unwanted, query.place)?, false)),
            None => readings(glob, query.place).map(|wanted| (wanted, true)),
        });
        let search = Search {
            matcher,
            glob: glob.transpose()?,
            files: self,
            is_stopped: query.is_stopped,
            deadline: Instant::now() + WALK_LIMIT,
            matches: AtomicUsize::new(0),
        };
        Ok((self.find(query, &search)?, search.matches.into_inner()))
    }
}

impl Finder for Search<'_> {
    type Item = Vec<Hit>;

    fn wants(&self, within: &Path, entry: &Entry) -> bool {
        let matches = |glob: &PathPattern| glob.covers(within) || glob.matches(entry.path);
        let chosen = |(globs, wanted): &(Vec<PathPattern>, bool)| globs.iter().any(matches) == *wanted;
        !entry.kind.is_dir() && self.glob.as_ref().is_none_or(chosen)
    }

    fn take(&self, entry: &Entry, skipped: &Skipped) -> Option<Vec<Hit>> {
        let counter = match TOOLS.with_borrow_mut(|(searcher, buffer)| self.search(entry, searcher, buffer)) {
            Ok(Some(hits)) => return Some(hits).filter(|hits| !hits.is_empty()),
            Ok(None) => &skipped.binary,
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                skipped.out_of_time.store(true, Relaxed);
                return None;
            }
            Err(_) => &skipped.unreadable,
        };
        counter.fetch_add(1, Relaxed);
        None
    }
}

impl Search<'_> {
    /// None for a binary file.
    fn search(&self, entry: &Entry, searcher: &mut Searcher, buffer: &mut Vec<u8>) -> io::Result<Option<Vec<Hit>>> {
        let (file, size) = open_regular(entry.folder, entry.name.as_ref())?;
        buffer.clear();
        (&file).take(size.min(PROBE_BYTES)).read_to_end(buffer)?;
        if !is_text(buffer) {
            return Ok(None);
        }
        (&file).take(size.min(WHOLE_BYTES).saturating_sub(PROBE_BYTES)).read_to_end(buffer)?;
        let Some(format) = self.format(entry.full, buffer) else { return Ok(None) };
        let mut hits = Vec::new();
        let sink = sinks::Bytes(|line, bytes| {
            self.matches.fetch_add(1, Relaxed);
            if hits.len() < MAX_HITS_IN_FILE {
                hits.push(Hit { line, text: self.shown(bytes) });
            }
            Ok(!(self.is_stopped)())
        });
        if size <= WHOLE_BYTES && !buffer.contains(&b'\n') && buffer.contains(&b'\r') {
            let text = format.decode(buffer).replace('\r', "\n");
            searcher.search_slice(&self.matcher, text.as_bytes(), sink)?;
        } else if format.encoding == UTF_8 && size <= WHOLE_BYTES {
            searcher.search_slice(&self.matcher, &buffer[format.bom..], sink)?;
        } else {
            let rest = Stoppable { file, search: self };
            searcher.search_reader(&self.matcher, format.decoding(buffer.as_slice().chain(rest))?, sink)?;
        }
        Ok(Some(hits))
    }

    /// Most files are ASCII or UTF-8, and looking up what is declared for each would slow every search.
    fn format(&self, file: &Path, bytes: &[u8]) -> Option<Format> {
        let sample = Sample::of(bytes);
        if sample.is_ascii() || (sample.is_mostly_utf8() && self.files.set_encoding(file).is_none()) {
            return Some(Format::told(bytes, UTF_8));
        }
        Some(self.files.choose(file, &sample)?.format)
    }

    fn shown(&self, line: &[u8]) -> String {
        let start = self.matcher.find(line).ok().flatten().map_or(0, |found| found.start());
        let [before, after] = <[_; 2]>::from(line.split_at(start)).map(String::from_utf8_lossy);
        let after = after.trim_end_matches(['\r', '\n']);
        let (kept_before, kept_after) = (tail(&before, SHOWN_AROUND.0), head(after, SHOWN_AROUND.1));
        let dots = |kept: &str, all: &str| if kept.len() < all.len() { "…" } else { "" };
        [dots(kept_before, &before), kept_before, kept_after, dots(kept_after, after)].concat()
    }
}

/// A huge file with no match would otherwise outlast Stop and the deadline.
struct Stoppable<'a> {
    file: std::fs::File,
    search: &'a Search<'a>,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.search.is_stopped)() || Instant::now() > self.search.deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.file.read(buffer)
    }
}
