//! Events as text: the model's words on standard output, all else on standard error.

use std::collections::HashMap;
use std::io::{self, Write};

use belay_engine::{Access, Activity, CallState, Display, Ending, Event, Finish, Notice, Todo, TodoStatus};

use crate::print::{counts, line, remark, visible, written};

/// Of a command's output, from its end.
const SHOWN_LINES: usize = 20;
const REVIEWER: &str = "belay:review";

#[derive(Default)]
pub struct Printer {
    in_line: bool,
    /// A reply's calls come together, and each is named only once it has its turn.
    calls: HashMap<String, String>,
    last_named: String,
    review: Option<String>,
    input_tokens: u64,
    cached_tokens: u64,
    output_tokens: u64,
    cost_usd: Option<f64>,
}

impl Printer {
    /// Also takes the events of sub-tasks.
    pub fn count(&mut self, event: &Event) {
        if let Event::Usage { input_tokens, cached_tokens, output_tokens, cost_usd, .. } = event {
            self.input_tokens += input_tokens;
            self.cached_tokens += cached_tokens;
            self.output_tokens += output_tokens;
            self.cost_usd = cost_usd.map(|cost| cost + self.cost_usd.unwrap_or(0.0)).or(self.cost_usd);
        }
    }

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
        if let Event::ToolResult { id, display: Some(Display::Task { report, .. }), error: None, .. } = event
            && self.review.as_ref() == Some(id)
        {
            return line(visible(report.trim_end()));
        }
        let own = words_for(event);
        let words =
            Vec::from_iter(self.call_to_name(event, own.is_some()).into_iter().chain(own).chain(self.totals(event)));
        let ends_line = !words.is_empty() || matches!(event, Event::Usage { .. } | Event::Finished { .. });
        let heard = !(ends_line && std::mem::take(&mut self.in_line)) || line("");
        heard && words.into_iter().all(remark)
    }

    fn call_to_name(&mut self, event: &Event, has_words: bool) -> Option<String> {
        let id = match event {
            Event::ToolCall { id, name, arguments, .. } => {
                let subject = ["command", "pattern", "path"].iter().find_map(|key| arguments.get(key)?.as_str());
                self.calls.insert(id.clone(), format!("• {name} {}", subject.unwrap_or_default()));
                self.last_named.clear();
                self.review = (arguments["agent"] == REVIEWER).then(|| id.clone());
                return None;
            }
            Event::ToolState { id, state: CallState::Validating, .. } => id,
            Event::ToolResult { id, .. } if has_words => id,
            _ => return None,
        };
        let is_new = std::mem::replace(&mut self.last_named, id.clone()) != *id;
        self.calls.get(id).filter(|_| is_new).cloned()
    }

    fn totals(&self, event: &Event) -> Option<String> {
        let Self { input_tokens, cached_tokens, output_tokens, cost_usd, .. } = self;
        let cached = if *cached_tokens > 0 { format!(" ({cached_tokens} cached)") } else { String::new() };
        let cost = cost_usd.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
        let is_due = matches!(event, Event::Finished { .. }) && input_tokens + output_tokens > 0;
        is_due.then(|| format!("{input_tokens} tokens in{cached}, {output_tokens} out{cost}"))
    }
}

fn words_for(event: &Event) -> Option<String> {
    Some(match event {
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
            let access =
                if run.access > Access::Default { format!(", with {} access", run.access) } else { String::new() };
            format!("{}{ending}{access}", last_lines(&run.output))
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

pub fn last_lines(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string();
    let lines: Vec<_> = plain.trim_end().lines().collect();
    let (earlier, last) = lines.split_at(lines.len().saturating_sub(SHOWN_LINES));
    let gap = (!earlier.is_empty()).then_some("…");
    // A progress bar draws over its line.
    gap.iter().chain(last).map(|line| format!("  │ {}\n", line.rsplit('\r').next().unwrap_or(line))).collect()
}
