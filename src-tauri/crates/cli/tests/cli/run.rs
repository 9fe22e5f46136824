use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::model::{call, command, fail, read, replace, say};
use crate::place::{BELAY, KEY, Place, Ran, wait_for};

#[test]
fn json_prints_the_turns_events() {
    let place = Place::new(&[("a.txt", "one\n")], [read("a.txt"), say("It says one.")]);
    let events = place.belay(&["run", "--json", "What is in a.txt?"]).exits(0).json();
    let of = |kind: &str| events.iter().filter(|event| event["type"] == kind).cloned().collect::<Vec<_>>();
    let listed = place.belay(&["chats", "--json"]).exits(0).json();
    assert_eq!(events[0], json!({ "type": "chat", "id": listed[0]["id"] }));
    assert_eq!(listed[0]["title"], "What is in a.txt?");
    assert_eq!(
        of("toolCall"),
        [json!({ "type": "toolCall", "id": "call_1_0", "name": "read_file", "arguments": { "path": "a.txt" } })]
    );
    assert_eq!((&of("toolResult")[0]["id"], &of("toolResult")[0]["isError"]), (&json!("call_1_0"), &json!(false)));
    assert_eq!(of("text").iter().map(|event| event["text"].as_str().unwrap()).collect::<String>(), "It says one.");
    let usage: Vec<_> = of("usage").iter().map(|event| json!([event["inputTokens"], event["outputTokens"]])).collect();
    assert_eq!(usage, [json!([100, 10]), json!([100, 10])]);
    assert_eq!(events.last().unwrap(), &json!({ "type": "finished", "reason": "done" }));
}

#[test]
fn plain_output_is_the_reply_alone_and_cannot_steer_the_terminal() {
    let place = Place::new(&[("a.txt", "one\n")], [read("a.txt"), say("中文 \u{1b}[2J ok")]);
    let ran = place.belay(&["run", "Go."]).exits(0);
    assert_eq!(
        (ran.out.as_str(), ran.err.as_str()),
        ("中文 \\u{1b}[2J ok\n", "• read_file a.txt\n200 tokens in, 20 out\n")
    );
}

#[test]
fn the_exit_status_says_how_it_ended() {
    let place = Place::new(&[("a.txt", "")], [fail(401, "Wrong key"), read("a.txt")]);
    for (args, status, said) in [
        (&["run", "--continue", "Go."][..], 1, "no chat yet"),
        (&["run", "Go."], 1, "Wrong key"),
        (&["run", "--max-steps", "1", "Go."], 3, "step limit"),
        (&["run", "--chat", "../nope", "Go."], 1, "no chat"),
        (&["run", "--workspace", "missing", "Go."], 1, "missing does not exist"),
        (&["run", "--mode", "wild", "Go."], 2, "wild"),
        (&["run", "--provider", "nobody", "--model", "m", "Go."], 2, "openai-compatible"),
        (&["run", " "], 2, "empty"),
    ] {
        let ran = place.belay(args).exits(status);
        assert!(ran.err.contains(said), "{args:?}: {}", ran.err);
    }
}

#[test]
fn without_a_terminal_an_approval_is_denied_and_the_model_is_told() {
    let place = Place::new(&[], [command("touch a"), command("mkdir b")]);
    place.belay(&["run", "--allow", "mkdir", "Go."]).exits(0);
    assert_eq!((place.path("a").exists(), place.path("b").exists()), (false, true));
    assert!(place.model.said("tool")[0].contains("nobody is there"));
}

#[cfg(target_os = "linux")]
#[test]
fn with_a_terminal_an_approval_is_a_prompt() {
    let place = Place::new(&[("a.txt", "one\n")], [read("a.txt"), replace("a.txt", "one", "two"), command("touch b")]);
    let mut terminal = place.program("script", &["-qec", &format!("'{BELAY}' run Go."), "/dev/null"]);
    let mut child = terminal.stdin(Stdio::piped()).spawn().unwrap();
    let mut keys = child.stdin.take().unwrap();
    keys.write_all(b"y\nUse make\n").unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
    assert!(ran.out.contains("-one\r\n+two") && ran.out.contains("touch b"), "{}", ran.out);
    assert_eq!((place.read("a.txt").unwrap(), place.read("b")), ("two\n".into(), None));
    assert!(place.model.said("tool")[2].contains("Use make"));
}

#[test]
fn after_an_interrupt_or_a_kill_each_call_has_a_result_and_the_chat_goes_on() {
    for (signal, status, first) in [("-INT", Some(130), "topped"), ("-KILL", None, "may have done")] {
        let step = command("touch started; sleep 600").and("write_file", json!({ "path": "b", "content": "" }));
        let place = Place::new(&[("a.txt", "MARK\n")], [read("a.txt"), step]);
        let mut child = place.program(BELAY, &["run", "--mode", "full", "First wish."]).spawn().unwrap();
        wait_for(|| place.path("started").exists());
        assert!(place.belay(&["run", "--continue", "Too soon."]).exits(1).err.contains("middle of a turn"));
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), status);

        let events = place.belay(&["run", "--continue", "--json", "Go on."]).exits(0).json();
        assert_eq!(events.iter().filter(|event| event["type"] == "finished").count(), 1);
        assert_eq!(place.model.said("user"), ["First wish.", "Go on."]);
        let results = place.model.said("tool");
        assert!(results[0].contains("MARK") && results[1].contains(first), "{results:?}");
        assert!(results[2].contains("changed nothing") && !place.path("b").exists(), "{results:?}");
    }
}

#[test]
fn processes_that_start_together_share_a_new_home() {
    let place =
        Place::new(&[], (0..12).map(|n| call("write_file", json!({ "path": format!("{n}.txt"), "content": "x" }))));
    let children: Vec<_> =
        (0..6).map(|_| place.program(BELAY, &["run", "--mode", "full", "Go."]).spawn().unwrap()).collect();
    for child in children {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(place.belay(&["chats"]).exits(0).out.lines().count(), 6);
    assert_eq!(fs::read_dir(place.path("")).unwrap().count(), 12);
}

#[test]
fn keys_reach_neither_commands_nor_the_log_and_contents_stay_out_of_it() {
    let steps = [read("a.txt"), replace("a.txt", "hush", "shush"), command("env; cat a.txt"), fail(401, KEY)];
    let place = Place::new(&[("a.txt", "hush\n")], steps);
    let ran = place.belay(&["run", "--mode", "full", "Go."]).exits(1);
    let environment = place.model.said("tool").remove(2);
    assert!(environment.contains("PATH=") && !environment.contains(KEY) && !ran.err.contains(KEY));
    let logs = fs::read_dir(place.folder.path().join("home/logs")).unwrap();
    let log: String = logs.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(log.contains("replace_in_file") && log.contains("turn finished"), "{log}");
    assert!(!log.contains(KEY) && !log.contains("hush"), "{log}");
}

#[test]
fn a_database_from_a_newer_belay_is_refused_untouched() {
    let place = Place::new(&[], []);
    place.belay(&["run", "Go."]).exits(0);
    let path = place.folder.path().join("home/chats.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&path).unwrap();
    assert!(place.belay(&["chats"]).exits(1).err.contains("newer Belay"));
    assert_eq!(fs::read(&path).unwrap(), before);
}
