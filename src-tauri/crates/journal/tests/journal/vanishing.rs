//! A workspace that is moved away while the journal works on it. It comes back, or a copy takes its place.

use std::fs;
use std::thread;
use std::time::Duration;

use belay_base::{ErrorCode, Result};
use belay_journal::{Baseline, Choices, UndoOutcome};

use crate::batches::{CHANGING_MANY, MANY};
use crate::site::{Site, choose};

const PAUSES_MS: [u64; 5] = [0, 2, 6, 20, 60];

fn take_away(site: &Site) {
    fs::rename(site.files.root(), site.folder.join("away")).unwrap();
}

fn bring_back(site: &Site) {
    fs::rename(site.folder.join("away"), site.files.root()).unwrap();
}

/// The folder is back once `work` has ended.
fn taken_away_after<T: Send>(pause_ms: u64, site: &Site, work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let working = scope.spawn(work);
        thread::sleep(Duration::from_millis(pause_ms));
        take_away(site);
        let outcome = working.join().unwrap();
        bring_back(site);
        outcome
    })
}

#[test]
fn an_edit_that_was_just_written_can_be_undone() {
    let site = Site::new("echo one > old");
    let original = site.tree();
    let recording = site.write_edit(&[("old", "one", "two"), ("deep/new", "", "new\n")]);
    take_away(&site);
    let _ = recording.finish();
    bring_back(&site);

    assert_eq!(site.listed(), ["deep/new Created Yes", "old Modified Yes"]);
    assert!(site.undo().is_complete());
    assert_eq!(site.tree(), original);
}

#[test]
fn a_command_is_not_taken_to_have_deleted_what_went_away_during_its_look() {
    for pause_ms in PAUSES_MS {
        let site = Site::new(MANY);
        let original = site.tree();
        let recording = site.begin("./change");
        site.user("for f in [1-4]/[0-9]*; do echo more >> $f; done");
        let _ = taken_away_after(pause_ms, &site, || recording.finish());

        let listed = site.listed();
        assert_eq!(listed.iter().filter(|line| line.contains(" Modified ")).count(), 401, "{pause_ms}: {listed:?}");
        let all = choose(|choices| choices.include = ["1", "2", "3", "4"].map(String::from).into());
        assert!(site.journal.undo(&site.this_turn(), &all, None).unwrap().is_complete(), "{pause_ms}");
        assert!(site.tree() == original, "{pause_ms}");
    }
}

/// Starts an undo, and does `fault` once `done` paths are written.
fn undo_until(site: &Site, done: usize, fault: impl FnOnce()) -> Result<UndoOutcome> {
    let _watched = site.journal.writes.watch(site.chat);
    thread::scope(|scope| {
        let undoing = scope.spawn(|| site.journal.undo(&site.this_turn(), &Choices::default(), None));
        while site.journal.writes.progress(site.chat).unwrap().done < done && !undoing.is_finished() {
            thread::yield_now();
        }
        fault();
        undoing.join().unwrap()
    })
}

#[test]
fn an_undo_says_that_the_folder_is_gone_and_is_finished_once_it_is_back() {
    let site = Site::new(&format!("{MANY}; ln -s 1/1 link; printf 'SQLite format 3\\0' | tee 1.db 1.db-wal"));
    let original = site.tree();
    site.command(&format!("{CHANGING_MANY}; ln -sfn 2/2 link; echo row | tee -a 1.db 1.db-wal"));
    let changed = site.tree();
    let mut interruptions = 0;
    for done in [1, 120, 400] {
        let undone = undo_until(&site, done, || take_away(&site));
        bring_back(&site);
        if let Err(error) = undone {
            assert!(error.message.contains("Put it back to go on. Belay then finishes"), "{error}");
            interruptions += 1;
        }

        site.journal.finish_cut_writes().unwrap();
        assert!(site.tree() == original, "after {done}");
        assert_eq!(site.listed(), [""; 0], "after {done}");
        assert!(site.redo().is_complete(), "after {done}");
        assert!(site.tree() == changed, "after {done}");
    }
    assert!(interruptions > 0);
}

const THREE_FOLDERS: &str = "for d in a b c; do mkdir $d; for f in $(seq 700); do echo $d $f > $d/$f; done; done";

/// Puts a copy of the workspace in its place, a part of the way through an undo.
fn swap_during_undo(site: &Site) {
    site.user("cp -a . ../copy");
    let undone = undo_until(site, 300, || {
        take_away(site);
        fs::rename(site.folder.join("copy"), site.files.root()).unwrap();
    });
    assert_eq!(undone.unwrap_err().code, ErrorCode::FileNotFound);
}

fn swap_back(site: &Site) {
    fs::rename(site.files.root(), site.folder.join("copy")).unwrap();
    bring_back(site);
    site.journal.finish_cut_writes().unwrap();
}

#[test]
fn an_undo_never_goes_on_in_a_copy_but_waits_for_its_own_folder() {
    let site = Site::new(THREE_FOLDERS);
    let original = site.tree();
    site.command("find . -type f -delete");
    let emptied = site.tree();
    swap_during_undo(&site);
    assert_eq!(Site::open(&site.folder).listed().len(), 2_100);
    assert!(site.tree() == emptied);

    swap_back(&site);
    assert!(site.tree() == original);
    assert_eq!(site.listed(), [""; 0]);
    assert!(site.redo().is_complete());
    assert!(site.tree() == emptied);
}

