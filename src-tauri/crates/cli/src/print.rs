//! Events as text: the model's words on standard output, all else on standard error.

use std::fmt::Display as Printable;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use belay_engine::{Access, Activity, Display, Ending, Event, FileDiff, Finish, LineKind, Notice, Todo, TodoStatus};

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

fn written(outcome: io::Result<()>) -> bool {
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
            text += &format!("{sign}{}\n", line.text);
        }
    }
    if file.omitted_lines > 0 {
        text += &format!("… and {} more lines\n", file.omitted_lines);
    }
    text
}

fn counts(file: &FileDiff) -> String {
    format!("{} +{} -{}", in_one_line(&file.path), file.added, file.removed)
}

#[derive(Default)]
pub struct Printer {
    in_line: bool,
}

impl Printer {
    /// False if nobody reads the output any more.
    pub fn print(&mut self, event: &Event) -> bool {
        if let Event::Text { text, .. } = event {
            self.in_line = !text.ends_with('\n');
            let mut out = io::stdout();
            return written(write!(out, "{}", visible(text)).and_then(|()| out.flush()));
        }
        if let Event::ToolResult { display: Some(Display::Completed { result, .. }), .. } = event {
            return line(visible(result.trim_end()));
        }
        let words = words_for(event);
        let ends_line = words.is_some() || matches!(event, Event::Usage { .. } | Event::Finished { .. });
        let heard = !(ends_line && std::mem::take(&mut self.in_line)) || line("");
        heard && words.is_none_or(remark)
    }
}

fn words_for(event: &Event) -> Option<String> {
    Some(match event {
        Event::ToolCall { name, arguments, .. } => {
            let subject = ["command", "pattern", "path"].iter().find_map(|key| arguments.get(key)?.as_str());
            format!("• {name} {}", subject.unwrap_or_default())
        }
        Event::ToolResult { error: Some(error), .. } => format!("  {}", error.message.lines().next()?),
        Event::ToolResult { display: Some(Display::Edited { diffs, .. }), .. } => {
            format!("  {}", diffs.iter().map(counts).collect::<Vec<_>>().join(", "))
        }
        Event::ToolResult { display: Some(Display::Command(run)), .. } => {
            let ending = match run.ending {
                Ending::Exited { code } => format!("  exit status {code}"),
                Ending::TimedOut { seconds } => format!("  ended after {seconds} s"),
                Ending::Running => "  goes on as a job".into(),
                _ => "  stopped".into(),
            };
            if run.access > Access::Default { format!("{ending}, with {} access", run.access) } else { ending }
        }
        Event::Retry { attempt, max_attempts, wait_ms, message, .. } => {
            format!("{message} Trying again in {} s ({attempt} of {max_attempts}).", wait_ms.div_ceil(1000))
        }
        Event::ToolResult { display: Some(Display::Todos { todos, .. }), .. } => {
            let mark = |todo: &Todo| if todo.status == TodoStatus::Completed { 'x' } else { ' ' };
            todos.iter().map(|todo| format!("  [{}] {}", mark(todo), todo.content)).collect::<Vec<_>>().join("\n")
        }
        Event::Progress { activity: Activity::Loading, .. } => "The server is loading the model.".into(),
        Event::Progress { activity: Activity::Reading, amount: Some(percent @ ..100), .. } => {
            format!("The model has read {percent}% of the request.")
        }
        Event::Compacted { summary: Some(_), .. } => "Older history was summarised to save room.".into(),
        Event::Notice { text, notice, .. } => match notice {
            Some(Notice::FolderNotTrusted { .. } | Notice::FolderChanged { .. }) => {
                format!("{text} Review it in the window, or pass --trust.")
            }
            Some(Notice::OldBudgetHolds) => format!("{text} `belay budget` says which, and how to accept that."),
            _ => text.clone(),
        },
        Event::Error { message, .. } => format!("belay: {message}"),
        Event::Finished { reason, .. } => match reason {
            Finish::StepLimit => "Paused at the step limit. Go on with: belay run --continue continue".into(),
            Finish::CostLimit => "Paused at the spending limit. Go on with: belay run --continue continue".into(),
            Finish::Loop => "Paused: the model keeps repeating itself. Say what to try with --continue.".into(),
            Finish::Stopped => "Stopped.".into(),
            _ => return None,
        },
        _ => return None,
    })
}
