//! A branch of the log, as the model sees it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use belay_llm::{Block, Call, Conversation, Message, Part};
use belay_shell::Access;
use belay_tools::{Display, Ledger, Todo};

use super::deeds::Deeds;
use super::entry::{Compaction, Entry, SetAside, Setup};
use super::screenshots::{drop_screenshot, has_screenshot};
use super::store::Row;
use crate::event::{CallState, EntryId, Finish};
use crate::policy::Mode;
use crate::prompt::attached;
use crate::tokens::{ContextUse, message_tokens, text_tokens};

/// How far the estimate is trusted before a provider has counted, and how far a count may correct it.
const FIRST_SCALE: f64 = 1.15;
const SCALES: (f64, f64) = (1.0, 4.0);

/// The rows from the first to `head`, leaving out branches that a rewind abandoned.
pub(crate) fn branch(rows: Vec<Row>, head: Option<EntryId>) -> Vec<Row> {
    let mut wanted = head;
    let mut path = Vec::new();
    for row in rows.into_iter().rev() {
        if Some(row.id) == wanted {
            wanted = row.parent;
            path.push(row);
        }
    }
    path.reverse();
    path
}

#[derive(Default)]
pub(crate) struct History {
    pub setup: Setup,
    pub messages: Conversation,
    /// One for each message.
    pub marks: Vec<Mark>,
    pub estimate: ContextUse,
    /// Real tokens for each estimated one.
    pub scale: f64,
    /// By model: the window that is left to believe in after an overflow, and the one that was declared then.
    pub windows: HashMap<String, (u64, Option<u64>)>,
    /// All that the user has asked, also where it is no longer among the messages.
    pub requests: Vec<(EntryId, String)>,
    /// The last message that the user typed to open a turn, and those that have steered since.
    pub typed: Vec<String>,
    pub todos: Vec<Todo>,
    pub summary: String,
    /// The hash of each instruction file, as the model has it.
    pub instructions: HashMap<String, String>,
    /// The instruction files that came as messages, and so go with a summary.
    told_instructions: BTreeMap<String, Entry>,
    /// The number of messages when the prompt, the tools or earlier messages last changed.
    pub before_last_rewrite: usize,
    pub deeds: Deeds,
    pub ledger: Arc<Ledger>,
    /// The mode that the model was last told of.
    pub mode: Option<Mode>,
    /// The last entry other than those that an undo or redo adds.
    pub last_news: EntryId,
    pub turns: u32,
    /// The last turn has no `Finished`.
    pub in_turn: bool,
    /// The last turn has had a reply.
    pub has_replies: bool,
    /// Messages whose turn a kill ended before any reply, so maybe while a hook was checking them.
    pub unchecked: Vec<String>,
    /// The last turn's message as it was typed, if it is for the model and has no reply yet.
    unanswered: Option<String>,
    /// The last turn's message, if it was a command to Belay or a hook kept it from the model.
    pub unheard: Option<(String, Vec<Part>)>,
    /// The last message of the user's that opened a turn, or reply.
    pub last_step: EntryId,
    /// The last reply's calls that have no result yet.
    pub open_calls: Vec<OpenCall>,
    ends_in_a_stopped_call: bool,
}

pub(crate) struct Mark {
    pub entry: EntryId,
    pub tokens: u64,
    /// It holds the user's words, as a result does after a question or a denial.
    pub is_users: bool,
}

pub(crate) struct OpenCall {
    pub call: Call,
    /// It was let through, and could have changed something.
    pub started: bool,
    pub access: Access,
}

impl History {
    pub fn of(branch: Vec<Row>) -> Self {
        let mut history = Self { scale: FIRST_SCALE, ..Self::default() };
        branch.into_iter().for_each(|row| history.add(row.id, row.entry));
        history
    }

    pub fn usage(&self) -> ContextUse {
        let ContextUse { prompt, tools, messages, results } = self.estimate;
        let [prompt, tools, messages, results] =
            [prompt, tools, messages, results].map(|tokens| (tokens as f64 * self.scale) as u64);
        ContextUse { prompt, tools, messages, results }
    }

    /// The model would take the turn's request for one that still stands. A call that was stopped says so itself.
    pub fn stop_would_not_show(&self) -> bool {
        self.unheard.is_none()
            && self.open_calls.is_empty()
            && !self.ends_in_a_stopped_call
            && !self.messages.is_empty()
    }

    /// Before calibration.
    pub fn message_tokens(&self) -> u64 {
        self.estimate.messages + self.estimate.results
    }

