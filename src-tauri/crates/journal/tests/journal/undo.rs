use belay_journal::Undoable;

use crate::site::{Site, choose};

const PROJECT: &str = "mkdir -p src/deep empty; echo a > a.txt; chmod 750 a.txt; echo b > src/b.txt; echo c > src/deep/c.txt
    chmod 700 src/deep; ln -s a.txt link; printf '\\0\\1' > blob; printf '.env\\nbuild/\\n' > .gitignore; echo KEY=1 > .env";

#[test]
fn undo_restores_whatever_a_command_did_and_redo_does_it_again() {
    let commands = [
        "rm a.txt",
        "rm -r src empty",
        "mv src lib",
        "chmod 600 a.txt; chmod 755 src/deep",
        "mkdir -p new/empty new/full; echo x > new/full/x",
        "rm link; ln -s /nowhere link; ln -s src other",
        "rm a.txt; mkdir a.txt; echo x > a.txt/x",
        "rm -r src; echo x > src",
        "rm -r src; ln -s empty src",
        "rm link; echo x > link",
        "printf '\\0\\2' > blob; echo KEY=2 > .env",
        "cp -p a.txt ../old; echo z > a.txt; touch -r ../old a.txt",
        "echo x > \"$(printf 'odd\\377\\n name')\"",
        "chmod 444 a.txt src/b.txt; rm -f a.txt",
    ];
    for command in commands {
        let site = Site::new(PROJECT);
        let before = site.tree();
        site.command(command);
        let after = site.tree();
        assert_ne!(before, after, "{command}");
        for _ in 0..2 {
            assert!(site.undo().is_complete(), "{command}");
            assert_eq!((site.tree(), site.listed()), (before.clone(), Vec::new()), "{command}");
            assert!(site.redo().is_complete(), "{command}");
            assert_eq!(site.tree(), after, "{command}");
        }
        assert!(site.journal.pending_undo(site.chat).unwrap().is_none());
    }
}

#[test]
fn git_clean_is_undone_and_dot_git_stays_byte_for_byte() {
    let site = Site::new(&format!("{PROJECT}; git init -q; git add a.txt; git commit -qm one; git add src"));
    let before = site.tree();
    site.command("git clean -qfdx");
    assert_eq!(site.read(".env"), None);
    site.edit(&[("a.txt", "a", "changed"), ("made/here.txt", "", "new\n")]);
    site.undo();
    assert_eq!(site.tree(), before);
}

#[test]
fn undo_keeps_the_users_later_edit_in_the_files_own_bytes() {
    let lines: String = (1..=50).map(|line| format!("计算订单的总金额 {line};\r\n")).collect();
    for encoding in ["UTF-8", "GBK", "UTF-16"] {
        let save = |text: &str| format!("printf '{text}' | iconv -f UTF-8 -t {encoding} > a.txt");
        let site = Site::new(&save(&lines));
        site.edit(&[("a.txt", " 2;", " two;")]);
        for users_line in [" 40;", " 3;"] {
            site.user(&save(&lines.replace(users_line, " mine;")));
            site.user("echo mine > added.txt");
            let wanted = site.tree();
            site.user(&save(&lines.replace(users_line, " mine;").replace(" 2;", " two;")));
            assert_eq!(site.undo().restored, ["a.txt"]);
            assert_eq!(site.tree(), wanted, "{encoding}");
            site.redo();
        }
    }
}

#[test]
fn a_conflict_shows_both_sides_and_waits_for_a_choice() {
    let site = Site::new("printf '1\\n2\\n3\\n' > a.txt; echo b > b.txt");
    site.edit(&[("a.txt", "2", "agent"), ("b.txt", "b", "agent")]);
    site.user("printf '1\\nuser\\n3\\n' > a.txt");
    let outcome = site.undo();
    assert_eq!((outcome.conflicts, outcome.restored), (vec!["a.txt".to_owned()], vec!["b.txt".to_owned()]));
    assert_eq!(site.read("a.txt").unwrap(), "1\nuser\n3\n");
    let both = site.journal.review(&site.this_turn(), "a.txt").unwrap().conflict.unwrap();
    assert_eq!(both.hunks[0].lines.iter().map(|line| &line.text).collect::<Vec<_>>(), ["1", "user", "2", "3"]);

    site.journal.undo(&site.this_turn(), &choose(|it| it.overwrite.push("a.txt".into())), None).unwrap();
    assert_eq!(site.read("a.txt").unwrap(), "1\n2\n3\n");
    site.redo();
    assert_eq!(site.read("a.txt").unwrap(), "1\nuser\n3\n");
}

