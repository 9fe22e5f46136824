//! The loopback port that the browser comes back to during a sign-in.

use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;

const MAX_HEAD_BYTES: u64 = 64 << 10;
const HEAD_LIMIT: Duration = Duration::from_secs(10);
/// Browsers open spare connections and leave them silent.
const MAX_CONNECTIONS: usize = 32;

pub(crate) struct Redirect {
    pub uri: String,
    listener: TcpListener,
}

/// A request that waits for its answer.
pub(crate) struct Visit {
    query: String,
    stream: TcpStream,
}

impl Redirect {
    /// A fixed port is for a client that was registered with `http://localhost:PORT/callback`.
    pub async fn open(fixed_port: Option<u16>) -> Result<Self> {
        let failed = |error: io::Error| {
            let message =
                format!("No port could be opened for the sign-in: {error}. Free it, or change `callbackPort`.");
            Error::new(ErrorCode::Io, message)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, fixed_port.unwrap_or(0))).await.map_err(failed)?;
        let host = if fixed_port.is_some() { "localhost" } else { "127.0.0.1" };
        Ok(Self { uri: format!("http://{host}:{}/callback", listener.local_addr().map_err(failed)?.port()), listener })
    }

    /// Waits for the request that carries `state`, then closes the port. Any other request changes nothing.
    pub async fn visit(self, state: &str) -> io::Result<Visit> {
        let mut reading = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept(), if reading.len() < MAX_CONNECTIONS => {
                    reading.spawn(timeout(HEAD_LIMIT, Visit::read(accepted?.0)));
                }
                Some(read) = reading.join_next() => match read {
                    Ok(Ok(Some(visit))) if visit.value("state").as_deref() == Some(state) => return Ok(visit),
                    Ok(Ok(Some(stray))) => stray.answer("404 Not Found", "This is not the sign-in that Belay waits for.").await,
                    _ => {}
                },
            }
        }
    }
}

impl Visit {
    async fn read(mut stream: TcpStream) -> Option<Self> {
        let mut lines = BufReader::new((&mut stream).take(MAX_HEAD_BYTES)).lines();
        let request = lines.next_line().await.ok()??;
        // Closing with input unread would reset the connection before the browser has the answer.
        while !lines.next_line().await.ok()??.is_empty() {}
        let query = request.split(' ').nth(1)?.split_once('?').unwrap_or_default().1.into();
        Some(Self { query, stream })
    }

    pub fn value(&self, name: &str) -> Option<String> {
        url::form_urlencoded::parse(self.query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub async fn answer(mut self, status: &str, text: &str) {
        let head = format!(
            "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {}\r\nconnection: close",
            text.len()
        );
        let _ = self.stream.write_all(format!("{head}\r\n\r\n{text}").as_bytes()).await;
    }
}