    /// The instructions that the model had, and has no longer, by their paths.
    pub fn instructions_summarised_away(&self) -> Vec<(String, Entry)> {
        let lost = self.told_instructions.iter().filter(|(path, _)| !self.instructions.contains_key(*path));
        lost.map(|(path, entry)| (path.clone(), entry.clone())).collect()
    }

    pub fn add(&mut self, id: EntryId, entry: Entry) {
        if !matches!(entry, Entry::Notice { .. } | Entry::TookBack { .. }) {
            self.last_news = id;
        }
        match entry {
            Entry::Setup(setup) => {
                self.estimate.prompt = text_tokens(&setup.system) + text_tokens(&setup.preface);
                if (&setup.system, &setup.tools) != (&self.setup.system, &self.setup.tools) {
                    self.before_last_rewrite = self.messages.len();
                }
                self.estimate.tools = text_tokens(&serde_json::json!(setup.tools).to_string());
                self.instructions.extend(setup.instructions.iter().cloned());
                self.setup = setup;
            }
            Entry::User { text, for_model, turn, images, .. } => {
                (self.turns, self.in_turn, self.has_replies) = (turn, true, false);
                let is_heard = for_model.as_deref() != Some("");
                self.unanswered = (is_heard && !text.is_empty()).then(|| text.clone());
                self.unheard = (!is_heard).then(|| (text.clone(), images.clone()));
                if !text.is_empty() {
                    self.typed = vec![text.clone()];
                }
                self.last_step = id;
                self.deeds.begin_turn();
                // Only a damaged record leaves any.
                self.open_calls.clear();
                self.request(id, for_model.unwrap_or(text), images);
            }
            Entry::Woken {} => (self.in_turn, self.last_step) = (true, id),
            Entry::Steer { text, images } => {
                self.typed.push(text.clone());
                self.request(id, text, images);
            }
            Entry::Note { text, mode } => {
                self.mode = mode.or(self.mode);
                self.push(id, said(text));
            }
            Entry::Stale { text, files } => {
                self.ledger.note_heard(files);
                self.push(id, said(text));
            }
            Entry::TookBack { text } => {
                if let Some(earlier) = self.marks.pop_if(|mark| mark.entry > self.last_news) {
                    self.messages.edit().pop();
                    self.estimate.messages -= earlier.tokens;
                }
                if !text.is_empty() {
                    self.push(id, said(text));
                }
            }
            Entry::Instructions { path, hash, text } => {
                let again = Entry::Instructions { path: path.clone(), hash: hash.clone(), text: text.clone() };
                self.told_instructions.insert(path.clone(), again);
                self.instructions.insert(path, hash);
                self.push(id, said(text));
            }
            Entry::Reply { mut reply, mut repaired, mut written_names, .. } => {
                if reply.usage.input_tokens > 0 {
                    self.scale = (reply.usage.input_tokens as f64 / self.estimate.total().max(1) as f64)
                        .clamp(SCALES.0, SCALES.1);
                }
                (self.has_replies, self.unanswered, self.last_step) = (true, None, id);
                self.unchecked.clear();
                self.open_calls.clear();
                for mut call in reply.calls().cloned() {
                    call.arguments = repaired.remove(&call.id).unwrap_or(call.arguments);
                    self.open_calls.push(OpenCall { call, started: false, access: Access::default() });
                }
                for block in &mut reply.blocks {
                    if let Block::Call(call) = block
                        && let Some(name) = written_names.remove(&call.id)
                    {
                        call.name = name;
                    }
                }
                self.push(id, Message::Assistant(reply));
            }
            Entry::Attached {} => self.attach_reads(),
            Entry::Filled { request, text } => {
                self.requests.iter_mut().filter(|(id, _)| *id == request).for_each(|(_, old)| old.clone_from(&text));
                self.fold_calls(request, |parts, _| drop(parts.splice(..parts.len().min(1), [Part::text(&text)])));
            }
            Entry::Decision { call_id, allowed, only_reads, access, .. } => {
                for open in self.open_calls.iter_mut().filter(|open| open.call.id == call_id) {
                    open.started |= allowed && !only_reads;
                    open.access = open.access.max(access);
                }
            }
            Entry::Result(call) => {
                self.open_calls.retain(|open| open.call.id != call.result.call_id);
                self.ledger.note(&call.seen);
                self.deeds.note(&call);
                self.requests.extend(call.users_words().map(|words| (id, words)));
                if let Some(Display::Todos { todos, .. }) = call.display {
                    self.todos = todos;
                }
                self.push(id, Message::Tool(call.result));
                self.ends_in_a_stopped_call = call.state == CallState::Cancelled;
            }
            Entry::SetAside(SetAside { before, over_tokens, text }) => self.rewrite(|mark, message| match message {
                Message::Tool(result) if mark.entry < before && mark.tokens > over_tokens && !mark.is_users => {
                    Some(Message::Tool(belay_llm::ToolResult { content: vec![Part::text(&text)], ..result }))
                }
                other => Some(other),
            }),
            Entry::Compaction(Compaction { kept_from, text, summary, .. }) => {
                (self.summary, self.mode) = (summary, self.mode.filter(|mode| *mode != Mode::Plan));
                self.instructions.clear();
                let mut hand_over = Some(said(text));
                let is_kept = |mark: &Mark| kept_from.is_some_and(|first| mark.entry >= first);
                self.rewrite(|mark, message| if is_kept(mark) { Some(message) } else { hand_over.take() });
            }
            Entry::ScreenshotsDropped { up_to } => self.drop_screenshots(up_to),
            Entry::Window { model, tokens, declared } => drop(self.windows.insert(model, (tokens, declared))),
            Entry::Finished { reason, .. } => {
                self.in_turn = false;
                self.unchecked.extend(self.unanswered.take().filter(|_| reason == Finish::Interrupted));
            }
            Entry::Notice { .. } | Entry::Error { .. } | Entry::Rewound { .. } => {}
        }
    }

