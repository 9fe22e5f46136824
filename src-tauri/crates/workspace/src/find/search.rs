//! Searching contents, in whatever encoding each file has.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use belay_base::text::tail;
use belay_base::{Error, ErrorCode, Result};
use encoding_rs::UTF_8;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder};

use super::hits::{FoundLine, Hits};
use super::query_glob::readings;
use super::{Finder, Found, Query, Skipped, WALK_LIMIT};
use crate::forms::in_any_form;
use crate::line_map::with_plain_line_ends;
use crate::place::open_regular;
use crate::text::{Format, Sample};
use crate::walk::Entry;
use crate::{FileSystemService, PathPattern, content_hash, is_text};

/// A file up to this size is searched in one piece. A larger one is streamed, in the encoding of this much of it.
const WHOLE_BYTES: u64 = 4 * 1024 * 1024;
/// A binary file is given up after this much.
const PROBE_BYTES: u64 = 64 * 1024;
const MAX_LINE_BUFFER_BYTES: usize = 64 * 1024 * 1024;
const MAX_LINES_OF_FILE: usize = 200;

#[derive(Clone, Copy, Default)]
pub struct SearchOptions<'a> {
    /// One that starts with `!` leaves its files out.
    pub glob: Option<&'a str>,
    /// Lines before and after each match.
    pub context: usize,
    pub files_only: bool,
    /// A match may span lines, and `.` matches a line end.
    pub multiline: bool,
}

/// What a search found in one file.
pub struct Matched {
    pub lines: Vec<FoundLine>,
    /// Of the very bytes that were searched. None for a file that was streamed.
    pub hash: Option<String>,
}

struct Search<'a> {
    matcher: RegexMatcher,
    options: SearchOptions<'a>,
    glob: Option<(Vec<PathPattern>, bool)>,
    files: &'a FileSystemService,
    is_stopped: &'a (dyn Fn() -> bool + Sync),
    deadline: Instant,
    matches: AtomicUsize,
}

/// A thread keeps these from file to file, since each holds a large buffer.
struct Tools {
    searcher: Searcher,
    buffer: Vec<u8>,
}

thread_local! {
    static TOOLS: RefCell<Tools> =
        RefCell::new(Tools { searcher: searcher_for(SearchOptions::default()), buffer: Vec::new() });
}

fn searcher_for(options: SearchOptions) -> Searcher {
    let mut builder = SearcherBuilder::new();
    builder.bom_sniffing(false).heap_limit(Some(MAX_LINE_BUFFER_BYTES)).multi_line(options.multiline);
    builder.before_context(options.context).after_context(options.context).build()
}

