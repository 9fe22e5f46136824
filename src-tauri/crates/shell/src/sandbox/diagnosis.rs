//! Telling the sandbox's doing from a command's own failure. This is a guess from the messages of common tools.

use crate::{Access, Ending, covers, joined};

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
    "failed to sign the data",
    "could not write config file",
];
/// In a chat's own network these mean that the server is not running.
const NO_SERVER: &[&str] =
    &["econnrefused", "connection refused", "couldn't connect to server", "could not connect to server"];
const CACHES: &[&str] = &["/.cargo/registry", "/.cargo/git", "/.npm/", "/go/pkg/", "/.m2/", "/.gradle/", "/pnpm/store"];

const GITS_WORK: &[&str] = &["index.lock", "head.lock", ".git/refs/", ".git/objects"];

#[derive(Clone, Copy)]
pub(crate) struct Circumstances {
    pub access: Access,
    /// The level that this kind of command is known to need.
    pub needs: Access,
    pub has_chats_network: bool,
}

pub(crate) fn misses_the_network(output: &str) -> bool {
    let output = output.to_lowercase();
    NO_NETWORK.iter().chain(NO_SERVER).any(|sign| output.contains(sign))
}

pub(crate) fn meets_a_wall(output: &str) -> bool {
    let output = output.to_lowercase();
    NO_REACH.iter().any(|sign| output.contains(sign))
}

pub(crate) fn more_access(circumstances: Circumstances, ending: Ending, output: &str) -> Option<Access> {
    let Circumstances { access, needs, has_chats_network } = circumstances;
    let output = output.to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let lacks_network =
        mentions(NO_NETWORK) || (mentions(NO_SERVER) && (!has_chats_network || names_a_host_port(&output)));
    let level = match ending {
        // Plan mode offers no more.
        _ if access == Access::ReadOnly => return None,
        Ending::Stopped => return None,
        // A pipe into `tail` hides the status, and a server without the network runs where nobody can reach it.
        Ending::Exited { code: 0 } if covers(access, needs) || !(mentions(NO_REACH) || lacks_network) => return None,
        Ending::Running if needs == Access::Network => needs,
        Ending::Running => return None,
        _ if mentions(NO_REACH) && access < Access::Network && mentions(CACHES) => joined(needs, Access::Network),
        _ if mentions(NO_REACH) && access == Access::Default && needs <= Access::Git && mentions(GITS_WORK) => {
            Access::Git
        }
        _ if mentions(NO_REACH) => Access::Full,
        _ if lacks_network => joined(needs, Access::Network),
        _ => needs,
    };
    (!covers(access, level)).then_some(level)
}

pub(crate) fn stumbled_over_a_cache(output: &str, ending: Ending) -> bool {
    let output = output.to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    // A pipe into `tail` hides the status, and Cargo only warns of some writes.
    let has_failed = match ending {
        Ending::Exited { code } => {
            code != 0 || output.lines().any(|line| line.contains("read-only") && !line.contains("warning"))
        }
        _ => false,
    };
    has_failed && mentions(NO_REACH) && mentions(CACHES)
}

/// Then the command wanted a server of the user's, such as their database.
fn names_a_host_port(output: &str) -> bool {
    let listening = crate::network::Listening::in_network_of("self");
    let numbers = output.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    numbers.filter(|port| *port >= 80).any(|port| listening.has(port))
}
