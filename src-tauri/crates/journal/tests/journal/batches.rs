//! Undoing more files than are written together.

use crate::site::Site;

/// 700 files in 7 folders, of which one is read-only. Some files have two names, and some may be run.
pub const MANY: &str = "for d in 1 2 3 4 5 6 7; do mkdir $d; for f in $(seq 100); do echo $d $f > $d/$f; done; done
    ln 1/1 1/10a; ln 2/2 ../other; chmod 755 3/1*; ln -s 1 4/link; chmod 555 5";
pub const CHANGING_MANY: &str = "for f in 1/* 2/*; do echo more >> $f; done; chmod 600 2/2; sed -i s/3/x/ 3/*
    chmod 755 5; rm -r 4 5 6; echo file > 6; mkdir 8; for f in $(seq 100); do echo new $f > 8/$f; done";

#[test]
fn every_kind_of_change_goes_back_and_comes_again() {
    let site = Site::new(MANY);
    let original = site.tree();
    site.command(CHANGING_MANY);
    let changed = site.tree();

    let outcome = site.undo();
    assert!(outcome.is_complete(), "{:?}", outcome.failures);
    assert_eq!((site.tree(), site.read("../other").unwrap()), (original, "2 2\n".into()));
    site.user("test 1/1 -ef 1/10a");
    assert!(site.redo().is_complete());
    assert_eq!(site.tree(), changed);
}

/// A power cut must never leave a name without its bytes, nor the journal's word without the names.
#[cfg(target_os = "linux")]
#[test]
fn bytes_are_flushed_before_their_names_and_names_before_the_journal() {
    let site = Site::new("for d in a b c; do mkdir $d; for f in $(seq 200); do echo content-$f > $d/$f; done; done");
    site.command("rm -r a b c");
    let trace = site.folder.join("trace");
    let mut strace = std::process::Command::new("strace");
    strace.args(["-f", "-y", "-etrace=write,fsync,syncfs,?renameat,?renameat2", "-o"]).arg(&trace);
    strace.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", "kills::child"]);
    assert!(strace.env("KILLED_IN", &site.folder).env("KILLED_AT", "undo").output().unwrap().status.success());

    let (mut unflushed_files, mut named, mut unflushed_folders, mut waits) = (0, 0, Vec::new(), 0);
    for call in std::fs::read_to_string(trace).unwrap().lines() {
        let folder = ["/work/a>", "/work/b>", "/work/c>"].into_iter().find(|folder| call.contains(folder));
        waits += usize::from(call.contains("sync"));
        if call.contains("\"content-") {
            unflushed_files += 1;
        } else if call.contains("syncfs(") {
            (unflushed_files, unflushed_folders) = (0, Vec::new());
        } else if call.contains("fsync(") && call.contains("journal.db") {
            assert_eq!(unflushed_folders, [""; 0], "{call}");
        } else if call.contains("fsync(") {
            unflushed_folders.retain(|other| Some(*other) != folder);
        } else if call.contains("renameat") && folder.is_some() {
            assert_eq!(unflushed_files, 0, "{call}");
            unflushed_folders.extend(folder);
            named += 1;
        }
    }
    assert_eq!(named, 600);
    assert!(waits < 40, "{waits} waits for the disk");
}
