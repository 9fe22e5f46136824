//! strace kills Belay at its writes while it makes, merges or removes a worktree, or applies a rehearsal.
//! Each test takes a few of them, evenly spread, and with `BELAY_KILL_AT_EACH_WRITE` all.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use super::Desk;
use super::rehearsals::{Waiting, apply};
use super::worktrees::COMMIT;
use crate::model::command;

const WRITES: [&str; 12] = [
    "write",
    "pwrite64",
    "fsync",
    "ftruncate",
    "?rename,?renameat,?renameat2",
    "linkat",
    "?unlink,?unlinkat,?rmdir",
    "?mkdir,?mkdirat",
    "symlinkat",
    "?fchmodat,?fchmod,?chmod",
    "copy_file_range",
    "utimensat",
];
const PROJECT: &str = "seq 9 > rows; mkdir d; echo old > d/old; head -c 50k /dev/zero > large; ln -s rows link";
const CHANGE: &str = "sed -i s/2/two/ rows; rm -r d; mkdir new; echo work > new/file; chmod +x large";

/// strace counts the calls of each thread apart, so the counts that no thread reaches end a kind.
/// `case` gets strace's options, and tells whether the kill came.
fn kill_at_writes(case: impl Fn(&str) -> bool) {
    let takes_all = std::env::var_os("BELAY_KILL_AT_EACH_WRITE").is_some();
    let mut kills = 0;
    for call in WRITES.into_iter().filter(|call| takes_all || call.contains("fsync") || call.contains("rename")) {
        for nth in (1..).step_by(if takes_all { 1 } else { 3 }) {
            println!("{call} {nth}");
            if !case(&format!("-f -b execve -o/dev/null -etrace={call} -einject={call}:signal=KILL:when={nth}")) {
                break;
            }
            kills += 1;
        }
    }
    assert!(kills >= 2, "only {kills} kills");
    println!("{kills} kills");
}

fn killed(desk: &Desk, options: &str, arguments: &str) -> bool {
    let status = desk.user(&format!("strace {options} $BELAY {arguments} >&2 && echo 0 || echo $?"));
    assert!(["0\n", "137\n"].contains(&&*status), "{status}");
    status != "0\n"
}

fn project() -> Desk {
    let desk = Desk::new(true);
    desk.user(&format!("{PROJECT}; {COMMIT}; sed -i s/8/mine/ rows"));
    desk
}

#[test]
fn a_kill_while_a_worktree_is_made_leaves_it_whole_or_leaves_nothing() {
    kill_at_writes(|options| {
        let desk = project();
        let before = desk.user("belay chats") + &desk.files();
        let was_killed = killed(&desk, options, "run --worktree Go.");
        // Git ends a moment after Belay.
        crate::place::wait_for(|| desk.user("pgrep -f \"$HOME/[h]ome-worktrees\" || true").is_empty());
        desk.apart([]);
        let worktrees = desk.worktrees();
        for worktree in &worktrees {
            desk.user(&format!(
                "diff -r -x .git . {0}; test \"$(git -C {0} status --short)\" = ' M rows'",
                worktree["path"]
            ));
        }
        let counts = desk.user("ls ../home-worktrees | wc -l; git branch --list 'belay-*' | wc -l; git fsck");
        assert_eq!((counts, desk.files()), (format!("{0}\n{0}\n", worktrees.len()), before));
        was_killed
    });
}

#[test]
fn a_kill_while_a_worktree_is_merged_leaves_all_of_the_merge_or_none() {
    let merged = project();
    merged.user(CHANGE);
    kill_at_writes(|options| {
        let desk = project();
        desk.apart([command(CHANGE)]);
        let before = desk.files();
        let was_killed = killed(&desk, options, "merge");
        desk.user("belay chats");
        assert!([&before, &merged.files()].contains(&&desk.files()), "{}", desk.files());
        desk.user("belay merge");
        assert_eq!(desk.files(), merged.files());
        desk.user("belay undo");
        assert_eq!(desk.files(), before);
        was_killed
    });
}

#[test]
fn a_kill_while_a_worktree_is_removed_loses_none_of_its_work() {
    kill_at_writes(|options| {
        let desk = project();
        let commit = "git checkout -q --detach; git commit -q --allow-empty -m Loose; git init -q inner";
        desk.apart([command(CHANGE), command(commit)]);
        let was_killed = killed(&desk, options, "discard");
        for worktree in desk.worktrees() {
            desk.user(&format!("belay discard --worktree {}", worktree["id"]));
        }
        assert_eq!(
            desk.user(
                "git log --all --format=%s; ls ../home-worktrees ../home-worktrees/kept/*/inner/.git/HEAD | grep -c ."
            ),
            "Loose\nStart\n3\n"
        );
        assert_eq!(desk.versions("new/file"), ["work\n"]);
        assert!(desk.versions("rows").iter().any(|version| version.contains("two")));
        was_killed
    });
}

#[test]
fn a_kill_while_a_rehearsal_is_applied_leaves_all_of_it_or_none() {
    let applied = project();
    applied.user(CHANGE);
    kill_at_writes(|options| {
        let desk = project();
        let before = desk.files();
        let mut waiting = Waiting::start(&desk, desk.serve("exec"), &format!("{CHANGE}; git commit -qam Next"));
        waiting.rehearse();
        let mut strace = Command::new("strace");
        strace.args(options.split(' ')).arg(format!("-p{}", waiting.client.child.id()));
        let mut strace = strace.stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(strace.stderr.take().unwrap()).lines();
        assert!(said.next().unwrap().unwrap().contains("attached"));
        waiting.client.begin("approval_answer", json!({ "id": waiting.id, "answer": apply() }));
        let was_killed = !waiting.client.outlives_turn(&waiting.chat);
        drop(waiting);
        strace.wait().unwrap();

        desk.user("belay chats; git fsck");
        let is_applied = desk.files() == applied.files();
        assert_eq!(
            desk.user("git log --format=%s; ls ../home/rehearsals"),
            if is_applied { "Next\nStart\n" } else { "Start\n" }
        );
        desk.user("belay undo");
        assert_eq!(desk.files(), before);
        was_killed
    });
}