#[test]
fn what_the_user_did_to_the_agents_files_is_never_removed() {
    let cases = [
        ("echo new > n.txt", "echo mine >> n.txt", 1),
        ("rm a.txt", "echo mine > a.txt", 1),
        ("echo more >> a.txt", "rm a.txt", 1),
        ("printf '\\0\\2' > blob", "printf '\\0\\3' > blob", 1),
        ("printf a > a.txt", "printf 'a\\nmine' > a.txt", 1),
        ("rm src/b.txt", "mv src ../moved; ln -s ../moved src", 0),
    ];
    for (agent, user, conflicts) in cases {
        let site = Site::new(PROJECT);
        site.command(agent);
        site.user(user);
        let before = site.tree();
        let outcome = site.undo();
        assert_eq!(
            (outcome.conflicts.len(), outcome.is_complete(), site.tree()),
            (conflicts, false, before),
            "{agent}"
        );
        assert!(!site.folder.join("moved/b.txt").exists());
    }
    let site = Site::new("");
    site.command("mkdir out; echo x > out/x");
    site.user("echo mine > out/mine");
    assert!(site.undo().is_complete());
    assert_eq!((site.read("out/x"), site.read("out/mine").is_some()), (None, true));
}

#[test]
fn an_edit_between_two_of_the_agents_is_the_users() {
    let site = Site::new("seq 20 > a.txt");
    site.command("sed -i 's/^2$/agent/' a.txt");
    site.user("sed -i 's/^10$/mine/' a.txt; echo mine > b.txt");
    site.command("sed -i 's/^agent$/again/; s/^18$/agent/' a.txt");
    assert_eq!(site.listed(), ["a.txt Modified Yes"]);
    site.undo();
    let wanted: String = (1..=20).map(|line| if line == 10 { "mine\n".into() } else { format!("{line}\n") }).collect();
    assert_eq!(site.read("a.txt").unwrap(), wanted);
}

#[test]
fn what_changes_while_a_job_runs_is_undone_only_if_chosen() {
    let site = Site::new("echo a > a.txt; echo b > b.txt");
    let mut job = site.begin("serve");
    site.user("echo started > log");
    assert_eq!(job.checkpoint().unwrap(), 1);
    site.user("echo mine > a.txt");
    let mut other = Site::open(&site.folder);
    other.chat = "other";
    other.edit(&[("b.txt", "b", "theirs")]);
    job.finish().unwrap();
    assert_eq!(site.listed(), ["a.txt Modified IfChosen", "log Created Yes"]);
    assert_eq!(site.undo().deleted, ["log"]);
    assert_eq!([site.read("a.txt").unwrap(), site.read("b.txt").unwrap()], ["mine\n", "theirs\n"]);
    site.journal.undo(&site.this_turn(), &choose(|it| it.include.push("a.txt".into())), None).unwrap();
    assert_eq!(site.read("a.txt").unwrap(), "a\n");
}

#[test]
fn two_commands_at_once_share_the_doubt() {
    let site = Site::new("");
    let mut other = Site::open(&site.folder);
    other.chat = "other";
    let first = site.begin("first");
    site.user("touch alone");
    other.command("touch shared");
    first.finish().unwrap();
    assert_eq!(site.listed(), ["alone Created Yes", "shared Created IfChosen"]);
    assert_eq!(other.listed(), ["shared Created IfChosen"]);
}

#[test]
fn a_command_whose_process_died_leaves_uncertain_changes_that_can_be_undone() {
    let site = Site::new("echo a > a.txt");
    let recording = site.begin("rm a.txt");
    site.user("rm a.txt");
    drop(recording);
    let next = Site::open(&site.folder);
    assert_eq!(next.listed(), ["a.txt Deleted IfChosen"]);
    next.journal.undo(&next.this_turn(), &choose(|it| it.include.push("a.txt".into())), None).unwrap();
    assert_eq!(next.read("a.txt").unwrap(), "a\n");
}

#[test]
fn undo_waits_for_a_running_command() {
    let site = Site::new("echo a > a.txt");
    let recording = site.begin("slow");
    std::thread::scope(|scope| {
        let undoing = scope.spawn(|| site.undo());
        site.user("sleep 0.2; echo late > a.txt");
        recording.finish().unwrap();
        assert_eq!(undoing.join().unwrap().restored, ["a.txt"]);
    });
}

#[test]
fn a_file_can_be_left_out_and_an_earlier_turn_undone_alone() {
    let mut site = Site::new("seq 20 > a.txt; mkdir d; echo b > d/b.txt");
    site.command("sed -i 's/^2$/first/' a.txt; rm -r d");
    site.turn = "2".into();
    site.edit(&[("a.txt", "18", "second")]);
    site.journal.undo(&site.turns(&["1"]), &choose(|it| it.leave.push("d/b.txt".into())), None).unwrap();
    let text = site.read("a.txt").unwrap();
    assert_eq!((text.contains("first"), text.contains("second"), site.tree().len()), (false, true, 1));
}

