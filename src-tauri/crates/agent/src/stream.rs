//! Following one reply as it arrives.

use std::time::{Duration, Instant};

use belay_base::Notice;
use belay_llm::{Block, Progress, Reply, Stage};

use crate::event::{Activity, Event};
use crate::loops::{STUCK_BYTES, is_stuck};

/// Of held text, between two reports.
const REPORTED_BYTES: usize = 40;

#[derive(Default)]
pub(crate) struct Stream {
    pub text: String,
    pub notices: Vec<Notice>,
    pub reasoning_time: Duration,
    /// The model says one thing over and over.
    pub is_stuck: bool,
    held: String,
    held_letters: u64,
    reasoning: String,
    reasoning_since: Option<Instant>,
}

impl Stream {
    pub fn follow(&mut self, progress: Progress) -> Option<Event> {
        Some(match progress {
            Progress::Text(text) => {
                self.is_stuck |= gets_stuck(&mut self.text, text);
                Event::Text { text: text.into() }
            }
            Progress::Reasoning(text) => {
                self.is_stuck |= gets_stuck(&mut self.reasoning, text);
                self.reasoning_time = self.reasoning_since.get_or_insert_with(Instant::now).elapsed();
                Event::Reasoning { text: text.into() }
            }
            Progress::CallDelta { id, name, text } => {
                Event::ToolCallDelta { id: id.into(), name: name.into(), text: text.into() }
            }
            Progress::Held(text) => {
                let before = self.held.len();
                self.is_stuck |= gets_stuck(&mut self.held, text);
                self.held_letters += text.chars().count() as u64;
                if before > 0 && before / REPORTED_BYTES == self.held.len() / REPORTED_BYTES {
                    return None;
                }
                Event::Progress { activity: Activity::Writing, amount: Some(self.held_letters) }
            }
            Progress::Stage(Stage::Loading) => Event::Progress { activity: Activity::Loading, amount: None },
            Progress::Stage(Stage::Reading { percent }) => {
                Event::Progress { activity: Activity::Reading, amount: percent.map(Into::into) }
            }
            Progress::Retry { attempt, max_attempts, wait, message } => {
                *self = Self { notices: std::mem::take(&mut self.notices), ..Self::default() };
                Event::Retry { attempt, max_attempts, wait_ms: wait.as_millis() as u64, message }
            }
            Progress::Notice(notice) => {
                self.notices.push(notice);
                return None;
            }
        })
    }
}

/// Looks once in every so many bytes.
fn gets_stuck(so_far: &mut String, more: &str) -> bool {
    let stretch = |text: &str| text.len() / (STUCK_BYTES / 4);
    let before = stretch(so_far);
    so_far.push_str(more);
    stretch(so_far) > before && is_stuck(so_far)
}

pub(crate) fn text_of(reply: &Reply) -> String {
    reply
        .blocks
        .iter()
        .filter_map(|block| if let Block::Text { text, .. } = block { Some(text.as_str()) } else { None })
        .collect()
}
