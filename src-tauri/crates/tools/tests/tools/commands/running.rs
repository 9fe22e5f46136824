use std::fs;

use belay_base::ErrorCode;
use belay_shell::{Access, Ending};
use belay_tools::Registry;
use serde_json::json;

use super::{Desk, HOLD, LEVELS, until};

#[tokio::test]
async fn output_and_errors_keep_their_order_and_the_status_follows() {
    for desk in LEVELS.map(Desk::new) {
        let ran = desk.run("echo out; echo err >&2; echo more; exit 3").await;
        assert_eq!((&*ran.text, ran.is_error, ran.run.job_id), ("out\nerr\nmore\n[Exit status 3]", true, None));
        assert_eq!(desk.run("true").await.text, "[Exit status 0]");
        assert_eq!(desk.run("kill -9 $$").await.run.ending, Ending::Exited { code: 137 });
        assert_eq!(desk.run("-x").await.run.ending, Ending::Exited { code: 127 });
    }
}

#[tokio::test]
async fn nothing_waits_for_input_a_pager_or_an_editor() {
    let desk = Desk::new(Access::Full);
    let settings = ["user.name A", "user.email a@example.com", "core.pager 'sleep 99'", "core.editor 'sleep 99;:'"];
    let settings = settings.map(|setting| format!("git config {setting}")).join("; ");
    assert!(
        !desk.run(&format!("git init; {settings}; git commit --allow-empty -m one; touch a; git add a")).await.is_error
    );
    for (line, code) in
        [("cat", 0), ("read x", 1), ("read x </dev/tty", 1), ("git --paginate log", 0), ("git commit", 1)]
    {
        assert_eq!(desk.run(line).await.run.ending, Ending::Exited { code }, "{line}");
    }
}

#[tokio::test]
async fn the_window_gets_colours_and_the_model_plain_text() {
    let desk = Desk::new(Access::Default);
    let ran = desk.run(r"printf '\e[31mred\e[0m\ta\r\n10%%\r99%%\r\e[Kdone\n\e]8;;http://x\e\\link\e]8;;\e\\\n'").await;
    assert_eq!(ran.text, "red\ta\ndone\nlink\n[Exit status 0]");
    assert!(ran.run.output.starts_with("\x1b[31mred"));
    assert_eq!(*desk.shown.lock(), ran.run.output);
}

#[tokio::test]
async fn output_streams_without_splitting_a_character() {
    let desk = Desk::new(Access::Default);
    let release = async {
        until(|| *desk.shown.lock() == "a").await;
        fs::write(desk.path("go"), "").unwrap();
    };
    tokio::join!(desk.run(r"printf 'a\xe4\xb8'; until [ -e go ]; do sleep 0.02; done; printf '\xad'"), release);
    assert_eq!(*desk.shown.lock(), "a中");
}

#[tokio::test]
async fn output_in_a_legacy_encoding_is_decoded() {
    let ran = Desk::new(Access::Default).run("echo '错误：找不到指定的文件，请检查路径' | iconv -f utf-8 -t gbk").await;
    assert!(ran.text.starts_with("错误：找不到指定的文件"), "{}", ran.text);
}

fn spill(text: &str) -> &str {
    text.split_once(" in /").map(|(before, _)| text.split_at(before.len() + 4).1).unwrap().split_once(']').unwrap().0
}

#[tokio::test]
async fn a_flood_gives_its_head_and_tail_and_a_capped_file() {
    let desk = Desk::new(Access::Default);
    let ran = desk.execute(json!({ "command": "seq 100000000", "timeout_seconds": 600 })).await;
    assert!(ran.text.starts_with("1\n2\n") && ran.text.ends_with("\n99999999\n100000000\n[Exit status 0]"));
    assert!((45_000..=50_000).contains(&ran.text.len()) && ran.text.contains("888888898 bytes"));
    assert_eq!(fs::metadata(spill(&ran.text)).unwrap().len(), 20_000_000);
    assert!(ran.run.output.len() < 17_000);
    assert_eq!(desk.run(&format!("sed -n 70000p {}", spill(&ran.text))).await.text, "70000\n[Exit status 0]");
}

#[tokio::test]
async fn a_small_window_gets_less_and_the_file_has_everything() {
    let mut desk = Desk::new(Access::Default);
    desk.context.max_result_bytes = 2_000;
    for count in [600, 50_000, 200_000] {
        let ran = desk.run(&format!("printf '中%.0s' $(seq {count})")).await;
        assert!(
            ran.text.len() <= 2_000 && ran.text.starts_with('中') && ran.text.ends_with("中\n[Exit status 0]"),
            "{ran:?}"
        );
        assert!(ran.text.chars().all(|next| next == '中' || next.is_ascii()));
        assert_eq!(fs::read_to_string(spill(&ran.text)).unwrap(), "中".repeat(count));
    }
}

