//! Mentions, attachments and images.

use std::fs;
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_engine::{ErrorCode, Request};
use serde_json::json;

use crate::bench::{Bench, fields};
use crate::model::say;

const DOT: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

pub fn dot() -> Vec<u8> {
    BASE64_STANDARD.decode(DOT).unwrap()
}

#[tokio::test]
async fn a_few_letters_find_files_and_folders_but_no_hidden_one() {
    let names = ["billing/total.py", "tests/test_total.py", "private/total.txt", "build/total.o", "文档/说明.md"];
    let bench = Bench::new(&[(".belayignore", "private/\n"), (".gitignore", "build/\n")]).await;
    names.iter().for_each(|name| bench.write(name, ""));
    let paths = bench.workspace.paths().await.unwrap();
    for (query, wanted) in [
        ("total", &["billing/total.py", "tests/test_total.py"][..]),
        ("BLTOT", &["billing/total.py"]),
        ("bill", &["billing/", "billing/total.py"]),
        ("说明", &["文档/说明.md"]),
        ("private", &[]),
    ] {
        assert_eq!(paths.find(query, 10), wanted, "{query}");
    }
    assert_eq!(paths.find("", 2), ["tests/", "文档/"]);

    bench.write(".belayignore", "billing/\n");
    assert_eq!(paths.find("total", 10), ["tests/test_total.py"]);
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn mentions_in_50_000_files() {
    let bench = Bench::new(&[]).await;
    (0..50_000).for_each(|n| bench.write(&format!("packages/part{}/src/module_{n}.ts", n % 500), ""));
    let start = Instant::now();
    let paths = bench.workspace.paths().await.unwrap();
    println!("walk: {:?}", start.elapsed());
    for query in ["", "m", "mod", "p77mod4077"] {
        let start = Instant::now();
        assert!(!paths.find(query, 30).is_empty());
        println!("{query:?}: {:?}", start.elapsed());
    }
}

#[tokio::test]
async fn a_dropped_file_becomes_an_image_a_path_or_its_text() {
    let bench = Bench::new(&[("src/a.txt", "a"), (".belayignore", "private.png\n")]).await;
    let outside = |name: &str| bench.folder.path().join(name);
    for (path, bytes) in [
        (outside("dot.png"), dot()),
        (outside("cut.png"), dot()[..40].into()),
        (outside("notes.txt"), b"hello".into()),
        (outside("long.txt"), vec![b'a'; 200_001]),
        (bench.path("private.png"), dot()),
    ] {
        fs::write(path, bytes).unwrap();
    }
    for (path, pointer, wanted) in [
        (outside("dot.png"), "/url", format!("data:image/png;base64,{DOT}").as_str()),
        (outside("notes.txt"), "/text", "hello"),
        (bench.path("src/a.txt"), "/path", "src/a.txt"),
        (bench.path("src"), "/path", "src/"),
        (outside("cut.png"), "/failure/code", "unreadable_file"),
        (outside("long.txt"), "/failure/code", "outside_workspace"),
        (outside("gone"), "/failure/code", "file_not_found"),
        (bench.path("private.png"), "/failure/code", "ignored_path"),
    ] {
        let attached = json!(bench.workspace.attach(vec![path.clone()]).await.unwrap()[0]);
        assert_eq!(attached.pointer(pointer), Some(&json!(wanted)), "{path:?}: {attached}");
    }
}

#[tokio::test]
async fn an_image_reaches_the_model_and_outlasts_a_restart() {
    let mut bench = Bench::new(&[]).await;
    let mut request = Request::new("What is this?");
    request.images = vec![dot()];
    bench.send(request, [say("A dot.")]).await;
    bench.done().await;
    bench.restart().await;
    bench.send(Request::new("Sure?"), [say("Yes.")]).await;
    bench.done().await;

    let url = format!("data:image/png;base64,{DOT}");
    let sent: Vec<_> = bench.model.requests().iter().map(|request| request.to_string().matches(&url).count()).collect();
    assert_eq!(sent, [1, 1]);
    assert_eq!(fields(&bench.chat().transcript().await.unwrap().events, "user", "/images/0")[0], json!(url));
}

#[tokio::test]
async fn a_message_with_bad_images_is_refused_whole() {
    let bench = Bench::new(&[]).await;
    for (images, code) in
        [(vec![dot(), b"text".into()], ErrorCode::UnreadableFile), (vec![dot(); 21], ErrorCode::LimitReached)]
    {
        let mut request = Request::new("Look.");
        request.images = images;
        assert_eq!(bench.workspace.start_chat(request).await.err().unwrap().code, code);
    }
    assert!(bench.workspace.chats().unwrap().is_empty());
}
