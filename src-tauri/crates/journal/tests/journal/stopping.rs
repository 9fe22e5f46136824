//! Stopping an undo or a redo at any point.

use belay_base::{ErrorCode, Result};
use belay_journal::{Choices, UndoOutcome};

use crate::batches::{CHANGING_MANY, MANY};
use crate::site::Site;

/// Stops `work` once it has done `done` paths.
fn stopped_after(site: &Site, done: usize, work: impl FnOnce() -> Result<UndoOutcome> + Send) -> Result<UndoOutcome> {
    let writes = &site.journal.writes;
    let _watched = writes.watch(site.chat);
    std::thread::scope(|scope| {
        let working = scope.spawn(work);
        while writes.progress(site.chat).unwrap().done < done && !working.is_finished() {
            std::thread::yield_now();
        }
        writes.stop(site.chat);
        working.join().unwrap()
    })
}

fn undo(site: &Site) -> Result<UndoOutcome> {
    site.journal.undo(&site.this_turn(), &Choices::default(), None)
}

#[test]
fn a_stopped_undo_or_redo_leaves_every_file_as_it_was_and_can_be_run_again() {
    let site = Site::new(MANY);
    let original = site.tree();
    site.command(CHANGING_MANY);
    let (changed, listed) = (site.tree(), site.listed());
    let mut stops = 0;
    for done in [0, 1, 120, 400] {
        match stopped_after(&site, done, || undo(&site)) {
            Err(error) => assert_eq!(error.code, ErrorCode::Cancelled),
            Ok(_) => {
                assert_eq!(site.tree(), original);
                site.redo();
                continue;
            }
        }
        stops += 1;
        assert_eq!((site.tree(), site.listed()), (changed.clone(), listed.clone()), "after {done}");
        assert!(site.journal.pending_undo(site.chat).unwrap().is_none());
    }
    assert!(stops > 1, "only {stops} stops came in time");

    assert!(site.undo().is_complete());
    assert_eq!(site.tree(), original);
    if stopped_after(&site, 150, || site.journal.redo(site.chat, &Choices::default(), None)).is_err() {
        assert_eq!(site.tree(), original);
        assert!(site.redo().is_complete());
    }
    assert_eq!(site.tree(), changed);
}

#[test]
fn a_folder_that_was_moved_back_before_the_stop_stays_and_the_outcome_says_so() {
    let site = Site::new("mkdir old many; echo a > old/a; for f in $(seq 900); do echo $f > many/$f; done");
    let original = site.tree();
    site.command("mv old new; rm -r many");

    let outcome = stopped_after(&site, 1, || undo(&site)).unwrap();
    let codes: Vec<_> = outcome.failures.iter().map(|failure| failure.code).collect();
    assert_eq!((outcome.moved.len(), outcome.restored.len(), codes), (1, 0, vec![ErrorCode::Cancelled]));
    assert_eq!((site.read("old/a").is_some(), site.files.root().join("many").exists()), (true, false));
    assert!(site.undo().is_complete());
    assert_eq!(site.tree(), original);
}

#[test]
fn an_undo_that_waits_for_a_command_can_be_stopped() {
    let site = Site::new("echo a > a");
    site.command("rm a");
    let _running = site.begin("make");
    assert_eq!(stopped_after(&site, 0, || undo(&site)).unwrap_err().code, ErrorCode::Cancelled);
    assert_eq!(site.read("a"), None);
}