    fn request(&mut self, id: EntryId, text: String, images: Vec<Part>) {
        if !text.is_empty() {
            self.requests.push((id, text.clone()));
            self.push(id, Message::User([Part::text(text)].into_iter().chain(images).collect()));
        }
    }

    fn push(&mut self, entry: EntryId, message: Message) {
        let tokens = message_tokens(&message);
        *self.share_of(&message) += tokens;
        let is_users = self.requests.binary_search_by_key(&entry, |(id, _)| *id).is_ok();
        self.marks.push(Mark { entry, tokens, is_users });
        self.messages.push(message);
        self.ends_in_a_stopped_call = false;
    }

    /// A small model follows what it has read last, so the request has to come after its files.
    fn attach_reads(&mut self) {
        let Some(&(request, _)) = self.requests.last() else { return };
        self.fold_calls(request, |parts, files| {
            parts.splice(..0, files.into_iter().map(attached).chain([Part::text("The request:")]));
        });
    }

    /// Takes out the calls since `request`. `change` gets that message's parts, and the results of those that worked.
    fn fold_calls(&mut self, request: EntryId, change: impl Fn(&mut Vec<Part>, Vec<Part>)) {
        let Some(from) = self.marks.iter().position(|mark| mark.entry == request) else { return };
        let (mut files, mut others) = (Vec::new(), Vec::new());
        for (mark, message) in self.marks.split_off(from).into_iter().zip(self.messages.edit().split_off(from)) {
            *self.share_of(&message) -= mark.tokens;
            match message {
                Message::Tool(result) if !result.is_error => files.extend(result.content),
                Message::User(parts) => others.push((mark.entry, parts)),
                _ => {}
            }
        }
        for (entry, mut parts) in others {
            if entry == request {
                change(&mut parts, std::mem::take(&mut files));
            }
            self.push(entry, Message::User(parts));
        }
    }

    /// No file's text goes, so the ledger stays as it is.
    fn drop_screenshots(&mut self, up_to: EntryId) {
        for (mark, message) in self.marks.iter_mut().zip(self.messages.edit()) {
            if mark.entry <= up_to && has_screenshot(message) {
                drop_screenshot(message);
                let tokens = message_tokens(message);
                self.estimate.results = self.estimate.results - mark.tokens + tokens;
                mark.tokens = tokens;
            }
        }
        self.before_last_rewrite = self.messages.len();
    }

    fn share_of(&mut self, message: &Message) -> &mut u64 {
        if matches!(message, Message::Tool(_)) { &mut self.estimate.results } else { &mut self.estimate.messages }
    }

    fn rewrite(&mut self, mut change: impl FnMut(&Mark, Message) -> Option<Message>) {
        let old = std::mem::take(&mut self.marks).into_iter().zip(std::mem::take(self.messages.edit()));
        (self.estimate.messages, self.estimate.results) = (0, 0);
        for (mark, message) in old {
            change(&mark, message).into_iter().for_each(|message| self.push(mark.entry, message));
        }
        self.ledger.forget_whole();
        self.before_last_rewrite = self.messages.len();
    }
}

fn said(text: String) -> Message {
    Message::User(vec![Part::text(text)])
}
