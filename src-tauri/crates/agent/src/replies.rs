//! Asking the model for one reply, and judging what should follow it.

use belay_base::{Error, ErrorCode, Notice, Result, text};
use belay_llm::{Block, Client, Progress, Reply, Request, Stop};
use tokio_util::sync::CancellationToken;

use crate::claims::has_unmade_call;
use crate::event::{Event, Finish};
use crate::log::{Entry, Writer};
use crate::loops::{Loops, STUCK_BYTES, Verdict};
use crate::prompt::{self, Variant};
use crate::stream::{Stream, text_of};
use crate::turn_context::TurnContext;

/// Replies in a row that the output limit may cut before they make a whole call.
const MAX_CUT_REPLIES: u32 = 3;

#[derive(Clone, Copy)]
pub(crate) enum ReplyEnd {
    Whole {
        stop: Stop,
        has_calls: bool,
        has_text: bool,
        has_unmade_call: bool,
    },
    /// It was broken off, because it said one thing over and over.
    Stuck,
}

/// Whether the model is getting anywhere.
#[derive(Default)]
pub(crate) struct Headway {
    loops: Loops,
    /// Replies in a row that were empty or cut, and made no call.
    stalls: u32,
}

/// Finds out what the model can do. The hosts hear of it if a local server is still loading.
pub(crate) async fn prepare_model(log: &Writer, turn: &TurnContext) -> Result<()> {
    let mut stream = Stream::default();
    let mut on_progress = |progress: Progress| stream.follow(progress).into_iter().for_each(|event| log.emit(event));
    turn.cancel.run_until_cancelled(turn.options.model.prepare(&mut on_progress)).await.ok_or_else(Error::cancelled)
}

/// Streams the next reply to the hosts, and gives it with the milliseconds that its reasoning took.
/// None if it got stuck. What came before that, or before a Stop, is logged here.
pub(crate) async fn stream_reply(
    log: &mut Writer,
    model: &Client,
    retries: u32,
    cancel: &CancellationToken,
) -> Result<Option<(Reply, u64)>> {
    log.emit(Event::Step {});
    let mut stream = Stream::default();
    let broken_off = cancel.child_token();
    let (setup, messages) = (&log.history.setup, &log.history.messages);
    let request = Request {
        system: &setup.system,
        tools: &setup.tools,
        preface: &setup.preface,
        messages,
        kept: Some(messages.kept()),
        before_last_rewrite: log.history.before_last_rewrite,
        chat_id: &log.chat_id,
    };
    let mut on_progress = |progress: Progress| {
        stream.follow(progress).into_iter().for_each(|event| log.emit(event));
        if stream.is_stuck {
            broken_off.cancel();
        }
    };
    let reply = broken_off.run_until_cancelled(model.reply(request, retries, &mut on_progress)).await;
    log.append_all(stream.notices).await?;
    if let Some(reply) = reply.filter(|_| !stream.is_stuck) {
        return Ok(Some((reply?, stream.reasoning_time.as_millis() as u64)));
    }
    // What a stuck reply repeated would only lead the model to do it again.
    let kept = if stream.is_stuck { stream.text.len().saturating_sub(STUCK_BYTES * 9 / 10) } else { usize::MAX };
    log.append(Entry::unfinished(Block::Text { text: text::head(&stream.text, kept).into(), opaque: None })).await?;
    if cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(None) }
}

impl ReplyEnd {
    pub fn of(reply: &Reply) -> Self {
        let has_calls = reply.calls().next().is_some();
        let text = text_of(reply);
        Self::Whole {
            stop: reply.stop,
            has_calls,
            has_text: !text.trim().is_empty(),
            has_unmade_call: has_unmade_call(&text),
        }
    }
}

impl Headway {
    /// After the user has stepped in.
    pub fn forget_loops(&mut self) {
        self.loops = Loops::default();
    }

    /// None if the model should be asked again. It gets a word on why, if its calls' results don't make that plain.
    pub async fn finish_after(&mut self, end: ReplyEnd, log: &mut Writer) -> Result<Option<Finish>> {
        let verdict = match end {
            ReplyEnd::Stuck => self.loops.after_stuck_text(),
            ReplyEnd::Whole { .. } => self.loops.after_step(&log.history.messages),
        };
        match verdict {
            Verdict::Fine => {}
            Verdict::Pause => return Ok(Some(Finish::Loop)),
            Verdict::Warn => log.append_all(vec![Entry::note(prompt::REPEATING), Notice::ModelRepeats.into()]).await?,
        }
        let ReplyEnd::Whole { stop, has_calls, has_text, has_unmade_call } = end else { return Ok(None) };
        if has_unmade_call {
            log.append(Notice::CallNotMade).await?;
            // Otherwise the model would take the other calls' results for this one's too.
            log.append_all(Vec::from_iter(has_calls.then(|| Entry::note(prompt::CALL_NOT_MADE)))).await?;
        }
        self.stalls = if has_calls || (has_text && stop == Stop::Complete) { 0 } else { self.stalls + 1 };
        let (entry, finish) = match stop {
            Stop::Length if self.stalls > MAX_CUT_REPLIES => {
                let message =
                    "The model keeps hitting its output limit. Raise `maxOutputTokens`, or ask for less at once.";
                return Err(Error::new(ErrorCode::LimitReached, message));
            }
            Stop::Length if log.history.setup.variant == Variant::Simple => (Entry::note(prompt::CUT_OFF_SIMPLE), None),
            Stop::Length => (Entry::note(prompt::CUT_OFF), None),
            Stop::Refused => (Notice::ReplyFiltered.into(), Some(Finish::Done)),
            Stop::Complete if has_calls => return Ok(None),
            Stop::Complete if has_text => return Ok(Some(Finish::Done)),
            Stop::Complete if self.stalls == 1 => (Entry::note(prompt::EMPTY), None),
            Stop::Complete => (Notice::ReplyEmpty.into(), Some(Finish::Done)),
        };
        log.append(entry).await?;
        Ok(finish)
    }
}
