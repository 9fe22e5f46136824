//! Writing to the terminal, so that no text can steer it.

use std::fmt::Display as Printable;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use belay_engine::{FileDiff, LineKind};

/// Why standard output could not be written.
static LOST: OnceLock<io::Error> = OnceLock::new();

/// Prints a line. False if it was not written.
pub fn line(text: impl Printable) -> bool {
    written(writeln!(io::stdout(), "{text}"))
}

/// Prints a line on standard error. If that is closed, there is nobody to tell.
pub fn remark(text: impl Printable) -> bool {
    writeln!(io::stderr(), "{}", visible(&text.to_string())).is_ok()
}

pub fn prompt(text: impl Printable) {
    let _ = write!(io::stderr(), "{}", visible(&text.to_string()));
}

/// A reader that has gone, as `head` does, has lost nothing.
pub fn lost_output() -> Option<&'static io::Error> {
    LOST.get().filter(|error| error.kind() != ErrorKind::BrokenPipe)
}

pub fn written(outcome: io::Result<()>) -> bool {
    outcome.map_err(|error| LOST.set(error)).is_ok()
}

/// For a name or a title, which must stay in its own row.
pub fn in_one_line(text: &str) -> String {
    visible(&text.replace('\r', "\\r").replace('\n', "\\n").replace('\t', "\\t"))
}

pub fn time(epoch_ms: u64, format: &str) -> String {
    let time = jiff::Timestamp::from_millisecond(epoch_ms as i64).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string()
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Spells out the characters with which text could steer the terminal, or hide part of itself.
pub fn visible(text: &str) -> String {
    let hidden = |c: char| matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if hidden(c) || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

pub fn diff(file: &FileDiff) -> String {
    let mut text = format!("{}\n", counts(file));
    for hunk in &file.hunks {
        text += &format!("@@ line {}\n", hunk.new_start);
        for line in &hunk.lines {
            let sign = match line.kind {
                LineKind::Added => '+',
                LineKind::Removed => '-',
                _ => ' ',
            };
            let end = line.end.map(|end| format!("  [line end: {}]", format!("{end:?}").to_uppercase()));
            text += &format!("{sign}{}{}\n", line.text, end.unwrap_or_default());
        }
    }
    if file.omitted_lines > 0 {
        text += &format!("… and {} more lines\n", file.omitted_lines);
    }
    text
}

pub fn counts(file: &FileDiff) -> String {
    format!("{} +{} -{}", in_one_line(&file.path), file.added, file.removed)
}
