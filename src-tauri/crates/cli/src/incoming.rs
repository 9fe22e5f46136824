//! The changes of a worktree or a rehearsal, as text.

use belay_engine::{Caveat, ChangeKind, Clash, EntryKind, Merge, MergedFile};

use crate::print::{diff, in_one_line, size};

/// What is in `.git` or a cache is only counted.
pub fn with_diffs(merge: &Merge) -> String {
    let mut text = String::new();
    let bulk_of = |file: &MergedFile| file.bulk.clone().filter(|_| file.clash.is_none());
    for files in merge.files.chunk_by(|one, next| bulk_of(one).is_some() && bulk_of(one) == bulk_of(next)) {
        if let Some(folder) = bulk_of(&files[0]) {
            text += &format!("… and changes in {}/: {}\n", in_one_line(&folder), files.len());
            continue;
        }
        text += &format!("{}\n", row(&files[0]));
        let hunks = files[0].diff.as_ref().map(diff).unwrap_or_default();
        text += hunks.split_once('\n').map_or("", |(_, hunks)| hunks);
    }
    if merge.unlisted > 0 {
        text += &format!("… and more: {}\n", merge.unlisted);
    }
    text
}

pub fn row(file: &MergedFile) -> String {
    let letter = match file.kind {
        ChangeKind::Created => 'A',
        ChangeKind::Deleted => 'D',
        _ => 'M',
    };
    let amount = match (&file.diff, file.entry) {
        (_, EntryKind::Folder) => "/".into(),
        (Some(diff), _) if !diff.binary => format!(" +{} -{}", diff.added, diff.removed),
        _ => format!(" {}", size(file.size)),
    };
    let modes = file.modes.map(|(old, new)| format!(" {old:o} -> {new:o}")).unwrap_or_default();
    let note = match file.clash {
        _ if file.left => "  (left as it is)".into(),
        _ if file.overwrites => "  (overwritten; its history keeps your version)".into(),
        Some(clash) => format!("  (conflict: {})", explain(clash)),
        None if file.is_merged => "  (merged with your changes)".into(),
        None => String::new(),
    };
    in_one_line(&format!("{letter} {}{amount}{modes}{note}", file.path))
}

fn explain(clash: Clash) -> &'static str {
    match clash {
        Clash::SameLines => "you changed the same lines",
        Clash::DeletedHere => "you deleted or moved it",
        Clash::DeletedThere => "you changed it, and it would be deleted",
        Clash::Unsettled => "it still has conflict markers",
        Clash::InTheWay => "something else is in its way",
        Clash::ReadOnly => "its folder is read-only",
        Clash::Database => "this database is open, or has a log of another version",
        Clash::NoRoom => "it is too large for undoBudgetMb",
        Clash::Protected => "commands may not write git's hooks and settings",
        _ => "you changed it too, and it can't be merged by lines",
    }
}

pub fn caveat(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::FolderRename => "A folder could not be renamed here, which a real run could do.",
        Caveat::HardLinks => "It changed or made hard links, which are applied as separate files.",
        Caveat::NoNetwork => "It had no network.",
        Caveat::Confined => "It could write only in this folder.",
        Caveat::TempFiles => "What it wrote in /tmp is not applied.",
        Caveat::SpecialFiles => "It made a pipe or a socket, which is not applied.",
        _ => "It was stopped, or what it left running was.",
    }
}
