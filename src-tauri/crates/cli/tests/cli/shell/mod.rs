//! Commands through the real program, which gives each test its own home, environment and user.

mod environment;
mod git;
mod hosts;
mod sandbox;
mod unattended;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::model::{Step, call};
use crate::place::{BELAY, Place, Ran};

/// Writes a file, relative to the workspace. The user's home is `..`, and Belay's is `../home`.
fn write(place: &Place, path: &str, text: &str) {
    fs::create_dir_all(place.path(path).parent().unwrap()).unwrap();
    fs::write(place.path(path), text).unwrap();
}

fn belay(place: &Place, mode: &str) -> Command {
    place.program(BELAY, &["run", "--json", "--mode", mode, "Go."])
}

/// Runs a line as the user would, and gives what it printed.
fn by_hand(place: &Place, line: &str) -> String {
    Ran::from(place.program("bash", &["-ec", line]).output().unwrap()).exits(0).out
}

fn in_background(line: &str) -> Step {
    call("execute_command", json!({ "command": line, "background": true }))
}

fn at(access: &str, line: &str) -> Step {
    call("execute_command", json!({ "command": line, "access": access }))
}

/// What each command of the run printed, and its status.
fn results(mut program: Command) -> Vec<(String, Value)> {
    let events = Ran::from(program.output().unwrap()).exits(0).json();
    let result = |event: &Value| {
        let output = event["display"]["output"].as_str().unwrap_or_else(|| panic!("it did not run: {event}"));
        (output.into(), event["display"]["ending"]["code"].clone())
    };
    events.iter().filter(|event| event["type"] == "toolResult").map(result).collect()
}
