//! Marking, finding, exporting, deleting and relinking chats.

use std::fs;

use belay_engine::{Answer, ChatStatus, Choices, ErrorCode, ExportFormat, Mode, Request, Scope, Span};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read, replace, say};

async fn talk(bench: &mut Bench, request: &str, reply: &str) {
    bench.send(Request::new(request), [say(reply)]).await;
    bench.done().await;
}

async fn found(bench: &Bench, query: &str) -> Vec<String> {
    bench.engine.search_chats(query).await.unwrap().into_iter().map(|hit| hit.chat.title).collect()
}

#[tokio::test]
async fn a_title_and_marks_outlast_a_restart() {
    let mut bench = Bench::new(&[]).await;
    talk(&mut bench, "Hello", "Hi.").await;
    assert_eq!(bench.engine.active_chats().unwrap(), []);
    bench.chat().rename("  发票\n totals ").unwrap();
    bench.chat().set_pinned(true).unwrap();
    bench.chat().set_unread(true).unwrap();
    for wrong in [" \n".into(), "长".repeat(201)] {
        assert_eq!(bench.chat().rename(&wrong).unwrap_err().code, ErrorCode::InvalidArguments);
    }
    bench.restart().await;
    let chats = bench.workspace.chats().unwrap();
    assert_eq!((&*chats[0].title, chats[0].pinned, chats[0].unread), ("发票 totals", true, true));
    assert_eq!(bench.engine.active_chats().unwrap(), chats);
}

#[tokio::test]
async fn search_finds_words_of_titles_and_messages_in_any_script() {
    let mut bench = Bench::new(&[]).await;
    talk(&mut bench, "One\n请修复发票的总额", "The ÉCLAIR costs 100% more.").await;
    bench.chat = None;
    talk(&mut bench, "Two", "A \"quoted\" snake_case costs less.").await;
    bench.chat().rename("Renamed").unwrap();
    let cases: [(&str, &[&str]); 11] = [
        ("发票", &["One"]),
        ("额", &["One"]),
        ("éclair 总额", &["One"]),
        ("COSTS", &["Renamed", "One"]),
        ("renamed less", &["Renamed"]),
        ("%", &["One"]),
        ("_", &["Renamed"]),
        ("\"quoted", &["Renamed"]),
        ("éclair less", &[]),
        ("turnId", &[]),
        (" ", &[]),
    ];
    for (query, titles) in cases {
        assert_eq!(found(&bench, query).await, titles, "{query}");
    }
    let hits = bench.engine.search_chats("more").await.unwrap();
    assert_eq!(hits[0].excerpt.as_deref(), Some("…costs 100% more."));
}

#[tokio::test]
async fn a_deleted_chat_comes_back_whole_until_it_is_erased() {
    let mut bench = Bench::new(&[]).await;
    let sub_task = call("new_task", json!({ "prompt": "Look for the xylophone" }));
    bench.start(Mode::Ask, [sub_task, say("No xylophone."), command("touch a"), say("A xylophone!")]).await;
    let approval = bench.approval().await;
    assert_eq!(
        bench.engine.active_chats().unwrap().iter().map(|chat| chat.status).collect::<Vec<_>>(),
        [ChatStatus::Waiting]
    );
    assert_eq!(bench.chat().set_deleted(true).unwrap_err().code, ErrorCode::ChatBusy);
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    let before = bench.chat().export(ExportFormat::Json).await.unwrap();

    bench.chat().set_deleted(true).unwrap();
    bench.restart().await;
    assert_eq!((bench.workspace.chats().unwrap().len(), found(&bench, "xylophone").await.len()), (0, 0));
    assert_eq!(bench.engine.deleted_chats().unwrap().len(), 1);
    bench.chat().set_deleted(false).unwrap();
    assert_eq!(found(&bench, "xylophone").await, ["Please do it."]);
    assert_eq!(bench.chat().export(ExportFormat::Json).await.unwrap(), before);

    let is_on_disk = || {
        let bytes =
            ["chats.db", "chats.db-wal"].map(|name| fs::read(bench.folder.path().join("home").join(name)).unwrap());
        String::from_utf8_lossy(&bytes.concat()).contains("xylophone")
    };
    assert!(is_on_disk());
    bench.chat().clone().erase().await.unwrap();
    assert!(!is_on_disk() && bench.engine.chat(bench.chat().id()).is_err());
}

