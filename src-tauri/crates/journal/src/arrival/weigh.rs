//! What each incoming change makes of its path, given what is there now. It writes nothing.

use std::collections::HashMap;
use std::path::Path;

use belay_base::Result;
use belay_workspace::{TextMerge, content_hash, has_clash_markers, is_text, merge_texts};

use super::{Arrival, Clash, Incoming, Way};
use crate::copies::MAX_HELD_BYTES;
use crate::journal::LockedJournal;
use crate::plan::{Chosen, database_of, is_in_use, live_log};
use crate::state::{Inode, State};

pub(crate) struct Weighed<'a> {
    pub incoming: &'a Incoming,
    pub ours: State,
    /// With a clash, what overwriting would make of it.
    pub result: State,
    /// The content of `result`, where that is made of both sides.
    pub merged: Option<Vec<u8>>,
    /// Both sides with markers, where they clash in lines.
    pub marked: Option<Vec<u8>>,
    pub clash: Option<Clash>,
    pub is_left: bool,
    pub overwrites: bool,
}

impl Weighed<'_> {
    pub fn path(&self) -> &Path {
        &self.incoming.path
    }

    /// It keeps all from being brought over.
    pub fn blocks(&self) -> bool {
        !self.is_left && self.clash.is_some_and(|clash| !(self.overwrites && clash.can_be_overwritten()))
    }

    pub fn writes(&self) -> bool {
        !self.is_left && !self.blocks() && self.result != self.ours
    }

    fn afterwards(&self) -> &State {
        if self.writes() { &self.result } else { &self.ours }
    }
}

pub(super) fn weigh<'a>(locked: &LockedJournal, arrival: &'a Arrival, chosen: &Chosen) -> Result<Vec<Weighed<'a>>> {
    let mut all = Vec::new();
    for incoming in &arrival.entries {
        let path = &incoming.path;
        let mut weighed = Weighed {
            incoming,
            ours: locked.peek(path, Some(&incoming.base)),
            result: incoming.theirs.clone(),
            merged: None,
            marked: None,
            clash: None,
            is_left: chosen.leave.has(path) || !(chosen.only.is_empty() || chosen.only.has(path)),
            overwrites: chosen.overwrite.has(path),
        };
        decide(locked, arrival, &mut weighed)?;
        all.push(weighed);
    }
    check_databases(locked, &mut all);
    check_room(locked, arrival, &mut all)?;
    check_folders(locked, &mut all);
    check_permissions(locked, &mut all);
    Ok(all)
}

fn decide(locked: &LockedJournal, arrival: &Arrival, weighed: &mut Weighed) -> Result<()> {
    let (Incoming { path, base, theirs, way, bulk, .. }, ours) = (weighed.incoming, &weighed.ours.clone());
    let has_their_mode = base.mode() != theirs.mode() || base.is_file() != ours.is_file();
    let mode = if has_their_mode || ours.is_folder() != theirs.is_folder() { theirs.mode() } else { ours.mode() };
    let are_folders = ours.is_folder() && theirs.is_folder();
    if theirs == base || ours == theirs || (are_folders && !base.is_folder()) {
        weighed.result = if weighed.overwrites && !are_folders { theirs.clone() } else { ours.clone() };
    } else if *way == Way::Forbidden {
        weighed.clash = Some(Clash::Protected);
    } else if *ours == State::Closed {
        weighed.clash = Some(Clash::InTheWay);
    } else if ours.has_content_of(base) || ours.has_content_of(theirs) {
        weighed.result = theirs.with_mode(mode);
    } else if theirs.has_content_of(base) {
        let is_same_kind = ours.is_file() == theirs.is_file() && ours.is_folder() == theirs.is_folder();
        weighed.result = ours.with_mode(theirs.mode().filter(|_| is_same_kind));
    } else if *ours == State::Absent {
        weighed.clash = Some(Clash::DeletedHere);
    } else if *theirs == State::Absent {
        weighed.clash = Some(Clash::DeletedThere);
    } else {
        let merge = if bulk.is_none() { merge_both(locked, arrival, weighed.incoming)? } else { TextMerge::Impossible };
        match merge {
            TextMerge::Clean(bytes) => {
                let (hash, mode) = (content_hash(&bytes), mode.unwrap_or_default());
                (weighed.result, weighed.merged) = (State::File { hash, mode, inode: Inode::default() }, Some(bytes));
            }
            TextMerge::Marked(bytes) => (weighed.clash, weighed.marked) = (Some(Clash::SameLines), Some(bytes)),
            TextMerge::Impossible => weighed.clash = Some(Clash::BothChanged),
        }
    }
    let is_marked = |bytes: Option<Vec<u8>>| bytes.is_some_and(|bytes| is_text(&bytes) && has_clash_markers(&bytes));
    let is_new_text = bulk.is_none() && weighed.result.is_file() && !weighed.result.has_content_of(ours);
    if is_new_text
        && is_marked(arrival.source.content(path, MAX_HELD_BYTES))
        && !is_marked(locked.files.content(path, MAX_HELD_BYTES))
    {
        weighed.result = theirs.clone();
        (weighed.clash, weighed.merged, weighed.marked) = (Some(Clash::Unsettled), None, None);
    }
    Ok(())
}

