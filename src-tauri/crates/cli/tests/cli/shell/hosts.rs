//! The way out of the sandbox, tried on a network that the test makes.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use super::{belay, results, write};
use crate::model::command;
use crate::place::{Place, Ran};

const INSIDE: &str = "BELAY_TEST_TWO_MACHINES";
const NAMESPACES: [&str; 6] = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];

/// False in the outer run of a test, which has by then run itself again between two machines, and passed there.
fn is_between_two_machines() -> bool {
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let folder = tempfile::tempdir().unwrap();
    for machine in ["near", "far"] {
        fs::create_dir(folder.path().join(machine)).unwrap();
        fs::write(folder.path().join(machine).join("a.txt"), machine).unwrap();
    }
    let mut again = Command::new("unshare");
    again.args(NAMESPACES).args(["sh", "-c", include_str!("two_machines.sh"), "sh"]);
    again.arg(std::env::current_exe().unwrap()).args(["--exact", std::thread::current().name().unwrap()]);
    let ran = Ran::from(again.env(INSIDE, "1").current_dir(&folder).output().unwrap()).exits(0);
    assert!(ran.out.contains("1 passed"), "{}", ran.out);
    false
}

#[test]
fn a_command_reaches_the_listed_hosts_and_nothing_else() {
    if !is_between_two_machines() {
        return;
    }
    let attempts = [
        ("http://listed.test/a.txt", Some("far")),
        ("--proxytunnel http://LISTED.test./a.txt", Some("far")),
        ("http://other.test/a.txt", None),
        ("--proxytunnel http://other.test/a.txt", None),
        ("http://198.51.100.2/a.txt", None),
        ("--noproxy '*' http://listed.test/a.txt", None),
        ("http://localhost/a.txt", None),
        ("--noproxy '' http://127.0.0.1/a.txt", None),
        ("http://inward.test/a.txt", None),
        ("http://198.51.100.1/a.txt", None),
    ];
    let place = Place::new(&[], attempts.map(|(arguments, _)| command(&format!("curl -fs {arguments}"))));
    let mut program = belay(&place, "auto");
    program.args(["listed.test", "inward.test", "198.51.100.1"].iter().flat_map(|host| ["--allow-host", host]));
    let ran = results(program);
    let reached: Vec<_> = ran.iter().map(|(output, status)| (*status == 0).then_some(output.as_str())).collect();
    assert_eq!(reached, attempts.map(|(_, answer)| answer));
    assert!(place.model.said("tool")[2].contains("It did not reach other.test"));
    assert_eq!(fs::read_to_string("far.log").unwrap().matches("GET").count(), 2);
    assert_eq!(fs::read_to_string("near.log").unwrap(), "");
    assert_eq!(super::by_hand(&place, "curl -s http://inward.test/a.txt http://other.test/a.txt"), "nearfar");
}

#[test]
fn an_allowed_host_is_reached_through_the_users_own_proxy_and_opens_the_caches() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://me:word@{}", proxy.local_addr().unwrap());
    let asked = std::thread::spawn(move || {
        let (mut client, _) = proxy.accept().unwrap();
        let lines = BufReader::new(&client).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nrelayed").unwrap();
        head
    });
    let lines = ["touch ~/.npm/a", "curl -fs http://other.test/", "curl -fs http://listed.test/a", "touch ~/.npm/a"];
    let place = Place::new(&[], lines.map(command));
    write(&place, "../.npm/old", "");
    let mut program = belay(&place, "auto");
    program.args(["--allow-host", "listed.test"]).envs([("http_proxy", url.as_str()), ("no_proxy", "127.0.0.1")]);
    let ran = results(program);
    assert_eq!(ran.iter().map(|(_, status)| *status == 0).collect::<Vec<_>>(), [false, false, true, true]);
    assert_eq!(ran[2].0, "relayed");
    let head = asked.join().unwrap();
    assert_eq!(head[0], "GET http://listed.test/a HTTP/1.1");
    assert!(head.contains(&"Proxy-Authorization: Basic bWU6d29yZA==".into()), "{head:?}");
}
