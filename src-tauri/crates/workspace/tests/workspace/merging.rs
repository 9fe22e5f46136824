use belay_workspace::{TextMerge, has_clash_markers, lacks_a_change, merge_texts};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn changes_that_are_apart_or_the_same_merge_and_others_clash() {
    for (base, ours, theirs, merged) in [
        ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", Some("A\nb\nC\n")),
        ("a\r\nb\r\nc", "A\r\nb\r\nc", "a\r\nb\r\nC", Some("A\r\nb\r\nC")),
        ("a\nb\nc\nd\n", "A\nb\nc\nd\n", "A\nb\nc\n", Some("A\nb\nc\n")),
        ("a\nb\nc\n", "\u{feff}a\nb\nc\n", "a\nb\né\n", Some("\u{feff}a\nb\né\n")),
        ("a\nb\n", "A\nb\n", "a\nB\n", None),
        ("a\n", "a\nmine\n", "a\ntheirs\n", None),
        ("a\nb", "a\nb\nmine", "a\nB", None),
        ("a\nb\nc\n", "a\r\nb\r\nc\r\n", "a\nb\nC\n", None),
        ("", "mine\n", "theirs\n", None),
    ] {
        match (merge_texts(base.as_bytes(), ours.as_bytes(), theirs.as_bytes()), merged) {
            (TextMerge::Marked(marked), None) => {
                assert!(has_clash_markers(&marked) && !has_clash_markers(ours.as_bytes()))
            }
            (found, wanted) => assert_eq!(found, TextMerge::Clean(wanted.unwrap().into())),
        }
    }
}

#[test]
fn markers_are_written_as_the_text_is_and_encodings_are_never_mixed() {
    let marked = utf16("<<<<<<< the user's folder\r\n一\r\n=======\r\n二\r\n>>>>>>> this worktree\r\nb");
    assert!(has_clash_markers(&marked));
    assert_eq!(merge_texts(&utf16("a\r\nb"), &utf16("一\r\nb"), &utf16("二\r\nb")), TextMerge::Marked(marked));
    assert_eq!(merge_texts(b"a\nb\nc\n", b"caf\xe9 cr\xe8me\nb\nc\n", "a\nb\né\n".as_bytes()), TextMerge::Impossible);
}

#[test]
fn a_change_that_was_taken_back_is_told_from_one_that_was_kept() {
    for (later, lacks) in [("a\nb\nc\n", true), ("a\nother\nc\n", true), ("a\nmine\nC\n", false)] {
        assert_eq!(lacks_a_change(b"a\nb\nc\n", b"a\nmine\nc\n", later.as_bytes()), lacks, "{later:?}");
    }
}

/// Each line is its own token, so every line of a result shows whose it is.
#[test]
fn a_clean_merge_has_each_sides_lines_once_and_a_marked_one_loses_none() {
    let mut random = fastrand::Rng::with_seed(11);
    let base: Vec<_> = (0..20).map(|at| format!("base {at}\n")).collect();
    let mut edited = |author: &str| {
        let mut lines = base.clone();
        for at in 0..random.usize(1..4) {
            let start = random.usize(..=lines.len());
            let end = (start + random.usize(..3)).min(lines.len());
            lines.splice(start..end, (0..random.usize(..3)).map(|line| format!("{author} {at} {line}\n")));
        }
        lines
    };
    let mut clean = 0;
    for _ in 0..2_000 {
        let (ours, theirs) = (edited("ours"), edited("theirs"));
        let stays = |line: &&String| !base.contains(line) || (ours.contains(line) && theirs.contains(line));
        let [a, b, c] = [&base, &ours, &theirs].map(|lines| lines.concat().into_bytes());
        match merge_texts(&a, &b, &c) {
            TextMerge::Clean(merged) => {
                let merged: Vec<_> = str::from_utf8(&merged).unwrap().split_inclusive('\n').map(String::from).collect();
                for side in [&ours, &theirs] {
                    assert!(merged.iter().filter(|line| side.contains(line)).eq(side.iter().filter(stays)));
                }
                assert!(merged.iter().all(|line| ours.contains(line) || theirs.contains(line)));
                clean += 1;
            }
            TextMerge::Marked(marked) => {
                assert!(
                    ours.iter()
                        .chain(&theirs)
                        .filter(stays)
                        .all(|line| str::from_utf8(&marked).unwrap().contains(line))
                );
            }
            TextMerge::Impossible => panic!("{ours:?} {theirs:?}"),
        }
    }
    assert!(clean > 800, "{clean}");
}
