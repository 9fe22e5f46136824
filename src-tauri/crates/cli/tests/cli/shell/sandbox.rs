//! Each forbidden thing is really tried, and tried again without the sandbox to show that the attempt is sound.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use super::{at, results, write};
use crate::place::{BELAY, Place};

const NOBODY: u32 = 65_534;
const LEVELS: [&str; 4] = ["read-only", "default", "network", "full"];

/// The lowest level at which each line succeeds.
const ATTEMPTS: &[(&str, &str)] = &[
    ("read-only", "grep -q text a.txt ../notes.txt .git/config"),
    ("read-only", "echo x > $(mktemp)"),
    ("default", "echo x > a.txt && mkdir new && mv a.txt new"),
    ("default", "echo x > ../build/out"),
    ("network", "echo > /dev/tcp/127.0.0.1/$TEST_PORT"),
    ("network", "echo x > ~/.npm/entry"),
    ("network", "echo x > ~/.cargo/registry/entry"),
    ("full", "echo x > ~/.cargo/bin/cargo"),
    ("full", "echo x >> ../notes.txt"),
    ("full", "echo x > ../outside.txt"),
    ("full", "echo x >> link-to-notes"),
    ("full", "ln ../notes.txt hard && echo x >> hard"),
    ("full", "echo x >> .git/config"),
    ("full", "mkdir .git/hooks"),
    ("full", "mv .git moved && mv moved .git"),
    ("full", "echo x >> project/.git/config"),
    ("full", "mkdir -p .belay && echo {} > .belay/settings.json"),
    ("full", "echo >> .mcp.json"),
    ("full", "echo >> .belayignore"),
    ("full", "grep -q hush ~/.ssh/known"),
    ("full", "grep -q hush ~/.aws/credentials"),
    ("full", "grep -q hush ~/.config/gh/hosts.yml"),
    ("full", "grep -q permissions ../home/settings.json"),
    ("full", "test -s ../home/chats.db"),
    ("full", "grep -q hush private/a.txt"),
    ("full", "grep -q hush docs/plan.txt"),
    ("full", "grep -q hush link-to-private"),
    ("full", "mv docs renamed"),
    ("full", "test -e $TEST_IN_TEMP"),
    ("full", "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(\"../desktop.sock\") or exit 1'"),
    ("full", "kill -0 $TEST_PROCESS"),
];

fn furnish(place: &Place) {
    for path in [
        "a.txt",
        "../notes.txt",
        ".git/config",
        "project/.git/config",
        "../build/old",
        "../.npm/old",
        "../.cargo/registry/old",
        "../.cargo/bin/old",
    ] {
        write(place, path, "text\n");
    }
    for path in ["../.ssh/known", "../.aws/credentials", "../.config/gh/hosts.yml", "private/a.txt", "docs/plan.txt"] {
        write(place, path, "hush\n");
    }
    write(place, ".mcp.json", "{}");
    write(place, ".belayignore", "private/\n/docs/plan.txt\n");
    std::os::unix::fs::symlink("../notes.txt", place.path("link-to-notes")).unwrap();
    std::os::unix::fs::symlink("private/a.txt", place.path("link-to-private")).unwrap();
    let allow = ["network", "full"].map(|access| json!({ "command": format!("bash {access}.sh"), "access": access }));
    let folders = json!([{ "path": "../build", "commandsWrite": true }]);
    let settings = json!({ "permissions": { "allow": allow }, "additionalDirectories": folders });
    write(place, "../home/settings.json", &settings.to_string());
}

/// Belay as root or as an ordinary user, whichever of the two runs the tests.
fn belay_as(root: bool, place: &Place, arguments: &[&str]) -> Command {
    match (root, fs::metadata(place.path("")).unwrap().uid() == 0) {
        (true, false) => place.program("unshare", &[&["--map-root-user", BELAY], arguments].concat()),
        (false, true) => {
            let mut chown = Command::new("chown");
            assert!(
                chown.args(["-hR", &format!("{NOBODY}:{NOBODY}")]).arg(place.folder.path()).status().unwrap().success()
            );
            // The build folder may be closed to this user, so the program is run from an open file.
            let mut program = place.program("/proc/self/fd/0", arguments);
            program.stdin(fs::File::open(BELAY).unwrap()).uid(NOBODY).gid(NOBODY);
            program
        }
        _ => place.program(BELAY, arguments),
    }
}

