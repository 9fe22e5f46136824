//! The signals that ask Belay to stop.

#[cfg(unix)]
use std::io::IsTerminal;

/// Listens from the moment it is called, so that an early signal is not lost.
#[cfg(unix)]
pub fn interrupt() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hang_up = signal(if is_under_nohup() { SignalKind::terminate() } else { SignalKind::hangup() })?;
    Ok(async move {
        tokio::select! {
            _ = hang_up.recv() => {}
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// A closed terminal stops the turn, unless that signal is meant to be ignored. Only Linux tells that for sure.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or(!std::io::stderr().is_terminal(), |signals| signals & 1 == 1)
}

#[cfg(windows)]
pub fn interrupt() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