#[tokio::test]
async fn an_export_holds_the_messages_and_fences_what_tools_got() {
    let mut bench = Bench::new(&[]).await;
    let write = call("write_file", json!({ "path": "a.md", "content": "```" }));
    bench.turn(Mode::Full, [write, command("echo out$((6*7))"), read("gone"), say("完成。")]).await;
    let markdown = bench.chat().export(ExportFormat::Markdown).await.unwrap();
    assert_has(&markdown, "# Please do it.\n\n## You\n\nPlease do it.\n\n## Belay\n\n````\nwrite_file {");
    assert_has(&markdown, "\n```\nout42\n```\n");
    assert_has(&markdown, "\n> gone");
    assert!(markdown.ends_with("\n完成。\n"));
    let exported: Value = serde_json::from_str(&bench.chat().export(ExportFormat::Json).await.unwrap()).unwrap();
    assert_eq!(exported["events"], json!(bench.chat().transcript().await.unwrap().events));
}

#[tokio::test]
async fn a_moved_folders_chats_journal_and_rules_follow_it() {
    for works_there_first in [false, true] {
        let mut bench = Bench::new(&[("a.txt", "one\n"), ("b.txt", "kept\n")]).await;
        bench.start(Mode::Edit, [read("a.txt"), replace("a.txt", "one", "two"), command("touch made")]).await;
        let mut answer = Answer::allow();
        answer.remember = Some(Scope::Workspace);
        bench.answer(answer).await;
        bench.done().await;
        bench.turn(Mode::Full, [command("rm b.txt")]).await;
        bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap();
        let (id, rules) = (bench.chat().id().to_owned(), bench.workspace.rules(None).unwrap());
        let (old, new) = (bench.workspace.path().to_owned(), bench.workspace.path().with_file_name("moved"));
        assert_eq!(bench.workspace.relink(&old).await.unwrap_err().code, ErrorCode::InvalidArguments);

        fs::rename(&old, &new).unwrap();
        assert_eq!(bench.engine.missing_workspaces().unwrap()[0].name, "work");
        assert_eq!(found(&bench, "please").await.len(), 1);
        (bench.workspace, bench.chat) = (bench.engine.workspace(&new).await.unwrap(), None);
        if works_there_first {
            bench.turn(Mode::Full, [command("echo new > c.txt")]).await;
        }
        bench.workspace.relink(&old).await.unwrap();
        assert_eq!(bench.engine.missing_workspaces().unwrap(), []);
        assert_eq!((rules.len(), bench.workspace.rules(None).unwrap()), (1, rules));
        assert_eq!(fs::read_dir(bench.folder.path().join("home/journal")).unwrap().count(), 1);
        if works_there_first {
            assert_eq!(bench.chat().undo(Span::Chat, Choices::default()).await.unwrap().deleted, ["c.txt"]);
        }

        bench.chat = Some(bench.engine.chat(&id).unwrap());
        bench.chat().redo(Choices::default()).await.unwrap();
        assert_eq!(bench.read("b.txt"), None);
        bench.chat().undo(Span::Chat, Choices::default()).await.unwrap();
        assert_eq!(
            ["a.txt", "b.txt", "made"].map(|path| bench.read(path)),
            [Some("one\n".into()), Some("kept\n".into()), None]
        );
        bench.restart().await;
        bench.turn(Mode::Ask, [command("touch made")]).await;
        assert_has(&bench.model.said("system")[0], &format!("Workspace: {}\n", new.display()));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_title_is_cut_after_a_word_and_by_letters() {
    let bench = Bench::new(&[]).await;
    let cases = [
        ("rounding ".repeat(20), ["rounding"; 8].join(" ") + "…"),
        ("改 ".to_owned() + &"字".repeat(99), format!("改 {}…", "字".repeat(78))),
    ];
    for (message, title) in cases {
        let chat = bench.workspace.start_chat(belay_engine::Request::new(message)).await.unwrap();
        let listed = bench.workspace.chats().unwrap().into_iter().find(|listed| listed.id == chat.id());
        assert_eq!(listed.unwrap().title, title);
    }
}