fn merge_both(locked: &LockedJournal, arrival: &Arrival, incoming: &Incoming) -> Result<TextMerge> {
    let base = match (&incoming.base, &incoming.base_text) {
        (State::Absent, _) => Some(Vec::new()),
        (State::File { hash, .. }, None) => locked.store().bytes(hash)?,
        (_, text) => text.clone(),
    };
    let ours = locked.files.content(&incoming.path, MAX_HELD_BYTES);
    let theirs = arrival.source.content(&incoming.path, MAX_HELD_BYTES);
    Ok(match (base, ours, theirs) {
        (Some(base), Some(ours), Some(theirs)) => merge_texts(&base, &ours, &theirs),
        _ => TextMerge::Impossible,
    })
}

/// A database and its log are sound only if both come from one side.
fn check_databases(locked: &LockedJournal, all: &mut [Weighed]) {
    for at in 0..all.len() {
        if !all[at].writes() || all[at].incoming.bulk.is_some() {
            continue;
        }
        let (path, database) = (all[at].path(), database_of(all[at].path()));
        let is_in_use = is_in_use(locked.files, &database);
        let stays = |other: &Path| find(all, other).is_none_or(|other| !other.writes());
        let keeps_our_log = database == path && live_log(locked.files, &database).is_some_and(|log| stays(&log));
        let lacks_its_database = database != path
            && find(all, &database).is_some_and(|it| !it.afterwards().has_content_of(&it.incoming.theirs));
        let is_text = || locked.files.content(&database, MAX_HELD_BYTES).is_some_and(|bytes| is_text(&bytes));
        if (is_in_use || keeps_our_log || lacks_its_database) && !is_text() {
            all[at].clash = Some(Clash::Database);
        }
    }
}

/// Both sides of each change must be in the journal before the first is written.
fn check_room(locked: &LockedJournal, arrival: &Arrival, all: &mut [Weighed]) -> Result<()> {
    let mut needs = Vec::new();
    for (at, weighed) in all.iter().enumerate().filter(|(_, it)| it.writes() && it.incoming.way != Way::Direct) {
        let mut bytes = 0;
        for (files, state) in [(locked.files, &weighed.ours), (&*arrival.source, &weighed.result)] {
            if !locked.is_at_hand(state)? {
                bytes += files.stat(weighed.path()).map_or(0, |stat| stat.size);
            }
        }
        needs.push((bytes, at));
    }
    needs.sort_unstable();
    let mut room =
        locked.limits.for_undo().saturating_sub(locked.store().used_bytes()?).min(locked.limits.budget_bytes);
    for (bytes, at) in needs {
        match room.checked_sub(bytes) {
            Some(left) => room = left,
            None => all[at].clash = Some(Clash::NoRoom),
        }
    }
    Ok(())
}

/// A folder goes only once it is empty, and what is written needs folders above it.
fn check_folders(locked: &LockedJournal, all: &mut [Weighed]) {
    for at in (0..all.len()).rev() {
        let weighed = &all[at];
        if !weighed.writes() || !weighed.ours.is_folder() || weighed.result.is_folder() {
            continue;
        }
        let goes = |inner: &Path| find(all, inner).is_some_and(|inner| *inner.afterwards() == State::Absent);
        if locked.files.entries(weighed.path()).is_some_and(|entries| entries.iter().all(|inner| goes(inner))) {
            continue;
        }
        if weighed.result == State::Absent {
            all[at].result = all[at].ours.clone();
        } else {
            all[at].clash = Some(Clash::InTheWay);
        }
    }
    let mut can_hold: HashMap<&Path, bool> = HashMap::new();
    for at in 0..all.len() {
        if !all[at].writes() || all[at].result == State::Absent {
            continue;
        }
        let incoming = all[at].incoming;
        let is_usable = |folder: &Path| {
            let state = find(all, folder).map_or_else(|| locked.peek(folder, None), |it| it.afterwards().clone());
            matches!(state, State::Folder { .. } | State::Absent)
        };
        let mut above = incoming.path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        if !above.all(|folder| *can_hold.entry(folder).or_insert_with(|| is_usable(folder))) {
            all[at].clash = Some(Clash::InTheWay);
        }
    }
}

/// Otherwise a move would lose its source, and then fail to make its target.
fn check_permissions(locked: &LockedJournal, all: &mut [Weighed]) {
    let mut can_write: HashMap<&Path, bool> = HashMap::new();
    for at in 0..all.len() {
        let incoming = all[at].incoming;
        let folder = incoming.path.parent().unwrap_or(Path::new(""));
        let is_open = || find(all, folder).is_some_and(Weighed::writes) || locked.files.can_write_in(folder);
        let adds_or_removes = all[at].writes() && (all[at].ours == State::Absent || all[at].result == State::Absent);
        if adds_or_removes && !*can_write.entry(folder).or_insert_with(is_open) {
            all[at].clash = Some(Clash::ReadOnly);
        }
    }
}

pub(super) fn find<'w, 'a>(all: &'w [Weighed<'a>], path: &Path) -> Option<&'w Weighed<'a>> {
    all.binary_search_by(|weighed| weighed.path().cmp(path)).ok().map(|at| &all[at])
}