#[test]
fn a_move_of_head_is_named() {
    let site = Site::new(
        "git init -q; echo 1 > a; git add a; git commit -qm 1; git branch old; echo 2 > a; git commit -qam 2",
    );
    site.command("echo x > b");
    site.command("git checkout -q old");
    let preview = site.journal.preview_undo(&site.this_turn(), &choose(|_| {})).unwrap();
    let rows: Vec<_> =
        preview.files.iter().map(|file| (&*file.path, file.moved_head.as_deref(), file.undoable)).collect();
    assert_eq!(rows, [("a", Some("git checkout -q old"), Undoable::Yes), ("b", None, Undoable::Yes)]);
    assert_eq!(preview.not_covered, [".git/"]);
}

#[test]
fn undo_writes_through_a_files_own_hard_links_and_no_others() {
    let site = Site::new("echo a > a; echo precious > b; echo c > c; ln c ../other");
    site.command("ln -f b a");
    site.edit(&[("c", "c", "edited")]);
    site.undo();
    assert_eq!(["a", "b", "../other"].map(|path| site.read(path).unwrap()), ["a\n", "precious\n", "c\n"]);
}

#[test]
fn what_the_user_saves_deletes_and_renames_amid_a_long_command_stays() {
    let site = Site::new("for n in $(seq 12); do echo old > $n.js; done; echo junk > junk; echo name > name");
    site.edit(&[("agents", "", "new\n")]);
    let recording = site.begin("make");
    site.user("sleep 1.5; for n in $(seq 12); do echo mine > $n.js; done; rm junk; mv name renamed; sleep 2");
    recording.finish().unwrap();
    let mut expected = site.tree();
    expected.remove(std::path::Path::new("agents"));
    assert_eq!(site.undo().skipped.len(), 15);
    assert!(site.tree() == expected);
}

#[test]
fn a_path_is_found_in_either_unicode_form() {
    let site = Site::new("echo old > cafe\u{301}");
    site.command("echo new > cafe\u{301}");
    assert_eq!(site.journal.versions("caf\u{e9}").unwrap().len(), 2);
}

#[test]
fn what_a_file_held_amid_a_long_command_is_in_its_history_and_is_never_what_undo_restores() {
    let site = Site::new("mkdir src; echo old | tee src/appended src/deleted src/stashed src/saved src/agents");
    let named: std::collections::BTreeSet<_> = ["src".into()].into();
    let footprint = belay_workspace::Footprint { destroys: named.clone(), changes: named, ..Default::default() };
    let recording = site.begin_naming("make", &footprint);
    site.user("sleep 2.3; cd src; echo amid | tee appended deleted stashed saved temporary; sleep 1.3");
    recording.glance()().unwrap();
    site.user("cd src; echo agent | tee -a appended agents; rm deleted temporary; echo old > stashed");
    recording.finish().unwrap();
    let after = site.tree();

    let outcome = site.undo();
    assert_eq!(outcome.restored, ["src/agents"]);
    let left: Vec<_> = outcome.skipped.iter().map(|skipped| skipped.path.as_str()).collect();
    assert_eq!(left, ["src/appended", "src/deleted", "src/saved"]);
    assert!(site.tree().keys().eq(after.keys()));
    let sizes = |path| site.journal.versions(path).unwrap().iter().map(|version| version.size).collect::<Vec<_>>();
    assert_eq!(["src/appended", "src/deleted", "src/stashed"].map(sizes), [vec![11, 5, 4], vec![5, 4], vec![4, 5, 4]]);
}

#[test]
fn a_file_of_which_only_the_certain_changes_go_back_is_named() {
    let site = Site::new("seq 9 > a");
    site.edit(&[("a", "1", "one")]);
    let mut job = site.begin("serve");
    job.checkpoint().unwrap();
    site.user("echo more >> a");
    job.finish().unwrap();
    let outcome = site.undo();
    assert_eq!((&outcome.restored[0], outcome.skipped[0].path.as_str()), (&"a".into(), "a"));
    assert_eq!(site.read("a").unwrap(), "1\n2\n3\n4\n5\n6\n7\n8\n9\nmore\n");
}

#[test]
fn what_the_user_saved_while_a_job_ran_comes_back_after_the_agent_moved_or_wiped_it() {
    let site = Site::new("echo old > a");
    let mut job = site.begin("serve");
    job.checkpoint().unwrap();
    site.user("echo mine >> a; echo mine > new");
    let before = site.tree();
    site.command("mv new renamed; echo old > a");
    assert_eq!(site.undo().restored, ["a", "new"]);
    assert!(site.tree() == before);
}

#[test]
fn an_edit_in_a_folder_that_the_user_renamed_while_a_job_ran_is_the_agents() {
    let site = Site::new("mkdir src; echo old > src/a");
    let mut job = site.begin("serve");
    job.checkpoint().unwrap();
    site.user("mv src lib");
    let before = site.tree();
    site.edit(&[("lib/a", "old", "new"), ("lib/b", "", "new\n")]);
    site.undo();
    assert!(site.tree() == before);
}