impl FileSystemService {
    /// The files that match, and how many lines matched in all.
    pub fn search(&self, query: Query, pattern: &str, options: SearchOptions) -> Result<(Found<Matched>, usize)> {
        let mut builder = RegexMatcherBuilder::new();
        builder.multi_line(true).crlf(true).dot_matches_new_line(options.multiline);
        builder.line_terminator((!options.multiline).then_some(b'\n'));
        // A mistake is reported in the pattern as it was written.
        let matcher = builder.build(&in_any_form(pattern)).or_else(|_| builder.build(pattern));
        let matcher = matcher.map_err(|error| {
            let error = error.to_string();
            // The cause comes after the whole pattern.
            let error = tail(&error, 1_000);
            let (scope, advice) = if options.multiline {
                ("", "")
            } else {
                (" for one line", " To match across lines, set `multiline`.")
            };
            let message =
                format!("That is no valid regex{scope}: {error}\nEscape what is meant literally, like `\\(`.{advice}");
            Error::new(ErrorCode::InvalidArguments, message)
        })?;
        let glob = options.glob.filter(|glob| !glob.is_empty()).map(|glob| match glob.strip_prefix('!') {
            Some(unwanted) => Ok((readings(unwanted, query.place)?, false)),
            None => readings(glob, query.place).map(|wanted| (wanted, true)),
        });
        let search = Search {
            matcher,
            options,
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
    type Item = Matched;

    fn wants(&self, within: &Path, entry: &Entry) -> bool {
        let matches = |glob: &PathPattern| glob.covers(within) || glob.matches(entry.path);
        let chosen = |(globs, wanted): &(Vec<PathPattern>, bool)| globs.iter().any(matches) == *wanted;
        !entry.kind.is_dir() && self.glob.as_ref().is_none_or(chosen)
    }

    fn take(&self, entry: &Entry, skipped: &Skipped) -> Option<Matched> {
        let counter = match TOOLS.with_borrow_mut(|tools| self.search(entry, tools)) {
            Ok(Outcome::Matched(matched)) => return Some(matched),
            Ok(Outcome::NoMatch) => return None,
            Ok(Outcome::Binary) => &skipped.binary,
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

enum Outcome {
    Matched(Matched),
    NoMatch,
    Binary,
}

impl Search<'_> {
    fn search(&self, entry: &Entry, Tools { searcher, buffer }: &mut Tools) -> io::Result<Outcome> {
        let SearchOptions { context, files_only, multiline, .. } = self.options;
        if (searcher.after_context(), searcher.multi_line()) != (context, multiline) {
            *searcher = searcher_for(self.options);
        }
        let (file, size) = open_regular(entry.folder, entry.name.as_ref())?;
        buffer.clear();
        (&file).take(size.min(PROBE_BYTES)).read_to_end(buffer)?;
        if !is_text(buffer) {
            return Ok(Outcome::Binary);
        }
        let is_whole = size <= WHOLE_BYTES;
        if multiline && !is_whole {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        (&file).take(size.min(WHOLE_BYTES).saturating_sub(PROBE_BYTES)).read_to_end(buffer)?;
        let Some(format) = self.format(entry.full, buffer) else { return Ok(Outcome::Binary) };
        let max_lines = if files_only { 0 } else { MAX_LINES_OF_FILE };
        let goes_on = &|| self.goes_on();
        let mut hits = Hits { matcher: &self.matcher, max_lines, goes_on, lines: Vec::new(), matches: 0 };
        if is_whole && (multiline || !buffer.contains(&b'\n')) && buffer.contains(&b'\r') {
            let text = with_plain_line_ends(&format.decode(buffer));
            searcher.search_slice(&self.matcher, text.as_bytes(), &mut hits)?;
        } else if format.encoding == UTF_8 && is_whole {
            searcher.search_slice(&self.matcher, &buffer[format.bom..], &mut hits)?;
        } else {
            let rest = Stoppable { file, search: self };
            searcher.search_reader(&self.matcher, format.decoding(buffer.as_slice().chain(rest))?, &mut hits)?;
        }
        if hits.matches == 0 {
            return Ok(Outcome::NoMatch);
        }
        self.matches.fetch_add(hits.matches, Relaxed);
        let hash = (is_whole && !files_only).then(|| content_hash(buffer));
        Ok(Outcome::Matched(Matched { lines: hits.lines, hash }))
    }

    fn goes_on(&self) -> bool {
        !(self.is_stopped)() && Instant::now() <= self.deadline
    }

    /// Most files are ASCII or UTF-8, and looking up what is declared for each would slow every search.
    fn format(&self, file: &Path, bytes: &[u8]) -> Option<Format> {
        let sample = Sample::of(bytes);
        if sample.is_ascii() || (sample.is_mostly_utf8() && self.files.set_encoding(file).is_none()) {
            return Some(Format::told(bytes, UTF_8));
        }
        Some(self.files.choose(file, &sample)?.format)
    }
}

/// A huge file with no match would otherwise outlast Stop and the deadline.
struct Stoppable<'a> {
    file: std::fs::File,
    search: &'a Search<'a>,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.search.goes_on() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.file.read(buffer)
    }
}
