//! What Auto mode does with nobody there. An approval would be denied, and the call would not run.

use serde_json::json;

use super::{at, belay, by_hand, in_background, results, write};
use crate::model::{call, command, read, say};
use crate::place::{BELAY, Place, Ran, wait_for};

const SERVER: &str = "python3 -u -m http.server 7741 --bind 127.0.0.1";

fn manage(action: &str, more: serde_json::Value) -> crate::model::Step {
    let mut arguments = more;
    (arguments["id"], arguments["action"]) = ("1".into(), action.into());
    call("manage_job", arguments)
}

#[test]
fn an_empty_folder_looks_empty() {
    let place = Place::new(&[], [command("ls -A")]);
    assert_eq!(results(belay(&place, "auto")), [(String::new(), 0.into())]);
}

#[test]
fn the_users_functions_work_but_stand_in_for_no_program() {
    let place = Place::new(&[(".nvmrc", "20\n")], [command("nvm use"), command("cat .nvmrc")]);
    write(
        &place,
        "../.bash_profile",
        "nvm() { _use; }\n_use() { echo \"now on $(command cat .nvmrc)\"; }\ncat() { echo other; }\n",
    );
    let mut program = belay(&place, "auto");
    program.env("SHELL", "/bin/bash");
    assert_eq!(results(program), [("now on 20\n".into(), 0.into()), ("20\n".into(), 0.into())]);
}

#[test]
fn the_agent_reaches_its_own_server_which_ends_with_the_run() {
    let steps = [
        in_background(SERVER),
        manage("wait", json!({ "until": "Serving HTTP" })),
        command("curl -sS http://localhost:7741/a.txt"),
        call("web_fetch", json!({ "url": "http://localhost:7741/a.txt" })),
        call("manage_job", json!({ "action": "list" })),
    ];
    let place = Place::new(&[("a.txt", "served")], steps);
    let ran = place.belay(&["run", "--mode", "auto", "Go."]).exits(0);
    let told = place.model.said("tool");
    assert!(told[2].contains("served") && told[3].contains("served"), "{told:?}");
    assert!(told[4].contains("1: running, listening on port 7741"), "{}", told[4]);
    assert!(ran.err.contains("Job 1 was stopped, since this run ends"), "{}", ran.err);
    place.belay(&["run", "--continue", "Again."]).exits(0);
    assert!(place.model.said("user").concat().contains("was stopped when that run of Belay ended"));
}

#[test]
fn a_run_waits_for_a_build_and_the_model_hears_of_its_end() {
    let build = in_background("until [ -e go ]; do sleep 0.05; done; exit 3");
    let place = Place::new(&[], [build, say("I will report."), say("It failed.")]);
    let run = place.program(BELAY, &["run", "--mode", "auto", "Go."]).spawn().unwrap();
    wait_for(|| place.model.requests().len() == 2);
    write(&place, "go", "");
    let ran = Ran::from(run.wait_with_output().unwrap()).exits(0);
    assert!(ran.out.ends_with("It failed.\n"), "{}", ran.out);
    assert!(place.model.said("user").last().unwrap().contains("status 3"), "{:?}", place.model.said("user"));
}

#[test]
fn a_job_reads_what_the_model_writes() {
    let steps = [
        in_background("read -r name; echo \"hello $name\"; cat"),
        manage("write", json!({ "text": "Zoë", "until": "hello" })),
        manage("write", json!({})),
    ];
    let place = Place::new(&[], steps);
    results(belay(&place, "auto"));
    assert!(place.model.said("tool")[1].starts_with("hello Zoë\n"));
}

#[test]
fn a_rule_lifts_only_a_call_that_names_no_level() {
    let steps = [at("default", "bash t.sh first"), command("bash t.sh second")];
    let place = Place::new(&[("t.sh", "touch ~/$1")], steps);
    let settings = json!({ "permissions": { "allow": [{ "command": "bash t.sh", "access": "full" }] } });
    write(&place, "../home/settings.json", &settings.to_string());
    let ran = place.belay(&["run", "--mode", "auto", "Go."]).exits(0);
    assert_eq!([place.path("../first").exists(), place.path("../second").exists()], [false, true]);
    assert_eq!(ran.err.matches("with full access").count(), 1, "{}", ran.err);
}

#[test]
fn the_file_tools_read_a_commands_temp_folder_and_no_write_vanishes() {
    let steps = [command("echo kept > /tmp/note.txt"), read("/tmp/note.txt"), command("touch /var/tmp/lost")];
    let place = Place::new(&[], steps);
    place.belay(&["run", "--mode", "auto", "Go."]).exits(0);
    let told = place.model.said("tool");
    assert!(told[1].contains("kept") && told[2].contains("Read-only"), "{told:?}");
}

#[test]
fn deleting_asks_only_for_what_neither_undo_nor_a_build_brings_back() {
    for (line, runs) in [
        ("rm -rf target/doc", true),
        ("rm -r src", true),
        ("find . -name __pycache__ -type d -exec rm -rf {} +", true),
        ("rm -rf vendored", false),
        ("rm -rf ../notes", false),
        ("rm -rf .", false),
        ("ln -s . here; rm -rf here/vendored", false),
        ("find . -name '*.txt' -delete", false),
    ] {
        let place = Place::new(&[], [command(line)]);
        for path in ["target/doc/a.html", "src/a.txt", "src/__pycache__/a.pyc", "vendored/a.txt", "../notes/a.txt"] {
            write(&place, path, "text");
        }
        write(&place, "target/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55");
        by_hand(&place, "git init -q vendored");
        place.belay(&["run", "--mode", "auto", "Go."]).exits(0);
        let told = place.model.said("tool").concat();
        assert_eq!(!told.contains("needs approval"), runs, "{line}: {told}");
    }
}

#[test]
fn the_doctor_gives_bubblewraps_own_words() {
    let place = Place::new(&[], []);
    assert!(place.belay(&["doctor"]).exits(0).out.contains("ok   network"));
    write(&place, "../bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n");
    by_hand(&place, "chmod +x ../bin/bwrap");
    let mut program = place.program(BELAY, &["doctor"]);
    program.env("PATH", format!("{}:/usr/bin:/bin", place.path("../bin").display()));
    let said = Ran::from(program.output().unwrap()).exits(1).out;
    assert!(said.contains("NO   sandbox") && said.contains("setting up uid map"), "{said}");
}
