//! Stopping an undo or a redo at any point.

use belay_base::{ErrorCode, Result};
use belay_journal::{Choices, UndoOutcome};

use crate::batches::{CHANGING_MANY, MANY};
use crate::site::Site;

/// Stops `work` once it has done `done` paths.
fn stopped_after(site: &Site, done: usize, work: impl FnOnce() -> Result<UndoOutcome> + Send) -> Result<UndoOutcome> {
    stopped_when(site, || site.journal.writes.progress(site.chat).unwrap().done >= done, work)
}

fn stopped_when(
    site: &Site,
    is_due: impl Fn() -> bool,
    work: impl FnOnce() -> Result<UndoOutcome> + Send,
) -> Result<UndoOutcome> {
    let _watched = site.journal.writes.watch(site.chat);
    std::thread::scope(|scope| {
        let working = scope.spawn(work);
        while !is_due() && !working.is_finished() {
            std::thread::yield_now();
        }
        site.journal.writes.stop(site.chat);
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

const BULK: &str = "mkdir many; for f in $(seq 2000); do echo $f > many/$f; done";

#[test]
fn an_undo_that_has_moved_a_folder_or_written_a_database_goes_on_to_its_end() {
    for command in ["mv a_folder other", "echo row >> a.db", "echo page > a.db-wal"] {
        let site =
            Site::new(&format!("mkdir a_folder; echo a > a_folder/a; printf 'SQLite format 3\\0' > a.db; {BULK}"));
        let original = site.tree();
        site.command(&format!("{command}; rm -r many"));
        assert!(stopped_after(&site, 5, || undo(&site)).unwrap().is_complete(), "{command}");
        assert_eq!(site.tree(), original, "{command}");
    }
}

#[test]
fn a_file_that_was_written_and_then_saved_stays_and_keeps_the_version_that_was_replaced() {
    let site = Site::new(&format!("seq 9 > a; {BULK}"));
    site.command("sed -i s/1/agent/ a; rm -r many");
    let agents = site.read("a").unwrap();
    let saves_once_undone = || {
        let path = site.files.root().join("a");
        site.read("a").is_some_and(|text| text != agents && std::fs::write(path, text + "mine\n").is_ok())
    };

    let stopped = stopped_when(&site, saves_once_undone, || undo(&site)).unwrap_err();
    assert!(stopped.message.contains("can't be put back: 1 (a)"), "{}", stopped.message);
    assert!(!site.files.root().join("many").exists());
    let versions = site.journal.versions("a").unwrap();
    let replaced = &versions[1].version;
    site.journal.restore_version("a", replaced).unwrap();
    assert_eq!(site.read("a").unwrap(), agents);
}

#[test]
fn an_older_text_that_is_saved_during_a_stop_is_undone_next_time_and_a_new_mode_stays() {
    use std::os::unix::fs::PermissionsExt;
    let site = Site::new(&format!("seq 9 > a; seq 9 > b; {BULK}"));
    let original = site.read("a").unwrap();
    site.command("sed -i s/1/agent/ a b; rm -r many");
    let (agents, path) = (site.read("a").unwrap(), |name| site.files.root().join(name));
    let meddles_once_undone = || {
        site.read("b").is_some_and(|text| text != agents)
            && std::fs::write(path("a"), format!("{agents}mine\n")).is_ok()
            && std::fs::set_permissions(path("b"), PermissionsExt::from_mode(0o600)).is_ok()
    };

    stopped_when(&site, meddles_once_undone, || undo(&site)).unwrap_err();
    let mode = path("b").metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((site.read("b").unwrap(), mode), (agents.clone(), 0o600));
    assert!(site.undo().is_complete());
    assert_eq!(site.read("a").unwrap(), original + "mine\n");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "the child process of the test below"]
fn child() {
    let site = Site::open(std::env::var("KILLED_IN").unwrap().as_ref());
    let _ = stopped_after(&site, 300, || undo(&site));
}

#[cfg(target_os = "linux")]
#[test]
fn the_next_start_finishes_a_stop_that_a_kill_cut_short() {
    let site = Site::new(BULK);
    site.command("rm -r many");
    let mut strace = std::process::Command::new("strace");
    strace.args(["-f", "-o/dev/null", "-etrace=unlinkat", "-einject=unlinkat:signal=KILL:when=50"]);
    strace.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", "stopping::child"]);
    strace.env("KILLED_IN", &site.folder).output().unwrap();
    assert!(site.files.root().join("many").exists());

    let site = Site::open(&site.folder);
    assert!(!site.files.root().join("many").exists());
    assert_eq!(site.undo().restored.len(), 2000);
}

#[test]
fn an_undo_that_waits_for_a_command_can_be_stopped() {
    let site = Site::new("echo a > a");
    site.command("rm a");
    let _running = site.begin("make");
    assert_eq!(stopped_after(&site, 0, || undo(&site)).unwrap_err().code, ErrorCode::Cancelled);
    assert_eq!(site.read("a"), None);
}
