//! What a write keeps, and what a failed one leaves.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use belay_base::{ErrorCode, Result};
use belay_workspace::{Edit, FileChange, FileSystemService};
use rustix::fs::{CWD, RenameFlags, XattrFlags, getxattr, renameat_with, setxattr};

use crate::scratch::Scratch;

const NOBODY: u32 = 65_534;
/// Set for a test that runs again in a process of its own. It names the folder that the first prepared.
const CHILD: &str = "BELAY_TEST_FOLDER";

/// Makes `command`, which starts this test program, run the current test alone.
fn again<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]).env(CHILD, folder)
}

fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    let said = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()).concat();
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

fn is_root() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        // Written past the harness, which hides what a passing test prints.
        let note = format!("SKIPPED: {} needs root\n", std::thread::current().name().unwrap());
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    is_root
}

fn opened(root: &Path) -> FileSystemService {
    FileSystemService::open(root, &root.join("../home")).unwrap()
}

fn plan(files: &FileSystemService, name: &str, new: &str) -> Result<FileChange> {
    let mut draft = files.draft(files.writable(name)?, None)?;
    draft.edit(&Edit::new("old", new, false), false)?;
    draft.finish()
}

fn change(files: &FileSystemService, name: &str) -> Result<()> {
    files.apply(&[plan(files, name, "newer")?])
}

fn facts(path: &Path) -> (String, u32, u32, u32) {
    let metadata = fs::metadata(path).unwrap();
    (fs::read_to_string(path).unwrap(), metadata.mode() & 0o7777, metadata.uid(), metadata.gid())
}

#[test]
fn modes_links_and_attributes_stay() {
    let scratch = Scratch::new();
    for mode in [0o755, 0o600, 0o4755] {
        scratch.write("a", "old");
        fs::set_permissions(scratch.path("a"), Permissions::from_mode(mode)).unwrap();
        change(&scratch.files, "a").unwrap();
        assert_eq!(facts(&scratch.path("a")).1, mode);
    }
    scratch.write("b", "old");
    setxattr(scratch.path("b"), "user.note", b"kept", XattrFlags::empty()).unwrap();
    symlink("b", scratch.path("soft")).unwrap();
    change(&scratch.files, "soft").unwrap();
    let mut note = [0; 4];
    getxattr(scratch.path("b"), "user.note", &mut note[..]).unwrap();
    assert_eq!(
        (facts(&scratch.path("b")).0.as_str(), &note, scratch.path("soft").is_symlink()),
        ("newer", b"kept", true)
    );

    fs::hard_link(scratch.path("b"), scratch.path("hard")).unwrap();
    for new in ["longer than before", "x"] {
        scratch.write("b", "old");
        scratch.files.apply(&[plan(&scratch.files, "hard", new).unwrap()]).unwrap();
        assert_eq!(facts(&scratch.path("b")).0, new);
    }
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 4);
}

#[test]
fn the_owner_stays_through_an_edit_and_a_move() {
    if !is_root() {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("a", "old");
    chown(scratch.path("a"), Some(NOBODY), Some(7)).unwrap();
    fs::set_permissions(scratch.path("a"), Permissions::from_mode(0o750)).unwrap();
    change(&scratch.files, "a").unwrap();
    scratch.files.apply(&scratch.draft("a", None).move_to(scratch.draft("sub/b", None)).unwrap()).unwrap();
    assert_eq!(
        (facts(&scratch.path("sub/b")), scratch.path("a").exists()),
        (("newer".into(), 0o750, NOBODY, 7), false)
    );
}

#[test]
fn an_ordinary_user_edits_what_they_may_and_takes_over_nothing() {
    if let Some(root) = std::env::var_os(CHILD) {
        let files = opened(root.as_ref());
        let codes = ["shared", "locked/own", "setuid", "roots", "private", "frozen"]
            .map(|name| change(&files, name).err().map(|it| it.code));
        let denied = Some(ErrorCode::PermissionDenied);
        return assert_eq!(codes, [None, None, None, denied, denied, denied]);
    }
    if !is_root() {
        return;
    }
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("locked")).unwrap();
    for (folder, mode) in [("..", 0o755), ("", 0o777), ("locked", 0o755)] {
        fs::set_permissions(scratch.path(folder), Permissions::from_mode(mode)).unwrap();
    }
    let cases = [
        ("shared", 0o666, 0, "newer"),
        ("locked/own", 0o644, NOBODY, "newer"),
        ("setuid", 0o4755, NOBODY, "newer"),
        ("roots", 0o644, 0, "old"),
        ("private", 0o600, 0, "old"),
        ("frozen", 0o444, NOBODY, "old"),
    ];
    for (name, mode, owner, _) in cases {
        scratch.write(name, "old");
        chown(scratch.path(name), Some(owner), Some(owner)).unwrap();
        fs::set_permissions(scratch.path(name), Permissions::from_mode(mode)).unwrap();
    }
    // By this name the program starts even from a folder that is closed to the user.
    assert_passes(again(Command::new("/proc/self/exe").uid(NOBODY).gid(NOBODY), &scratch.path("")));
    for (name, mode, owner, text) in cases {
        assert_eq!(facts(&scratch.path(name)), (text.into(), mode, owner, owner), "{name}");
    }
}

