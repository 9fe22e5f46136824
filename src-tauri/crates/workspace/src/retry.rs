//! Waiting out a virus scanner or an indexer. On Windows, a file that one has open can't be replaced or moved.

use std::time::Duration;

use belay_base::{ErrorCode, Platform, Result};

const PAUSES_MS: [u64; 6] = [10, 20, 50, 100, 200, 400];

/// Each `attempt` must check anew that the file is as expected, since it may have been saved during a pause.
pub(crate) fn while_held(platform: Platform, mut attempt: impl FnMut() -> Result<()>) -> Result<()> {
    if platform == Platform::Windows {
        for pause in PAUSES_MS {
            match attempt() {
                // "Access is denied", or a sharing violation.
                Err(error) if matches!(error.code, ErrorCode::PermissionDenied | ErrorCode::Io) => {}
                outcome => return outcome,
            }
            std::thread::sleep(Duration::from_millis(pause));
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use belay_base::ErrorCode::{Io, PermissionDenied, StaleFile};
    use belay_base::{Error, Platform};

    #[test]
    fn only_windows_tries_again_and_never_over_a_changed_file() {
        let cases = [
            (Platform::Windows, vec![PermissionDenied, Io], None, 3),
            (Platform::Windows, vec![PermissionDenied, StaleFile], Some(StaleFile), 2),
            (Platform::Windows, vec![PermissionDenied; 9], Some(PermissionDenied), 7),
            (Platform::Linux, vec![PermissionDenied], Some(PermissionDenied), 1),
        ];
        for (platform, failures, last, count) in cases {
            let mut attempts = 0;
            let outcome = super::while_held(platform, || {
                attempts += 1;
                failures.get(attempts - 1).map_or(Ok(()), |code| Err(Error::new(*code, "")))
            });
            assert_eq!((outcome.err().map(|error| error.code), attempts), (last, count));
        }
    }
}
