//! Running a command on a copy-on-write view, with no network, and what about that may have changed its result.

use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, text};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::run::Phase;
use crate::sandbox::{Overlay, meets_a_wall, misses_the_network};
use crate::shell::report;
use crate::{Access, Ending, Launch, Report, Shell};

/// For a command with no limit of its own.
const LIMIT_SECONDS: u64 = 600;
const MAX_OUTPUT_BYTES: usize = 30_000;
/// An overlay refuses to rename a folder that was there before.
const FAILED_RENAME: [&str; 5] = ["cross-device", "exdev", "os error 18", "errno 18", "different disk drive"];

/// A way in which a rehearsal may have gone otherwise than a real run would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Caveat {
    FolderRename,
    HardLinks,
    NoNetwork,
    /// It could write in the workspace alone.
    Confined,
    /// What it wrote in `/tmp` is not applied.
    TempFiles,
    /// Nor are pipes and sockets.
    SpecialFiles,
    /// It was stopped, or what it left running was.
    CutShort,
}

pub struct RehearsalRun {
    pub report: Report,
    pub overlay: Arc<Overlay>,
    pub caveats: Vec<Caveat>,
}

impl Shell {
    /// `launch` has the level of the real run. Nothing of the command is left running.
    pub async fn rehearse(self: &Arc<Self>, launch: Launch, cancel: &CancellationToken) -> Result<RehearsalRun> {
        let (granted, needs) = (launch.access, launch.analysis.needs());
        let access = if matches!(granted, Access::Git | Access::Full) { Access::Git } else { Access::Default };
        let overlay = Arc::new(Overlay::new(&self.home).await?);
        let timeout_seconds = launch.timeout_seconds.or(Some(LIMIT_SECONDS));
        let launch = Launch { access, timeout_seconds, hosts: None, overlay: Some(overlay.clone()), ..launch };
        let run = self.start(launch, false, cancel).await?;
        let phase = run.stop_at_its_end(cancel).await;
        if cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let ending = if let Phase::Lingering(code) = phase { Ending::Exited { code } } else { run.ending() };
        let report = report(&run, ending, None, MAX_OUTPUT_BYTES);
        let is_unmounted = ["bwrap: ", "mount: ", "unshare: "].iter().any(|name| report.text.starts_with(name));
        if is_unmounted && ending != (Ending::Exited { code: 0 }) {
            let cause = text::clip(report.text.trim(), 500);
            let message = format!("It can't be rehearsed in this folder, which may have a mount in it. {cause}");
            return Err(Error::new(ErrorCode::Io, message));
        }
        let said = report.text.to_lowercase();
        let signs = [
            (Caveat::FolderRename, FAILED_RENAME.iter().any(|sign| said.contains(sign))),
            (Caveat::NoNetwork, granted == Access::Network || needs == Access::Network || misses_the_network(&said)),
            (Caveat::Confined, meets_a_wall(&said) || needs == Access::Full),
            (Caveat::TempFiles, overlay.has_temp_files()),
            (Caveat::CutShort, !matches!(phase, Phase::Ended(Ending::Exited { .. }))),
        ];
        let caveats = signs.into_iter().filter(|(_, is_shown)| *is_shown).map(|(caveat, _)| caveat).collect();
        Ok(RehearsalRun { report, overlay, caveats })
    }
}
