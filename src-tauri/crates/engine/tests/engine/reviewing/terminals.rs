use std::time::Duration;

use belay_engine::{Mode, Span, Workspace};

use crate::bench::Bench;
use crate::model::command;

/// All output from its start, once it has `part`.
async fn screen(workspace: &Workspace, id: &str, part: &str) -> String {
    let (mut text, mut from) = (String::new(), 0);
    let read = async {
        while !text.contains(part) {
            let output = workspace.read_terminal(id, from).await.unwrap();
            text += &String::from_utf8_lossy(&output.bytes);
            from = output.next;
        }
    };
    assert!(tokio::time::timeout(Duration::from_secs(60), read).await.is_ok(), "{text}");
    text
}

#[tokio::test]
async fn a_terminal_has_its_size_and_folder_and_keeps_the_end_of_a_flood() {
    let bench = Bench::new(&[("marker", "")]).await;
    let (workspace, id) = (&bench.workspace, bench.workspace.open_terminal(80, 24).unwrap().id);
    let keys = |line: &str| workspace.write_terminal(&id, format!("unset HISTFILE; {line}\n").into()).unwrap();
    workspace.resize_terminal(&id, 99, 33).unwrap();
    keys("echo $(stty size) $(ls)");
    screen(workspace, &id, "33 99 marker").await;
    keys("head -c 3000000 /dev/zero; echo $((6 * 7))th; exit 3");
    screen(workspace, &id, "42th").await;
    assert!(screen(workspace, &id, "42th").await.len() <= 1_000_000);
    while workspace.read_terminal(&id, u64::MAX).await.unwrap().exit_code != Some(3) {}
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn closing_a_terminal_ends_what_it_left_running() {
    let bench = Bench::new(&[]).await;
    let id = bench.workspace.open_terminal(80, 24).unwrap().id;
    let line = "unset HISTFILE; setsid sh -c 'echo $$ > pid; echo $((6 * 7))th; exec sleep 600' &\n";
    bench.workspace.write_terminal(&id, line.into()).unwrap();
    screen(&bench.workspace, &id, "42th").await;
    let status = format!("/proc/{}/status", bench.read("pid").unwrap().trim());
    let is_alive = || std::fs::read_to_string(&status).is_ok_and(|status| !status.contains("(zombie)"));
    assert!(is_alive());
    bench.workspace.close_terminal(&id).await;
    let gone = async {
        while is_alive() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), gone).await.unwrap();
}

#[tokio::test]
async fn what_is_typed_while_a_command_runs_is_not_taken_for_that_commands_work() {
    let mut bench = Bench::new(&[]).await;
    let id = bench.workspace.open_terminal(80, 24).unwrap().id;
    bench.start(Mode::Full, [command("python3 -c 'print(42)'; until [ -e mine ]; do sleep 0.05; done")]).await;
    bench.output("42").await;
    bench.workspace.write_terminal(&id, "unset HISTFILE; touch mine\r".into()).unwrap();
    bench.done().await;
    assert!(bench.chat().changes(Span::Chat).await.unwrap().files[0].uncertain);
}
