//! What the journal sees, and what it says about the rest.

use belay_journal::Limits;

use crate::site::{Site, choose};

#[test]
fn a_file_that_comes_into_view_is_not_created_and_one_that_leaves_it_is_not_deleted() {
    let site = Site::new(
        "mkdir build src; echo x > build/x; echo y > src/y; head -c 2000000 /dev/zero > big; printf 'build/\\nbig\\n' > .gitignore",
    );
    let before = site.tree();
    site.command("echo src/ > .gitignore");
    assert_eq!(site.listed(), [".gitignore Modified Yes"]);
    site.undo();
    assert_eq!(site.tree(), before);
}

#[test]
fn a_nested_repository_is_covered_by_its_own_rules() {
    let site = Site::new("echo 'src/' > .gitignore; git init -q inner; mkdir inner/src; echo x > inner/src/x");
    site.command("rm inner/src/x");
    assert_eq!(site.undo().restored, ["inner/src/x"]);
}

#[test]
fn an_edit_in_an_ignored_folder_is_covered() {
    let site = Site::new("echo 'build/' > .gitignore; mkdir build; echo x > build/x");
    site.command("true");
    site.edit(&[("build/x", "x", "y")]);
    site.command("true");
    assert_eq!((site.undo().restored, site.read("build/x").unwrap()), (vec!["build/x".to_owned()], "x\n".to_owned()));
}

#[test]
fn what_has_no_copy_is_named_and_never_removed() {
    let site = Site::new("truncate -s 10G huge lost; mkfifo pipe; sleep 0.1");
    let recording = site.begin("rm");
    assert_eq!(site.journal.not_covered(), ["huge", "lost"]);
    site.user("rm lost; truncate -s 9G made; echo small > archive");
    recording.finish().unwrap();
    assert_eq!(site.listed(), ["archive Created IfChosen", "lost Deleted NotCovered", "made Created NotCovered"]);
    let chosen = choose(|it| (it.include, it.overwrite) = (vec!["made".into()], vec!["made".into()]));
    assert_eq!(site.journal.undo(&site.this_turn(), &chosen, None).unwrap().not_covered, ["lost", "made"]);
    assert!(site.files.root().join("made").exists() && site.read("archive").is_some());
    assert!(site.journal.status().used_bytes < 10_000);
}

#[test]
fn what_has_no_copy_is_moved_back_whole() {
    let site = Site::new("truncate -s 10G huge; mkdir -p app/node_modules; echo only > app/node_modules/x; sleep 0.1");
    site.command("mv huge moved; mv app web");
    assert_eq!(site.listed(), ["moved Created Yes", "web Created Yes"]);
    assert_eq!(site.undo().moved.len(), 2);
    assert!(site.files.root().join("huge").exists() && site.read("app/node_modules/x").is_some());
}

#[test]
fn a_folder_beyond_the_budget_keeps_its_small_files_covered() {
    let site = Site::new("for n in $(seq 30); do head -c 100000 /dev/urandom > big$n; done; echo a > a.txt");
    site.journal.set_limits(Limits { budget_bytes: 1_000_000, ..Limits::default() });
    site.command("rm a.txt");
    site.command("echo b > b.txt");
    assert!(site.journal.status().used_bytes <= 1_000_000);
    let named = site.journal.not_covered();
    assert!(named[..20].iter().all(|path| path.starts_with("big")) && named[20].starts_with("… +"), "{named:?}");
    let outcome = site.undo();
    assert_eq!([outcome.restored, outcome.deleted], [["a.txt"], ["b.txt"]]);
}

#[test]
fn the_oldest_copies_give_way_to_the_budget() {
    let mut site = Site::new("head -c 100000 /dev/urandom > data");
    site.journal.set_limits(Limits { budget_bytes: 1_000_000, ..Limits::default() });
    for turn in 1..=25 {
        site.turn = turn.to_string();
        site.command("head -c 100000 /dev/urandom > data");
        assert!(site.journal.status().used_bytes <= 1_000_000);
    }
    assert_eq!(site.undo().restored, ["data"]);
    site.turn = "1".into();
    assert_eq!(site.listed(), ["data Modified NotCovered"]);
}

