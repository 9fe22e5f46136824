//! strace kills a child at each system call that writes, in turn. The next start must find nothing lost.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use crate::site::{Site, Tree, choose};

const WRITES: [&str; 11] = [
    "write",
    "pwrite64",
    "fsync",
    "fdatasync",
    "ftruncate",
    "?renameat,?renameat2",
    "linkat",
    "unlinkat",
    "mkdirat",
    "symlinkat",
    "?fchmodat,?fchmod",
];
const PROJECT: &str =
    "mkdir d; echo a > a; echo b > d/b; printf 'long old text\\n' > linked; ln linked ../other; ln -s a link";
const EDITS: [(&str, &str, &str); 3] =
    [("a", "a", "edited"), ("linked", "long old text", "short"), ("new/n", "", "n\n")];

#[test]
#[ignore = "the child process of the tests below"]
fn child() {
    let site = Site::open(Path::new(&std::env::var("KILLED_IN").unwrap()));
    match std::env::var("KILLED_AT").unwrap().as_str() {
        "edit" => site.edit(&EDITS),
        "undo" => drop(site.undo()),
        _ => {
            let recording = site.begin("rm -r d");
            std::fs::remove_dir_all(site.files.root().join("d")).unwrap();
            recording.finish().unwrap();
        }
    }
}

fn run_child(site: &Site, work: &str, call: &str, nth: usize) -> ExitStatus {
    let mut strace = Command::new("strace");
    strace.args(["-f", "-o/dev/null", &format!("-etrace={call}"), &format!("-einject={call}:signal=KILL:when={nth}")]);
    strace.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", "kills::child", "--test-threads=1"]);
    strace.env("KILLED_IN", &site.folder).env("KILLED_AT", work).stdout(Stdio::null()).status().unwrap()
}

/// `check` gets the site as the next process finds it, and the tree from before the child ran.
fn kill_at_each_write(work: &str, prepare: impl Fn() -> Site, check: impl Fn(&Site, &Tree, &str)) {
    let mut kills = 0;
    for call in WRITES {
        for nth in 1.. {
            let site = prepare();
            let before = site.tree();
            let status = run_child(&site, work, call, nth);
            check(&Site::open(&site.folder), &before, &format!("killed at {call} {nth}"));
            if status.code().is_some() {
                assert!(status.success(), "{call} {nth}");
                break;
            }
            kills += 1;
        }
    }
    assert!(kills > 20, "only {kills} kills");
}

#[test]
fn an_edit_is_whole_or_absent_after_a_kill_and_can_be_undone() {
    let edited = Site::new(PROJECT);
    edited.edit(&EDITS);
    kill_at_each_write(
        "edit",
        || Site::new(PROJECT),
        |site, before, at| {
            assert!([before, &edited.tree()].contains(&&site.tree()), "{at}: {:?}", site.tree());
            site.undo();
            assert_eq!(site.tree(), *before, "{at}");
        },
    );
}

#[test]
fn what_a_command_deleted_comes_back_after_a_kill() {
    kill_at_each_write(
        "command",
        || Site::new(PROJECT),
        |site, before, at| {
            site.journal.undo(&site.this_turn(), &choose(|it| it.include.push(".".into())), None).unwrap();
            assert_eq!(site.tree(), *before, "{at}");
        },
    );
}

#[test]
fn the_next_start_finishes_an_undo_that_a_kill_cut_short() {
    let original = Site::new(PROJECT).tree();
    let changed = || {
        let site = Site::new(PROJECT);
        site.command(
            "rm -r d link; mkdir link; echo x >> a; chmod 700 a; echo 'a much longer new text' > linked; echo n > n",
        );
        site
    };
    kill_at_each_write("undo", changed, |site, before, at| {
        assert!([before, &original].contains(&&site.tree()), "{at}: {:?}", site.tree());
        site.undo();
        assert_eq!(site.tree(), original, "{at}");
        site.redo();
        assert_eq!(site.tree(), *before, "{at}");
    });
}

#[test]
fn a_file_that_is_written_through_its_hard_link_vouches_for_no_other() {
    let set_up = "echo a > a; ln a z; echo m > m";
    let original = Site::new(set_up).tree();
    let mut kills = 0;
    for nth in 1.. {
        let site = Site::new(set_up);
        site.command("echo more >> a; rm m; mkdir m");
        if run_child(&site, "undo", "fsync", nth).success() {
            break;
        }
        kills += 1;
        let site = Site::open(&site.folder);
        site.undo();
        assert_eq!(site.tree(), original, "killed at {nth}");
    }
    assert!(kills > 1);
}

#[test]
fn a_file_that_was_undone_before_a_kill_and_edited_after_it_can_be_redone() {
    let killed = |nth| {
        let site = Site::new("for f in a b c; do seq 9 > $f; done");
        site.command("sed -i s/1/agent/ a b c");
        run_child(&site, "undo", "?renameat,?renameat2", nth);
        site
    };
    let has_undone_two =
        |site: &Site| ["b", "c"].map(|path| site.read(path).unwrap().contains("agent")) == [false, true];
    let site = (1..9).map(killed).find(has_undone_two).unwrap();
    site.user("echo mine >> a");
    let site = Site::open(&site.folder);
    assert_eq!(site.redo().restored, ["a", "b", "c"]);
    assert_eq!(site.read("a").unwrap(), site.read("b").unwrap() + "mine\n");
}
