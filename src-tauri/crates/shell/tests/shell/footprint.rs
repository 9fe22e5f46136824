//! What a command's text says it will change. Nothing here is run.

use std::fs;

use belay_shell::Analysis;

/// A line, what it destroys, and what it may write for as long as it runs.
const CASES: &[(&str, &str, &str)] = &[
    ("rm -rf data ./a.txt ../outside", "a.txt data", ""),
    ("rm *.txt", "a.txt b.txt", ""),
    ("for f in *.txt; do rm $f; done", "a.txt b.txt", ""),
    ("F=b.txt; rm \"$F\"", "b.txt", ""),
    ("rm -- -f", "-f", ""),
    ("cd data && rm x", "data/x", ""),
    ("mv a.txt data", "a.txt data/a.txt", ""),
    ("cp a.txt b.txt", "b.txt", ""),
    ("cp -t data a.txt", "data/a.txt", ""),
    ("sed -i s/a/b/ a.txt", "a.txt", ""),
    ("sed s/a/b/ a.txt", "", ""),
    ("echo x > link", "a.txt", ""),
    ("rm link", "link", ""),
    ("gzip a.txt", "a.txt a.txt.gz", ""),
    ("gzip -k a.txt", "a.txt.gz", ""),
    ("truncate -s 0 b.txt", "b.txt", ""),
    ("./serve > log 2>&1", "log", "log"),
    ("dd if=a.txt of=b.txt", "b.txt", "b.txt"),
    ("git checkout -- a.txt", "a.txt", ""),
    ("cargo add rand", "", "Cargo.lock"),
];

#[test]
fn a_command_names_what_it_deletes_moves_or_overwrites() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    fs::create_dir(root.join("data")).unwrap();
    ["a.txt", "b.txt", "data/x"].iter().for_each(|path| fs::write(root.join(path), "x").unwrap());
    std::os::unix::fs::symlink("a.txt", root.join("link")).unwrap();
    for (line, destroys, outputs) in CASES {
        let footprint = Analysis::new(line, &root, &root).unwrap().footprint;
        let found = [footprint.destroys, footprint.outputs];
        let found = found.map(|paths| paths.iter().map(|path| path.to_str().unwrap()).collect::<Vec<_>>().join(" "));
        assert_eq!(found, [*destroys, *outputs], "{line}");
    }
}
