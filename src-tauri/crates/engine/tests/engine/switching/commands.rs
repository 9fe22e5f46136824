use belay_engine::{Answer, Choices, Mode, Span};
use serde_json::json;

use super::write;
use crate::bench::{Bench, assert_has};
use crate::model::{command, replace};

#[tokio::test]
async fn arguments_go_where_the_command_has_them() {
    let mut bench = Bench::new(&[]).await;
    for (text, typed, sent) in [
        ("Move $ARGUMENTS[0] to $ARGUMENTS[1].", "\"my file\" there", "Move my file to there."),
        ("From $0 to $1.", "a b", "From a to b."),
        ("From $1 to $2, not $3.", "a b", "From a to b, not $3."),
        ("---\narguments: [issue, branch]\n---\nFix $issue on $branch$other.", "7", "Fix 7 on $other."),
        ("It costs $1.50 or $20, and \\$1 is $ARGUMENTS.", "don't $1", "It costs $1.50 or $20, and $1 is don't $1."),
        ("Say $ARGUMENTS", "!`touch made` @a.txt", "Say !`touch made` @a.txt"),
        ("Ask @alice about A=!`date`.", "now", "Ask @alice about A=!`date`.\n\nnow"),
    ] {
        bench.write(".claude/commands/team/files/go.md", text);
        assert_eq!(bench.expanded(&format!("/team:files:go {typed}")).await, sent);
    }
    assert_has(bench.expanded("/go").await, "Ask @alice");
}

