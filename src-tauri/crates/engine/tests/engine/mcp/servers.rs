//! The servers that the tests run, all on Node.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/tests/engine/mcp");
pub const PACKAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../node_modules/@modelcontextprotocol");

/// An HTTP server on loopback, until it is dropped.
pub struct Http {
    pub origin: String,
    child: Child,
}

impl Http {
    /// The real `server-everything`, on one of its transports.
    pub fn everything(transport: &str) -> Self {
        Self::start(&[&package("server-everything"), transport])
    }

    /// It takes OAuth, or the token `fixed-token`. Each of its tools answers with the token that it got.
    pub fn guarded() -> Self {
        Self::start(&["guarded.mjs"])
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.origin)
    }

    fn start(args: &[&str]) -> Self {
        let mut node = Command::new("node");
        node.args(["--import", "./loopback.mjs"]).args(args).current_dir(HERE);
        let mut child = node.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let origin = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self { origin: origin.expect("the server did not start: run `npm ci`").unwrap(), child }
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn package(name: &str) -> String {
    format!("{PACKAGES}/{name}/dist/index.js")
}

/// An entry for a Node program, with time to start on a loaded machine.
pub fn node(script: &str, args: &[&str]) -> Value {
    let args = [&[script], args].concat();
    json!({ "command": "node", "args": args, "startTimeout": 80 })
}

pub fn quirky(quirks: &[&str]) -> Value {
    node(&format!("{HERE}/quirky.mjs"), quirks)
}

/// For each process that quirky servers have started in `folder`, whether it still runs.
pub fn running(folder: &Path) -> Vec<bool> {
    let runs = |pid: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        state.trim_ascii().first().is_some_and(|state| *state != b'Z')
    };
    std::fs::read_to_string(folder.join("pids")).unwrap_or_default().lines().map(runs).collect()
}
