//! The process that keeps a network namespace, and makes sockets in it for Belay, whose threads can't enter one.
//!
//! It is this very program, started again under bubblewrap. It turns to this work before `main`, and ends when
//! its input closes, so it never outlives Belay.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio, exit};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::net::{self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer};
use rustix::net::{SendAncillaryMessage, SendFlags, SocketFlags, SocketType};
use tokio::net::TcpSocket;

const VARIABLE: &str = "BELAY_NETWORK_HOLDER";
const ANSWER_LIMIT: Duration = Duration::from_secs(20);

pub(super) struct Holder {
    /// Takes one byte, which is 1 for IPv6, and gives one with a socket.
    line: Mutex<UnixStream>,
    process_id: u32,
    nsenter: PathBuf,
    /// Bubblewrap makes a user namespace for all but root.
    has_own_users: bool,
}

impl Holder {
    pub fn start() -> io::Result<Self> {
        let find = |name| which::which(name).map_err(|_| io::Error::other(format!("`{name}` is not installed")));
        let (nsenter, mut command) = (find("nsenter")?, Command::new(find("bwrap")?));
        let (mut line, its_end) = UnixStream::pair()?;
        // From an open file, it starts also after an upgrade has replaced the program.
        command.args(["--dev-bind", "/", "/", "--unshare-net", "/proc/self/fd/1", "--belay-network"]);
        command.stdin(OwnedFd::from(its_end)).stdout(File::open("/proc/self/exe")?).stderr(Stdio::null());
        command.env(VARIABLE, "1").current_dir("/").process_group(0);
        // Tokio reaps it.
        tokio::process::Command::from(command).spawn()?;
        line.set_read_timeout(Some(ANSWER_LIMIT))?;
        let mut id = [0; 4];
        line.read_exact(&mut id).map_err(|_| io::Error::other("bubblewrap could not make a network"))?;
        let process_id = u32::from_ne_bytes(id);
        let has_own_users =
            fs::read_link(format!("/proc/{process_id}/ns/user"))? != fs::read_link("/proc/self/ns/user")?;
        Ok(Self { line: line.into(), process_id, nsenter, has_own_users })
    }

    pub fn process_id(&self) -> u32 {
        self.process_id
    }

    pub fn is_alive(&self) -> bool {
        self.socket(false).is_ok()
    }

    pub fn joining(&self) -> Vec<OsString> {
        let mut words =
            vec![self.nsenter.clone().into(), format!("--target={}", self.process_id).into(), "--net".into()];
        if self.has_own_users {
            words.extend(["--user".into(), "--preserve-credentials".into()]);
        }
        words
    }

    /// A security module may forbid entering it, or making a sandbox inside.
    pub fn try_joining(&self) -> Result<(), String> {
        let words = self.joining();
        let mut command = Command::new(&self.nsenter);
        command.args(&words[1..]).args(["bwrap", "--ro-bind", "/", "/", "/bin/sh", "-c", ":"]).stdin(Stdio::null());
        let ran = command.current_dir("/").output().map_err(|error| error.to_string())?;
        if ran.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&ran.stderr).trim().into()) }
    }

    /// The answer comes at once, so async code may call this.
    pub fn socket(&self, is_v6: bool) -> io::Result<TcpSocket> {
        let line = self.line.lock();
        net::send(&*line, &[is_v6.into()], SendFlags::NOSIGNAL)?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            net::recvmsg(&*line, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)
        })?;
        let socket = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
            _ => None,
        });
        let socket = socket.ok_or_else(|| io::Error::other("the chat's network gave no socket"))?;
        Ok(TcpSocket::from_std_stream(socket.into()))
    }
}

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn become_holder() {
        if std::env::var_os(VARIABLE).is_some() {
            exit(hand_out_sockets().map_or(1, |()| 0));
        }
    }
}

fn hand_out_sockets() -> io::Result<()> {
    let mut line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    line.write_all(&std::process::id().to_ne_bytes())?;
    let mut is_v6 = [0];
    while line.read_exact(&mut is_v6).is_ok() {
        let family = if is_v6 == [1] { AddressFamily::INET6 } else { AddressFamily::INET };
        let socket = net::socket_with(family, SocketType::STREAM, SocketFlags::NONBLOCK, None);
        let sockets: Vec<_> = socket.iter().map(AsFd::as_fd).collect();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&sockets));
        net::sendmsg(&line, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)?;
    }
    Ok(())
}
