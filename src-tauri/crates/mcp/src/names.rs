//! `mcp__SERVER__TOOL`, in the form that every provider takes.

const MAX_NAME: usize = 64;
/// So much of a server's name is always kept, so that a rule for `mcp__SERVER__*` covers its long tool names too.
const SHORT_SERVER: usize = 32;

/// A name that has to change ends in a hash of what it was. It depends on nothing else, so rules for it keep holding.
pub fn qualified(server: &str, name: &str) -> String {
    let plain = format!("mcp__{server}__{name}");
    // Otherwise `a__b` with `c` would be the same as `a` with `b__c`.
    let server_ends_clearly = !server.contains("__") && !server.ends_with('_');
    if server_ends_clearly && plain.len() <= MAX_NAME && plain.chars().all(is_safe) {
        return plain;
    }
    let bytes = server.bytes().chain([0xff]).chain(name.bytes());
    let fnv = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let room = MAX_NAME - ["mcp__", "__", "_01234567"].concat().len();
    let server = safe(server, room.saturating_sub(name.len()).max(SHORT_SERVER));
    format!("mcp__{server}__{}_{fnv:08x}", safe(name, room - server.len()))
}

fn safe(name: &str, length: usize) -> String {
    name.chars().map(|letter| if is_safe(letter) { letter } else { '-' }).take(length).collect()
}

fn is_safe(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}
