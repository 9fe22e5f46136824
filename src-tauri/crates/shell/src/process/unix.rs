use std::fs;
use std::io::{self, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::signal::unix::{SignalKind, signal};

use super::{MARK, Program};

const KEEPER: &str = include_str!("keeper.sh");
/// The process tells the keeper its id before it becomes the program, so there is no moment without a keeper.
const START: &str = r#"echo $$ >&0 && exec "$@" </dev/null"#;
/// Where the input is the program's own, the process waits for a line that says that the keeper has its id.
const START_WHEN_KEPT: &str = r#"read -r _ && exec "$@""#;

pub(crate) struct Tree {
    /// Not reaped before the drop, so that its id, which is also the group's, can't pass to another process.
    child: Box<dyn ChildWrapper>,
    members: Members,
    /// The keeper kills the tree when this closes, unless it was sent a line first.
    lifeline: PipeWriter,
    last_seen: Vec<Pid>,
}

/// Finds a tree's processes.
#[derive(Clone)]
pub(crate) struct Members {
    leader: Pid,
    mark: String,
}

impl Tree {
    /// With no input.
    pub fn spawn(program: Program) -> io::Result<Self> {
        Self::start(program, None, None)
    }

    /// If the tree is dropped or Belay dies, the folder `scratch` goes with it.
    pub fn spawn_with_input(program: Program, scratch: Option<&Path>) -> io::Result<(Self, ChildStdin)> {
        let (programs_end, mut input) = io::pipe()?;
        let mut tree = Self::start(program, Some(programs_end.into()), scratch)?;
        writeln!(tree.lifeline, "{}", tree.members.leader.as_raw_nonzero())?;
        writeln!(input)?;
        Ok((tree, ChildStdin::from_std(OwnedFd::from(input).into())?))
    }

    fn start(program: Program, input: Option<Stdio>, scratch: Option<&Path>) -> io::Result<Self> {
        let id = belay_base::new_id();
        let mark = format!("{MARK}={id}");
        let lifeline = start_keeper(&mark, scratch, program.placeholder.as_deref())?;
        let mut command = Command::new("/bin/sh");
        let (script, input) = match input {
            Some(input) => (START_WHEN_KEPT, input),
            None => (START, lifeline.try_clone()?.into()),
        };
        command.arg("-c").arg(if program.one_pipe { format!("{script} 2>&1") } else { script.into() });
        command.arg("sh").args(program.words).current_dir(program.cwd);
        command.env_clear().envs(program.variables).env(MARK, id);
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
        let leader = child.id().and_then(|id| Pid::from_raw(id.cast_signed())).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { child, members: Members { leader, mark }, lifeline, last_seen: Vec::new() })
    }

    /// If the tree is dropped or Belay dies, it is interrupted, and killed only 5 s later.
    pub fn end_gently(&mut self) {
        let _ = writeln!(self.lifeline, "gently");
    }

    pub fn members(&self) -> Members {
        self.members.clone()
    }

    pub fn pipes(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        // With more room, a flood waits less often for its reader. The system may refuse.
        #[cfg(target_os = "linux")]
        let _ = self.child.stdout().as_ref().map(|pipe| rustix::pipe::fcntl_setpipe_size(pipe, 256 * 1024));
        (self.child.stdout().take(), self.child.stderr().take())
    }

    /// Waits for the first process alone.
    pub async fn exit_code(&mut self) -> io::Result<i32> {
        let mut exits = signal(SignalKind::child())?;
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        loop {
            if let Some(status) = process::waitid(WaitId::Pid(self.members.leader), options)? {
                return Ok(status
                    .exit_status()
                    .or(status.terminating_signal().map(|signal| 128 + signal))
                    .unwrap_or(1));
            }
            exits.recv().await;
        }
    }

    pub fn is_alive(&mut self) -> bool {
        if !cfg!(target_os = "linux") {
            return process::test_kill_process_group(self.members.leader).is_ok();
        }
        // A process that forks and exits during one listing can hide its child from it, but not from the next.
        for _ in 0..2 {
            if self.last_seen.iter().any(|pid| self.members.group_of(*pid, 0).is_some()) {
                return true;
            }
            self.last_seen = self.members.all().into_iter().map(|(pid, _)| pid).collect();
        }
        !self.last_seen.is_empty()
    }

    pub fn terminate(&mut self) {
        self.send(Signal::TERM);
    }

    pub fn kill(&mut self) {
        self.send(Signal::KILL);
    }

    /// Dismisses the keeper of a tree that has ended.
    pub fn release(mut self) {
        let _ = process::kill_process_group(self.members.leader, Signal::KILL);
        let _ = self.lifeline.write_all(b"\n");
    }

    /// A failure means that the process has ended, or is another user's.
    fn send(&self, signal: Signal) {
        let _ = process::kill_process_group(self.members.leader, signal);
        for (pid, _) in self.members.all().into_iter().filter(|(_, group)| *group != self.members.leader) {
            let _ = process::kill_process(pid, signal);
        }
    }
}

