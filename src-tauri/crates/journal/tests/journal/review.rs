//! The Changes panel's view: hunks, Keep and Revert.

use belay_base::ErrorCode;

use crate::site::Site;

/// Two hunks of the agent's, and a line of the user's between them.
fn two_hunks() -> (Site, Vec<String>) {
    let site = Site::new("seq 30 | sed 's/$/;\\r/' > a.txt");
    site.edit(&[("a.txt", "\n2;", "\ntwo;")]);
    site.command("sed -i 's/^28;/later;/' a.txt");
    site.user("sed -i 's/^15;/mine;/' a.txt");
    let diff = site.journal.review(&site.this_turn(), "a.txt").unwrap().diff;
    assert_eq!((diff.added, diff.removed, diff.crlf), (2, 2, true));
    let ids = diff.hunks.into_iter().map(|hunk| hunk.id).collect();
    (site, ids)
}

fn has(site: &Site) -> [bool; 3] {
    ["two;\r\n", "mine;\r\n", "later;\r\n"].map(|line| site.read("a.txt").unwrap().contains(line))
}

#[test]
fn one_hunk_of_two_is_reverted_and_the_other_can_still_be_undone() {
    let (site, ids) = two_hunks();
    site.journal.revert(&site.this_turn(), Some("a.txt"), Some(&ids[0]), None).unwrap();
    assert_eq!(has(&site), [false, true, true]);
    let again = site.journal.revert(&site.this_turn(), Some("a.txt"), Some(&ids[0]), None);
    assert_eq!(again.unwrap_err().code, ErrorCode::StaleFile);
    assert_eq!(site.journal.review(&site.this_turn(), "a.txt").unwrap().diff.hunks[0].id, ids[1]);
    site.undo();
    assert_eq!(has(&site), [false, true, false]);
    site.redo();
    site.redo();
    assert_eq!(has(&site), [true, true, true]);
}

#[test]
fn revert_all_leaves_what_is_kept_and_undo_does_not() {
    let (site, ids) = two_hunks();
    site.command("mkdir new; echo x > new/x; printf '\\0' > blob");
    site.journal.keep(&site.this_turn(), Some("a.txt"), Some(&ids[1])).unwrap();
    site.journal.keep(&site.this_turn(), Some("blob"), None).unwrap();
    site.journal.revert(&site.this_turn(), None, None, None).unwrap();
    assert_eq!((has(&site), site.tree().len()), ([false, true, true], 2));
    assert!(site.journal.changes(&site.this_turn()).unwrap().iter().all(|file| file.kept));
    site.undo();
    assert_eq!((has(&site), site.tree().len()), ([false, true, false], 1));
}

#[test]
fn a_row_names_its_command_and_a_review_marks_the_changed_words() {
    let site = Site::new("echo 'let 总 = old_name + 1;' > a.rs");
    site.command("sed -i s/old_name/new/ a.rs; chmod 755 a.rs");
    let [file] = &site.journal.changes(&site.this_turn()).unwrap()[..] else { panic!() };
    assert_eq!((&*file.commands[0], file.modes.unwrap().1), ("sed -i s/old_name/new/ a.rs; chmod 755 a.rs", 0o755));
    let lines = &site.journal.review(&site.this_turn(), "a.rs").unwrap().diff.hunks[0].lines;
    assert_eq!([&lines[0].marks, &lines[1].marks], [&[(8, 16)], &[(8, 11)]]);
}

#[test]
fn an_image_is_shown_before_and_after() {
    let site = Site::new("printf 'GIF89a\\0\\1' > a.gif");
    site.command("printf 'GIF89a\\0\\2' > a.gif");
    let review = site.journal.review(&site.this_turn(), "a.gif").unwrap();
    assert_eq!(review.image_before.unwrap(), "data:image/gif;base64,R0lGODlhAAE=");
    assert_eq!(review.image_after.unwrap(), "data:image/gif;base64,R0lGODlhAAI=");
}

#[test]
fn a_reverted_hunk_does_not_come_back_with_the_undo_of_a_later_turn() {
    let mut site = Site::new("seq 30 > a.txt");
    site.edit(&[("a.txt", "\n2\n", "\nfirst\n")]);
    site.turn = "2".into();
    site.edit(&[("a.txt", "28", "second")]);
    let both = site.turns(&["1", "2"]);
    let hunk = site.journal.review(&both, "a.txt").unwrap().diff.hunks.remove(0);
    site.journal.revert(&both, Some("a.txt"), Some(&hunk.id), None).unwrap();
    site.undo();
    assert_eq!(site.read("a.txt").unwrap(), (1..=30).map(|line| format!("{line}\n")).collect::<String>());
}
