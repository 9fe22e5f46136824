//! `/review`: a sub-task that only reads, and is handed the diff of a scope.

use std::fmt::Write;
use std::sync::Arc;

use belay_agent::AgentKind;
use belay_base::{ChatId, Error, ErrorCode, Result};
use belay_workspace::{FileSystemService, LineKind};

use super::{ReviewFile, ReviewScope};
use crate::{Span, Workspace};

const MAX_DIFF_BYTES: u64 = 200_000;

impl Workspace {
    /// `window` is the model's, in tokens. A byte of diff for each leaves most of it free.
    pub(crate) fn reviewer(&self, window: Option<u64>) -> AgentKind {
        let (workspace, room) = (self.clone(), window.unwrap_or(MAX_DIFF_BYTES / 4).min(MAX_DIFF_BYTES) as usize);
        AgentKind {
            name: "review".into(),
            prompt: include_str!("reviewer.md").trim().into(),
            only_reads: true,
            briefing: Some(Arc::new(move |chat_id, message| {
                let workspace = workspace.clone();
                Box::pin(async move { workspace.brief(chat_id, &message, room).await })
            })),
            ..AgentKind::default()
        }
    }

    async fn brief(&self, chat_id: ChatId, message: &str, room: usize) -> Result<String> {
        let words: Vec<_> = message.split_whitespace().skip(1).collect();
        let changes = |span| ReviewScope::Changes { chat_id: chat_id.to_string(), span };
        let mut scopes = match words[..] {
            ["chat", ..] => vec![changes(Span::Chat)],
            ["turn", number, ..] if number.parse::<u32>().is_ok() => {
                Vec::from_iter(number.parse().map(Span::Turn).map(changes))
            }
            ["turn", ..] => {
                // The last turn is the review itself.
                let this = self.engine.chat(&chat_id)?.with_chats(|chats, id| chats.turns(id)).await?.last();
                (1..this).rev().map(Span::Turn).map(changes).collect()
            }
            ["uncommitted", ..] => vec![ReviewScope::Uncommitted],
            ["branch", base] => vec![ReviewScope::Branch { base: Some(base.into()) }],
            ["branch", ..] => vec![ReviewScope::Branch { base: None }],
            _ => vec![changes(Span::Chat), ReviewScope::Uncommitted],
        };
        scopes.retain(|scope| {
            *scope != ReviewScope::Uncommitted || words.first() == Some(&"uncommitted") || self.git().is_ok()
        });
        for scope in scopes {
            let files = self.review(&scope, None).await?.files;
            if !files.is_empty() {
                let diff = for_model(&files, &self.checkout.files, room);
                return Ok(format!(
                    "The user asks: {message}\n\nThe change, with the numbers of its new lines:\n{diff}"
                ));
            }
        }
        let message = "There are no changes to review there. Name a scope: chat, turn, uncommitted or branch.";
        Err(Error::new(ErrorCode::NotFound, message))
    }
}

/// A file that the model may not read unasked, or that does not fit, is only named.
pub(crate) fn for_model(all: &[ReviewFile], files: &FileSystemService, room: usize) -> String {
    let mut text = String::new();
    for (at, file) in all.iter().enumerate() {
        if text.len() > room {
            return format!("{text}\n[And {} more files.]", all.len() - at);
        }
        let (diff, paths) = (&file.review.diff, [Some(&file.path), file.renamed_from.as_ref()]);
        let from = file.renamed_from.as_ref().map(|path| format!(", renamed from {path}")).unwrap_or_default();
        let _ = writeln!(text, "\n=== {} ({:?}{from})", file.path, diff.kind);
        let lines = numbered(file);
        if paths.into_iter().flatten().any(|path| files.readable_unasked(path).is_err()) {
            text += "[Its text is kept from you.]\n";
        } else if file.is_deferred || file.is_too_large || text.len() + lines.len() > room {
            text += "[Its diff is too long to show.]\n";
        } else {
            text += &lines;
        }
    }
    text
}

fn numbered(file: &ReviewFile) -> String {
    let mut text = String::new();
    for hunk in &file.review.diff.hunks {
        let mut number = hunk.new_start;
        for line in &hunk.lines {
            let _ = match line.kind {
                LineKind::Removed => writeln!(text, "-\t{}", line.text),
                LineKind::Added => writeln!(text, "+{number}\t{}", line.text),
                _ => writeln!(text, " {number}\t{}", line.text),
            };
            number += usize::from(line.kind != LineKind::Removed);
        }
        text += "…\n";
    }
    text
}
