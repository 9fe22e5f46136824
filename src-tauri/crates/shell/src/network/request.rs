//! The first request on a connection to the proxy: a `CONNECT`, or plain HTTP for a whole address.

use std::io;

use http::Uri;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_HEAD_BYTES: u64 = 256 * 1024;
const MAX_HEADERS: usize = 200;
/// These are about the hop to the proxy. `Host` is written anew, so that it names the host that was allowed.
const DROPPED: [&str; 5] = ["connection", "host", "keep-alive", "proxy-authorization", "proxy-connection"];

pub(super) struct Request {
    /// Spelled as rules spell it.
    pub host: String,
    pub port: u16,
    pub is_tunnel: bool,
    /// None if the body comes in chunks.
    pub body_bytes: Option<u64>,
    method: String,
    path: String,
    headers: Vec<u8>,
}

impl Request {
    pub fn parse(head: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(head).ok().filter(httparse::Status::is_complete)?;
        let (method, target) = (parsed.method?, parsed.path?.parse::<Uri>().ok()?);
        let is_tunnel = method == "CONNECT";
        if !is_tunnel && target.scheme_str() != Some("http") {
            return None;
        }
        let url = belay_base::parse_url(&format!("http://{}", target.host()?)).ok()?;
        let mut request = Self {
            host: url.host_str()?.trim_end_matches('.').into(),
            port: target.port_u16().unwrap_or(if is_tunnel { 443 } else { 80 }),
            is_tunnel,
            body_bytes: Some(0),
            method: method.into(),
            path: target.path_and_query().map_or("/", |path| path.as_str()).into(),
            headers: Vec::new(),
        };
        for header in parsed.headers.iter() {
            let name = header.name.to_ascii_lowercase();
            if name == "transfer-encoding" {
                request.body_bytes = None;
            } else if name == "content-length" && request.body_bytes.is_some() {
                request.body_bytes = Some(str::from_utf8(header.value).ok()?.trim().parse().ok()?);
            }
            if !DROPPED.contains(&name.as_str()) {
                request.headers.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
            }
        }
        Some(request)
    }

    pub fn authority(&self) -> String {
        if self.port == 80 && !self.is_tunnel { self.host.clone() } else { format!("{}:{}", self.host, self.port) }
    }

    pub fn uri(&self) -> Option<Uri> {
        format!("{}://{}/", if self.is_tunnel { "https" } else { "http" }, self.authority()).parse().ok()
    }

    /// The connection carries no second request, which could be for another host.
    pub fn head_for_server(&self) -> Vec<u8> {
        self.head(&self.path, &[])
    }

    pub fn head_for_proxy(&self, credentials: Option<&[u8]>) -> Vec<u8> {
        let authority = self.authority();
        let target = if self.is_tunnel { authority } else { format!("http://{authority}{}", self.path) };
        let more = credentials.map(|value| [b"Proxy-Authorization: ", value, b"\r\n"].concat());
        self.head(&target, &more.unwrap_or_default())
    }

    fn head(&self, target: &str, more: &[u8]) -> Vec<u8> {
        let start = format!("{} {target} HTTP/1.1\r\nHost: {}\r\n", self.method, self.authority());
        let end: &[u8] = if self.is_tunnel { b"\r\n" } else { b"Connection: close\r\n\r\n" };
        [start.as_bytes(), &self.headers, more, end].concat()
    }
}

/// Up to and with the empty line.
pub(super) async fn read_head(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let (mut from, mut head) = (from.take(MAX_HEAD_BYTES), Vec::new());
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if from.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}
