//! One edit, as a quote or as a patch's hunk, and the place that it finds in a text.

use belay_base::Result;

use super::hunk::{Hunk, Placement};
use super::quote::Quote;
use super::syntax::Syntax;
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
    pub syntax: Syntax,
    /// Not even whitespace may differ.
    pub exact_only: bool,
}

pub(super) struct Placed {
    /// In order and apart.
    pub splices: Vec<Splice>,
    /// For the model.
    pub note: Option<String>,
}

impl Edit {
    pub fn new(old: &str, new: &str, all: bool) -> Self {
        Self { old: old.replace("\r\n", "\n"), new: new.replace("\r\n", "\n"), all, hunk: None }
    }

    /// `old` and `new` are whole lines, each with its `\n`.
    pub(super) fn hunk(old: String, new: String, placement: Placement) -> Self {
        Self { old, new, all: false, hunk: Some(placement) }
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
