//! The sandbox and what builds on it, each tried by running it.

use std::path::Path;

use belay_base::{Diagnosis, blocking};

use super::{Finding, Outcome, failed, in_time};

const SAFE_BUBBLEWRAP: (u32, u32) = (0, 12);

pub(super) async fn check(home: &Path) -> Vec<Finding> {
    let problem = belay_shell::sandbox_diagnosis().await.or_else(temp_folder_problem);
    let works = problem.is_none();
    let can_be_mended = problem != Some(Diagnosis::SandboxNotOnSystem);
    let sandbox = Finding::new("sandbox", problem.map_or(Ok(Diagnosis::SandboxWorks), Err));
    let mut findings = vec![sandbox.serious_if(can_be_mended)];
    if !cfg!(target_os = "linux") {
        return findings;
    }
    if works {
        findings.push(Finding::new("bubblewrap", in_time(bubblewrap()).await));
        findings.push(Finding::new("network", in_time(network()).await));
        findings.push(Finding::new("rehearsal", in_time(rehearsal(home)).await));
    } else {
        findings.push(Finding::new("rehearsal", Err(Diagnosis::RehearsalNeedsSandbox)));
    }
    findings
}

/// Each sandbox gets a folder of its own there.
fn temp_folder_problem() -> Option<Diagnosis> {
    let (folder, error) = (std::env::temp_dir(), tempfile::tempdir().err()?);
    let cause =
        format!("No folder can be made in {}: {error}. Set TMPDIR to one that you can write in.", folder.display());
    Some(Diagnosis::CheckFailed { cause })
}

async fn bubblewrap() -> Outcome {
    let Some((major, minor)) = belay_shell::sandbox_version().await else {
        return Err(Diagnosis::CheckFailed { cause: "`bwrap --version` names no version. Install it again.".into() });
    };
    let version = format!("{major}.{minor}");
    if (major, minor) < SAFE_BUBBLEWRAP {
        return Err(Diagnosis::BubblewrapIsOld { version });
    }
    Ok(Diagnosis::BubblewrapIsRecent { version })
}

async fn network() -> Outcome {
    match blocking(|| Ok(belay_shell::network_problem())).await.map_err(failed)? {
        Some(cause) => Err(Diagnosis::ChatNetworkFails { cause }),
        None => Ok(Diagnosis::ChatNetworkWorks),
    }
}

async fn rehearsal(home: &Path) -> Outcome {
    match belay_shell::rehearsal_problem(home).await {
        Some(cause) => Err(Diagnosis::CheckFailed { cause }),
        None => Ok(Diagnosis::RehearsalWorks),
    }
}
