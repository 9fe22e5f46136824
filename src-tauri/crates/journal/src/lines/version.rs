//! One state of a path, as lines. The first says what is there, and a text's own lines follow.

use belay_workspace::{is_text, split_lines};

use crate::state::State;
use crate::store::json;

/// A text with more lines is changed and taken back only as a whole.
const MAX_LINES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Role {
    /// There is a text.
    Head,
    Text,
    /// There is a link, with these bytes as its target.
    Link,
    /// There is a folder, or a file whose lines are not known.
    Whole,
}

pub(super) type Token<'a> = (Role, &'a [u8]);

pub(super) struct Version {
    pub state: State,
    bytes: Vec<u8>,
    head: Option<Role>,
}

impl Version {
    /// `content` is that of a file, if it is at hand.
    pub fn new(state: &State, content: Option<Vec<u8>>) -> Self {
        let has_lines =
            |bytes: &Vec<u8>| is_text(bytes) && (bytes.len() <= MAX_LINES || split_lines(bytes).len() <= MAX_LINES);
        let (head, bytes) = match (state, content.filter(has_lines)) {
            (State::Absent, _) => (None, Vec::new()),
            (_, Some(text)) => (Some(Role::Head), text),
            (State::Link { target }, _) => (Some(Role::Link), target.clone()),
            (State::File { hash, .. }, _) => (Some(Role::Whole), hash.clone().into_bytes()),
            (State::Uncopied { stat }, _) => (Some(Role::Whole), json(stat).into_bytes()),
            (State::Folder { .. } | State::Closed | State::Cache, _) => (Some(Role::Whole), Vec::new()),
        };
        Self { state: state.clone(), bytes, head }
    }

    pub fn tokens(&self) -> Vec<Token<'_>> {
        match self.head {
            None => Vec::new(),
            Some(Role::Head) => {
                let lines = split_lines(&self.bytes).into_iter().map(|line| (Role::Text, line));
                [(Role::Head, [].as_slice())].into_iter().chain(lines).collect()
            }
            Some(role) => vec![(role, &self.bytes)],
        }
    }
}
