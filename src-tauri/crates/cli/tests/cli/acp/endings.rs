//! However a session ends, its turn stops and no process stays.

use std::process::Command;

use serde_json::json;

use super::client::{Editor, assert_has};
use crate::mcp::servers::{quirky, running};
use crate::model::{call, command, say};
use crate::place::{Place, wait_for};

#[test]
fn no_turn_job_or_server_outlives_its_session() {
    for ending in ["close", "end of input", "-TERM", "-INT"] {
        let left_behind = command("sleep 600 & echo $! >> pids");
        let place = Place::new(&[], [left_behind, say("It runs."), call("mcp__q__hang", json!({}))]);
        let mut editor = Editor::start(&place);
        let server = json!({ "name": "q", "command": "node", "args": quirky(&["stubborn"])["args"], "env": [] });
        let opened = editor.ask("session/new", json!({ "cwd": place.path(""), "mcpServers": [server] }));
        let session = &opened["sessionId"];
        editor.ask("session/set_mode", json!({ "sessionId": session, "modeId": "full" }));
        editor.turn(session, "Start it.");
        let prompt = editor.begin_prompt(session, "Go on.");
        wait_for(|| place.path("hanging").exists());
        assert_eq!(running(&place.path("")), [true; 3], "{ending}");

        match ending {
            "close" => drop(editor.ask("session/close", json!({ "sessionId": session }))),
            "end of input" => {
                drop(editor.child.stdin.take());
                assert_eq!(editor.child.wait().unwrap().code(), Some(0));
            }
            signal => {
                assert!(
                    Command::new("kill").args([signal, &editor.child.id().to_string()]).status().unwrap().success()
                );
                // Waiting would close its input, which ends it too.
                let _input = editor.child.stdin.take();
                assert_eq!(editor.child.wait().unwrap().code(), Some(130));
            }
        }
        editor.stops(&prompt, "cancelled");
        wait_for(|| running(&place.path("")) == [false; 3]);
        assert_has(place.belay(&["run", "--continue", "Go on."]).exits(0).out, "Done.");
    }
}
