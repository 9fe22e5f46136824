//! An error in a file, and which of a file's errors are new.

use belay_base::text::clip;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::greeting::each;
use crate::positions::{Lines, Position};

const MESSAGE_BYTES: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[non_exhaustive]
pub struct Problem {
    /// From 1.
    pub line: usize,
    pub message: String,
    /// The line as the server saw it. A view of another version of the file can tell by it.
    pub text: String,
}

/// What a language server says of one file.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "state", rename_all = "camelCase")]
#[non_exhaustive]
pub enum FileProblems {
    NoServer,
    NotReady,
    #[non_exhaustive]
    Checked {
        errors: Vec<Problem>,
    },
}

impl Problem {
    /// Of the protocol's diagnostics. One without a severity is an error.
    pub(crate) fn all_in(diagnostics: &Value, lines: &Lines) -> Vec<Self> {
        let errors = each(diagnostics).filter(|it| it["severity"].as_u64().is_none_or(|severity| severity == 1));
        let line = |it: &Value| Position::deserialize(&it["range"]["start"]).unwrap_or_default().line;
        errors.map(|it| Self::at(line(it), it["message"].as_str().or(it["message"]["value"].as_str()), lines)).collect()
    }

    /// Of tsserver's own answer.
    pub(crate) fn all_of_tsserver(answer: &Value, lines: &Lines) -> Vec<Self> {
        let errors = each(&answer["body"]).filter(|it| it["category"] == "error");
        let line = |it: &Value| it["start"]["line"].as_u64().unwrap_or_default().saturating_sub(1) as usize;
        errors.map(|it| Self::at(line(it), it["text"].as_str(), lines)).collect()
    }

    fn at(line: usize, message: Option<&str>, lines: &Lines) -> Self {
        let message = message.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let text = lines.get(line).unwrap_or_default().into();
        Self { line: line.saturating_add(1), message: clip(&message, MESSAGE_BYTES).into(), text }
    }

    pub(crate) fn row(&self, name: &str) -> String {
        format!("{name}:{}: {}", self.line, self.message)
    }
}

/// Lines move, so an error is known by its words. Of several with the same, those on unchanged lines are the old ones.
/// One whose line reads otherwise is old only within `shift` lines of where it was.
pub(crate) fn new_ones(mut now: Vec<Problem>, before: &[Problem], shift: usize) -> Vec<Problem> {
    let mut take = |is_it: &dyn Fn(&Problem) -> bool| now.iter().position(is_it).map(|at| now.remove(at)).is_some();
    let mut unmatched = before.to_vec();
    unmatched.retain(|old| !take(&|new| new.message == old.message && new.text == old.text));
    for old in unmatched {
        take(&|new| new.message == old.message && new.line.abs_diff(old.line) <= shift);
    }
    now
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_error_with_the_same_words_is_new_and_a_moved_one_is_not() {
        let problem = |line, text: &str| Problem { line, message: "no such name".into(), text: text.into() };
        let now = vec![problem(1, "added"), problem(9, "old")];
        assert_eq!(new_ones(now, &[problem(5, "old")], 4), [problem(1, "added")]);
        assert_eq!(new_ones(vec![problem(2, "reworded")], &[problem(5, "old")], 3), []);
        assert_eq!(new_ones(vec![problem(2, "elsewhere")], &[problem(5, "old")], 0).len(), 1);
    }
}
