//! How a folder on another machine is written: `ssh://[USER@]HOST[:PORT]/PATH`, or `via://NAME/PATH`.

use std::fmt;

use belay_base::{Error, ErrorCode, Result};

const SSH: &str = "ssh://";
const VIA: &str = "via://";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum HostName {
    Ssh {
        user: Option<String>,
        host: String,
        port: Option<u16>,
    },
    /// An entry of the setting `hostCommands`.
    Via(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    pub host: HostName,
    /// Absolute, or from `/~`. Nothing in it is escaped.
    pub path: String,
}

/// Whether it means another machine. It may still have a mistake.
pub fn is_address(text: &str) -> bool {
    text.starts_with(SSH) || text.starts_with(VIA)
}

/// Splits a folder's address or a chat's id into the host and the rest. None for one on this machine.
pub(crate) fn split(text: &str) -> Option<(&str, &str)> {
    let after_scheme = text.strip_prefix(SSH).or_else(|| text.strip_prefix(VIA))?;
    let length = after_scheme.find(['/', '#']).unwrap_or(after_scheme.len());
    Some(text.split_at(SSH.len() + length))
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        let wrong = |cause: &str| {
            let message = format!("That is no address: {cause}. Write it as ssh://USER@HOST:PORT/PATH, or ssh://HOST.");
            Error::new(ErrorCode::InvalidArguments, message)
        };
        let (start, path) = split(text).ok_or_else(|| wrong("it does not start with ssh:// or via://"))?;
        let host = match start.strip_prefix(VIA) {
            Some(name) if is_word(name, "") => HostName::Via(name.into()),
            Some(_) => return Err(wrong("what follows via:// is no name")),
            None => ssh_host(start.strip_prefix(SSH).unwrap_or_default()).map_err(wrong)?,
        };
        if path.starts_with('#') {
            return Err(wrong("the host has a `#` in it"));
        }
        Ok(Self { host, path: if path.is_empty() { "/~" } else { path }.into() })
    }
}

fn ssh_host(text: &str) -> Result<HostName, &'static str> {
    let (user, server) = text.rsplit_once('@').map_or((None, text), |(user, server)| (Some(user), server));
    if user.is_some_and(|user| user.contains(':')) {
        return Err("it holds a password, which Belay asks for when it is needed");
    }
    if user.is_some_and(|user| !is_word(user, r"@\+")) {
        return Err("what stands before the `@` is no user's name");
    }
    // Other tools write `host:/path`.
    let server = server.strip_suffix(':').unwrap_or(server);
    let (host, port) = match server.rsplit_once(':').filter(|_| !server.ends_with(']')) {
        Some((host, port)) => {
            let port = port.parse().ok().filter(|port| *port > 0);
            (host, Some(port.ok_or("what follows the `:` is no port")?))
        }
        None => (server, None),
    };
    let in_brackets = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    if !in_brackets.map_or_else(|| is_word(host, "+"), |host| is_word(host, ":%")) {
        return Err("the host's name is missing, or has a character that no host has");
    }
    Ok(HostName::Ssh { user: user.map(String::from), host: in_brackets.unwrap_or(host).into(), port })
}

/// `ssh` takes a leading `-` for an option, and puts names into the shell lines of its configuration.
pub(crate) fn is_word(text: &str, also: &str) -> bool {
    let fits = |letter: char| letter.is_alphanumeric() || "._-".contains(letter) || also.contains(letter);
    !text.is_empty() && !text.starts_with('-') && text.chars().all(fits)
}

impl fmt::Display for HostName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Via(name) => write!(formatter, "{VIA}{name}"),
            Self::Ssh { user, host, port } => {
                let user = user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
                let host = if host.contains(':') { format!("[{host}]") } else { host.clone() };
                let port = port.map(|port| format!(":{port}")).unwrap_or_default();
                write!(formatter, "{SSH}{user}{host}{port}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn an_address_is_read_as_people_write_it() {
        for (text, host, path) in [
            ("ssh://box", "ssh://box", "/~"),
            ("ssh://me@box:2222/srv/my app#1 100%", "ssh://me@box:2222", "/srv/my app#1 100%"),
            ("ssh://box:/srv/项目", "ssh://box", "/srv/项目"),
            ("ssh://me@corp.example@box/~/code", "ssh://me@corp.example@box", "/~/code"),
            ("ssh://[::1]/", "ssh://[::1]", "/"),
            ("ssh://[fe80::1%eth0]:22/a@b:c", "ssh://[fe80::1%eth0]:22", "/a@b:c"),
            ("via://dev-box/work", "via://dev-box", "/work"),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!((address.host.to_string().as_str(), address.path.as_str()), (host, path));
        }
    }

    #[test]
    fn what_ssh_could_take_for_an_option_or_a_command_is_refused() {
        for text in [
            "ssh://-oProxyCommand=x/a",
            "ssh://-l@box/a",
            "ssh://a b/c",
            "ssh://`id`/c",
            "ssh://$(id)@box/c",
            "ssh:///a",
            "ssh://box:0/a",
            "ssh://box:code/a",
            "ssh://box#id",
            "via:///a",
            "/a",
        ] {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_password_is_refused_and_not_repeated() {
        let message = Address::parse("ssh://me:hunter2@box/a").unwrap_err().message;
        assert!(message.contains("password") && !message.contains("hunter2"), "{message}");
    }
}
