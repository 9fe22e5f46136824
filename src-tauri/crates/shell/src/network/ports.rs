//! Which ports something listens on, as Linux tells in `/proc`. Elsewhere none is found.

use std::fs;

const LISTENS: &str = "0A";

/// Each port with its socket's inode.
#[derive(Default)]
pub(crate) struct Listening(Vec<(u16, String)>);

impl Listening {
    /// `process` is a name in `/proc`.
    pub fn in_network_of(process: &str) -> Self {
        let tables = ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/{process}/net/{name}")));
        let rows = tables.iter().flatten().flat_map(|table| table.lines());
        Self(rows.filter_map(listener_in).collect())
    }

    pub fn has(&self, port: u16) -> bool {
        self.0.iter().any(|(listed, _)| *listed == port)
    }

    /// The ports of these processes, which share a network. Lowest first.
    pub fn ports_of(processes: &[u32]) -> Vec<u16> {
        let all = processes.first().map(|first| Self::in_network_of(&first.to_string())).unwrap_or_default();
        let mut ports = Vec::new();
        for process in processes.iter().filter(|_| !all.0.is_empty()) {
            let open = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
            for target in open.filter_map(|entry| fs::read_link(entry.path()).ok()) {
                let own = all.0.iter().filter(|(_, inode)| *target == *format!("socket:[{inode}]"));
                ports.extend(own.map(|(port, _)| *port));
            }
        }
        ports.sort_unstable();
        ports.dedup();
        ports
    }
}

pub fn listens_on_host(port: u16) -> bool {
    Listening::in_network_of("self").has(port)
}

fn listener_in(row: &str) -> Option<(u16, String)> {
    let columns: Vec<_> = row.split_ascii_whitespace().collect();
    let [_, address, _, LISTENS, _, _, _, _, _, inode, ..] = columns[..] else { return None };
    Some((u16::from_str_radix(address.rsplit_once(':')?.1, 16).ok()?, inode.into()))
}
