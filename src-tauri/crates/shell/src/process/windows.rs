use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::Program;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// A job object, which Windows ends when its last handle closes.
pub(crate) struct Tree(Box<dyn ChildWrapper>);

/// A job object does not list its processes.
#[derive(Clone)]
pub(crate) struct Members;

/// Windows ends a console's programs when the console closes.
pub(crate) struct Adopted;

impl Adopted {
    pub fn new(_leader: u32, _id: &str) -> io::Result<Self> {
        Ok(Self)
    }
}

impl Members {
    pub fn process_ids(&self) -> Vec<u32> {
        Vec::new()
    }
}

impl Tree {
    /// With no input.
    pub fn spawn(program: Program) -> io::Result<Self> {
        Self::start(program, Stdio::null())
    }

    /// Nothing outlives Belay here that could remove the folder.
    pub fn spawn_with_input(program: Program, _scratch: Option<&Path>) -> io::Result<(Self, ChildStdin)> {
        let mut tree = Self::start(program, Stdio::piped())?;
        let input = tree.0.stdin().take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((tree, input))
    }

    fn start(program: Program, input: Stdio) -> io::Result<Self> {
        let (name, arguments) = program.words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(name);
        command.args(arguments).current_dir(working_folder(program.cwd)).env_clear().envs(program.variables);
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        CommandWrap::from(command)
            .wrap(CreationFlags(CREATE_NO_WINDOW))
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()
            .map(Self)
    }

    /// A process without a console can't be interrupted.
    pub fn end_gently(&mut self) {}

    pub fn members(&self) -> Members {
        Members
    }

    pub fn pipes(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.0.stdout().take(), self.0.stderr().take())
    }

    /// Waits for the first process alone.
    pub async fn exit_code(&mut self) -> io::Result<i32> {
        Ok(self.0.inner_mut().wait().await?.code().unwrap_or(1))
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }

    /// A process without a console can't be asked to end.
    pub fn terminate(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        let _ = self.0.start_kill();
    }

    pub fn release(self) {}
}

fn working_folder(real: PathBuf) -> PathBuf {
    let real_root = |drive: char| Some(std::fs::canonicalize(format!(r"{drive}:\")).ok()?.to_str()?.to_owned());
    let usable = belay_workspace::working_folder(&real.to_string_lossy(), real_root);
    usable.map_or(real, PathBuf::from)
}