#[test]
fn a_full_disk_leaves_every_file_of_the_call_as_it_was() {
    let Some(disk) = std::env::var_os(CHILD) else {
        let folder = tempfile::tempdir().unwrap();
        let mount = format!(r#"mount -t tmpfs -o size=256k tmpfs "${CHILD}" && exec "$@""#);
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", &mount, "sh"]).arg(std::env::current_exe().unwrap());
        return assert_passes(again(&mut command, folder.path()));
    };
    let scratch = Scratch::under(disk.as_ref());
    ["first", "plain", "linked"].iter().for_each(|name| scratch.write(name, "old\n"));
    fs::hard_link(scratch.path("linked"), scratch.path("twin")).unwrap();
    for name in ["plain", "linked"] {
        let changes = [("first", "new"), (name, &"x".repeat(300_000))]
            .map(|(name, new)| plan(&scratch.files, name, new).unwrap());
        assert_eq!(scratch.files.apply(&changes).unwrap_err().code, ErrorCode::DiskFull);
        let left = fs::read_dir(scratch.path("")).unwrap().map(|entry| facts(&entry.unwrap().path()).0);
        assert_eq!(left.collect::<Vec<_>>(), ["old\n"; 4]);
    }
}

#[test]
fn a_kill_in_mid_write_leaves_a_whole_file() {
    let versions = [vec![b'a'; 1_000_000], vec![b'b'; 700_000]];
    if let Some(root) = std::env::var_os(CHILD) {
        let files = opened(root.as_ref());
        // Bounded, in case nobody is left to end it.
        for round in 0..1_000 {
            files.swap("a".as_ref(), Some(&versions[round % 2]), Some(&versions[1 - round % 2]), None).unwrap();
            println!("written");
        }
        return;
    }
    let scratch = Scratch::new();
    let is_whole = || versions.contains(&fs::read(scratch.path("a")).unwrap());
    for looks in 0..10 {
        scratch.write("a", &versions[0]);
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut child = again(&mut command, &scratch.path("")).stdout(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(child.stdout.take().unwrap()).lines();
        let started = said.any(|line| line.unwrap().ends_with("written"));
        let stayed_whole = (0..looks * 7).all(|_| is_whole());
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(started && stayed_whole && is_whole());
    }
}

#[test]
fn a_folder_swapped_for_a_link_after_planning_is_not_followed() {
    let scratch = Scratch::new();
    for folder in ["sub", "../elsewhere"] {
        fs::create_dir(scratch.path(folder)).unwrap();
        scratch.write(&format!("{folder}/a"), "old");
    }
    let planned = plan(&scratch.files, "sub/a", "new").unwrap();
    fs::remove_dir_all(scratch.path("sub")).unwrap();
    symlink("../elsewhere", scratch.path("sub")).unwrap();
    assert!(scratch.files.apply(&[planned]).is_err());
    assert_eq!(facts(&scratch.path("../elsewhere/a")).0, "old");
}

#[test]
fn an_edit_never_goes_on_in_a_copy_that_takes_the_workspaces_place() {
    let scratch = Scratch::new();
    let names: Vec<_> = (0..2_000).map(|number| number.to_string()).collect();
    for name in &names {
        scratch.write(name, "old");
        scratch.write(&format!("../copy/{name}"), "old");
    }
    let planned: Vec<_> = names.iter().map(|name| plan(&scratch.files, name, "new").unwrap()).collect();
    let (root, copy) = (scratch.files.root(), scratch.path("../copy"));
    let applied = std::thread::scope(|scope| {
        let applying = scope.spawn(|| scratch.files.apply(&planned));
        while facts(&scratch.path("0")).0 == "old" && !applying.is_finished() {}
        renameat_with(CWD, root, CWD, &copy, RenameFlags::EXCHANGE).unwrap();
        applying.join().unwrap()
    });
    assert_eq!(applied.unwrap_err().code, ErrorCode::FileNotFound);
    assert_eq!(names.iter().filter(|name| facts(&scratch.path(name)).0 != "old").count(), 0);
}
