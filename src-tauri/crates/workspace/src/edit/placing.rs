//! One edit, as a quote or as a patch's hunk, and the place that it finds in a text.

use std::ops::Range;
use std::path::Path;

use belay_base::Result;

use super::hunk::{Hunk, Placement};
use super::pending::History;
use super::quote::Quote;
use super::syntax::Syntax;
use super::{loose, spacing};
use crate::text::Splice;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub(super) old: String,
    new: String,
    pub(super) all: bool,
    hunk: Option<Placement>,
}

/// The text that an edit is placed in.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub text: &'a str,
    pub path: &'a Path,
    pub syntax: Syntax,
    /// None unless earlier edits of the call have led to `text`.
    pub history: Option<History<'a>>,
    /// Not even whitespace may differ.
    pub exact_only: bool,
}

pub(super) struct Placed {
    /// In order and apart.
    pub splices: Vec<Splice>,
    /// For the model.
    pub note: Option<String>,
}

impl Target<'_> {
    /// Where `old` stands but for whitespace and typography that mean nothing in this file.
    pub fn loose_matches(&self, old: &str, whole_lines: bool) -> Vec<Range<usize>> {
        let mut found = loose::matches(self.text, old, whole_lines);
        found.retain(|range| spacing::means_the_same(self.text, range, old, self.path));
        found
    }
}

impl Edit {
    pub fn new(old: &str, new: &str, all: bool) -> Self {
        Self { old: old.replace("\r\n", "\n"), new: new.replace("\r\n", "\n"), all, hunk: None }
    }

    /// `old` and `new` are whole lines, each with its `\n`.
    pub(super) fn hunk(old: String, new: String, placement: Placement) -> Self {
        Self { old, new, all: false, hunk: Some(placement) }
    }

    /// The text that it looks for, and the text that takes its place.
    pub fn texts(&self) -> (&str, &str) {
        (&self.old, &self.new)
    }

    pub(super) fn is_hunk(&self) -> bool {
        self.hunk.is_some()
    }

    /// `cursor` is where the edit before this one starts.
    pub(super) fn place(&self, target: Target, cursor: usize) -> Result<Placed> {
        let Self { old, new, all, hunk } = self;
        match hunk {
            Some(placement) => Hunk { old, new, placement }.place(target, cursor).map(Placed::from),
            None => Quote { old, new, all: *all }.place(target),
        }
    }
}

impl From<Splice> for Placed {
    fn from(splice: Splice) -> Self {
        Self { splices: vec![splice], note: None }
    }
}
