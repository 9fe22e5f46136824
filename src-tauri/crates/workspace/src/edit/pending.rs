//! The text after a call's edits so far. The file's bytes are worked out once, at the end.

use super::lines::cut;
use crate::text::Splice;

pub(super) struct Pending {
    pub text: String,
    first_length: usize,
    /// What no edit has touched, in order.
    kept: Vec<Run>,
}

/// The text before a call's first edit, and the way from there to the present one.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub first_text: &'a str,
    pub pending: &'a Pending,
}

#[derive(Clone, Copy)]
struct Run {
    /// In the first text.
    was_at: usize,
    is_at: usize,
    length: usize,
}

impl Pending {
    pub fn new(text: String) -> Self {
        let length = text.len();
        Self { text, first_length: length, kept: vec![Run { was_at: 0, is_at: 0, length }] }
    }

    /// `splices` are in order and apart.
    pub fn apply(&mut self, splices: &[Splice]) {
        self.cut_runs(splices);
        if let [Splice { range, text }] = splices {
            return self.text.replace_range(range.clone(), text);
        }
        let mut edited = String::with_capacity(self.text.len());
        let mut copied = 0;
        for Splice { range, text } in splices {
            edited.extend([cut(&self.text, copied..range.start), text]);
            copied = range.end;
        }
        self.text = edited + cut(&self.text, copied..self.text.len());
    }

    pub fn is_untouched(&self) -> bool {
        self.text.len() == self.first_length && self.kept.first().is_some_and(|run| run.length == self.first_length)
    }

    /// What turns the first text into the present one.
    pub fn splices(&self) -> Vec<Splice> {
        let end = Run { was_at: self.first_length, is_at: self.text.len(), length: 0 };
        let mut splices = Vec::new();
        let (mut was_at, mut is_at) = (0, 0);
        for run in self.kept.iter().chain([&end]) {
            if (was_at, is_at) != (run.was_at, run.is_at) {
                splices.push(Splice { range: was_at..run.was_at, text: cut(&self.text, is_at..run.is_at).into() });
            }
            (was_at, is_at) = (run.was_at + run.length, run.is_at + run.length);
        }
        splices
    }

    /// Where the text is now that started at `offset` of the first text, or what has taken its place.
    pub fn start_now(&self, offset: usize) -> usize {
        if offset >= self.first_length {
            return self.text.len();
        }
        let before = &self.kept[..self.kept.partition_point(|run| run.was_at <= offset)];
        before.last().map_or(0, |run| run.is_at + run.length.min(offset - run.was_at))
    }

    /// The same for text that ended at `offset`.
    pub fn end_now(&self, offset: usize) -> usize {
        let next = self.kept.get(self.kept.partition_point(|run| run.was_at + run.length < offset));
        next.map_or(self.text.len(), |run| run.is_at + offset.saturating_sub(run.was_at))
    }

    fn cut_runs(&mut self, splices: &[Splice]) {
        let mut kept = Vec::with_capacity(self.kept.len() + splices.len());
        let (mut next, mut added, mut removed) = (0, 0, 0);
        for run in &self.kept {
            let (mut from, end) = (run.is_at, run.is_at + run.length);
            while from < end {
                let until = splices.get(next).map_or(end, |splice| splice.range.start.min(end));
                if from < until {
                    let was_at = run.was_at + from - run.is_at;
                    kept.push(Run { was_at, is_at: from + added - removed, length: until - from });
                }
                // A splice that reaches beyond this run cuts the next one too.
                let Some(splice) = splices.get(next).filter(|splice| splice.range.end < end) else { break };
                (next, added, removed) = (next + 1, added + splice.text.len(), removed + splice.range.len());
                from = from.max(splice.range.end);
            }
        }
        self.kept = kept;
    }
}
