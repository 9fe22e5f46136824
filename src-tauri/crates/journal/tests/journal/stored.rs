//! A journal that version 1 wrote, with hunks that were kept and reverted and a turn that was undone.

use std::process::Command;

use belay_workspace::content_hash;

use crate::site::Site;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures/v1-reviewed");

#[test]
fn what_was_kept_reverted_and_undone_in_version_1_still_is() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap();
    let journal = folder
        .join("home/journal")
        .join(content_hash(folder.join("work").as_os_str().as_encoded_bytes()).split_at(24).0);
    std::fs::create_dir_all(&journal).unwrap();
    std::fs::copy(format!("{FIXTURE}/journal.db"), journal.join("journal.db")).unwrap();
    assert!(Command::new("cp").args(["-R", &format!("{FIXTURE}/work")]).arg(&folder).status().unwrap().success());
    let site = Site::open(&folder);
    site.user("chmod 644 *.txt blob");
    let words = |path: &str| -> Vec<String> {
        let text = site.read(path).unwrap();
        text.lines().filter(|line| !line.starts_with("row") && line.len() > 1).map(String::from).collect()
    };

    site.redo();
    assert_eq!(words("undone.txt"), ["five;", "thirty;"]);
    let chat = site.turns(&["1", "2", "3"]);
    site.journal.revert(&chat, None, None, None).unwrap();
    assert_eq!([words("kept.txt"), words("alike.txt")], [vec!["five;"], vec!["old", "new", "old"]]);
    assert_eq!([words("reverted.txt"), words("undone.txt")], [[""; 0]; 2]);
    assert_eq!(site.read("blob").unwrap(), "\0\u{2}");
    assert!(site.journal.changes(&chat).unwrap().iter().all(|file| file.kept));

    site.redo();
    site.redo();
    assert_eq!(words("reverted.txt"), ["five;", "thirty;"]);
    assert_eq!(site.journal.versions("kept.txt").unwrap().len(), 5);
    site.journal.undo(&chat, &Default::default(), None).unwrap();
    assert_eq!(["kept.txt", "reverted.txt", "undone.txt"].map(words), [[""; 0]; 3]);
    assert_eq!(site.read("blob").unwrap(), "\0\u{1}");
}
