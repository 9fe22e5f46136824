//! Saving settings: one key at a time, whole or not at all, around what the user wrote by hand.

use std::fs;

use serde_json::{Value, json};

use super::client::{Client, folder, write_settings};
use crate::model::command;
use crate::place::Place;

const COMMENTED: &str = r#"// c-top
{
  "maxSteps": 50, // c-steps
  /* c-before */ "theme": /* c-inside */ "dark",
  "spendingLimitUsd": 2 /* c-after
     and more */,
  "web": { // c-web
    "search": { "provider": "searxng", /* c-search */ "url": "http://localhost:1" }, // c-search-end
  },
  "permissions": { "allow": [
    "make a", // c-a
    // c-above
    { "command": "make b" /* c-b */ },
    "make c" // c-c
  ] },
  "providers": { "own": { "provider": "openai", // c-own
    "temperature": 1, // c-temperature
    "headers": { "A": "b" /* c-header */ } } },
  "mcpServers": { "db": { "command": "true",
    "disabled": true // c-off
  } },
  "defaultMode": "ask" // c-last
}
// c-end"#;

fn text(place: &Place) -> String {
    fs::read_to_string(place.folder.path().join("home/settings.json")).unwrap()
}

fn values(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap()
}

/// The path and the value of all that is not an object.
fn leaves(value: &Value, path: &str) -> Vec<(String, Value)> {
    match value.as_object() {
        Some(fields) => fields.iter().flat_map(|(key, field)| leaves(field, &format!("{path}/{key}"))).collect(),
        None => vec![(path.into(), value.clone())],
    }
}

fn change(client: &mut Client, path: &str, value: Value) {
    let keys: Vec<_> = path.split('/').skip(1).collect();
    client.ask("settings_change", json!({ "changes": [{ "keys": keys, "value": value }] }));
}

/// Does what a control of Settings does, and gives the path under which that may change values.
fn use_settings(client: &mut Client, place: &Place, shown: &Value, random: &mut fastrand::Rng) -> &'static str {
    let or_null = |value: Value, random: &mut fastrand::Rng| if random.bool() { value } else { Value::Null };
    let plain = [
        ("/maxSteps", json!(random.u32(1..999))),
        ("/theme", json!("light")),
        ("/spendingLimitUsd", json!(1.5)),
        ("/defaultMode", json!("edit")),
        ("/web/search", json!({ "provider": "brave" })),
        ("/web/browser", json!("firefox // no comment")),
        ("/permissions/allowReadOnlyCommands", json!(true)),
    ];
    match plain.get(random.usize(..plain.len() + 4)) {
        Some((path, value)) => {
            let value = or_null(value.clone(), random);
            change(client, path, value.clone());
            assert_eq!(values(&text(place)).pointer(path).unwrap_or_default(), &value);
            path
        }
        None if random.bool() => {
            let mut account = shown.clone();
            account["temperature"] = or_null(json!(0.5), random);
            client.ask("account_save", json!({ "name": "own", "account": account, "shown": shown }));
            "/providers/own/temperature"
        }
        None if random.bool() => {
            client.ask("mcp_set_enabled", json!({ "server": "db", "enabled": random.bool() }));
            "/mcpServers/db/disabled"
        }
        None => {
            let rules = client.ask("rule_list", json!({}));
            if let Some(rule) = random.choice(rules.as_array().unwrap()) {
                client.ask("rule_remove", json!({ "rule": rule }));
            }
            "/permissions/allow"
        }
    }
}

/// Adds a comment, with or without a value, after one of the opening brackets.
fn edit_by_hand(place: &Place, number: usize, random: &mut fastrand::Rng) -> String {
    let (mut edited, comment) = (text(place), format!("c-hand{number}."));
    let (after, added) = match random.u8(..4) {
        0 => ("\"headers\": {", format!(" \"H{number}\": \"x\", /* {comment} */")),
        1 => ("\"allow\": [", format!("\n\"make {number}\", // {comment}\n")),
        2 => ("\"providers\": {", format!("\"p{number}\": {{ \"provider\": \"openai\" }}, // {comment}\n")),
        _ => ("\"web\": {", format!("\n  // {comment}\n")),
    };
    edited.insert_str(edited.find(after).unwrap() + after.len(), &added);
    write_settings(place, edited);
    comment
}

