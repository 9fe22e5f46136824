//! The tools that read, find and edit files.

use std::sync::Arc;

use crate::Tool;

pub(crate) fn tools() -> Vec<Arc<dyn Tool>> {
    Vec::new()
}

#[derive(Default)]
pub struct Ledger;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Seen;
