//! The one message that stands for summarised history. All but the summary in it is kept word for word.

use std::path::PathBuf;

use belay_base::{Error, Result};

use super::summary::ends;
use super::window::Window;
use crate::log::History;
use crate::prompt;

// Shares of the room for messages, in percent.
const FOR_REQUESTS: u64 = 30;
pub(super) const FOR_THE_SUMMARY: u64 = 12;
const FOR_FILES: u64 = 8;
/// With less room than this for each request, only the first and the latest ones are quoted.
const MIN_REQUEST_BYTES: usize = 400;

pub(super) struct HandOver<'a> {
    pub history: &'a History,
    pub window: Window,
    /// The first message that stays.
    pub kept_from: usize,
    pub changed_files: Vec<String>,
    /// Takes the user's requests in full, if the message has no room for them.
    pub requests_file: PathBuf,
}

impl HandOver<'_> {
    /// The message, and the summary as it stands in it.
    pub fn write(self, summary: &str) -> Result<(String, String)> {
        let history = self.history;
        let summary = ends(summary, self.window.bytes(FOR_THE_SUMMARY));
        let mut text = format!(
            "Earlier messages were replaced by this, to save room.\n\n# The user's requests\n{}",
            self.requests()?
        );
        text += &format!("\n# Notes on the work so far\n{summary}\n");
        if !history.todos.is_empty() {
            let items = history.todos.iter().map(|todo| format!("- [{:?}] {}\n", todo.status, todo.content));
            text += &format!("\n# Your to-do list\n{}", items.collect::<String>());
        }
        let changed = &self.changed_files;
        if !changed.is_empty() {
            text += &format!(
                "\n# Files that you have changed\n{}\n",
                ends(&changed.join("\n"), self.window.bytes(FOR_FILES))
            );
        }
        Ok((prompt::from_belay(&text), summary))
    }

    fn requests(&self) -> Result<String> {
        let history = self.history;
        let first_kept = history.marks.get(self.kept_from).map(|mark| mark.entry);
        let old = history.requests.iter().filter(|(entry, _)| first_kept.is_none_or(|kept| *entry < kept));
        let mut requests: Vec<_> = old.map(|(_, text)| text.as_str()).collect();
        let quote = |requests: &[&str], each| {
            requests.iter().map(|text| format!("<request>\n{}\n</request>\n", ends(text, each))).collect::<String>()
        };
        let (whole, room) = (quote(&requests, usize::MAX), self.window.bytes(FOR_REQUESTS));
        if whole.len() <= room {
            return Ok(whole);
        }
        let file = &self.requests_file;
        let saved = file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(file, whole));
        saved.map_err(|error| Error::io(file.display(), &error))?;
        while requests.len() > 2
            && requests.iter().map(|text| text.len().min(MIN_REQUEST_BYTES) + 20).sum::<usize>() > room
        {
            requests.remove(1);
        }
        Ok(format!(
            "{}Some of this is left out. `read_file` gives all of it: {}\n",
            quote(&requests, fair_share(&requests, room)),
            file.display()
        ))
    }
}

/// The length at which to cut the longest texts so that all fit in `room`. Short ones stay whole.
fn fair_share(texts: &[&str], mut room: usize) -> usize {
    let mut lengths: Vec<_> = texts.iter().map(|text| text.len()).collect();
    lengths.sort_unstable();
    for (shorter, length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - shorter);
        if *length > share {
            return share;
        }
        room -= length;
    }
    usize::MAX
}
