//! Version 1 of the journal named a kept hunk by a hash of its text. This turns those names into marks on lines.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::{LineDiff, content_hash};
use similar::DiffTag;

use crate::journal::LockedJournal;
use crate::lines::{Hunks, Rendered, render};
use crate::plan::{Moves, Place, Track};
use crate::state::{Marks, State, path_bytes, path_from};
use crate::steps::Step;
use crate::store::json;

/// A hunk is looked for in what the review showed after each of this many last turns.
const SEARCHED_TURNS: usize = 30;

impl LockedJournal<'_> {
    pub fn follow_old_keeps(&mut self) -> Result<()> {
        let sql = "SELECT DISTINCT chat_id, path FROM kept";
        let files = self.store().query(sql, [], |row| Ok((row.get::<_, String>(0)?, path_from(row.get(1)?))))?;
        if files.is_empty() {
            return Ok(());
        }
        self.transaction(true, |locked| {
            files.iter().try_for_each(|(chat_id, path): &(String, PathBuf)| follow(locked, chat_id, path))?;
            locked.store().execute("DELETE FROM kept", [])
        })
    }
}

fn follow(locked: &LockedJournal, chat_id: &str, path: &Path) -> Result<()> {
    let sql = "SELECT hunk FROM kept WHERE chat_id = ? AND path = ?";
    let names = locked.store().query(sql, rusqlite::params![chat_id, path_bytes(path)], |row| row.get(0))?;
    let mut names: HashSet<String> = names.into_iter().collect();
    let track = Track::load(locked, &Moves::load(locked.store())?, Place::new(path), i64::MIN)?;
    let turns: Vec<_> = track.steps.chunk_by(|one, next| one.change.turn_id == next.change.turn_id).collect();
    let mut moments = vec![(turns.len(), track.now.clone())];
    let ends = turns.iter().enumerate().rev().take(SEARCHED_TURNS);
    moments.extend(ends.map(|(at, turn)| (at + 1, turn[turn.len() - 1].change.after.clone())));
    for (count, now) in moments {
        let then = Track { place: track.place.clone(), steps: turns[..count].concat(), kept: Marks::default(), now };
        let is_reviewed = |step: &&Step| step.chat_id.as_deref() == Some(chat_id) && step.change.turn_id.is_some();
        let of_chat: Vec<_> = then.steps.iter().filter(is_reviewed).collect();
        let last_turn = of_chat.last().map(|step| &step.change.turn_id);
        let of_last_turn = of_chat.iter().copied().filter(|step| Some(&step.change.turn_id) == last_turn).collect();
        for steps in [of_chat.clone(), of_last_turn] {
            if !names.is_empty() {
                locked.store().keep(&find(locked, &then, &steps, &mut names)?)?;
            }
        }
    }
    Ok(())
}

/// What `names` name in the review of `steps`. Those that are found are removed.
fn find(locked: &LockedJournal, track: &Track, steps: &[&Step], names: &mut HashSet<String>) -> Result<Marks> {
    let whole = Marks { whole: steps.iter().map(|step| step.id).collect(), parts: Vec::new() };
    let weave = track.weave(locked)?;
    let flips = weave.taking_back(&whole);
    // A change with no hunks was named by its two states.
    if let (Rendered::Sound(target, _), Some(first), Some(last)) =
        (render(&weave, &flips, &|state| track.content(locked, state))?, steps.first(), steps.last())
    {
        let name = |ends: [&State; 2]| content_hash(json(&serde_json::json!(ends)).as_bytes());
        if [name([&target, &track.now]), name([&first.change.before, &last.change.after])]
            .iter()
            .any(|name| names.remove(name))
        {
            return Ok(whole);
        }
    }
    let hunks = Hunks::new(&weave, flips);
    let [old, new] = hunks.texts();
    let diff = LineDiff::new(old.as_deref(), new.as_deref());
    let ops = diff.hunks().iter().filter(|(name, _)| names.remove(name)).flat_map(|(_, ops)| ops);
    let changed: Vec<_> =
        ops.filter(|op| op.tag() != DiffTag::Equal).map(|op| [op.old_range(), op.new_range()]).collect();
    Ok(Marks { whole: Vec::new(), parts: weave.parts(hunks.pieces_at(&changed)) })
}