#[test]
fn random_changes_between_hand_edits_lose_no_comment_and_no_other_key() {
    let place = Place::new(&[], []);
    let mut client = Client::start(&place);
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let start = [COMMENTED.into(), COMMENTED.replace('\n', "\r\n"), COMMENTED.replace("  ", "\t")];
        write_settings(&place, &start[seed as usize % 3]);
        let words = COMMENTED.split_whitespace().filter(|word| word.starts_with("c-"));
        let mut comments: Vec<_> = words.map(String::from).collect();
        let shown = values(COMMENTED)["providers"]["own"].clone();
        for number in 0..25 {
            if random.u8(..3) == 0 {
                comments.push(edit_by_hand(&place, number, &mut random));
            }
            let before = text(&place);
            let path = use_settings(&mut client, &place, &shown, &mut random);
            let after = text(&place);
            let others = |text: &str| {
                let mut all = leaves(&values(text), "");
                all.retain(|(leaf, _)| !leaf.starts_with(path));
                all
            };
            assert_eq!(others(&after), others(&before), "seed {seed}, {path}:\n{before}\n{after}");
            for comment in &comments {
                let count = after.split_whitespace().filter(|word| word == comment).count();
                assert_eq!(count, 1, "seed {seed}, {comment}:\n{before}\n{after}");
            }
        }
    }
}

#[test]
fn a_comment_stays_where_its_value_was() {
    let place = Place::new(&[], []);
    write_settings(&place, "{\n  \"theme\": \"dark\",\n  \"maxSteps\": 5, // why\n  \"retries\": 1\n}\n");
    change(&mut Client::start(&place), "/maxSteps", Value::Null);
    assert_eq!(text(&place), "{\n  \"theme\": \"dark\",\n  // why\n  \"retries\": 1\n}\n");
}

#[test]
fn one_bad_value_saves_none_and_is_named() {
    let place = Place::new(&[], []);
    write_settings(&place, COMMENTED);
    let changes = json!([
        { "keys": ["web", "browser"], "value": "edge" },
        { "keys": ["telemetry", "endpoint"], "value": "nowhere" },
    ]);
    let message = Client::start(&place).fails("settings_change", json!({ "changes": changes }))["message"].to_string();
    assert!(message.contains("Nothing was saved") && message.contains("telemetry.endpoint"), "{message}");
    assert_eq!(text(&place), COMMENTED);
}

#[test]
fn the_theme_and_the_language_outlast_a_mistake() {
    let place = Place::new(&[], []);
    write_settings(
        &place,
        "{ \"maxSteps\": \"5,\n// \"theme\": \"light\",\n\"theme\": \"dark\" \"language\": \"zh-CN\"",
    );
    let state = Client::start(&place).ask("app_state", json!({}));
    assert_eq!([&state["theme"], &state["language"], &state["problem"]["code"]], ["dark", "zh-CN", "invalid_settings"]);
}

#[test]
fn the_account_that_belay_started_with_can_be_changed_and_removed() {
    let place = Place::new(&[], []);
    let mut client = Client::start(&place);
    let shown = client.ask("account_list", json!({}))[0]["account"].clone();
    let account = json!({ "provider": "openai-compatible", "baseUrl": "http://localhost:1/v1" });
    let saved = client.ask("account_save", json!({ "name": "openai-compatible", "account": account, "shown": shown }));
    assert_eq!(saved["account"]["baseUrl"], account["baseUrl"]);
    client.ask("account_remove", json!({ "name": "openai-compatible" }));
    assert_eq!(client.ask("account_list", json!({})), json!([]));
}

#[test]
fn what_is_in_force_is_told_with_its_source() {
    let place = Place::new(&[(".mcp.json", "{}")], [command("touch a")]);
    let shared = folder(&place, "shared", &[]);
    write_settings(&place, json!({ "additionalDirectories": [{ "path": shared, "commandsWrite": true }] }));
    fs::create_dir(place.path(".belay")).unwrap();
    fs::write(place.path(".belay/settings.json"), r#"{ "permissions": { "allow": ["make"] } }"#).unwrap();
    let mut client = Client::start(&place);
    assert_eq!(client.ask("settings_in_force", json!({}))["rules"], json!([]));
    let fingerprint = client.ask("trust_get", json!({}))["fingerprint"].clone();
    client.ask("trust_set", json!({ "fingerprint": fingerprint }));
    let in_force = client.ask("settings_in_force", json!({}));
    assert_eq!(in_force["rules"], json!([{ "source": "folder", "list": "allow", "rule": "make" }]));
    assert_eq!(in_force["directories"], json!([{ "source": "everywhere", "path": shared, "commandsWrite": true }]));
    let chat = client.chat("Go.", "ask");
    assert_eq!(client.approval(&chat)["subject"]["alsoWrites"], json!([shared]));

    fs::write(place.path(".belay/new.sh"), "").unwrap();
    let trust = client.ask("trust_get", json!({}));
    assert_eq!([&trust["off"], &trust["on"]], [&json!([".belay"]), &json!([".mcp.json"])]);
}