#[test]
fn no_change_escapes_between_looks() {
    let site = Site::new("mkdir -p a/b; echo x > a/b/x; echo l > linked; ln linked ../outside");
    let commands = [
        ("mv a c", 1),
        ("echo y >> c/b/x", 1),
        ("mkdir -p d/e/f; echo y > d/e/f/y", 1),
        ("echo z > d/e/f/z", 1),
        ("rm -r d; mkdir d; echo y > d/y", 3),
        ("echo y >> d/y", 1),
        ("echo more >> ../outside", 1),
        ("ln d/y second", 1),
        ("echo again >> second", 2),
        // More events than the kernel queues.
        ("for n in $(seq 9000); do echo > p; echo > q; done; echo last > r", 3),
        ("cd ..; mv work old; cp -a old work; echo y >> work/r", 1),
        ("cd ..; rm -r work; cp -a old work", 1),
        ("echo y >> c/b/x", 1),
    ];
    for (command, changed) in commands {
        assert_eq!(site.command(command), changed, "{command}");
    }
}

#[test]
fn the_journal_writes_nothing_in_the_workspace_and_skips_its_own_home() {
    let site = Site::new("echo a > a.txt");
    let before = site.tree();
    assert_eq!((site.command("true"), site.tree()), (0, before));

    let home = site.files.root().join("home");
    std::fs::create_dir(&home).unwrap();
    let files = belay_workspace::FileSystemService::open(site.files.root(), &home).unwrap();
    let mut inner = Site::open(&site.folder);
    inner.journal = belay_journal::Journal::open(&home, files.into(), Limits::default()).unwrap().into();
    assert_eq!(inner.command("echo b > a.txt"), 1);
}

#[test]
fn a_file_moved_in_from_where_there_is_no_copy_is_not_removed_unasked() {
    let site = Site::new(
        "mkdir ../drafts; echo a > a; echo b > b; echo t > ../drafts/t; echo u > ../drafts/u
        tar cf ../old.tar -C .. --mtime 2020-01-01 drafts/u --transform s/.*/unpacked/; sleep 0.1",
    );
    site.command("mv ../drafts/t t; mv ../drafts/u a; mv b c; echo more >> c; tar xf ../old.tar");
    let listed = [
        "a Modified IfChosen",
        "b Deleted Yes",
        "c Created IfChosen",
        "t Created IfChosen",
        "unpacked Created IfChosen",
    ];
    assert_eq!(site.listed(), listed);
    assert_eq!(site.undo().restored, ["b"]);
    assert_eq!(["t", "a"].map(|path| site.read(path).unwrap()), ["t\n", "u\n"]);
}

#[test]
fn old_history_does_not_keep_small_files_from_being_copied() {
    let mut site = Site::new("echo one > a.txt");
    site.journal.set_limits(Limits { budget_bytes: 1_000_000, ..Limits::default() });
    for _ in 0..12 {
        site.command("head -c 100000 /dev/urandom > data");
    }
    site.command("echo two > a.txt; for n in $(seq 20); do head -c 100000 /dev/urandom > big$n; done");
    site.turn = "2".into();
    site.command("rm a.txt");
    site.undo();
    assert_eq!(site.read("a.txt").unwrap(), "two\n");
    assert!(site.journal.status().used_bytes <= 1_000_000);
}

#[test]
fn an_ignored_file_that_outgrew_its_limit_is_no_conflict() {
    let site = Site::new("echo '*.log' > .gitignore; echo start > a.log");
    site.command("seq 400000 >> a.log");
    assert_eq!((site.undo().is_complete(), site.read("a.log").unwrap()), (true, "start\n".into()));
}

#[test]
fn a_preview_names_the_repository_only_after_a_command_that_ran_git() {
    let site = Site::new("git init -q; echo a > a");
    let not_covered = || site.journal.preview_undo(&site.this_turn(), &choose(|_| {})).unwrap().not_covered;
    site.command("rm a");
    assert_eq!(not_covered(), [""; 0]);
    site.command("git config core.abbrev 12");
    assert_eq!(not_covered(), [".git/"]);
}
