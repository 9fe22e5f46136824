//! `belay doctor`, on machines that each lack something.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::place::{BELAY, KEY, Place, Ran};
use crate::serve::client::{Client, write_settings};

fn doctor(place: &Place) -> Command {
    place.program(BELAY, &["doctor", "--json"])
}

fn run(program: &mut Command) -> Ran {
    Ran::from(program.output().unwrap())
}

/// The finding with this name or subject has a diagnosis of that type. Gives the finding.
#[track_caller]
fn finds(ran: &Ran, about: &str, kind: &str) -> Value {
    let found = ran.json().into_iter().find(|finding| finding["name"] == about || finding["subject"] == about);
    let found = found.unwrap_or_else(|| panic!("nothing about {about} in {}", ran.out));
    assert_eq!(found["diagnosis"]["type"], kind, "{found}");
    found
}

/// A PATH that has only these scripts. The login shell adds nothing to it.
fn with_only(place: &Place, scripts: &[(&str, &str)]) -> Command {
    let folder = place.folder.path().join("bin");
    fs::create_dir_all(&folder).unwrap();
    for (name, script) in scripts {
        fs::write(folder.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut program = doctor(place);
    program.env("PATH", folder).env("SHELL", "/bin/false");
    program
}

#[test]
fn a_machine_without_its_programs_is_told_what_to_install() {
    let place = Place::new(&[("main.go", ""), ("app.py", "")], []);
    let ran = run(&mut with_only(&place, &[("gopls", "touch \"$HOME/started\"")])).exits(1);
    assert_eq!(finds(&ran, "sandbox", "bubblewrapMissing")["isSerious"], true);
    finds(&ran, "rehearsal", "rehearsalNeedsSandbox");
    finds(&ran, "git", "gitMissing");
    finds(&ran, "shell", "loginShellSilent");
    finds(&ran, "keyring", "keyringMissing");
    finds(&ran, "Python", "languageServerMissing");
    finds(&ran, "Go", "languageServerNeedsSandbox");
    assert!(!ran.out.contains("Rust") && !place.path("../started").exists(), "{}", ran.out);
}

#[test]
fn a_shell_that_fails_is_serious_and_a_snap_is_no_browser() {
    let place = Place::new(&[], []);
    let mut program = with_only(&place, &[("bash", "echo 'no libtinfo' >&2; exit 127"), ("snap", "")]);
    symlink("snap", place.path("../bin/chromium")).unwrap();
    let ran = run(&mut program);
    let shell = finds(&ran, "shell", "shellFails");
    assert!(shell["isSerious"] == true && shell["text"].as_str().unwrap().contains("no libtinfo"), "{shell}");
    finds(&ran, "browser", "browserIsSnap");
}

#[cfg(target_os = "linux")]
#[test]
fn a_temp_folder_that_is_missing_is_serious() {
    let place = Place::new(&[], []);
    let ran = run(doctor(&place).env("TMPDIR", place.path("missing"))).exits(1);
    assert!(ran.out.contains("Set TMPDIR"), "{}", ran.out);
}

#[test]
fn servers_in_the_settings_take_the_place_of_the_well_known_ones() {
    let place = Place::new(&[("main.go", ""), ("app.py", ""), ("lib.rs", "")], []);
    let servers = json!({
        "here": { "command": "sh", "extensions": ["py"] },
        "gone": { "command": "no-such-server", "extensions": ["rs"] },
        "gopls": {},
    });
    write_settings(&place, json!({ "languageServers": servers }));
    let ran = run(&mut doctor(&place)).exits(0);
    finds(&ran, "here", "languageServerFound");
    finds(&ran, "gone", "languageServerNotFound");
    assert_eq!(ran.json().iter().filter(|finding| finding["subject"] == "language server").count(), 2);
}

#[test]
fn each_provider_is_checked_and_only_the_chosen_one_is_serious() {
    let place = Place::new(&[], []);
    place.model.manner.lock().unwrap().pages = json!({ "/v1/models": { "data": [{ "id": "scripted" }] } });
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let at = |url: String| json!({ "provider": "openai-compatible", "baseUrl": url });
    let providers = json!({
        "silent": at(format!("http://me:in-the-url@{}/v1", silent.local_addr().unwrap())),
        "astray": at(format!("{}/wrong", place.model.url)),
        "keyless": { "provider": "anthropic" },
    });
    write_settings(&place, json!({ "providers": providers }));

    let ran = run(doctor(&place).env("DEEPSEEK_API_KEY", KEY)).exits(0);
    finds(&ran, "openai-compatible", "providerAnswers");
    finds(&ran, "silent", "providerSilent");
    finds(&ran, "astray", "providerListsNothing");
    finds(&ran, "deepseek", "providerKeyInEnvironment");
    assert!(finds(&ran, "keyless", "checkFailed")["text"].as_str().unwrap().contains("ANTHROPIC_API_KEY"));
    assert!(!ran.out.contains(KEY) && !ran.out.contains("in-the-url"), "{}", ran.out);
    assert!(place.model.requests().is_empty());

    write_settings(&place, "{}");
    let mut program = doctor(&place);
    program.env("BELAY_PROVIDER", "anthropic").env_remove("BELAY_API_KEY").env_remove("BELAY_BASE_URL");
    assert_eq!(finds(&run(&mut program).exits(1), "anthropic", "checkFailed")["isSerious"], true);
}

#[test]
fn a_secret_that_a_server_quotes_is_not_printed() {
    let place = Place::new(&[], []);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let account = json!({
        "provider": "openai-compatible",
        "baseUrl": format!("http://{}/v1", server.local_addr().unwrap()),
        "headers": { "x-token": "in-a-header" },
    });
    std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let body = json!({ "error": { "message": head.join(" ") } });
        write!(stream, "HTTP/1.1 401 X\r\nconnection: close\r\n\r\n{body}").unwrap();
    });
    write_settings(&place, json!({ "providers": { "gateway": account } }));
    let ran = run(doctor(&place).env("BELAY_PROVIDER", "gateway").env_remove("BELAY_BASE_URL")).exits(1);
    assert!(ran.out.contains("x-token: [key]") && !ran.out.contains(KEY), "{}", ran.out);
}

