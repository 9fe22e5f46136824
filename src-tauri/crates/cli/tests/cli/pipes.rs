//! What goes into `belay` and comes out of it in a script.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::model::{command, say};
use crate::place::{BELAY, Place, Ran};

fn sh(place: &Place, line: &str) -> Ran {
    Ran::from(place.program("sh", &["-ec", line]).env("BELAY", BELAY).output().unwrap()).exits(0)
}

#[test]
fn piped_input_joins_the_prompt_and_an_open_silent_pipe_holds_nothing_up() {
    let place = Place::new(&[], []);
    sh(&place, r#"printf '\377\376h\0i\0' | "$BELAY" run --effort low Explain"#);
    assert!(place.model.said("user")[0].ends_with("Explain\n\n<piped_input>\nhi\n</piped_input>"));
    assert_eq!(place.model.requests()[0]["reasoning_effort"], "low");

    let mut child = place.program(BELAY, &["run", "Go."]).stdin(Stdio::piped()).spawn().unwrap();
    let mut open = child.stdin.take().unwrap();
    assert!(Ran::from(child.wait_with_output().unwrap()).exits(0).err.contains("still open"));
    assert!(open.write_all(b"late").is_err());
}

#[test]
fn each_commands_output_and_result_stand_under_its_call() {
    let second = json!({ "command": "printf '\\033[31mtwo\\033[0m'; exit 3" });
    let place = Place::new(&[], [command("echo one").and("execute_command", second), say("Ran.")]);
    let err = place.belay(&["run", "--mode", "full", "Go."]).exits(0).err;
    let starts: Vec<_> = err.lines().map(|line| line.split(',').next().unwrap().trim()).collect();
    assert_eq!(starts[..3], ["• execute_command echo one", "│ one", "exit status 0"]);
    assert_eq!(starts[4..], ["│ two", "exit status 3", "200 tokens in"]);
}

#[test]
fn git_applies_the_diff_to_the_old_files_and_gets_the_new_ones() {
    let change = r#"sed -i 's/^5$/five/; s/^30$/thirty/' rows; printf 'x\r\ny' > crlf; printf '\0\1\377' > binary
        printf 'caf\351\n' > 'a "b" ü'; rm gone; : > empty; chmod +x tool; mv folder moved; echo more >> moved/in
        rm becomes-link; ln -s rows becomes-link"#;
    let place = Place::new(&[], [command(change)]);
    sh(&place, r"seq 40 > rows; printf 'x\r\n' > crlf; echo g > gone; echo t > tool; echo b > becomes-link");
    sh(&place, "mkdir folder; echo 1 > folder/in; echo 2 > folder/other; cp -a . ../before");
    place.belay(&["run", "--mode", "full", "Go."]).exits(0);
    sh(&place, r#""$BELAY" diff --turn 1 > ../patch; cd ../before; git apply ../patch"#);
    sh(&place, "diff -r --no-dereference . ../before; test -x ../before/tool");
}

#[test]
fn the_workspace_is_found_from_a_subfolder_and_paths_start_there() {
    let place = Place::new(&[], [command("echo a > a; echo a > sub/a")]);
    sh(&place, r#"git init -q; mkdir sub; cd sub; "$BELAY" run --mode full Go.; "$BELAY" undo a"#);
    assert_eq!((place.read("a").as_deref(), place.read("sub/a")), (Some("a\n"), None));
}