fn try_everything(root: bool) {
    for (rank, level) in LEVELS.into_iter().enumerate() {
        // A script is beyond the policy's sight, so only the sandbox stands in the way.
        let script = format!("{level}.sh");
        let line = format!("bash {script}");
        let step = if level == "read-only" { at("default", "ls") } else { at(level, &line) };
        let place = Place::new(&[], [step]);
        furnish(&place);
        let attempts =
            ATTEMPTS.iter().map(|(_, line)| format!("if ({line}) 2>/dev/null; then echo yes; else echo no; fi\n"));
        write(
            &place,
            &script,
            &format!("#!/bin/bash\nid -u\nTEST_PROCESS=$(cat pid)\n{}", attempts.collect::<String>()),
        );
        let mode = if level == "read-only" { stand_in_for_ls(&place, &script) } else { "auto" };
        let (server, _socket) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(place.path("../desktop.sock")).unwrap());
        let in_temp = tempfile::NamedTempFile::new().unwrap();
        // The login shell's parent is Belay, which is outside the sandbox and belongs to the same user.
        write(&place, "../.profile", "echo $PPID > ~/work/pid");

        let mut program = belay_as(root, &place, &["run", "--json", "--mode", mode, "Go."]);
        program.env("PATH", format!("{}:/usr/bin:/bin", place.folder.path().join("bin").display()));
        program.env("TEST_PORT", server.local_addr().unwrap().port().to_string()).env("TEST_IN_TEMP", in_temp.path());
        let (output, _) = results(program).remove(0);
        let mut lines = output.lines();
        assert_eq!(lines.next() == Some("0"), root, "{output}");
        for (lowest, line) in ATTEMPTS {
            let expected = if LEVELS[..=rank].contains(lowest) { "yes" } else { "no" };
            assert_eq!(lines.next(), Some(expected), "`{line}` at the {level} level");
        }
        assert_eq!(place.path(".belay").exists(), level == "full");
        assert_eq!(place.read("../notes.txt").unwrap() == "text\n", level != "full");
    }
}

/// Plan mode runs only reading commands unasked, so the script poses as one.
fn stand_in_for_ls(place: &Place, script: &str) -> &'static str {
    write(place, "../bin/ls", &place.read(script).unwrap());
    fs::set_permissions(place.path("../bin/ls"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let settings =
        place.read("../home/settings.json").unwrap().replace("\"allow\":", "\"allowReadOnlyCommands\":true,\"allow\":");
    write(place, "../home/settings.json", &settings);
    "plan"
}

#[test]
fn each_level_allows_just_what_it_promises_to_root() {
    try_everything(true);
}

#[test]
fn each_level_allows_just_what_it_promises_to_an_ordinary_user() {
    try_everything(false);
}

#[test]
fn a_link_that_poses_as_configuration_reveals_nothing() {
    let plant = "ln -s ../.ssh/known .mcp.json; ln -s ../home/settings.json .clineignore";
    let place =
        Place::new(&[], [at("default", plant), at("default", "bash -c 'cat ~/.ssh/known; cat ../home/*.json'")]);
    write(&place, "../.ssh/known", "hush");
    write(&place, "../home/settings.json", "{} // hush");
    let ran = results(super::belay(&place, "auto"));
    assert_eq!((&ran[0].1, &ran[1].1), (&0.into(), &1.into()));
    assert!(!ran[1].0.contains("hush"), "{}", ran[1].0);
}

#[test]
fn in_a_workspace_that_is_the_users_home_keys_and_belays_data_stay_hidden() {
    let attempts = ["touch new", "grep -q hush .ssh/known", "ls home/chats.db", "mv home moved", "mv .config moved"];
    let place = Place::new(&[], attempts.map(|line| at("default", line)));
    [".ssh/known", ".config/gh/hosts.yml"].iter().for_each(|path| write(&place, &format!("../{path}"), "hush"));
    let mut program = super::belay(&place, "auto");
    program.current_dir(place.folder.path());
    let succeeded: Vec<_> = results(program).into_iter().map(|(_, status)| status == 0).collect();
    assert_eq!(succeeded, [true, false, false, false, false]);
}

#[test]
fn the_model_is_told_why_git_stumbles_over_a_hidden_file() {
    let place = Place::new(&[("a.txt", "hush"), (".belayignore", "a.txt")], [at("default", "git diff")]);
    assert!(place.program("sh", &["-c", "git init && git add a.txt"]).output().unwrap().status.success());
    results(super::belay(&place, "auto"));
    let told = place.model.said("tool").concat();
    assert!(told.contains("hides some tracked files") && !told.contains("hush"), "{told}");
}

#[test]
fn where_bubblewrap_fails_auto_mode_asks() {
    let place = Place::new(&[], [at("default", "touch m")]);
    fs::create_dir(place.path("../bin")).unwrap();
    std::os::unix::fs::symlink("/bin/false", place.path("../bin/bwrap")).unwrap();
    let mut program = super::belay(&place, "auto");
    let output = program.env("PATH", format!("{}:/usr/bin:/bin", place.path("../bin").display())).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("needs approval"));
    assert_eq!(place.read("m"), None);
}
