//! The `git` level for a line that also runs other programs. The line itself runs at the default level, and each of
//! its git commands is handed out of the sandbox, to run in one of its own.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use belay_workspace::FileSystemService;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::analysis::quote;
use crate::network::serve;
use crate::{Access, Analysis, Ending, Launch, Network, Shell};

const MAX_REQUEST_BYTES: u64 = 1_000_000;
const RUN_IT_YOURSELF: &[u8] = b"here\0\0\0";

pub(crate) struct GitRelay {
    pub shell: Weak<Shell>,
    pub files: Arc<FileSystemService>,
    pub chat_id: String,
    /// The line that policy judged.
    pub line: Analysis,
}

impl GitRelay {
    /// Gives the definition of the function `git`. It works until the guard is dropped.
    pub fn start(self, network: &Network) -> io::Result<(String, DropGuard)> {
        let (listener, end, relay) = (network.listen()?, CancellationToken::new(), Arc::new(self));
        let function = include_str!("git_relay.sh").replace("@PORT@", &listener.local_addr()?.port().to_string());
        serve(listener, end.clone(), move |client| relay.clone().answer(client));
        Ok((function, end.drop_guard()))
    }

    /// Boxed, since running a command can start a relay.
    fn answer(
        self: Arc<Self>,
        mut client: TcpStream,
    ) -> std::pin::Pin<Box<dyn Future<Output = io::Result<()>> + Send>> {
        Box::pin(async move {
            let fields = read_fields(&mut client).await;
            let Some((launch, shell)) = fields.and_then(|fields| self.launch(&fields)).zip(self.shell.upgrade()) else {
                return client.write_all(RUN_IT_YOURSELF).await;
            };
            let (status, output, errors) = match shell.capture(launch, &CancellationToken::new()).await {
                Ok(ran) => (if let Ending::Exited { code } = ran.ending { code } else { 1 }, ran.stdout, ran.stderr),
                Err(error) => (1, String::new(), error.message),
            };
            client.write_all(format!("{status}\0{output}\0{errors}\0").as_bytes()).await
        })
    }

    /// Any program of the line can reach the relay, so this takes only what the line's own git parts stand for.
    fn launch(&self, fields: &[String]) -> Option<Launch> {
        let [cwd, input, words @ ..] = fields else { return None };
        let cwd: PathBuf = self.files.resolve_dir(cwd).ok()?;
        let is_signature = |word: &&String| word.starts_with("GIT_AUTHOR_") || word.starts_with("GIT_COMMITTER_");
        let (variables, call) = words.split_at(words.iter().take_while(is_signature).count());
        let quoted = |words: &[String]| words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        let analysis = Analysis::new(&quoted(call), &cwd, self.files.root()).ok()?;
        let [asked] = analysis.parts.as_slice() else { return None };
        if !self.line.parts.iter().any(|judged| judged.stands_for_git(asked))
            || variables.iter().any(|it| !it.contains('='))
        {
            return None;
        }
        let command = format!("export GIT_EDITOR=true {}; {} < {}", quoted(variables), quoted(call), quote(input));
        Some(Launch::new(command, cwd, Access::Git, analysis, self.files.clone(), &self.chat_id))
    }
}

/// The first says how many follow.
async fn read_fields(client: &mut TcpStream) -> Option<Vec<String>> {
    let mut fields = BufReader::new(client.take(MAX_REQUEST_BYTES)).split(0);
    let mut next = async || String::from_utf8(fields.next_segment().await.ok()??).ok();
    let mut all = Vec::new();
    for _ in 0..next().await?.parse::<usize>().ok()? {
        all.push(next().await?);
    }
    Some(all)
}
