//! Telling the sandbox's doing from a command's own failure. This is a guess from the messages of common tools.

use belay_base::Platform;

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

/// Seatbelt refuses a port in the words in which it refuses a file.
const ABOUT_A_PORT: &[&str] =
    &["connect ", "connect:", "connect(", "listen ", "bind:", "bind(", "dial tcp", "/dev/tcp/", "port ", "socket"];
const PYTHONS_REFUSAL: &str = "[errno 1] operation not permitted";
const ABOUT_A_SOCKET_FILE: &[&str] = &[".sock", "unix", "docker"];

const GITS_WORK: &[&str] = &["index.lock", "head.lock", ".git/refs/", ".git/objects"];

#[derive(Clone, Copy)]
pub(crate) struct Circumstances {
    pub access: Access,
    /// The level that this kind of command is known to need.
    pub needs: Access,
    pub has_chats_network: bool,
    pub platform: Platform,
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
    let Circumstances { access, needs, has_chats_network, platform } = circumstances;
    let mut output = output.to_lowercase();
    // Python names the socket only in its traceback. For a file, it puts the name after these words.
    let in_python = output.contains("socket");
    let refuses_a_port = |line: &str| refuses_a_port(line) || (in_python && line.ends_with(PYTHONS_REFUSAL));
    let lacks_a_port = platform == Platform::MacOs && access < Access::Network && output.lines().any(refuses_a_port);
    if lacks_a_port {
        output = output.lines().filter(|line| !refuses_a_port(line)).collect::<Vec<_>>().join("\n");
    }
    let mentions = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let lacks_network = lacks_a_port
        || mentions(NO_NETWORK)
        || (mentions(NO_SERVER) && (!has_chats_network || names_a_host_port(&output)));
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

fn refuses_a_port(line: &str) -> bool {
    let has = |signs: &[&str]| signs.iter().any(|sign| line.contains(sign));
    // Blanks keep `port` from being found in `import`.
    let has_word = |sign: &&str| line.starts_with(sign) || line.contains(&format!(" {sign}"));
    has(&["operation not permitted", "eperm"]) && ABOUT_A_PORT.iter().any(has_word) && !has(ABOUT_A_SOCKET_FILE)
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

#[cfg(test)]
mod tests {
    use super::{Access, Circumstances, Ending, Platform, more_access};

    #[test]
    fn on_macos_a_refused_port_asks_for_the_network_and_no_more() {
        let cases = [
            ("Error: listen EPERM: operation not permitted 0.0.0.0:3000", Access::Network),
            ("Error: connect EPERM 127.0.0.1:5432", Access::Network),
            ("dial tcp 127.0.0.1:6379: connect: operation not permitted", Access::Network),
            ("connection to server at \"localhost\", port 5432 failed: Operation not permitted", Access::Network),
            ("bash: connect: Operation not permitted\nbash: /dev/tcp/::1/80: Operation not permitted", Access::Network),
            ("File \"socket.py\", line 8\nPermissionError: [Errno 1] Operation not permitted", Access::Network),
            ("File \"socket.py\", line 8\nPermissionError: [Errno 1] Operation not permitted: '/opt'", Access::Full),
            ("dial unix /var/run/docker.sock: connect: operation not permitted", Access::Full),
            ("mkdir: /opt/export data: Operation not permitted", Access::Full),
            ("connect EPERM 127.0.0.1:80\ntouch: /opt/a: Operation not permitted", Access::Full),
        ];
        let (access, needs) = (Access::Default, Access::Default);
        let circumstances = Circumstances { access, needs, has_chats_network: false, platform: Platform::MacOs };
        for (output, level) in cases {
            assert_eq!(more_access(circumstances, Ending::Exited { code: 1 }, output), Some(level), "{output}");
        }
    }
}
