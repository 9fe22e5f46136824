//! Keep and Revert belong to lines, through the later edits of anyone.

use belay_journal::{Reason, Selection, Undoable};

use crate::site::{Site, choose};

/// Forty rows, of which `changed` gives some another first word.
fn rows(changed: &[(usize, &str)]) -> String {
    let word = |at| changed.iter().find(|(row, _)| *row == at).map_or("row", |(_, word)| word);
    (0..40).map(|at| format!("{} {at};\n", word(at))).collect()
}

fn site() -> Site {
    let site = Site::new("");
    save(&site, &rows(&[]));
    site
}

fn save(site: &Site, text: &str) {
    std::fs::write(site.files.root().join("a"), text).unwrap();
}

fn turn(site: &mut Site, id: &str, changed: &[usize]) {
    site.turn = id.into();
    changed.iter().for_each(|at| site.edit(&[("a", &format!("row {at};"), &format!("agent {at};"))]));
}

fn hunk(site: &Site, selection: &Selection, at: usize) -> String {
    site.journal.review(selection, "a").unwrap().diff.hunks.remove(at).id
}

fn keep(site: &Site, selection: &Selection, at: usize) {
    site.journal.keep(selection, Some("a"), Some(&hunk(site, selection, at))).unwrap();
}

fn revert(site: &Site, selection: &Selection, at: Option<usize>) {
    let hunk = at.map(|at| hunk(site, selection, at));
    site.journal.revert(selection, at.map(|_| "a"), hunk.as_deref(), None).unwrap();
}

#[test]
fn a_kept_hunk_outlasts_the_users_edit_beside_it() {
    let mut site = site();
    turn(&mut site, "1", &[5, 30]);
    keep(&site, &site.this_turn(), 0);
    save(&site, &rows(&[(5, "agent"), (7, "mine"), (30, "agent")]));
    revert(&site, &site.this_turn(), None);
    assert_eq!(site.read("a").unwrap(), rows(&[(5, "agent"), (7, "mine")]));
}

#[test]
fn what_was_kept_outlasts_the_next_turn_and_shows_as_a_hunk_of_its_own() {
    let mut site = site();
    turn(&mut site, "1", &[5]);
    site.journal.keep(&site.this_turn(), None, None).unwrap();
    turn(&mut site, "2", &[10]);
    let chat = site.turns(&["1", "2"]);
    let review = site.journal.review(&chat, "a").unwrap();
    assert_eq!((review.diff.hunks.len(), &review.kept_hunks[..]), (2, &[review.diff.hunks[0].id.clone()][..]));
    revert(&site, &chat, None);
    assert_eq!(site.read("a").unwrap(), rows(&[(5, "agent")]));
}

#[test]
fn blocks_that_are_alike_are_told_apart() {
    let blocks = |words: [&str; 3]| words.map(|word| format!("a\nb\nc\nd\n{word}\ne\nf\ng\nh\n")).concat();
    let site = site();
    save(&site, &blocks(["old"; 3]));
    site.command("sed -i s/old/new/ a");
    keep(&site, &site.this_turn(), 1);
    revert(&site, &site.this_turn(), Some(0));
    revert(&site, &site.this_turn(), None);
    assert_eq!(site.read("a").unwrap(), blocks(["old", "new", "old"]));
}

#[test]
fn a_hunk_of_two_turns_stays_reverted_when_one_of_them_is_undone() {
    let mut site = site();
    turn(&mut site, "1", &[5, 30]);
    turn(&mut site, "2", &[7, 20]);
    let chat = site.turns(&["1", "2"]);
    revert(&site, &chat, Some(0));
    site.undo();
    assert_eq!(site.read("a").unwrap(), rows(&[(30, "agent")]));
    assert_eq!(site.journal.review(&chat, "a").unwrap().diff.hunks.len(), 1);
    site.redo();
    site.redo();
    assert_eq!(site.read("a").unwrap(), rows(&[5, 7, 20, 30].map(|at| (at, "agent"))));
}

#[test]
fn reverting_a_files_only_hunk_leaves_its_mode() {
    let mut site = site();
    turn(&mut site, "1", &[5]);
    site.command("chmod 755 a");
    revert(&site, &site.this_turn(), Some(0));
    assert_eq!((site.read("a").unwrap(), site.tree().values().next().unwrap().0 & 0o777), (rows(&[]), 0o755));
}

#[test]
fn a_later_change_to_a_kept_new_file_is_shown_and_reverted_alone() {
    let mut site = Site::new("");
    site.edit(&[("a", "", &rows(&[]))]);
    site.journal.keep(&site.this_turn(), None, None).unwrap();
    turn(&mut site, "2", &[9]);
    let chat = site.turns(&["1", "2"]);
    let diff = site.journal.review(&chat, "a").unwrap().diff;
    assert_eq!((diff.added, diff.removed), (1, 1));
    revert(&site, &chat, None);
    assert_eq!(site.read("a").unwrap(), rows(&[]));
}

