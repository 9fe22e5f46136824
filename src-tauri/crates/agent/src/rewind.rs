//! Going back in a chat. Nothing is deleted: the log only gains a branch.

use belay_base::{Error, ErrorCode, Result};

use crate::log::{Entry, EntryId, Row, Writer, branch};
use crate::{Store, prompt};

/// A chat's turns, by the ids under which the journal knows them.
#[derive(Clone)]
pub struct Turns {
    /// The turns of all branches, oldest first: files keep an abandoned turn's changes until they are undone.
    all: Vec<String>,
    /// The current branch's turns, each with the entry before it.
    shown: Vec<(String, Option<EntryId>)>,
    /// If the last thing that happened was a rewind: the head that it left, and whether files went with it.
    rewound_from: Option<(EntryId, bool)>,
    /// The same, as it was at that head.
    rewound_before: Option<(EntryId, bool)>,
}

impl Turns {
    pub(crate) fn load(store: &Store, chat_id: &str) -> Result<Self> {
        store.workspace_of(chat_id)?;
        let rows = store.rows(chat_id)?;
        let turn_id =
            |row: &Row| if let Entry::User { turn_id, .. } = &row.entry { Some(turn_id.clone()) } else { None };
        let all = rows.iter().filter_map(turn_id).collect();
        let way_back = |row: &Row| {
            if let Entry::Rewound { from, with_files } = row.entry { Some((from?, with_files)) } else { None }
        };
        let rewound_from = rows.last().and_then(way_back);
        let rewound_before = rewound_from.and_then(|(head, _)| way_back(rows.iter().find(|row| row.id == head)?));
        let head = rows.last().map(|row| row.id);
        let shown = branch(rows, head).into_iter().filter_map(|row| match row.entry {
            Entry::User { turn_id, .. } => Some((turn_id, row.parent)),
            _ => None,
        });
        Ok(Self { all, shown: shown.collect(), rewound_from, rewound_before })
    }

    /// The number of the last turn; 0 if there is none.
    pub fn last(&self) -> u32 {
        self.shown.len() as u32
    }

    pub fn all(&self) -> Vec<String> {
        self.all.clone()
    }

    pub fn only(&self, turn: u32) -> Result<Vec<String>> {
        Ok(vec![self.find(turn)?.0.clone()])
    }

    /// That turn and every later one.
    pub fn since(&self, turn: u32) -> Result<Vec<String>> {
        let first = &self.find(turn)?.0;
        Ok(self.all.iter().skip_while(|id| *id != first).cloned().collect())
    }

    /// If a rewind can be taken back: whether files went with it.
    pub fn last_rewind(&self) -> Option<bool> {
        self.rewound_from.map(|(_, with_files)| with_files)
    }

    fn find(&self, turn: u32) -> Result<&(String, Option<EntryId>)> {
        (turn as usize).checked_sub(1).and_then(|at| self.shown.get(at)).ok_or_else(|| {
            let message = format!("This chat has no turn {turn}. It has {} turns, counted from 1.", self.last());
            Error::new(ErrorCode::NotFound, message)
        })
    }
}

/// A chat that is held between turns.
pub struct Idle(pub(crate) Writer);

impl Idle {
    pub fn turns(&self) -> Result<Turns> {
        Turns::load(&self.0.store, &self.0.chat_id)
    }

    /// Makes the chat end just before `turn`.
    pub fn rewind(&mut self, turn: u32, with_files: bool) -> Result<()> {
        let parent = self.turns()?.find(turn)?.1;
        self.0.jump(parent, self.0.head.map(|head| (head, with_files)))
    }

    /// Takes back the last rewind, if nothing has happened since.
    pub fn undo_rewind(&mut self) -> Result<()> {
        let turns = self.turns()?;
        turns.rewound_from.map_or(Ok(()), |(head, _)| self.0.jump(Some(head), turns.rewound_before))
    }

    /// Tells the user and the model what the user `did` to `paths`, such as "took back the changes to".
    pub fn tell(&mut self, did: &str, paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let paths = prompt::list(paths);
        self.0.append(prompt::note(&format!("The user {did} {paths}. Read a file again before you edit it.")))?;
        self.0.append(Entry::Notice { text: format!("You {did} {paths}.") })
    }
}
