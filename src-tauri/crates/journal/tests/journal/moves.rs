//! Seeded tangles of moves, copies and removals. With nobody else at work, undo and redo give each tree exactly.

use std::path::Path;

use belay_journal::Choices;

use crate::site::Site;

const START: &str = "mkdir -p a/s b c; for f in a/f a/g a/s/f b/f b/h c/k f g; do echo $f > $f; done";

fn script(site: &Site, random: &mut fastrand::Rng) -> String {
    let tree = site.tree();
    let (folders, files): (Vec<_>, Vec<_>) =
        tree.keys().map(|path| path.as_path()).partition(|path| site.files.root().join(path).is_dir());
    let [folder, file, parent] =
        [&folders, &files, &folders].map(|paths| random.choice(paths).copied().unwrap_or(Path::new("x")));
    let name = random.choice("abcsfg".chars().collect::<Vec<_>>()).unwrap().to_string();
    let new = if random.bool() { parent.join(name) } else { name.into() };
    let (folder, file, new, text) = (folder.display(), file.display(), new.display(), random.u32(..));
    let line = match random.u8(..12) {
        0..=4 => format!("mv -T {folder} {new}"),
        5 => format!("mv -T {file} {new}"),
        6 => format!("rm -r {folder}"),
        7 => format!("rm {file}"),
        8 => format!("echo {text} >> {file}"),
        9 => format!("echo {text} > {new}"),
        10 => format!("mkdir {new}"),
        _ => format!("cp -rT {folder} {new}"),
    };
    format!("({line}) || true")
}

fn tangle(seed: u64) {
    let (mut site, mut random) = (Site::new(START), fastrand::Rng::with_seed(seed));
    let (mut trees, mut story) = (vec![site.tree()], format!("seed {seed}"));
    let turns = &["1", "2", "3"][..random.usize(1..=3)];
    for turn in turns {
        site.turn = turn.to_string();
        for _ in 0..random.usize(1..4) {
            let recording = site.begin("tangle");
            story += &format!("\nturn {turn}:");
            for _ in 0..random.usize(1..5) {
                let script = script(&site, &mut random);
                site.user(&script);
                story += &format!(" {script};");
            }
            recording.finish().unwrap();
        }
        trees.push(site.tree());
    }
    let undo = |first: usize| site.journal.undo(&site.turns(&turns[first..]), &Choices::default(), None).unwrap();
    let check = |outcome: belay_journal::UndoOutcome, at: usize, step: &str| {
        assert!(
            site.tree() == trees[at] && outcome.is_complete(),
            "{story}\n{step} {at}: {outcome:?}\n{:?}\n{:?}",
            site.tree().keys(),
            trees[at].keys()
        );
        outcome.has_changed_files()
    };
    if check(undo(0), 0, "undo all to") {
        check(site.redo(), turns.len(), "redo all to");
    }
    let undone: Vec<_> = (0..turns.len()).rev().filter(|first| check(undo(*first), *first, "undo to")).collect();
    for first in undone.into_iter().rev() {
        check(site.redo(), first + 1, "redo to");
    }
}

#[test]
fn undo_and_redo_give_each_tree_exactly() {
    let number = |name, default| std::env::var(name).map_or(default, |value: String| value.parse::<u64>().unwrap());
    let first = number("BELAY_SEED", 0);
    (first..first + number("BELAY_TANGLES", 60)).for_each(tangle);
}

#[test]
fn tangles_that_once_went_wrong_hold() {
    [129, 207, 215, 287, 406, 496, 711, 797, 840, 973, 1058, 1205, 1275, 1567, 1600, 1681, 1939, 2009, 2138]
        .into_iter()
        .for_each(tangle);
}