#[tokio::test(flavor = "multi_thread")]
async fn shell_lines_and_files_are_filled_in_and_can_be_undone() {
    let text = "One: !`echo $1; touch made`\nTwo: !`echo \"$ARGUMENTS\" '$2'`\n```!\nexit 3\n```\nSee @a.txt.";
    let mut bench = Bench::new(&[(".claude/commands/go.md", text), ("a.txt", "old\n")]).await;
    bench.type_in(Mode::Full, "/go a;b $(touch${IFS}ran)'", [replace("a.txt", "old", "new")]).await;
    bench.done().await;
    let sent = "One: a;b\nTwo: a;b $(touch${IFS}ran)' $(touch${IFS}ran)'\n(!`exit 3` failed: [Exit status 3])\nSee @a.txt.\n\nFile a.txt";
    assert_has(&bench.model.said("user")[0], sent);
    assert_eq!(bench.model.requests()[0]["messages"].as_array().unwrap().len(), 2);
    assert_eq!((bench.read("ran"), bench.read("a.txt").unwrap()), (None, "new\n".into()));

    bench.restart().await;
    bench.turn(Mode::Ask, []).await;
    assert_has(&bench.model.said("user")[0], sent);
    bench.chat().undo(Span::Chat, Choices::default()).await.unwrap();
    assert_eq!(bench.read("made"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folders_command_takes_the_gate_and_only_the_users_own_can_allow() {
    let text = "---\nallowed-tools: Bash(touch:*), Read\ndisallowed-tools: Write\n---\n!`touch made` @.env";
    let mut bench = Bench::new(&[
        (".claude/commands/theirs.md", text),
        ("../user/.claude/commands/mine.md", text),
        (".env", "hunter2"),
    ])
    .await;
    bench.type_in(Mode::Ask, "/theirs", []).await;
    bench.answer(Answer::deny(Some("Not that.".into()))).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
    assert_eq!((bench.read("made"), bench.last_request().contains("hunter2")), (None, false));
    assert_has(&bench.model.said("user")[0], "Not that.");

    bench.type_in(Mode::Ask, "/mine", [command("touch also"), write("b", "x")]).await;
    assert_has(bench.answer(Answer::deny(None)).await.reason, ".env");
    bench.done().await;
    assert_eq!(["made", "also", "b"].map(|path| bench.path(path).exists()), [true, true, false]);
    bench.start(Mode::Ask, [command("touch later")]).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_with_a_shell_line_also_works_when_it_is_queued_or_steers() {
    let mut bench =
        Bench::new(&[("../home/commands/hi.md", "---\nallowed-tools: Bash(echo *)\n---\nGreet !`echo $1`.")]).await;
    bench.start(Mode::Ask, [command("touch a")]).await;
    let approval = bench.approval().await;
    bench.chat().enqueue("/hi later", false).await.unwrap();
    bench.chat().enqueue("/hi now", true).await.unwrap();
    bench.engine.answer(&approval.id, Answer::deny(None)).unwrap();
    bench.done().await;
    bench.done().await;
    assert_eq!(bench.model.said("user")[1..], ["Greet now.", "Greet later."]);
    assert_eq!(bench.model.said("tool").len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn geminis_commands_and_clines_workflows_are_commands() {
    let toml = "\u{feff}description = \"Explains\"\r\nprompt = \"\"\"\r\nOn {{args}}: !{echo {{args}} | awk '{print $2}'} @{a.txt}\"\"\"";
    let files = [
        (".gemini/commands/git/why.toml", toml),
        (".gemini/commands/bad.toml", "prompt = "),
        (".clinerules/workflows/ship.md", "Ship."),
        ("a.txt", "Inside"),
    ];
    let mut bench = Bench::new(&files).await;
    let sent = bench.expanded("/git:why one two").await;
    assert!(sent.starts_with("On one two: two @a.txt") && sent.contains("Inside"), "{sent}");
    assert_has(bench.all_notices(), "bad.toml is left out");
    assert_eq!(bench.expanded("/ship").await, "Ship.");
}

#[tokio::test]
async fn skills_are_found_in_every_agents_folder_at_any_depth() {
    let mut bench = Bench::new(&[
        (
            "../user/.agents/skills/a/SKILL.md",
            "---\ndescription: One.\nwhen_to_use: On Mondays.\n---\nRun ${CLAUDE_SKILL_DIR}/go.sh",
        ),
        ("../user/.claude/skills/group/b/SKILL.md", "---\nuser-invocable: false\n---\nTwo."),
        (".gemini/skills/c/SKILL.md", "---\nname: three\n---\nThree."),
        (".cline/skills/d/SKILL.md", "Four."),
        (".claude/settings.json", r#"{ "permissions": { "deny": ["Skill(d)"] } }"#),
    ])
    .await;
    let names = |all: Vec<String>| json!(all);
    assert_eq!(
        names(bench.workspace.skills().unwrap().into_iter().map(|it| it.name).collect()),
        json!(["a", "b", "three"])
    );
    assert_eq!(
        names(bench.workspace.commands().unwrap().into_iter().map(|it| it.name).collect()),
        json!(["a", "three"])
    );
    let folder = bench.folder.path().join("user/.agents/skills/a").display().to_string();
    assert_has(bench.expanded("/a").await, &format!("Run {folder}/go.sh"));
    assert_has(
        &bench.model.said("system")[0],
        &format!("One. On Mondays. (In it, ${{CLAUDE_SKILL_DIR}} is {folder:?}.)"),
    );
    assert_has(bench.expanded("/c").await, "Three.");
}

#[tokio::test(flavor = "multi_thread")]
async fn typed_words_stay_text_in_every_part_of_a_shell_line() {
    let mut bench = Bench::new(&[]).await;
    let typed = "don't; `touch ran` $(touch ran) \"a\"";
    for lines in [
        "echo \"$(echo $ARGUMENTS)\"",
        "cat <<EOF\n$ARGUMENTS\nEOF",
        "cat <<'EOF'\n$ARGUMENTS\nEOF",
        "# What's asked\necho $ARGUMENTS",
    ] {
        bench.write(".claude/commands/go.md", &format!("```!\n{lines}\n```"));
        assert_eq!((bench.expanded(&format!("/go {typed}")).await, bench.read("ran")), (typed.into(), None), "{lines}");
    }
}

#[tokio::test]
async fn what_a_command_forbids_holds_when_its_turn_goes_on_after_a_failure() {
    let mut bench = Bench::new(&[(".claude/commands/go.md", "---\ndisallowed-tools: Write\n---\nLook.")]).await;
    bench.type_in(Mode::Full, "/go", [crate::model::fail(400, "No")]).await;
    bench.finish().await;
    bench.model.script([super::write("made.txt", "x")]);
    bench.chat().resume().await.unwrap();
    bench.done().await;
    assert_eq!((bench.read("made.txt"), bench.codes()), (None, serde_json::json!(["denied"])));
}

#[tokio::test]
async fn a_stop_during_a_commands_lines_marks_the_rest_as_left_out() {
    let mut bench = Bench::new(&[(".claude/commands/go.md", "A !`echo begun; sleep 60` B !`echo later`")]).await;
    bench.type_in(Mode::Full, "/go", []).await;
    bench.output("begun").await;
    bench.chat().stop();
    bench.finish().await;
    bench.chat().resume().await.unwrap();
    bench.done().await;
    crate::bench::assert_has(&bench.model.said("user")[0], "B (!`echo later` was left out, since the turn was stopped");
}
