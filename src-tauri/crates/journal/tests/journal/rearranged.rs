//! Code that is moved, repeated or wiped out after the agent has changed it.

use belay_journal::{Choices, Reason, UndoOutcome};
use belay_workspace::LineKind;

use crate::site::Site;

const SIGN: &str = "def sign(value):\n    value = encode(value)\n";
const LAST_LINE: &str = "    return value + signature\n";
const CHECK: &str = "def check(value):\n    key = derive()\n    digest = mac(key)\n    return digest == value\n";

fn site(text: &str) -> Site {
    let site = Site::new("");
    save(&site, "a", text);
    site
}

fn save(site: &Site, path: &str, text: &str) {
    std::fs::write(site.files.root().join(path), text).unwrap();
}

fn undo(site: &Site, turns: &[&str]) -> UndoOutcome {
    site.journal.undo(&site.turns(turns), &Choices::default(), None).unwrap()
}

fn turn(site: &mut Site, id: &str, script: &str) {
    site.turn = id.into();
    site.command(script);
}

#[test]
fn a_line_that_was_deleted_from_a_function_that_has_moved_is_a_conflict() {
    let site = site(&format!("{CHECK}\n{SIGN}{LAST_LINE}"));
    site.edit(&[("a", LAST_LINE, "")]);
    let moved = format!("{SIGN}\n{CHECK}");
    save(&site, "a", &moved);
    assert_eq!(site.undo().conflicts, ["a"]);
    assert_eq!(site.read("a").unwrap(), moved);
}

#[test]
fn a_line_that_was_deleted_from_the_edge_of_a_block_that_is_gone_is_a_conflict() {
    let cases = [
        ("web:\n  image: nginx\n", "debug:\n  image: busybox\n", "  privileged: true\n", "", "db:\n"),
        ("import os\n\n", "", "@csrf_exempt\n", "def hook():\n    pass\n\n", "def transfer():\n    pay()\n"),
    ];
    for (above, start, line, end, below) in cases {
        let site = site(&[above, start, line, end, below].concat());
        site.edit(&[("a", line, "")]);
        save(&site, "a", &[above, below].concat());
        assert_eq!(site.undo().conflicts, ["a"]);
        assert_eq!(site.read("a").unwrap(), [above, below].concat());
    }
}

#[test]
fn so_is_one_beside_a_block_that_was_rewritten_or_indented_but_not_beside_a_reworded_line() {
    let (line, block) = ("@csrf_exempt\n", "def hook():\n    pass\n");
    let cases = [
        ("def transfer():\n    pay()\n", true),
        ("class Views:\n    def hook():\n        pass\n", true),
        ("  def hook():\n    pass\n", true),
        ("def hook(request):\n    pass\n", false),
    ];
    for (saved, is_conflict) in cases {
        let site = site(&format!("import os\n{line}{block}"));
        site.edit(&[("a", line, "")]);
        save(&site, "a", &format!("import os\n{saved}"));
        assert_eq!(site.undo().conflicts == ["a"], is_conflict, "{saved}");
        let back = if is_conflict { "" } else { line };
        assert_eq!(site.read("a").unwrap(), format!("import os\n{back}{saved}"));
    }
}

#[test]
fn a_function_of_the_agents_that_the_user_has_moved_is_not_passed_over() {
    let site = site(CHECK);
    site.edit(&[("a", "def check", &format!("{SIGN}def check"))]);
    save(&site, "a", &format!("{CHECK}{SIGN}"));
    assert_eq!(site.undo().conflicts, ["a"]);
}

#[test]
fn a_function_that_begins_with_the_agents_line_keeps_its_own() {
    let site = site(&format!("import hmac\n\n{CHECK}"));
    site.edit(&[("a", "def check", "@cache\ndef check")]);
    save(&site, "a", &format!("import hmac\n\n@cache\n{SIGN}\n@cache\n{CHECK}"));
    assert!(site.undo().is_complete());
    assert_eq!(site.read("a").unwrap(), format!("import hmac\n\n@cache\n{SIGN}\n{CHECK}"));
}

#[test]
fn code_that_was_extracted_stays_while_its_old_file_cannot_get_it_back() {
    let site = site(&format!("{SIGN}\n{CHECK}"));
    site.edit(&[("b", "", CHECK)]);
    site.edit(&[("a", CHECK, "from b import check\n")]);
    site.edit(&[("c", "", "something else entirely\n")]);
    site.user("sed -i 's/import check/& # mine/' a");
    let outcome = site.undo();
    let skipped: Vec<_> = outcome.skipped.iter().map(|skipped| (skipped.path.as_str(), skipped.reason)).collect();
    assert_eq!(skipped, [("a", Reason::ChangedSince), ("b", Reason::LastCopy)]);
    assert_eq!([site.read("b"), site.read("c")], [Some(CHECK.into()), None]);
}

