//! From a command that is let run to the program that runs it: its variables, its sandbox and its way out.

use std::path::PathBuf;
use std::sync::Arc;

use belay_base::{Error, Platform, Result, blocking};
use belay_workspace::FileSystemService;
use tokio_util::sync::DropGuard;

use crate::git_relay::GitRelay;
use crate::process::Program;
use crate::sandbox::{self, Circumstances, Grant, Held, Overlay};
use crate::{Access, Analysis, Hosts, Interpreter, Network, Proxy, Shell, environment, functions};

pub struct Launch {
    pub command: String,
    pub cwd: PathBuf,
    pub access: Access,
    pub analysis: Analysis,
    /// Tells the sandbox what to hide and to protect.
    pub files: Arc<FileSystemService>,
    /// Whose network and jobs it belongs to. Empty outside any chat.
    pub chat_id: String,
    pub timeout_seconds: Option<u64>,
    /// Its input stays open for [`crate::Jobs::write`].
    pub takes_input: bool,
    /// Without them, it reaches no host below the `network` level.
    pub hosts: Option<Arc<dyn Hosts>>,
    /// Set for a rehearsal.
    pub overlay: Option<Arc<Overlay>>,
}

/// What must last as long as the command does.
pub(crate) struct Attendants {
    pub proxy: Option<Proxy>,
    pub has_caches: bool,
    _held: Held,
    _git_relay: Option<DropGuard>,
}

impl Launch {
    pub fn new(
        command: String,
        cwd: PathBuf,
        access: Access,
        analysis: Analysis,
        files: Arc<FileSystemService>,
        chat_id: &str,
    ) -> Self {
        let chat_id = chat_id.into();
        Self {
            command,
            cwd,
            access,
            analysis,
            files,
            chat_id,
            timeout_seconds: None,
            takes_input: false,
            hosts: None,
            overlay: None,
        }
    }

    /// `one_pipe` sends its errors down the pipe for its output.
    pub(crate) async fn prepare(
        &self,
        shell: &Arc<Shell>,
        one_pipe: bool,
    ) -> Result<(Program, Attendants, Circumstances)> {
        let failed = |error| Error::io("The chat's network", &error);
        let (mut variables, network) = tokio::join!(environment::variables(&shell.secrets), self.network(shell));
        let added = shell.chats_variables.lock().get(&shell.networks.owner_of(&self.chat_id)).cloned();
        variables.extend(added.into_iter().flatten().map(|(name, value)| (name.into(), value.into())));
        variables.insert("PWD".into(), self.cwd.clone().into());
        let printed = environment::functions(&shell.secrets).await;
        let mut prelude = functions::prelude(&self.command, printed, &variables, &shell.home);

        let (mut access, mut git_relay) = (self.access, None);
        if access == Access::Git && self.analysis.mixes_git() && self.overlay.is_none() {
            access = Access::Default;
            if let Some(network) = &network {
                let (function, guard) = self.git_relay(shell).start(network).map_err(failed)?;
                prelude += &function;
                git_relay = Some(guard);
            }
        }
        if access == Access::Git {
            prelude += &sandbox::git_guard();
        } else if access == Access::Full && self.analysis.may_commit() {
            prelude += &sandbox::git_stamp();
        }
        let (mut caches, mut proxy) = (access == Access::Network, None);
        if let (Access::Default, Some(network), Some(hosts)) = (access, &network, &self.hosts) {
            let own =
                Proxy::inside(network.clone(), hosts.clone(), &self.command, variables.clone()).map_err(failed)?;
            sandbox::use_proxy(&mut variables, &own.url());
            (caches, proxy) = (hosts.opens_caches().await, Some(own));
        }

        let (interpreter, mut line) = (Interpreter::here(), self.command.clone());
        if !prelude.is_empty() && !interpreter.is_powershell() {
            variables.insert("BELAY_PRELUDE".into(), prelude.into());
            line.insert_str(0, r#"eval "${BASH:+$BELAY_PRELUDE}"; unset BELAY_PRELUDE; "#);
        }
        let words = interpreter.words(&line, &[], &mut variables);
        let program = Program { words, variables, cwd: self.cwd.clone(), one_pipe, placeholder: None };
        let has_chats_network = network.is_some();
        let grant = Grant { access, network, caches, overlay: self.overlay.clone(), shown: Vec::new() };
        let (program, held) = shell.sandbox.clone().confine(program, grant, self.files.clone()).await?;
        let circumstances = Circumstances {
            access: self.access,
            needs: self.analysis.needs(),
            has_chats_network,
            platform: Platform::HERE,
        };
        Ok((program, Attendants { proxy, has_caches: caches, _held: held, _git_relay: git_relay }, circumstances))
    }

    /// Plan mode's commands and rehearsals have none: through a job's port they could change things.
    async fn network(&self, shell: &Arc<Shell>) -> Option<Arc<Network>> {
        if !matches!(self.access, Access::Default | Access::Git) || self.overlay.is_some() {
            return None;
        }
        let (shell, chat_id) = (shell.clone(), self.chat_id.clone());
        blocking(move || Ok(shell.networks.open(&chat_id))).await.ok()?.ok()
    }

    fn git_relay(&self, shell: &Arc<Shell>) -> GitRelay {
        let (files, chat_id, line) = (self.files.clone(), self.chat_id.clone(), self.analysis.clone());
        GitRelay { shell: Arc::downgrade(shell), files, chat_id, line }
    }
}
