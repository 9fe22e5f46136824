//! The sandbox on macOS.

use std::ffi::OsString;
use std::path::Path;

use super::layout::{Layout, Reach};

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";
const BASE: &str = include_str!("seatbelt.sb");
const NETWORK: &str = r#"(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
"#;

/// A later rule overrides an earlier one. Paths are parameters, so no name can break out of the profile.
pub(super) fn options(layout: &Layout, temp: &Path) -> Vec<OsString> {
    let (mut profile, mut options) = (BASE.to_owned(), Vec::new());
    let rules = [(temp, Reach::Write)].into_iter().chain(layout.paths.iter().map(|(path, reach)| (&**path, *reach)));
    let rules = rules.map(|(path, reach)| match reach {
        Reach::Write => (path, "(allow file-read* file-write* network* (subpath @))"),
        Reach::Read => (path, "(allow file-read* (subpath @)) (deny file-write* (subpath @))"),
        Reach::Hidden => (path, "(deny file-read-data file-write* (subpath @))"),
    });
    let pins = layout.pinned.iter().map(|folder| (&**folder, "(deny file-write-unlink (literal @))"));
    for (index, (path, rule)) in rules.chain(pins).enumerate() {
        let mut parameter = OsString::from(format!("P{index}="));
        parameter.push(path);
        options.extend(["-D".into(), parameter]);
        profile.extend([rule.replace('@', &format!("(param \"P{index}\")")).as_str(), "\n"]);
    }
    if layout.network {
        profile.push_str(NETWORK);
    }
    options.extend(["-p".into(), profile.into()]);
    options
}