#[test]
fn so_it_does_when_its_removal_from_the_old_file_was_kept() {
    let site = site(&format!("{SIGN}\n{CHECK}"));
    site.edit(&[("b", "", CHECK), ("a", CHECK, "")]);
    site.journal.keep(&site.this_turn(), Some("a"), None).unwrap();
    let outcome = site.journal.revert(&site.this_turn(), None, None, None).unwrap();
    assert_eq!((outcome.skipped[0].reason, site.read("b")), (Reason::LastCopy, Some(CHECK.into())));
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_appends_to_a_file_goes_on_through_an_edit_and_its_undo() {
    use std::io::Write;

    let site = site("old\n1\n2\n");
    let mut appender = std::fs::File::options().append(true).open(site.files.root().join("a")).unwrap();
    site.edit(&[("a", "old", "agent")]);
    appender.write_all(b"after the edit\n").unwrap();
    assert!(site.undo().is_complete());
    appender.write_all(b"after the undo\n").unwrap();
    assert_eq!(site.read("a").unwrap(), "old\n1\n2\nafter the edit\nafter the undo\n");
}

#[test]
fn the_users_lines_come_back_in_a_file_that_the_agent_made_and_deleted() {
    let mut site = Site::new("");
    site.command("echo agent > a");
    site.user("echo mine >> a");
    turn(&mut site, "2", "rm a");
    assert_eq!(site.journal.changes(&site.turns(&["1", "2"])).unwrap().len(), 1);
    assert_eq!(undo(&site, &["1", "2"]).conflicts, ["a"]);
    assert_eq!(site.read("a").unwrap(), "agent\nmine\n");
}

#[test]
fn the_users_line_amid_the_agents_is_a_conflict_also_after_a_later_turn_has_replaced_them_all() {
    for script in ["sed -i 2,4d a", "sed -i 2,4cnew a"] {
        let mut site = site("1\n2\n");
        site.command("sed -i '1a first\\nsecond' a");
        site.user("sed -i '/first/a mine' a");
        turn(&mut site, "2", script);
        let chat = site.turns(&["1", "2"]);
        assert_eq!(site.journal.changes(&chat).unwrap().len(), 1, "{script}");
        assert_eq!(site.journal.revert(&chat, None, None, None).unwrap().conflicts, ["a"], "{script}");
        undo(&site, &["2"]);
        assert_eq!(site.read("a").unwrap(), "1\nfirst\nmine\nsecond\n2\n");
    }
}

#[test]
fn kept_lines_that_the_agent_wiped_out_are_shown_and_come_back() {
    let mut site = site("old\n");
    site.command("echo kept >> a");
    site.journal.keep(&site.this_turn(), None, None).unwrap();
    turn(&mut site, "2", "echo old > a");
    let chat = site.turns(&["1", "2"]);
    let listed = site.journal.changes(&chat).unwrap();
    assert_eq!((listed[0].removed, listed[0].kept), (1, false));
    let hunk = site.journal.review(&chat, "a").unwrap().diff.hunks.remove(0).id;
    site.journal.revert(&chat, Some("a"), Some(&hunk), None).unwrap();
    assert_eq!(site.read("a").unwrap(), "old\nkept\n");
    site.redo();
    site.journal.revert(&chat, None, None, None).unwrap();
    assert_eq!(site.read("a").unwrap(), "old\nkept\n");
}

#[test]
fn a_line_of_an_undone_turn_stays_away_when_the_turn_that_deleted_it_is_undone() {
    for other in ["a", "b"] {
        let mut site = site("1\n2\n3\n4\n");
        site.command(&format!("sed -i '1a bad' a; echo more >> {other}"));
        turn(&mut site, "2", "sed -i /bad/d a; echo new > c");
        let changed = site.tree();
        undo(&site, &["1"]);
        undo(&site, &["2"]);
        assert_eq!(site.read("a").unwrap(), "1\n2\n3\n4\n");
        site.redo();
        site.redo();
        assert!(site.tree() == changed);
        undo(&site, &["2"]);
        assert!(site.read("a").unwrap().contains("bad"));
    }
}

#[test]
fn a_line_that_three_changes_replaced_is_shown_as_it_is_now() {
    let mut site = site("1\nold\n3\n");
    site.command("sed -i s/old/first/ a");
    site.user("sed -i s/first/mine/ a");
    turn(&mut site, "2", "sed -i s/mine/second/ a");
    let lines = site.journal.review(&site.turns(&["1", "2"]), "a").unwrap().diff.hunks.remove(0).lines;
    let changed: Vec<_> = lines.iter().filter(|line| line.kind != LineKind::Context).map(|line| &line.text).collect();
    assert_eq!(changed, ["old", "second"]);
}

#[test]
fn a_deleted_file_that_was_restored_has_its_earlier_changes_to_revert() {
    let mut site = site("old\n");
    site.command("echo agent >> a");
    turn(&mut site, "2", "rm a");
    site.journal.restore_version("a", &site.journal.versions("a").unwrap()[0].version).unwrap();
    assert!(site.journal.revert(&site.turns(&["1", "2"]), None, None, None).unwrap().is_complete());
    assert_eq!(site.read("a").unwrap(), "old\n");
}

#[test]
fn a_later_edit_of_a_file_whose_new_name_was_kept_is_reverted() {
    let mut site = site(CHECK);
    site.command("mv a b");
    site.journal.keep(&site.this_turn(), None, None).unwrap();
    turn(&mut site, "2", "echo later >> b");
    assert!(site.journal.revert(&site.turns(&["1", "2"]), None, None, None).unwrap().is_complete());
    assert_eq!([site.read("a"), site.read("b")], [None, Some(CHECK.into())]);
}

#[test]
fn short_rows_and_an_old_archive_stay_while_the_file_that_they_came_from_cannot_come_back() {
    let site = Site::new("seq 50 > jan; echo total > all; echo note > note; tar cf old.tar all; echo 1 > other");
    site.command("cat jan >> all; tar rf old.tar note; rm jan note; echo unrelated > other");
    site.user("echo new | tee jan note");
    let outcome = site.undo();
    let held = outcome.skipped.iter().filter(|skipped| skipped.reason == Reason::LastCopy);
    assert_eq!(held.map(|skipped| &skipped.path).collect::<Vec<_>>(), ["all", "old.tar"]);
    assert_eq!(outcome.restored, ["other"]);
}

#[test]
fn a_conflict_that_the_list_shows_is_reported_by_its_revert() {
    let mut site = site("1\nold\n3\n");
    site.command("sed -i s/old/kept/ a");
    site.journal.keep(&site.this_turn(), None, None).unwrap();
    turn(&mut site, "2", "rm a");
    site.journal.restore_version("a", &site.journal.versions("a").unwrap().last().unwrap().version).unwrap();
    let chat = site.turns(&["1", "2"]);
    assert_eq!(site.journal.changes(&chat).unwrap().len(), 1);
    assert_eq!(site.journal.revert(&chat, Some("a"), None, None).unwrap().conflicts, ["a"]);
}

const TABLES: &str = "printf 'users\\n(\\nid\\n)\\n' > 2; printf 'orders\\n(\\nid\\n)\\n' > 3; sleep .05";

#[test]
fn a_line_is_never_merged_into_the_file_that_had_that_name_before() {
    let site = Site::new(TABLES);
    site.command("mv 3 4");
    site.command("mv 2 3");
    site.user("sed -i '/id/a email' 3");
    assert_eq!(site.undo().conflicts, ["3"]);
    assert_eq!([site.read("3").unwrap(), site.read("4").unwrap()], ["users\n(\nid\nemail\n)\n", "orders\n(\nid\n)\n"]);
}

#[test]
fn nor_is_it_when_two_files_swap_their_names() {
    let site = Site::new(TABLES);
    site.command("mv 2 t; mv 3 2; mv t 3");
    site.user("echo email >> 3");
    assert_eq!(site.undo().conflicts, ["3"]);
}

#[test]
fn a_change_is_never_taken_out_of_a_file_that_the_user_gave_that_name() {
    let site = Site::new(TABLES);
    site.edit(&[("3", "id\n", "")]);
    site.user("mv 3 4; mv 2 3");
    let before = site.tree();
    assert_eq!(site.undo().conflicts, ["3"]);
    assert!(site.tree() == before);
}

#[test]
fn a_change_is_followed_when_the_user_renumbers_its_folder() {
    let site = Site::new("mkdir 2 3; echo users > 2/up; echo orders > 3/up");
    site.command("echo agent >> 3/up");
    site.user("mv 3 4; mv 2 3");
    assert_eq!(site.undo().restored, ["4/up"]);
    assert_eq!([site.read("3/up").unwrap(), site.read("4/up").unwrap()], ["users\n", "orders\n"]);
}

#[test]
fn of_two_look_alike_blocks_undo_never_changes_the_wrong_one() {
    let block =
        |name: &str, line: &str| format!("def {name}():\n    db = open()\n{line}    db.commit()\n    return 0\n\n");
    let file = |blocks: [(&str, &str); 2]| blocks.map(|(name, line)| block(name, line)).concat();
    let admin = "    require_admin()\n";
    for (old, agents) in [("", admin), (admin, "")] {
        for other in ["post", "mine"] {
            let site = site(&file([("post", agents), ("comment", old)]));
            site.edit(&[("a", &block("comment", old), &block("comment", agents))]);
            let saved = file([("comment", agents), (other, agents)]);
            save(&site, "a", &saved);
            let is_conflict = site.undo().conflicts == ["a"];
            assert!(!is_conflict || other == "post");
            assert_eq!(
                site.read("a").unwrap(),
                if is_conflict { saved } else { file([("comment", old), (other, agents)]) }
            );
        }
    }
}

#[test]
fn a_folder_that_the_user_has_just_deleted_is_in_the_history() {
    let site = Site::new("mkdir data; echo rows > data/a");
    site.command("true");
    site.user("rm -r data");
    assert_eq!(site.journal.versions("data").unwrap()[0].path, "data/a");
    assert!(site.journal.files_with_history().unwrap()[0].deleted);
}
