//! The hosts that a rule names.

use belay_base::parse_url;

/// `*.example.com` covers the subdomains, and `*` every host.
pub(super) fn covers(pattern: &str, host: &str) -> bool {
    host_pattern(pattern)
        .is_some_and(|pattern| pattern.strip_prefix('*').map_or(pattern == host, |end| host.ends_with(end)))
}

/// A rule's host, spelled as a [`Reach`] has it. None if it could match nothing.
pub(super) fn host_pattern(written: &str) -> Option<String> {
    let written = written.trim();
    if written == "*" {
        return Some(written.into());
    }
    let (start, name) = written.strip_prefix("*.").map_or(("", written), |name| ("*.", name));
    // With a port of its own, or a path, the name would not leave this port standing.
    let url = parse_url(&format!("http://{name}:1")).ok().filter(|url| url.port() == Some(1) && url.path() == "/")?;
    Some(format!("{start}{}", url.host_str()?.trim_end_matches('.'))).filter(|_| !name.contains('*'))
}