#[tokio::test]
async fn a_limit_ends_the_command_and_keeps_its_output() {
    for desk in LEVELS.map(Desk::new) {
        let ran = desk.execute(json!({ "command": format!("{HOLD} echo part; sleep 99"), "timeout_seconds": 3 })).await;
        assert_eq!((&*ran.text, ran.is_error), ("part\n[Stopped at its limit of 3 s]", true));
        assert!(!desk.is_held());
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has `setsid`, and follows a process that leaves its group")]
async fn stop_asks_first_then_kills_also_what_left_the_group() {
    let line = "setsid sh -c 'trap \"\" TERM; touch a; sleep 99' & timeout 99 env -i sh -c '>b; sleep 99' & \
        trap 'echo cleaned; exit' TERM; touch c; sleep 99 & wait";
    for desk in LEVELS.map(Desk::new) {
        let stop = async {
            until(|| ["a", "b", "c"].iter().all(|name| desk.path(name).exists())).await;
            desk.cancel.cancel();
        };
        let line = format!("{HOLD} {line}");
        let (ran, ()) = tokio::join!(desk.run(&line), stop);
        assert_eq!((ran.run.ending, ran.run.job_id), (Ending::Stopped, None));
        assert!(ran.text.contains("cleaned"), "{}", ran.text);
        assert!(!desk.is_held());
    }
}

#[tokio::test]
async fn a_call_that_is_dropped_takes_its_command_along() {
    let (desk, line) = (Desk::new(Access::Full), format!("{HOLD} touch started; sleep 99"));
    tokio::select! {
        ran = desk.run(&line) => panic!("{ran:?}"),
        () = until(|| desk.path("started").exists()) => {}
    }
    until(|| !desk.is_held()).await;
}

#[tokio::test]
async fn the_temp_folder_is_private_and_lasts_between_commands() {
    let (desk, other) = (Desk::new(Access::Default), Desk::new(Access::Default));
    assert!(!desk.run("echo kept > $TMPDIR/belay-note").await.is_error);
    assert_eq!(desk.run("cat $TMPDIR/belay-note").await.text, "kept\n[Exit status 0]");
    assert!(other.run("cat $TMPDIR/belay-note").await.is_error);
    assert!(!std::env::temp_dir().join("belay-note").exists());
}

#[tokio::test]
async fn only_a_failure_that_looks_like_the_sandboxs_offers_more_access() {
    let desk = Desk::new(Access::Default);
    fs::create_dir(desk.path(".git")).unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo >/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    for (line, more) in [("touch .git/a", Some(Access::Full)), (&connect, Some(Access::Network)), ("ls missing", None)]
    {
        let ran = desk.run(line).await;
        assert_eq!((ran.run.more_access, ran.text.contains("sandbox")), (more, more.is_some()), "{}", ran.text);
    }
}

#[tokio::test]
async fn wrong_arguments_are_refused_before_anything_runs() {
    let desk = Desk::new(Access::Default);
    let cases = [
        (json!({ "command": " " }), ErrorCode::InvalidArguments),
        (json!({ "command": "a\0b" }), ErrorCode::InvalidArguments),
        (json!({ "command": "ls", "access": "root" }), ErrorCode::InvalidArguments),
        (json!({ "command": "ls", "timeout_seconds": u64::MAX }), ErrorCode::InvalidArguments),
        (json!({ "command": "ls", "cwd": ".." }), ErrorCode::OutsideWorkspace),
        (json!({ "command": "ls", "cwd": "missing" }), ErrorCode::FileNotFound),
    ];
    for (arguments, code) in cases {
        assert_eq!(desk.call("execute_command", arguments.clone()).await.unwrap_err().code, code, "{arguments}");
    }
}

#[test]
fn both_specs_fit_in_1800_bytes() {
    let specs = Registry::built_in()
        .specs()
        .into_iter()
        .filter(|spec| ["execute_command", "manage_job"].contains(&&*spec.name));
    let sizes: Vec<_> =
        specs.map(|spec| json!([spec.name, spec.description, spec.parameters]).to_string().len()).collect();
    assert!(sizes.len() == 2 && sizes.iter().sum::<usize>() <= 1_800, "{sizes:?}");
}
