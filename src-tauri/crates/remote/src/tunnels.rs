//! Connections that run inside a link: to a model on the window's machine, and to a job on the host.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{Semaphore, mpsc};

use crate::message::Flow;

const MAX_OPEN: usize = 500;
const PIECE_BYTES: usize = 32 << 10;
/// The pieces that may be under way in one direction. A slow reader thus holds up its own tunnel alone.
const WINDOW: usize = 32;

/// Clones share them. The window numbers its tunnels evenly, and the host oddly.
#[derive(Clone)]
pub(crate) struct Tunnels {
    open: Arc<Mutex<HashMap<u64, Inlet>>>,
    send: Arc<dyn Fn(u64, Flow) + Send + Sync>,
}

/// Dropping it ends the tunnel, once what has arrived is passed on.
struct Inlet {
    /// None is the end of the data.
    pieces: mpsc::Sender<Option<Vec<u8>>>,
    room: Arc<Semaphore>,
}

impl Drop for Inlet {
    fn drop(&mut self) {
        self.room.close();
    }
}

impl Tunnels {
    pub fn new(send: impl Fn(u64, Flow) + Send + Sync + 'static) -> Self {
        Self { open: Arc::default(), send: Arc::new(send) }
    }

    /// This end of a tunnel. `announce` tells the other end of it, if that is news.
    pub fn open<Stream: AsyncRead + AsyncWrite + Send + 'static>(
        &self,
        id: u64,
        connect: impl Future<Output = io::Result<Stream>> + Send + 'static,
        announce: impl FnOnce(),
    ) {
        let (pieces, arrived) = mpsc::channel(WINDOW + 1);
        let room = Arc::new(Semaphore::new(WINDOW));
        let mut open = self.open.lock();
        if open.len() >= MAX_OPEN || open.contains_key(&id) {
            return (self.send)(id, Flow::Broken);
        }
        open.insert(id, Inlet { pieces, room: room.clone() });
        announce();
        let tunnels = self.clone();
        tokio::spawn(async move {
            let pump = async {
                let (reader, writer) = tokio::io::split(connect.await?);
                tokio::try_join!(tunnels.send_all(id, reader, &room), tunnels.pass_on(id, arrived, writer))
            };
            if pump.await.is_err() {
                (tunnels.send)(id, Flow::Broken);
            }
            tunnels.open.lock().remove(&id);
        });
    }

    pub fn receive(&self, id: u64, flow: Flow) {
        let mut open = self.open.lock();
        let Some(inlet) = open.get(&id) else { return };
        let goes_on = match flow {
            Flow::Data(text) => {
                let piece = BASE64_STANDARD.decode(text).ok().filter(|piece| piece.len() <= PIECE_BYTES);
                piece.is_some() && inlet.pieces.try_send(piece).is_ok()
            }
            Flow::End => inlet.pieces.try_send(None).is_ok(),
            Flow::Room if inlet.room.available_permits() < WINDOW => {
                inlet.room.add_permits(1);
                true
            }
            Flow::Room | Flow::Broken => false,
        };
        if !goes_on {
            open.remove(&id);
        }
    }

    pub fn close_all(&self) {
        self.open.lock().clear();
    }

    async fn send_all(&self, id: u64, mut reader: impl AsyncRead + Unpin, room: &Semaphore) -> io::Result<()> {
        let mut piece = Vec::with_capacity(PIECE_BYTES);
        while let Ok(permit) = room.acquire().await {
            permit.forget();
            piece.clear();
            if (&mut reader).take(PIECE_BYTES as u64).read_buf(&mut piece).await? == 0 {
                (self.send)(id, Flow::End);
                break;
            }
            (self.send)(id, Flow::Data(BASE64_STANDARD.encode(&piece)));
        }
        Ok(())
    }

    async fn pass_on(
        &self,
        id: u64,
        mut arrived: mpsc::Receiver<Option<Vec<u8>>>,
        mut writer: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        while let Some(piece) = arrived.recv().await.ok_or(ErrorKind::ConnectionAborted)? {
            writer.write_all(&piece).await?;
            (self.send)(id, Flow::Room);
        }
        writer.shutdown().await
    }
}
