//! The text after a call's edits so far. The file's bytes are worked out once, at the end.

use super::lines::cut;
use crate::text::Splice;

pub(super) struct Pending {
    pub text: String,
    first_length: usize,
    /// What no edit has touched, in order.
    kept: Vec<Run>,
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
