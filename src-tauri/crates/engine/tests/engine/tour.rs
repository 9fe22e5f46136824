//! The tour's script, through the real loop.

use belay_engine::{Answer, Choices, Mode, Scope, Span};
use serde_json::json;

use crate::bench::{Bench, assert_has};

async fn on_tour() -> Bench {
    let mut bench = Bench::new(&[]).await;
    bench.workspace = bench.engine.start_tour().await.unwrap();
    bench
}

#[tokio::test]
async fn the_tour_makes_real_changes_without_a_model_and_leaves_nothing() {
    let mut bench = on_tour().await;
    let files = |bench: &Bench| ["invoice.py", "old-prices.csv"].map(|path| bench.read(path));
    let before = files(&bench);
    bench.start(Mode::Ask, []).await;
    bench.answer(Answer::allow()).await;
    bench.answer(Answer::allow()).await;
    bench.done().await;
    let [invoice, prices] = files(&bench);
    assert_has(invoice.unwrap().lines().nth(6).unwrap(), "quantity");
    assert_eq!((prices, bench.codes()), (None, json!([null, null, null])));
    bench.turn(Mode::Ask, []).await;
    assert_has(bench.fields("text", "/text").to_string(), "needed.");
    bench.chat().undo(Span::Chat, Choices::default()).await.unwrap();
    assert_eq!(files(&bench), before);

    bench.start(Mode::Ask, []).await;
    bench.approval().await;
    bench.engine.end_tour().await.unwrap();
    let state = bench.engine.state().await.unwrap();
    assert!(state.workspace.is_none() && state.recent.is_empty() && !bench.workspace.path().exists());
    assert!(bench.model.requests().is_empty() && bench.engine.missing_workspaces().unwrap().is_empty());
    // The one left is that of the bench's own folder.
    assert_eq!(std::fs::read_dir(bench.folder.path().join("home/journal")).unwrap().count(), 1);
}

#[tokio::test]
async fn the_script_claims_nothing_after_a_denial() {
    let mut bench = on_tour().await;
    bench.start(Mode::Ask, []).await;
    bench.answer(Answer::deny(Some("Not now".into()))).await;
    bench.finish().await;
    assert_has(bench.fields("text", "/text").to_string(), "denied");
    assert!(bench.read("old-prices.csv").is_some() && !bench.read("invoice.py").unwrap().contains("quantity"));
}

#[tokio::test]
async fn the_tour_shares_no_rule_and_no_hook_with_other_folders() {
    let mut bench = on_tour().await;
    let hooks = json!({ "PreToolUse": [{ "hooks": [{ "command": "exit 2" }] }] });
    let settings = json!({ "permissions": { "allow": ["rm", { "edit": "**" }] }, "hooks": hooks });
    bench.settings(settings.clone());
    bench.start(Mode::Ask, []).await;
    for scope in [Scope::Workspace, Scope::Everywhere] {
        let mut always = Answer::allow();
        (always.remember, always.allow_read_only_commands) = (Some(scope), Some(true));
        bench.answer(always).await;
    }
    bench.done().await;
    assert_eq!(bench.codes(), json!([null, null, null]));
    assert_eq!(std::fs::read_to_string(bench.settings_path()).unwrap(), settings.to_string());
}
