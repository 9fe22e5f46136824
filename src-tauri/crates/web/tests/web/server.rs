//! A web server on loopback that keeps what it was sent.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Server {
    pub url: String,
    pub port: u16,
    answers: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server =
            Self { url: format!("http://127.0.0.1:{port}"), port, answers: Arc::default(), requests: Arc::default() };
        let own = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = own.clone();
                std::thread::spawn(move || server.serve(stream));
            }
        });
        server
    }

    /// Returns the path's URL. Status 0 never answers.
    pub fn answer(&self, path: &str, status: u16, header: &str, body: impl AsRef<[u8]>) -> String {
        let head = format!("HTTP/1.1 {status} X\r\n{header}\r\nconnection: close\r\n\r\n");
        let answer = if status == 0 { Vec::new() } else { [head.as_bytes(), body.as_ref()].concat() };
        self.answers.lock().unwrap().insert(path.into(), answer);
        format!("{}{path}", self.url)
    }

    pub fn page(&self, path: &str, html: &str) -> String {
        self.answer(path, 200, "content-type: text/html; charset=utf-8", html)
    }

    pub fn redirect(&self, path: &str, to: &str) -> String {
        self.answer(path, 302, &format!("location: {to}"), "")
    }

    /// One for each connection, with its head and body. It is empty if the client sent nothing.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let at = {
            let mut requests = self.requests.lock().unwrap();
            requests.push(String::new());
            requests.len() - 1
        };
        let mut reader = BufReader::new(stream.try_clone()?);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return Ok(()) };
        self.requests.lock().unwrap()[at] = format!("{}\n\n{}", head.join("\n"), String::from_utf8_lossy(&body));
        let answer = self.answers.lock().unwrap().get(path).cloned();
        match answer.as_deref() {
            Some([]) => reader.read_to_end(&mut Vec::new()).map(drop),
            answer => stream.write_all(answer.unwrap_or(b"HTTP/1.1 404 X\r\n\r\nNo such page.")),
        }
    }
}

/// Writes a program that starts the installed browser with every lookup made to fail, so that no test can reach
/// beyond this machine. For each start it adds the process id and the profile to `started`, beside it.
#[cfg(unix)]
pub fn confined_browser(folder: &std::path::Path) -> String {
    let browser = belay_web::find_browser(None).expect("these tests need Chrome, Chromium or Edge");
    let (program, log) = (folder.join("browser"), folder.join("started"));
    let rules = "--no-proxy-server --host-resolver-rules='MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
    std::fs::write(&program, format!("#!/bin/sh\necho $$ \"$PWD\" >> {log:?}\nexec {browser:?} {rules} \"$@\"\n"))
        .unwrap();
    std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    program.display().to_string()
}

/// For each browser that [`confined_browser`] started: whether it runs, and whether its profile is there.
#[cfg(unix)]
pub fn browsers(folder: &std::path::Path) -> Vec<(bool, bool)> {
    let runs =
        |id: &str| std::process::Command::new("sh").args(["-c", "kill -0 $0", id]).output().unwrap().status.success();
    let log = std::fs::read_to_string(folder.join("started")).unwrap();
    let starts = log.lines().map(|line| line.split_once(' ').unwrap());
    starts.map(|(id, profile)| (runs(id), std::fs::exists(profile).unwrap())).collect()
}
