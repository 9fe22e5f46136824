//! Messages that arrive once and in order, over connections that break.
//!
//! Both ends count messages. Each keeps what it sent until the other has confirmed it, and a new connection starts
//! with those counts. The confirmation is also the heartbeat.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout, timeout_at};

const HEARTBEAT: Duration = Duration::from_secs(3);
/// Without a single byte, so a long message on a slow line is no silence.
pub(crate) const SILENCE: Duration = Duration::from_secs(15);
const MAX_LINE_BYTES: usize = 256_000_000;

#[derive(Default)]
pub(crate) struct Link {
    state: Mutex<State>,
    sent: Notify,
}

#[derive(Default)]
struct State {
    unconfirmed: VecDeque<Arc<[u8]>>,
    unconfirmed_bytes: usize,
    /// The number of messages before those.
    confirmed: u64,
    received: u64,
}

#[derive(Serialize, Deserialize)]
enum Frame<Message> {
    Received(u64),
    Message(Message),
}

impl Link {
    /// Never waits. The message goes out when there is a connection.
    pub fn send(&self, message: impl Serialize) {
        let line = line_of(&Frame::Message(message));
        let mut state = self.state.lock();
        state.unconfirmed_bytes += line.len();
        state.unconfirmed.push_back(line.into());
        self.sent.notify_one();
    }

    pub fn received(&self) -> u64 {
        self.state.lock().received
    }

    #[cfg(unix)]
    pub fn unconfirmed_bytes(&self) -> usize {
        self.state.lock().unconfirmed_bytes
    }

    /// Uses one connection until it breaks, and gives the cause. It may be dropped at any point.
    /// `InvalidData` means that another connection would not help.
    pub async fn carry<Message: DeserializeOwned>(
        &self,
        they_received: u64,
        input: impl AsyncBufRead + Unpin,
        output: impl AsyncWrite + Unpin,
        deliver: impl FnMut(Message),
    ) -> io::Error {
        if let Err(error) = self.confirm(they_received) {
            return error;
        }
        let Err(error) = tokio::select! {
            read = self.read_all(input, deliver) => read,
            written = self.write_all(they_received, output) => written,
        };
        error
    }

    async fn read_all<Message: DeserializeOwned>(
        &self,
        mut input: impl AsyncBufRead + Unpin,
        mut deliver: impl FnMut(Message),
    ) -> io::Result<std::convert::Infallible> {
        loop {
            match read_json(&mut input).await? {
                Frame::Received(count) => self.confirm(count)?,
                Frame::Message(message) => {
                    self.state.lock().received += 1;
                    deliver(message);
                }
            }
        }
    }

    async fn write_all(
        &self,
        mut next: u64,
        mut output: impl AsyncWrite + Unpin,
    ) -> io::Result<std::convert::Infallible> {
        let mut beat = Instant::now() + HEARTBEAT;
        loop {
            if Instant::now() >= beat {
                output.write_all(&line_of(&Frame::<()>::Received(self.received()))).await?;
                beat = Instant::now() + HEARTBEAT;
            }
            if let Some(line) = self.line_at(next) {
                output.write_all(&line).await?;
                next += 1;
            } else {
                output.flush().await?;
                let _ = timeout_at(beat, self.sent.notified()).await;
            }
        }
    }

    fn line_at(&self, number: u64) -> Option<Arc<[u8]>> {
        let state = self.state.lock();
        state.unconfirmed.get(usize::try_from(number.checked_sub(state.confirmed)?).ok()?).cloned()
    }

    fn confirm(&self, count: u64) -> io::Result<()> {
        let mut state = self.state.lock();
        let newly = count.checked_sub(state.confirmed).and_then(|newly| usize::try_from(newly).ok());
        let newly = newly.filter(|newly| *newly <= state.unconfirmed.len());
        let newly = newly.ok_or_else(|| invalid("the two ends have counted differently"))?;
        let bytes: usize = state.unconfirmed.drain(..newly).map(|line| line.len()).sum();
        state.unconfirmed_bytes -= bytes;
        state.confirmed = count;
        Ok(())
    }
}

pub(crate) fn line_of(value: &impl Serialize) -> Vec<u8> {
    // It fails only for a map whose keys are no strings, and no message has one.
    let mut line = serde_json::to_vec(value).unwrap_or_default();
    line.push(b'\n');
    line
}

pub(crate) async fn read_json<T: DeserializeOwned>(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        let silent = |_| io::Error::new(ErrorKind::TimedOut, "it was silent for 15 s");
        let bytes = timeout(SILENCE, input.fill_buf()).await.map_err(silent)??;
        let Some(piece) = bytes.split_inclusive(|byte| *byte == b'\n').next() else {
            return Err(io::Error::new(ErrorKind::UnexpectedEof, "the connection was closed"));
        };
        if line.len() + piece.len() > MAX_LINE_BYTES {
            return Err(invalid("a message was larger than 256 MB"));
        }
        line.extend_from_slice(piece);
        let length = piece.len();
        input.consume(length);
    }
    serde_json::from_slice(&line).map_err(|error| invalid(&format!("a message made no sense ({error})")))
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, BufReader, copy, duplex};

    use super::*;

    const COUNT: u32 = 300;

    /// Each direction lets so many bytes through, and then ends.
    async fn connect(ends: &[Link; 2], got: &mut [Vec<u32>; 2], bytes: [u64; 2]) {
        let [(out_a, from_a), (out_b, from_b), (mut to_a, in_a), (mut to_b, in_b)] = [(); 4].map(|()| duplex(64));
        let ([a, b], [got_a, got_b]) = (ends, got);
        let (a_has, b_has) = (a.received(), b.received());
        let (mut from_a, mut from_b) = (from_a.take(bytes[0]), from_b.take(bytes[1]));
        tokio::select! {
            error = a.carry(b_has, BufReader::new(in_a), out_a, |number| got_a.push(number)) => panic!("{error}"),
            error = b.carry(a_has, BufReader::new(in_b), out_b, |number| got_b.push(number)) => panic!("{error}"),
            _ = copy(&mut from_a, &mut to_b) => {}
            _ = copy(&mut from_b, &mut to_a) => {}
            () = tokio::time::sleep(Duration::from_millis(2)) => {}
        }
    }

    #[tokio::test]
    async fn each_message_arrives_once_and_in_order_wherever_the_connection_is_cut() {
        for seed in 0..10 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (ends, mut got) = ([Link::default(), Link::default()], [Vec::new(), Vec::new()]);
            let mut unsent = [0..COUNT, 0..COUNT];
            while got.iter().any(|numbers| numbers.len() < COUNT as usize) {
                for (end, unsent) in ends.iter().zip(&mut unsent) {
                    unsent.take(random.usize(..30)).for_each(|number| end.send(number));
                }
                connect(&ends, &mut got, [random.u64(..400), random.u64(..400)]).await;
            }
            assert!(got.iter().all(|numbers| numbers.iter().copied().eq(0..COUNT)), "seed {seed}");
            connect(&ends, &mut got, [100, 100]).await;
        }
    }

    #[tokio::test]
    async fn nonsense_and_a_false_count_end_the_link() {
        for input in ["hello\n", "{\"Received\":2}\n", "{\"Message\":\"text\"}\n"] {
            let link = Link::default();
            link.send(1);
            let error = link.carry(0, input.as_bytes(), tokio::io::sink(), |_: u32| ()).await;
            assert_eq!(error.kind(), ErrorKind::InvalidData, "{input}");
        }
    }
}
