//! `settings.json`, as people write it.

use std::fs;

use belay_engine::{ErrorCode, Mode, Options, Request, Theme};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::command;

#[tokio::test]
async fn a_mistake_is_named_by_line_and_key_stops_turns_and_is_never_overwritten() {
    let bench = Bench::new(&[]).await;
    let mut preferences = bench.engine.preferences().unwrap();
    preferences.theme = Theme::Dark;
    for (text, parts) in [
        ("{\n\"theme\": \"dark\"\n", ["line", "settings.json"]),
        ("{\n\n\"permisions\": {}}", ["line 3", "permisions"]),
        ("{\r\n\"maxSteps\": 0}", ["line 2", "`maxSteps`"]),
        ("{\"permissions\": {\"deny\": [\n\"git push\",\n{\"comand\": \"x\"}]}}", ["line 3", "`permissions.deny.1`"]),
        ("{\"permissions\": {\"deny\": [\n{\"edit\": \"a[\"}]}}", ["line 2", "`permissions.deny.0`"]),
        ("{\"permissions\": {\"deny\": [\"a\"],\n\"deny\": []}}", ["line 2", "`deny` is there twice"]),
        ("{\"workspaces\": {\"/a\": {\n\"defaultEncoding\": \"klingon\"}}}", ["line 2", "klingon"]),
        ("{\"providers\": {\"mine\": {\n\"provider\": \"antropic\"}}}", ["line 2", "`providers.mine.provider`"]),
        ("[]", ["line 1", "one object"]),
        (&"[".repeat(100_000), ["line 1", "settings.json"]),
    ] {
        fs::write(bench.settings_path(), text).unwrap();
        let problem = bench.engine.state().await.unwrap().problem.unwrap();
        assert_eq!(problem.code, ErrorCode::InvalidSettings);
        parts.iter().for_each(|part| assert_has(&problem.message, part));
        assert_eq!(bench.workspace.start_chat(Request::new("Go.")).await.err(), Some(problem));
        assert!(bench.engine.set_preferences(&preferences).is_err());
        assert_eq!(fs::read_to_string(bench.settings_path()).unwrap(), text);
    }
}

#[tokio::test]
async fn a_change_keeps_comments_line_ends_and_the_bom() {
    let bench = Bench::new(&[]).await;
    let text = "\u{feff}// 我的设置\r\n{\r\n  \"theme\": \"light\", // by day\r\n  \"maxSteps\": 50,\r\n}\r\n";
    fs::write(bench.settings_path(), text).unwrap();
    let mut preferences = bench.engine.preferences().unwrap();
    assert_eq!((preferences.theme, preferences.max_steps), (Theme::Light, 50));
    preferences.theme = Theme::Dark;
    bench.engine.set_preferences(&preferences).unwrap();
    assert_eq!(fs::read_to_string(bench.settings_path()).unwrap(), text.replace("light", "dark"));
    preferences.max_steps = 0;
    assert_eq!(bench.engine.set_preferences(&preferences).unwrap_err().code, ErrorCode::InvalidSettings);
    assert_eq!(bench.engine.preferences().unwrap().max_steps, 50);
}

#[cfg(unix)]
#[tokio::test]
async fn a_linked_settings_file_stays_a_link() {
    let bench = Bench::new(&[("../dotfiles/belay.json", "{}")]).await;
    std::os::unix::fs::symlink(bench.path("../dotfiles/belay.json"), bench.settings_path()).unwrap();
    bench.engine.select_model(&belay_engine::ModelChoice::new("anthropic", "some-model")).unwrap();
    assert!(bench.settings_path().is_symlink());
    assert_has(bench.read("../dotfiles/belay.json").unwrap(), "some-model");
}

#[tokio::test]
async fn a_workspaces_own_settings_are_inert_until_trusted_and_never_set_a_mode() {
    let mut bench = Bench::new(&[(".belay/settings.json", r#"{"permissions": {"allow": ["touch"]}}"#)]).await;
    bench.start(Mode::Ask, [command("touch m")]).await;
    bench.approval().await;
    bench.options.trust = true;
    bench.restart().await;
    bench.turn(Mode::Ask, [command("touch m")]).await;
    bench.write(".belay/settings.json", r#"{"defaultMode": "full"}"#);
    assert_has(bench.chat().send(Request::new("Go.")).await.unwrap_err().message, "defaultMode");
}

#[tokio::test]
async fn a_named_provider_carries_its_extra_body() {
    let mut bench = Bench::new(&[]).await;
    let account = json!({ "provider": "openai-compatible", "baseUrl": bench.model.url, "extraBody": { "top_k": 7 } });
    bench.settings(json!({ "providers": { "mine": account }, "model": { "account": "mine", "model": "saved" } }));
    (bench.options.provider, bench.options.model, bench.options.base_url) = (None, None, None);
    bench.restart().await;
    bench.turn(Mode::Ask, []).await;
    let request = bench.model.requests().remove(0);
    assert_eq!((&request["top_k"], &request["model"]), (&json!(7), &json!("saved")));
}

#[test]
fn a_key_given_for_one_provider_never_goes_to_another() {
    let mut options = Options::default();
    options.api_key = Some("key".into());
    options.set_provider("anthropic".into());
    options.set_provider("anthropic".into());
    assert_eq!(options.api_key.as_deref(), Some("key"));
    options.set_provider("openai".into());
    assert_eq!(options.api_key, None);
}

#[tokio::test]
async fn recent_workspaces_are_remembered_newest_first() {
    let mut bench = Bench::new(&[("a/x", ""), ("b/x", ""), ("gone/x", "")]).await;
    assert_eq!(bench.engine.shown().err().map(|error| error.code), Some(ErrorCode::NoWorkspace));
    for name in ["a", "b", "gone", "a"] {
        bench.engine.show(bench.path(name)).await.unwrap();
    }
    bench.restart().await;
    fs::remove_dir_all(bench.path("gone")).unwrap();
    assert_eq!(bench.engine.recent_workspaces().unwrap(), [bench.path("a"), bench.path("b")]);
}