#[test]
fn broken_settings_are_named_and_the_rest_is_still_checked() {
    let place = Place::new(&[], []);
    write_settings(&place, "{ \"theme\": ");
    let ran = place.belay(&["doctor"]).exits(1);
    assert!(ran.out.contains("NO   settings") && ran.out.contains("settings.json"), "{}", ran.out);
    assert!(ran.out.contains("ok   sandbox") && ran.err.contains("Mend these first: settings."), "{}", ran.err);
    assert_eq!(place.read("../home/settings.json").unwrap(), "{ \"theme\": ");
}

#[test]
fn it_works_without_a_folder_unless_one_was_named() {
    let place = Place::new(&[("app.py", "")], []);
    let at_home = run(doctor(&place).current_dir(place.folder.path())).exits(0);
    let script = "mkdir gone; cd gone; rmdir ../gone; exec \"$0\" doctor --json";
    let in_a_removed_folder = run(&mut place.program("sh", &["-c", script, BELAY])).exits(0);
    for ran in [at_home, in_a_removed_folder] {
        finds(&ran, "watches", "watchesFree");
        assert!(ran.err.contains("No folder is checked") && !ran.out.contains("Python"), "{}", ran.err);
    }
    let named = place.belay(&["doctor", "--json", "--workspace", "gone"]).exits(1);
    assert_eq!(named.json()[0]["code"], "file_not_found");
}

#[test]
fn the_folders_that_need_a_watch_are_counted_against_the_limit() {
    let place = Place::new(&[], []);
    for folder in ["src/a", "src/b", "docs", "node_modules/left/out", ".git/left/out"] {
        fs::create_dir_all(place.path(folder)).unwrap();
    }
    assert_eq!(finds(&run(&mut doctor(&place)), "watches", "watchesSuffice")["diagnosis"]["needed"], 5);
    // A user namespace has a limit of its own, so the machine's stays as it is.
    let script = "echo 4 > /proc/sys/user/max_inotify_watches && exec \"$0\" doctor --json";
    let ran = run(&mut place.program("unshare", &["--map-root-user", "sh", "-c", script, BELAY]));
    assert!(finds(&ran, "watches", "watchesTooFew")["text"].as_str().unwrap().contains("max_user_watches=524288"));
}

#[test]
fn a_repository_without_an_author_is_named() {
    let place = Place::new(&[], []);
    run(&mut place.program("sh", &["-c", "git init -q && git config user.useConfigOnly true"])).exits(0);
    finds(&run(doctor(&place).env("GIT_CONFIG_NOSYSTEM", "1")).exits(0), "git", "gitHasNoAuthor");
}

#[test]
fn the_request_checks_the_folder_that_it_names_or_none() {
    let place = Place::new(&[("app.py", "")], []);
    let mut client = Client::start(&place);
    let with = client.ask("doctor_run", json!({})).to_string();
    client.workspace = Value::Null;
    let without = client.ask("doctor_run", json!({})).to_string();
    assert!(without.contains("sandboxWorks") && !without.contains("Python") && with.contains("Python"), "{with}");
}