#[test]
fn what_kept_lines_rest_on_stays_and_is_named() {
    let mut site = site();
    site.edit(&[("a", "row 5;", "one\ntwo\nthree")]);
    turn(&mut site, "1", &[30]);
    site.turn = "2".into();
    site.edit(&[("a", "two", "2")]);
    site.journal.keep(&site.this_turn(), None, None).unwrap();
    let outcome = site.journal.revert(&site.turns(&["1", "2"]), None, None, None).unwrap();
    assert_eq!((site.read("a").unwrap(), outcome.skipped.len()), (rows(&[]).replace("row 5;", "one\n2\nthree"), 1));
}

#[test]
fn the_free_hunk_of_a_file_in_conflict_can_be_reverted() {
    let mut site = site();
    turn(&mut site, "1", &[5, 30]);
    save(&site, &rows(&[(5, "mine"), (30, "agent")]));
    assert_eq!(site.listed(), ["a Modified Conflict"]);
    revert(&site, &site.this_turn(), Some(0));
    revert(&site, &site.this_turn(), Some(1));
    assert_eq!(site.read("a").unwrap(), rows(&[(5, "mine")]));
}

#[test]
fn what_was_changed_and_changed_back_is_no_conflict() {
    let mut site = site();
    turn(&mut site, "1", &[5]);
    for (id, script) in [("2", "sed -i 's/agent 5/other 5/' a"), ("3", "sed -i 's/other 5/agent 5/' a")] {
        site.turn = id.into();
        site.command(script);
    }
    site.journal.undo(&site.turns(&["1"]), &choose(|_| {}), None).unwrap();
    assert_eq!(site.read("a").unwrap(), rows(&[]));
}

#[test]
fn a_redo_into_a_conflict_shows_both_sides_and_either_can_be_had() {
    let mut site = site();
    turn(&mut site, "1", &[5]);
    save(&site, &rows(&[(5, "mine")]));
    let overwrite = choose(|it| it.overwrite.push("a".into()));
    site.journal.undo(&site.this_turn(), &overwrite, None).unwrap();
    save(&site, &rows(&[(5, "touched")]));

    let [file] = &site.journal.preview_redo(site.chat, &choose(|_| {})).unwrap().files[..] else { panic!() };
    assert_eq!((file.undoable, file.reason), (Undoable::Conflict, Some(Reason::ChangedSince)));
    let both = site.journal.review_redo(site.chat, "a").unwrap().conflict.unwrap();
    assert_eq!([&both.hunks[0].lines[3].text, &both.hunks[0].lines[4].text], ["touched 5;", "mine 5;"]);
    site.journal.redo(site.chat, &overwrite, None).unwrap();
    assert_eq!(site.read("a").unwrap(), rows(&[(5, "mine")]));
    site.undo();
    assert_eq!(site.read("a").unwrap(), rows(&[(5, "touched")]));
}

#[test]
fn reverting_every_hunk_in_any_order_gives_the_old_bytes() {
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let line =
            |random: &mut fastrand::Rng| random.choice(["a\n", "b\r\n", "\n", "}\n", "é\n", "c", "d\n"]).unwrap();
        let old: Vec<_> = (0..80).map(|_| line(random)).collect();
        let site = Site::new("");
        save(&site, &old.concat());
        let recording = site.begin("rewrite");
        save(
            &site,
            &old.iter()
                .map(
                    |kept| if random.u8(..12) == 0 { line(random).repeat(random.usize(..3)) } else { kept.to_string() },
                )
                .collect::<String>(),
        );
        recording.finish().unwrap();
        while !site.listed().is_empty() {
            let count = site.journal.review(&site.this_turn(), "a").unwrap().diff.hunks.len();
            let before = site.read("a");
            revert(&site, &site.this_turn(), Some(random.usize(..count)));
            assert_ne!(site.read("a"), before, "seed {seed}");
        }
        assert_eq!(site.read("a").unwrap(), old.concat(), "seed {seed}");
    }
}

#[test]
fn a_kept_new_file_comes_back_when_its_rename_is_reverted() {
    let mut site = Site::new("");
    site.edit(&[("a", "", "kept\n")]);
    keep(&site, &site.this_turn(), 0);
    site.turn = "2".into();
    site.command("mv a b");
    revert(&site, &site.turns(&["1", "2"]), None);
    assert_eq!([site.read("a"), site.read("b")], [Some("kept\n".into()), None]);
}
