//! Telling the sandbox's doing from a command's own failure. This is a guess from the messages of common tools.

use crate::{Access, Ending};

const NO_NETWORK: &[&str] = &[
    "network is unreachable",
    "could not resolve",
    "couldn't resolve",
    "name resolution",
    "name or service not known",
    "failed to lookup address",
    "eai_again",
    "enotfound",
    "enetunreach",
    "econnrefused",
    "connection refused",
    "couldn't connect to server",
    "could not connect to server",
    "no such host",
    "unknownhostexception",
];
const NO_REACH: &[&str] = &[
    "read-only file system",
    "erofs",
    "device or resource busy",
    "operation not permitted",
    "permission denied (publickey",
    "host key verification failed",
    "cannot open display",
    "docker daemon",
    "no new privileges",
    "unable to locate credentials",
];
const CACHES: &[&str] = &["/.cargo/registry", "/.cargo/git", "/.npm/", "/go/pkg/", "/.m2/", "/.gradle/", "/pnpm/store"];

pub(crate) fn more_access(access: Access, needs: Access, ending: Ending, output: &str) -> Option<Access> {
    let output = output.to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let level = match ending {
        // Plan mode offers no more.
        _ if access == Access::ReadOnly => return None,
        Ending::Stopped => return None,
        // A pipe into `tail` hides the status, and a server without the network runs where nobody can reach it.
        Ending::Exited { code: 0 } if !(needs > access && (mentions(NO_REACH) || mentions(NO_NETWORK))) => return None,
        Ending::Running if needs == Access::Network => needs,
        Ending::Running => return None,
        _ if mentions(NO_REACH) && access < Access::Network && mentions(CACHES) => needs.max(Access::Network),
        _ if mentions(NO_REACH) => Access::Full,
        _ if mentions(NO_NETWORK) => needs.max(Access::Network),
        _ => needs,
    };
    (level > access).then_some(level)
}
