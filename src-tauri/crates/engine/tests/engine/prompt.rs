//! The system prompt, the user's instructions, and memory.

use std::fs;

use belay_engine::{Answer, Mode, Request};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read, replace, say};

fn crowded() -> Vec<(String, &'static str)> {
    (0..300).map(|number| (format!("folder-{}/file-{number}.rs", number % 20), "")).collect()
}

async fn first_request(model: &str, window: Option<u64>) -> Value {
    let mut bench = Bench::new(&[]).await.with(|it| (it.model, it.context_window) = (Some(model.into()), window)).await;
    crowded().iter().for_each(|(path, text)| bench.write(path, text));
    bench.turn(Mode::Ask, []).await;
    bench.model.requests().remove(0)
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "the snapshots describe the shell and the sandbox of Linux")]
async fn each_family_gets_its_own_prompt_and_tools() {
    for (name, model, window) in
        [("default", "unknown", None), ("gpt", "gpt-5.6", None), ("small", "gpt-oss", Some(16_000))]
    {
        let request = first_request(model, window).await;
        let (fixed, _) = request["messages"][0]["content"].as_str().unwrap().split_once("# Environment").unwrap();
        let tools = request["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]).map(|tool| {
            let [name, description] = ["name", "description"].map(|key| tool[key].as_str().unwrap());
            // The default's snapshot has the same texts.
            if model == "gpt-5.6" {
                format!("## {name}\n")
            } else {
                format!("## {name}\n{description}\n{}\n\n", tool["parameters"])
            }
        });
        insta::assert_snapshot!(name, format!("{fixed}{}", tools.collect::<String>()));
        assert!(request.to_string().len() <= 13_000, "{} bytes", request.to_string().len());
    }
}

#[tokio::test]
async fn a_small_window_spends_at_most_a_fifth_on_prompt_and_tools() {
    for window in [4_096, 8_192, 16_384] {
        let bytes = first_request("tiny", Some(window)).await.to_string().len() as u64;
        assert!(bytes / 4 <= window / 5, "{bytes} bytes in {window} tokens");
    }
}

#[tokio::test]
async fn the_environment_names_the_branch_and_outlines_what_may_be_seen() {
    let files = [
        (".git/HEAD", "ref: refs/heads/fix/cents\n"),
        ("src/a.rs", ""),
        (".belayignore", "private\n"),
        ("private/a", ""),
    ];
    let mut bench = Bench::new(&files).await;
    bench.turn(Mode::Ask, []).await;
    let system = bench.model.said("system").remove(0);
    for part in
        [bench.workspace.path().to_str().unwrap(), "branch: fix/cents", "Contents: src/, .belayignore, src/a.rs\n"]
    {
        assert_has(&system, part);
    }
    assert_eq!(bench.fields("usage", "/contextWindow"), json!([128_000]));
}

#[tokio::test]
async fn instructions_load_from_the_home_and_down_from_the_repositorys_root() {
    let files = [
        ("../.git/HEAD", ""),
        ("../CLAUDE.md", "\u{feff}Rule two.\r\n"),
        ("AGENTS.md", "Rule three."),
        ("GEMINI.md", "Rule four."),
    ];
    let mut bench = Bench::new(&files).await;
    bench.write("../home/AGENTS.md", "Rule one.");
    bench.turn(Mode::Ask, []).await;
    let system = bench.model.said("system").remove(0);
    let rules: Vec<_> = system.lines().filter(|line| line.contains("Rule ")).collect();
    assert_eq!(rules, ["Rule one.", "Rule two.", "Rule three.", "Rule four."]);
    assert_eq!(bench.fields("instructions", "/path")[2], "AGENTS.md");
}

#[cfg(unix)]
#[tokio::test]
async fn an_instruction_file_cannot_be_a_link_to_a_secret_or_to_the_outside() {
    let mut bench = Bench::new(&[(".env", "hush"), ("../outside.md", "hush"), (".clinerules/a.md", "Rule one.")]).await;
    std::os::unix::fs::symlink(".env", bench.path("AGENTS.md")).unwrap();
    std::os::unix::fs::symlink("../outside.md", bench.path("CLAUDE.md")).unwrap();
    bench.turn(Mode::Ask, []).await;
    let system = bench.model.said("system").remove(0);
    assert_eq!((system.contains("hush"), system.contains("Rule one.")), (false, true));
}

#[tokio::test]
async fn each_request_extends_the_last_across_a_mode_change_new_instructions_and_a_restart() {
    let mut bench =
        Bench::new(&[("sub/deep/a.txt", "one\n"), ("sub/AGENTS.md", "Nested rule."), ("other/AGENTS.md", "Unused.")])
            .await;
    bench.turn(Mode::Plan, [read("sub/deep/a.txt"), say("Change one to two.")]).await;
    bench.write("AGENTS.md", "Late rule.");
    bench.restart().await;
    bench.turn(Mode::Full, [replace("sub/deep/a.txt", "one", "two"), command("cat sub/deep/a.txt")]).await;
    let told = bench.model.said("user").concat();
    assert_eq!(
        ["Plan mode is over", "Nested rule.", "Late rule.", "Unused."].map(|part| told.matches(part).count()),
        [1, 1, 1, 0]
    );
    assert_eq!(bench.fields("instructions", "/path"), json!(["sub/AGENTS.md", "AGENTS.md"]));
    let requests = bench.model.requests();
    assert_eq!(requests.len(), 5);
    for pair in requests.windows(2) {
        let [old, new] = [0, 1].map(|at| pair[at]["messages"].as_array().unwrap());
        assert!(new.starts_with(old) && new.len() > old.len(), "{old:#?}\n{new:#?}");
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
    }
}

#[tokio::test]
async fn a_memory_is_an_edit_to_the_instructions_in_use() {
    let remember = || [call("save_memory", json!({ "fact": "Use\ntabs." }))];
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, remember()).await;
    assert_eq!(json!(bench.answer(Answer::allow()).await.subject)["diffs"][0]["path"], "AGENTS.md");
    bench.done().await;
    assert_eq!(bench.read("AGENTS.md").unwrap(), "- Use tabs.\n");

    fs::remove_file(bench.path("AGENTS.md")).unwrap();
    bench.write("CLAUDE.md", "# Rules\r\n- Be kind.");
    bench.turn(Mode::Plan, remember()).await;
    bench.turn(Mode::Edit, remember()).await;
    assert_eq!(
        (bench.read("CLAUDE.md").unwrap(), bench.read("AGENTS.md")),
        ("# Rules\r\n- Be kind.\r\n- Use tabs.\r\n".into(), None)
    );
}

#[tokio::test]
async fn init_asks_for_an_agents_file() {
    let mut bench = Bench::new(&[]).await;
    bench.send(Request::new("/init in German"), []).await;
    bench.done().await;
    assert_eq!(bench.fields("user", "/text"), json!(["/init in German"]));
    ["Write `AGENTS.md`", "in German"].iter().for_each(|part| assert_has(&bench.model.said("user")[0], part));
}
