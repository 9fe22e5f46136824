//! Programs that the user configured and Belay talks to: servers, hooks, the browser. Only a language server is
//! sandboxed.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::FileSystemService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use crate::process::{Program, Tree};
use crate::sandbox::{Grant, Held};
use crate::{Access, Captured, Ending, Interpreter, Shell, environment, interpreter, run};

/// For each of a line's two streams. The rest is read and dropped.
const MAX_OUTPUT_BYTES: u64 = 5_000_000;
/// How long a line's pipes may stay open after its shell has exited.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

/// A process and all that it starts. They are killed when this is dropped, and when Belay dies.
pub struct Child {
    tree: Tree,
    _sandbox: Held,
}

/// A child stalls if one of its two outputs is held and not read.
pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub errors: ChildStderr,
}

/// A shell line that reads its input, answers and exits.
pub struct Line<'a> {
    pub command: &'a str,
    /// With these, `command` is a program, and no shell reads it or them.
    pub arguments: Option<&'a [String]>,
    pub cwd: &'a Path,
    /// Added to the login environment.
    pub variables: &'a BTreeMap<String, String>,
    pub input: &'a [u8],
    pub limit_seconds: u64,
}

impl Shell {
    /// The user's login environment, without Belay's keys.
    pub async fn variables(&self) -> BTreeMap<OsString, OsString> {
        environment::variables(&self.secrets).await
    }

    /// Whether commands go without what the user's start-up files set.
    pub async fn lacks_login_variables(&self) -> bool {
        environment::lacks_login(&self.secrets).await
    }

    /// The shell that reads a command line.
    pub async fn program(&self) -> PathBuf {
        let words = Interpreter::here().words("", &[], &mut self.variables().await);
        words.into_iter().next().unwrap_or_default().into()
    }

    /// Starts a program with a window of its own, such as the user's editor. It may outlive Belay.
    pub async fn launch_desktop_program(&self, program: &str, arguments: &[String], cwd: &Path) -> Result<()> {
        let words = program_words(program, arguments, &self.variables().await, cwd)?;
        let mut command = tokio::process::Command::new(&words[0]);
        command.args(&words[1..]).current_dir(cwd).env_clear().envs(environment::own_variables(&self.secrets));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().map(drop).map_err(|error| Error::io(program, &error))
    }

    /// Starts `program`, which is looked for on the `PATH` that it gets, with `added` to the login environment.
    /// On Unix, the folder `scratch` is removed if the child is killed rather than stopped.
    pub async fn spawn(
        &self,
        program: &str,
        arguments: &[String],
        added: &BTreeMap<String, String>,
        cwd: &Path,
        scratch: Option<&Path>,
    ) -> Result<(Child, Pipes)> {
        let variables = self.variables_with(added, cwd).await;
        let words = program_words(program, arguments, &variables, cwd)?;
        start(Program { words, variables, cwd: cwd.into(), one_pipe: false, placeholder: None }, scratch)
    }

    /// As [`Self::spawn`], in the workspace, with no network and no way to write there. Where the machine has no
    /// sandbox, it runs without one.
    pub async fn spawn_read_only(
        &self,
        program: &str,
        arguments: &[String],
        added: &BTreeMap<String, String>,
        files: Arc<FileSystemService>,
    ) -> Result<(Child, Pipes)> {
        let variables = self.variables_with(added, files.root()).await;
        let words = program_words(program, arguments, &variables, files.root())?;
        let access = if crate::has_sandbox().await { Access::ReadOnly } else { Access::Full };
        let shown = words.iter().filter_map(|word| installation(Path::new(word))).flatten().collect();
        let grant = Grant { access, network: None, caches: false, overlay: None, shown };
        let program = Program { words, variables, cwd: files.root().into(), one_pipe: false, placeholder: None };
        let (program, held) = self.sandbox.clone().confine(program, grant, files).await?;
        let (child, pipes) = start(program, None)?;
        Ok((Child { _sandbox: held, ..child }, pipes))
    }

    /// On the login `PATH`.
    pub async fn find_program(&self, program: &str, cwd: &Path) -> Option<PathBuf> {
        Some(program_words(program, &[], &self.variables().await, cwd).ok()?.pop()?.into())
    }

    /// Runs a line to its end or its limit. Dropping the future kills it, as does its end all that it left running.
    pub async fn pipe(&self, line: Line<'_>) -> Result<Captured> {
        self.pipe_in(Interpreter::here(), line).await
    }

    /// As [`Self::pipe`], for a line that is written for one shell.
    pub async fn pipe_in(&self, interpreter: Interpreter, line: Line<'_>) -> Result<Captured> {
        let (ending, outputs) = self.talk(interpreter, line, MAX_OUTPUT_BYTES, false).await?;
        let [stdout, stderr] = outputs.map(|bytes| belay_workspace::decode(&bytes).into());
        Ok(Captured { stdout, stderr, ending })
    }

