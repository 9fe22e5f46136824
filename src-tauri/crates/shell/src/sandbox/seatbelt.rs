//! The sandbox on macOS.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::layout::{Layout, Reach};
use crate::Access;

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";
const BASE: &str = include_str!("seatbelt.sb");
/// The sockets of the user's ssh agent and of tmux are there too.
const SHARED_TEMP: &str = r#"(allow file-write* (regex #"^/private/tmp/."))
(deny file-write* (regex #"^/private/tmp/(com\.apple\.|tmux-)"))
"#;
/// After an allowance for `ip` rather than `tcp`, some versions of macOS ignore the denial of a port.
const LOOPBACK: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote tcp "localhost:*"))
"#;
/// The services look up names and proxies, and check certificates.
const NETWORK: &str = r#"(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.dnssd.service")
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.trustd.agent"))
"#;

/// A later rule overrides an earlier one, but only if it names the operation as narrowly: `file-read*` would not
/// undo a denial of `file-read-data`. Paths are parameters, so no name can break out of the profile.
pub(super) fn options(layout: &Layout, temp: &Path, access: Access, taken_ports: Option<&[u16]>) -> Vec<OsString> {
    let (mut profile, mut options) = (levels_profile(access, taken_ports), Vec::new());
    let rules = [(temp, Reach::Write)].into_iter().chain(layout.paths.iter().map(|(path, reach)| (&**path, *reach)));
    let rules = rules.map(|(path, reach)| match reach {
        Reach::Write => {
            (path, "(allow file-read-data file-write* network-bind network-inbound network-outbound (subpath @))")
        }
        Reach::Read => (path, "(allow file-read-data (subpath @)) (deny file-write* (subpath @))"),
        Reach::Hidden => (path, "(deny file-read-data file-write* (subpath @))"),
    });
    let pins = pinned(layout).into_iter().map(|folder| (folder, "(deny file-write-unlink (literal @))"));
    for (index, (path, rule)) in rules.chain(pins).enumerate() {
        let mut parameter = OsString::from(format!("P{index}="));
        parameter.push(path);
        options.extend(["-D".into(), parameter]);
        profile.extend([rule.replace('@', &format!("(param \"P{index}\")")).as_str(), "\n"]);
    }
    options.extend(["-p".into(), profile.into()]);
    options
}

/// All that does not depend on the workspace. There is one loopback for the whole machine, so a command gets it
/// without the `taken_ports`, or not at all if those are not known.
pub(super) fn levels_profile(access: Access, taken_ports: Option<&[u16]>) -> String {
    let mut profile = format!("{BASE}\n");
    if access == Access::ReadOnly {
        return profile;
    }
    profile += SHARED_TEMP;
    if access >= Access::Network {
        profile += NETWORK;
    } else if let Some(ports) = taken_ports {
        profile += LOOPBACK;
        for port in ports {
            profile += &format!("(deny network-outbound (remote tcp \"*:{port}\"))\n");
        }
    }
    profile
}

/// Rules go by path. In a temp folder, a command could otherwise move the workspace out from under them.
fn pinned(layout: &Layout) -> BTreeSet<&Path> {
    let above = layout.paths.keys().flat_map(|path| path.ancestors());
    let outermost = above.filter(|path| path.parent().is_some_and(|parent| layout.reach(parent).is_none()));
    outermost.chain(layout.pinned.iter().map(|folder| &**folder)).collect()
}

/// The ports at which programs listen now, such as the user's database or proxy. It blocks.
pub(super) fn taken_ports() -> Option<Vec<u16>> {
    let listed = Command::new("/usr/sbin/netstat").args(["-an", "-p", "tcp"]).output().ok()?;
    listening_in(&String::from_utf8_lossy(&listed.stdout))
}

/// None unless `listing` is a table whose ports can all be read.
fn listening_in(listing: &str) -> Option<Vec<u16>> {
    listing.lines().find(|line| line.starts_with("Proto"))?;
    let mut ports = BTreeSet::<u16>::new();
    for line in listing.lines().filter(|line| line.contains("LISTEN")) {
        let (_, port) = line.split_whitespace().nth(3)?.rsplit_once('.')?;
        ports.insert(port.parse().ok()?);
    }
    Some(ports.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::{Access, BASE, Layout, Path, Reach, levels_profile, listening_in, options};

    #[test]
    fn each_level_has_its_profile() {
        let levels = [
            ("read_only", Access::ReadOnly, Reach::Read, Reach::Read),
            ("default", Access::Default, Reach::Write, Reach::Read),
            ("git", Access::Git, Reach::Write, Reach::Write),
            ("network", Access::Network, Reach::Write, Reach::Read),
        ];
        for (name, access, workspace, git) in levels {
            let paths = [
                ("/Users/me/.belay", Reach::Hidden),
                ("/Users/me/.belay/skills", Reach::Read),
                ("/Users/me/a \"b\"", workspace),
                ("/Users/me/a \"b\"/.git", git),
                ("/Users/me/a \"b\"/.git/hooks", Reach::Read),
            ];
            let paths = paths.map(|(path, reach)| (path.into(), reach)).into();
            let layout = Layout { paths, pinned: Vec::new(), network: access == Access::Network };
            let words = options(&layout, Path::new("/private/var/folders/a/b/T/belay-1"), access, Some(&[5432]));
            let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).filter(|word| word != "-D").collect();
            insta::assert_snapshot!(name, words.join("\n").replace(BASE, "; seatbelt.sb\n"));
        }
    }

    #[test]
    fn the_loopback_stays_closed_unless_its_servers_are_known() {
        let listing = "Active Internet connections (including servers)\n\
            Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)\n\
            tcp4       0      0  192.168.1.2.50123      192.168.1.9.443        ESTABLISHED\n\
            tcp6       0      0  ::1.5432               *.*                    LISTEN\n\
            tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN\n\
            tcp46      0      0  *.3000                 *.*                    LISTEN\n";
        assert_eq!(listening_in(listing), Some(vec![3000, 5432]));
        assert_eq!((listening_in(""), listening_in(&listing.replace("3000", "http"))), (None, None));
        assert!(!levels_profile(Access::Default, None).contains("(allow network"));
    }
}