#[test]
fn an_undo_that_is_asked_for_again_in_the_copy_is_whole_in_both_folders() {
    let site = Site::new(THREE_FOLDERS);
    let original = site.tree();
    site.command("rm b/*; sed -i '1i more' a/* c/*");
    let changed = site.tree();
    swap_during_undo(&site);
    assert!(site.undo().is_complete());
    assert!(site.tree() == original);

    swap_back(&site);
    assert!(site.tree() == original);
    assert!(site.redo().is_complete());
    assert!(site.tree() == changed);
    assert!(site.journal.pending_undo(site.chat).unwrap().is_none());
}

#[test]
fn what_an_undo_in_the_copy_had_no_need_to_write_can_be_redone_too() {
    let site = Site::new(THREE_FOLDERS);
    let original = site.tree();
    site.command("sed -i '1i more' */*; echo new > new");
    let changed = site.tree();
    swap_during_undo(&site);
    site.user("rm -r new c");
    site.undo();

    swap_back(&site);
    assert!(site.tree() == original);
    while site.journal.pending_undo(site.chat).unwrap().is_some() {
        assert!(site.redo().is_complete());
    }
    assert!(site.tree() == changed);
}

#[test]
fn a_write_that_has_waited_spares_what_the_user_has_saved_meanwhile() {
    let site = Site::new(THREE_FOLDERS);
    site.command("find . -type f -delete");
    swap_during_undo(&site);
    site.listed();
    site.user("echo mine > ../away/c/99");
    swap_back(&site);
    assert_eq!([site.read("c/98").unwrap(), site.read("c/99").unwrap()], ["c 98\n", "mine\n"]);
}

#[test]
fn nothing_is_reported_as_restored_in_a_subfolder_that_a_copy_has_replaced() {
    let site = Site::new(THREE_FOLDERS);
    site.command("sed -i '1i more' */*");
    site.user("cp -a a ../copy");
    let outcome = undo_until(&site, 800, || {
        fs::rename(site.files.root().join("a"), site.folder.join("away")).unwrap();
        fs::rename(site.folder.join("copy"), site.files.root().join("a")).unwrap();
    });
    let outcome = outcome.unwrap();
    assert!(!outcome.is_complete());
    assert!(outcome.restored.iter().all(|path| !site.read(path).unwrap().starts_with("more")));
}

#[test]
fn what_differs_in_a_copy_is_not_surely_the_doing_of_the_command_that_ran() {
    let site = Site::new("echo a > a; cp -a . ../copy; echo mine > ../copy/mine");
    let recording = site.begin("./build");
    take_away(&site);
    fs::rename(site.folder.join("copy"), site.files.root()).unwrap();
    recording.finish().unwrap();
    assert_eq!(site.listed(), ["mine Created IfChosen"]);
    site.undo();
    assert_eq!(site.read("mine").unwrap(), "mine\n");
}

#[test]
fn half_an_edit_is_taken_back_without_a_restart() {
    let site = Site::new("echo one > a; echo one > b");
    let original = site.tree();
    let recording = site.write_edit(&[("a", "one", "two"), ("b", "one", "two")]);
    site.user("echo one > b");
    take_away(&site);
    let _ = recording.finish();
    bring_back(&site);
    site.journal.finish_cut_writes().unwrap();
    assert_eq!(site.tree(), original);
}

#[test]
fn an_edit_can_be_undone_after_a_copy_stood_in_for_its_folder() {
    let site = Site::new("echo one > old; cp -a . ../copy");
    let (original, copy) = (site.tree(), site.folder.join("copy"));
    let recording = site.write_edit(&[("old", "one", "two"), ("deep/new", "", "new\n")]);
    take_away(&site);
    fs::rename(&copy, site.files.root()).unwrap();
    let _ = recording.finish();
    site.command("true");
    assert_eq!(site.tree(), original);

    fs::rename(site.files.root(), &copy).unwrap();
    bring_back(&site);
    assert!(site.undo().is_complete());
    assert_eq!(site.tree(), original);
}

#[test]
fn a_copy_of_the_folder_above_is_looked_at_anew() {
    let scratch = tempfile::tempdir().unwrap();
    let (above, home) = (scratch.path().join("above"), scratch.path().join("home"));
    fs::create_dir_all(above.join("work")).unwrap();
    fs::create_dir(&home).unwrap();
    std::os::unix::fs::symlink(&home, above.join("home")).unwrap();
    let mut site = Site::open(&above);
    site.command("echo old > old");
    site.user("cd ../..; mv above away; cp -a away above; echo mine > above/work/mine");
    let original = site.tree();

    site.turn = "2".into();
    assert_eq!(site.command("rm mine; echo new > old"), 2);
    assert!(site.undo().is_complete());
    assert_eq!(site.tree(), original);
}

#[test]
fn a_worktree_that_goes_away_while_it_is_compared_has_deleted_nothing() {
    let (project, worktree) = (Site::new(MANY), Site::new("true"));
    let baseline = tempfile::tempdir().unwrap();
    Baseline::make(baseline.path(), &project.files, &worktree.files).unwrap();
    worktree.user("for f in [1-4]/[0-9]*; do echo more >> $f; done");
    for pause_ms in PAUSES_MS {
        let baseline = Baseline::open(baseline.path()).unwrap();
        match taken_away_after(pause_ms, &worktree, || baseline.changes(&worktree.journal, &project.journal)) {
            Ok(changes) => assert!(!changes.deletes_files(), "{pause_ms}"),
            Err(error) => assert_eq!(error.code, ErrorCode::FileNotFound, "{error}"),
        }
    }
}