    /// As [`Self::pipe`], with up to `max_bytes` of the output and of the errors, as they came. If Belay ends first,
    /// the line gets time to clean up, since git's hooks put the user's work aside while they run.
    pub async fn pipe_bytes(&self, line: Line<'_>, max_bytes: u64) -> Result<(Ending, [Vec<u8>; 2])> {
        self.talk(Interpreter::here(), line, max_bytes, true).await
    }

    async fn talk(
        &self,
        interpreter: Interpreter,
        line: Line<'_>,
        max_bytes: u64,
        is_gentle: bool,
    ) -> Result<(Ending, [Vec<u8>; 2])> {
        let mut variables = self.variables_with(line.variables, line.cwd).await;
        let words = match line.arguments {
            Some(arguments) => program_words(line.command, arguments, &variables, line.cwd)?,
            None => {
                let named: Vec<_> = line.variables.keys().map(String::as_str).collect();
                interpreter.words(line.command, &named, &mut variables)
            }
        };
        let (mut child, Pipes { mut input, output, errors }) =
            start(Program { words, variables, cwd: line.cwd.into(), one_pipe: false, placeholder: None }, None)?;
        if is_gentle {
            child.tree.end_gently();
        }
        let (mut stdout, mut stderr, seconds) = (Vec::new(), Vec::new(), line.limit_seconds);
        let ending = {
            // A line need not read its input.
            let feed = async move { drop(input.write_all(line.input).await) };
            let talk = async {
                tokio::join!(feed, collect(output, &mut stdout, max_bytes), collect(errors, &mut stderr, max_bytes)).0
            };
            let mut talk = std::pin::pin!(talk);
            let exit = async {
                tokio::select! {
                    () = &mut talk => child.exit_code().await,
                    code = child.exit_code() => timeout(LAST_OUTPUT, &mut talk).await.map_or(code, |()| code),
                }
            };
            let exit = timeout(Duration::from_secs(seconds), exit).await;
            exit.map_or(Ending::TimedOut { seconds }, |code| Ending::Exited { code })
        };
        child.stop().await;
        Ok((ending, [stdout, stderr]))
    }

    async fn variables_with(&self, added: &BTreeMap<String, String>, cwd: &Path) -> BTreeMap<OsString, OsString> {
        let mut variables = self.variables().await;
        variables.insert("PWD".into(), cwd.into());
        variables.extend(added.iter().map(|(name, value)| (name.into(), value.into())));
        variables
    }
}

fn program_words(
    program: &str,
    arguments: &[String],
    variables: &BTreeMap<OsString, OsString>,
    cwd: &Path,
) -> Result<Vec<OsString>> {
    let path = variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
    let found = interpreter::in_place_of(program).or_else(|| which::which_in(OsStr::new(program), path, cwd).ok());
    let found = found.ok_or_else(|| {
        let message = format!("The program `{program}` was not found. Install it, or give its full path.");
        Error::new(ErrorCode::FileNotFound, message)
    })?;
    Ok([found.into()].into_iter().chain(arguments.iter().map(Into::into)).collect())
}

/// What a program or a script at `path` needs to run: itself, and the packages or the environment that it is part of.
fn installation(path: &Path) -> Option<[PathBuf; 2]> {
    let real = belay_workspace::real_path(path).ok().filter(|real| path.is_absolute() && real.is_file())?;
    let packages = real.ancestors().filter(|above| above.ends_with("node_modules")).last();
    let environment = real.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    Some([path.into(), packages.or(environment).unwrap_or(&real).into()])
}

impl Child {
    /// Waits for the first process alone.
    pub async fn exit_code(&mut self) -> i32 {
        self.tree.exit_code().await.unwrap_or(1)
    }

    /// Asks the processes to end, kills those that don't, and returns once they are gone.
    pub async fn stop(self) {
        run::end(self.tree).await;
    }
}

fn start(program: Program, scratch: Option<&Path>) -> Result<(Child, Pipes)> {
    let cwd = program.cwd.clone();
    let (mut tree, input) = Tree::spawn_with_input(program, scratch).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The program could not be started in {}: {error}.", cwd.display()))
    })?;
    let (Some(output), Some(errors)) = tree.pipes() else { return Err(Error::internal("a child has no pipes")) };
    Ok((Child { tree, _sandbox: Held::default() }, Pipes { input, output, errors }))
}

async fn collect(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>, max_bytes: u64) {
    let mut head = (&mut pipe).take(max_bytes);
    while let Ok(1..) = head.read_buf(kept).await {}
    let _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
}
