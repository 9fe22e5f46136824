//! A command that has run on a view of the workspace, from then until its changes are applied or dropped.

use std::sync::Arc;

use belay_base::{Error, Result, blocking};
use belay_journal::{Author, Journal, Merge};
use belay_shell::{Access, Caveat, Ending, Overlay, RehearsalRun, Report};
use belay_tools::{CommandPlan, Output, applied_output};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::checkout::{Checkout, Recorded};

const NAMED_FILES: usize = 20;

/// How the rehearsal of a command stands, while its approval waits.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rehearsal {
    #[non_exhaustive]
    Offered {},
    #[non_exhaustive]
    Running {},
    #[non_exhaustive]
    Failed { error: Error },
    #[non_exhaustive]
    Done {
        /// The end of it, with its colours.
        output: String,
        ending: Ending,
        changes: Merge,
        caveats: Vec<Caveat>,
    },
}

/// When a command that asks is rehearsed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rehearsing {
    Never,
    OnRequest,
    Always,
}

pub(crate) struct Trial {
    journal: Arc<Journal>,
    changes: Arc<belay_journal::Rehearsed>,
    pub report: Report,
    caveats: Vec<Caveat>,
    /// Holds the files of `changes`.
    overlay: Arc<Overlay>,
}

impl Trial {
    pub async fn run(
        checkout: &Checkout,
        plan: &CommandPlan,
        access: Access,
        chat_id: &str,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        let (journal, stop) = (checkout.journal.clone(), cancel.clone());
        let outset = blocking(move || journal.outset(&stop)).await?;
        let launch = plan.launch(&checkout.files, access, chat_id);
        let RehearsalRun { report, overlay, mut caveats } = checkout.shell.rehearse(launch, cancel).await?;
        let (journal, footprint) = (checkout.journal.clone(), plan.analysis.footprint.clone());
        blocking(move || {
            let changes = journal.rehearsed(&outset, &overlay.upper(), &footprint, &overlay.forbidden())?;
            caveats.extend(changes.parts_hard_links.then_some(Caveat::HardLinks));
            caveats.extend(changes.has_special_files.then_some(Caveat::SpecialFiles));
            Ok(Self { journal, changes: changes.into(), report, caveats, overlay })
        })
        .await
    }

    /// Against the workspace as it is now.
    pub async fn describe(&self) -> Rehearsal {
        let (journal, changes) = (self.journal.clone(), self.changes.clone());
        match blocking(move || changes.preview(&journal)).await {
            Ok(changes) => {
                let (output, ending) = (self.report.coloured.clone(), self.report.ending);
                Rehearsal::Done { output, ending, changes, caveats: self.caveats.clone() }
            }
            Err(error) => Rehearsal::Failed { error },
        }
    }

    pub async fn discard(self) {
        let overlay = self.overlay;
        let _ = tokio::task::spawn_blocking(move || drop(overlay)).await;
    }

    pub async fn apply(self, author: Author) -> Result<Recorded<Output>> {
        blocking(move || {
            let Self { journal, changes, report, caveats, overlay: _overlay } = self;
            let merge = changes.apply(&journal, &author, &report.command)?;
            let mut output = applied_output(report, &note(&merge, &caveats));
            output.is_error |= !merge.failures.is_empty();
            let changed_files = merge.files.iter().filter(|file| file.bulk.is_none()).count();
            Ok(Recorded { outcome: Ok(output), changed_files })
        })
        .await
    }
}

fn note(merge: &Merge, caveats: &[Caveat]) -> String {
    let mut sentences =
        vec!["The user rehearsed this on a copy of the files, with no network, and applied its changes. It was not run again.".to_owned()];
    let merged = merge.files.iter().filter(|file| file.is_merged).take(NAMED_FILES);
    let merged: Vec<_> = merged.map(|file| format!("{:?}", file.path)).collect();
    if !merged.is_empty() {
        sentences.push(format!("These also have changes that were saved meanwhile: {}.", merged.join(", ")));
    }
    sentences.extend(caveats.iter().filter_map(|caveat| match caveat {
        Caveat::FolderRename => Some("A folder can't be renamed in such a copy, other than by `mv`.".into()),
        Caveat::TempFiles => Some("What it wrote in /tmp was not kept.".into()),
        Caveat::CutShort => Some("Nothing of it is still running.".into()),
        _ => None,
    }));
    sentences.extend(merge.failures.iter().take(NAMED_FILES).map(|failure| format!("Not applied: {failure}")));
    format!("[{}]", sentences.join(" "))
}