/// Gives the keeper's input.
fn start_keeper(mark: &str, scratch: Option<&Path>, placeholder: Option<&Path>) -> io::Result<PipeWriter> {
    let (keepers_end, lifeline) = io::pipe()?;
    let mut keeper = Command::new("/bin/sh");
    // Nothing in its command line names Belay, so killing Belay by name spares it.
    keeper.args(["-c", KEEPER, "keeper"]).env_clear().env("MARK", mark).current_dir("/");
    keeper.env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin").envs(scratch.map(|folder| ("SCRATCH", folder)));
    keeper.envs(placeholder.map(|folder| ("PLACEHOLDER", folder)));
    keeper.stdin(keepers_end).stdout(Stdio::null()).stderr(Stdio::null());
    CommandWrap::from(keeper).wrap(ProcessSession).spawn()?;
    Ok(lifeline)
}

/// Owns a session that something else started with `MARK` set to `id`. Dropping it kills all of it, as Belay's death does.
pub(crate) struct Adopted {
    members: Members,
    _lifeline: PipeWriter,
}

impl Adopted {
    pub fn new(leader: u32, id: &str) -> io::Result<Self> {
        let mark = format!("{MARK}={id}");
        let mut lifeline = start_keeper(&mark, None, None)?;
        writeln!(lifeline, "{leader}")?;
        let leader = Pid::from_raw(leader.cast_signed()).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { members: Members { leader, mark }, _lifeline: lifeline })
    }
}

impl Drop for Adopted {
    fn drop(&mut self) {
        for (pid, _) in self.members.all() {
            let _ = process::kill_process(pid, Signal::KILL);
        }
    }
}

impl Members {
    pub fn process_ids(&self) -> Vec<u32> {
        self.all().into_iter().map(|(pid, _)| pid.as_raw_nonzero().get().cast_unsigned()).collect()
    }

    /// Each living process of the tree, with its group. Empty where there is no `/proc`.
    fn all(&self) -> Vec<(Pid, Pid)> {
        let born = Stat::of(self.leader).map_or(0, |leader| leader.started);
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
        pids.filter_map(|pid| Some((pid, self.group_of(pid, born)?))).collect()
    }

    fn group_of(&self, pid: Pid, born: u64) -> Option<Pid> {
        let stat = Stat::of(pid).filter(|stat| stat.counts && stat.started >= born)?;
        let is_marked = || {
            let variables = fs::read(format!("/proc/{}/environ", pid.as_raw_nonzero())).unwrap_or_default();
            variables.split(|byte| *byte == 0).any(|variable| variable == self.mark.as_bytes())
        };
        (stat.session == self.leader || is_marked()).then_some(stat.group)
    }
}

struct Stat {
    /// False for a zombie, and for the sandbox's own first process, which ends by itself once it is alone.
    counts: bool,
    group: Pid,
    session: Pid,
    started: u64,
}

impl Stat {
    fn of(pid: Pid) -> Option<Self> {
        let bytes = fs::read(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let (name, fields) = text.rsplit_once(") ")?;
        let mut fields = fields.split(' ');
        let counts = !matches!(fields.next()?, "Z" | "X") && !name.ends_with("(bwrap");
        let id = |field: Option<&str>| Pid::from_raw(field?.parse().ok().filter(|id| *id > 0)?);
        Some(Self {
            counts,
            group: id(fields.nth(1))?,
            session: id(fields.next())?,
            started: fields.nth(15)?.parse().ok()?,
        })
    }
}
