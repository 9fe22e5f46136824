//! An HTTP server on loopback that answers as it is told.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub bytes: Vec<u8>,
    pub body: Value,
}

#[derive(Clone, Default)]
pub struct Answer {
    status: u16,
    headers: String,
    /// Each is an HTTP chunk, which reaches the client's reader by itself however TCP groups them.
    pieces: Vec<Vec<u8>>,
    hangs: bool,
}

impl Answer {
    pub fn pieces<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let pieces = pieces.into_iter().filter(|piece| !piece.is_empty()).map(Vec::from).collect();
        Self { status: 200, pieces, ..Self::default() }
    }

    pub fn ok(body: impl AsRef<[u8]>) -> Self {
        Self::pieces([body.as_ref()])
    }

    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { status, ..Self::ok(body.to_string()) }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// After its pieces it stays silent until the client leaves.
    pub fn hanging(self) -> Self {
        Self { hangs: true, ..self }
    }
}

type Handler = dyn Fn(&Seen) -> Answer + Send + Sync;

#[derive(Clone)]
pub struct Server {
    pub url: String,
    /// Told when a client leaves a hanging answer.
    pub left: Arc<Notify>,
    seen: Arc<Mutex<Vec<Seen>>>,
    script: Arc<Mutex<VecDeque<Answer>>>,
}

impl Server {
    pub async fn scripted(answers: impl IntoIterator<Item = Answer>) -> Self {
        let server = Self::start(|_| Answer::status(418, "the script has run out")).await;
        answers.into_iter().for_each(|answer| server.push(answer));
        server
    }

    /// `handler` answers whenever the script is empty.
    pub async fn start(handler: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self::on_port(0, handler).await
    }

    pub async fn on_port(port: u16, handler: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, left: Arc::default(), seen: Arc::default(), script: Arc::default() };
        let (own, handler): (_, Arc<Handler>) = (server.clone(), Arc::new(handler));
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(own.clone().serve(stream, handler.clone()));
            }
        });
        server
    }

    pub fn push(&self, answer: Answer) {
        self.script.lock().unwrap().push_back(answer);
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// Drops what is left of the script, and takes the requests so far.
    pub fn start_over(&self) -> Vec<Seen> {
        self.script.lock().unwrap().clear();
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    pub fn last(&self) -> Seen {
        self.seen.lock().unwrap().last().unwrap().clone()
    }

    async fn serve(self, stream: TcpStream, handler: Arc<Handler>) -> std::io::Result<()> {
        let mut stream = BufReader::new(stream);
        let mut head = String::new();
        while stream.read_line(&mut head).await? > 2 {}
        let fields = head.lines().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut bytes = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        stream.read_exact(&mut bytes).await?;
        let [method, path] = [0, 1].map(|at| head.split(' ').nth(at).unwrap().to_owned());
        let seen = Seen { method, path, headers, body: serde_json::from_slice(&bytes).unwrap_or_default(), bytes };
        let scripted = self.script.lock().unwrap().pop_front();
        let Answer { status, headers, pieces, hangs } = scripted.unwrap_or_else(|| handler(&seen));
        self.seen.lock().unwrap().push(seen);

        let head = format!("HTTP/1.1 {status} X\r\n{headers}transfer-encoding: chunked\r\nconnection: close\r\n\r\n");
        let chunks = pieces.iter().map(|piece| [format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat());
        let end = if hangs { "" } else { "0\r\n\r\n" };
        stream.write_all(&[head.into_bytes(), chunks.collect::<Vec<_>>().concat(), end.into()].concat()).await?;
        if hangs {
            _ = stream.read_to_end(&mut Vec::new()).await;
            self.left.notify_one();
        }
        Ok(())
    }
}
