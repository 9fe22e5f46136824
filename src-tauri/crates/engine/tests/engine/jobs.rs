//! Jobs that outlast their turn, and the network that a chat's commands share.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};

use belay_engine::{Answer, Mode, Scope};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{Step, call, command, say};
use crate::web::server::confined_browser;

fn in_background(line: &str) -> Step {
    call("execute_command", json!({ "command": line, "background": true }))
}

fn serve() -> [Step; 2] {
    let wait = json!({ "id": "1", "action": "wait", "until": "Serving HTTP" });
    [in_background("python3 -u -m http.server 7742 --bind 127.0.0.1"), call("manage_job", wait)]
}

#[tokio::test(flavor = "multi_thread")]
async fn a_jobs_end_wakes_the_model_and_is_known_after_a_restart() {
    let mut bench = Bench::new(&[]).await;
    let build = in_background("until [ -e go ]; do sleep 0.05; done; exit 3");
    bench.turn(Mode::Auto, [build, say("I will report."), say("It failed.")]).await;
    bench.write("go", "");
    bench.done().await;
    assert_has(bench.model.said("user").pop().unwrap(), "status 3");
    assert_eq!((bench.fields("woken", "/type"), bench.fields("user", "/turn")), (json!(["woken"]), json!([1])));
    bench.restart().await;
    assert_eq!(json!(bench.chat().jobs().await.unwrap())[0]["ending"], json!({ "type": "exited", "code": 3 }));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_chats_server_is_reached_by_its_browser_and_on_request_by_the_user_but_by_no_other_chat() {
    let mut bench = Bench::new(&[("index.html", "<h1>Served</h1>")]).await;
    let browser = confined_browser(bench.folder.path());
    // Here it is Belay's own proxy that confines it.
    std::fs::write(&browser, std::fs::read_to_string(&browser).unwrap().replace("--no-proxy-server", "")).unwrap();
    bench.settings(json!({ "web": { "browser": browser } }));
    let open = call("browser_action", json!({ "action": "open", "url": "http://localhost:7742/" }));
    let evaluate = call("browser_action", json!({ "action": "evaluate", "text": "location.port" }));
    bench.turn(Mode::Auto, serve().into_iter().chain([open, evaluate])).await;
    assert_has(&bench.model.said("tool")[3], "\"7742\"");
    assert_has(&bench.model.said("tool")[2], "Served");
    assert_eq!(bench.workspace.jobs()[0].ports, [7742]);

    let url = bench.workspace.open_job_port("1", 7742).await.unwrap();
    let mut user = std::net::TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    user.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    let mut page = String::new();
    user.read_to_string(&mut page).unwrap();
    assert_has(page, "Served");

    bench.chat = None;
    bench.turn(Mode::Auto, [command("curl -sS http://localhost:7742/")]).await;
    assert_has(&bench.model.said("tool")[0], "Exit status 7");
    bench.engine.shut_down().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_denied_host_asks_once_and_the_model_gets_the_reason() {
    let mut bench = Bench::new(&[]).await;
    let line = "curl -fs https://packages.test/a; curl -fs https://packages.test/b";
    bench.start(Mode::Auto, [command(line)]).await;
    let asked = json!(bench.answer(Answer::deny(Some("Use the mirror.".into()))).await);
    bench.done().await;
    assert_eq!(
        (&asked["subject"]["command"], &asked["proposedRules"]),
        (&json!(line), &json!([{ "host": "packages.test" }]))
    );
    assert_has(&bench.model.said("tool")[0], "Use the mirror.");
}

#[tokio::test(flavor = "multi_thread")]
async fn always_gives_a_level_only_to_the_part_that_needs_it() {
    let mut bench = Bench::new(&[("test.sh", "true")]).await;
    bench.start(Mode::Ask, [command("git checkout main && bash test.sh && git log | cut -c1-9")]).await;
    let mut always = Answer::allow();
    always.remember = Some(Scope::Everywhere);
    bench.answer(always).await;
    bench.done().await;
    let settings: serde_json::Value = serde_json::from_slice(&std::fs::read(bench.settings_path()).unwrap()).unwrap();
    assert_eq!(
        settings["permissions"]["allow"],
        json!([{ "command": "git checkout", "access": "git" }, "bash test.sh"])
    );
}
