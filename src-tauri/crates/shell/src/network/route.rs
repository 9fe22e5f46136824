//! The way to a host that is allowed: through the user's own proxy if they have one, and never back to this machine.

use std::ffi::OsStr;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use tokio::net::{TcpStream, lookup_host};

use super::request::Request;
use crate::process::Variables;

const CONNECT_LIMIT: Duration = Duration::from_secs(30);
const OWN_MACHINE: &str = "It leads to this machine's own ports or link, which only `network` access reaches.";

pub(super) enum Route {
    Direct(TcpStream),
    /// With the head to send there.
    Proxied(TcpStream, Vec<u8>),
}

/// The user's variables decide, or else the system's settings.
pub(super) fn users_proxy(variables: &Variables) -> Matcher {
    let value = |name: &str| {
        let found = [name.to_owned(), name.to_uppercase()].into_iter().find_map(|it| variables.get(OsStr::new(&it)));
        found.map(|value| value.to_string_lossy().into_owned()).unwrap_or_default()
    };
    let [all, http, https, no] = ["all_proxy", "http_proxy", "https_proxy", "no_proxy"].map(value);
    if [&all, &http, &https].iter().all(|value| value.is_empty()) {
        return Matcher::from_system();
    }
    Matcher::builder().all(all).http(http).https(https).no(no).build()
}

/// The error is a sentence.
pub(super) async fn open(request: &Request, users_proxy: &Matcher) -> Result<Route, String> {
    let opened = tokio::time::timeout(CONNECT_LIMIT, connect(request, users_proxy)).await;
    opened.unwrap_or_else(|_| Err("It did not answer within 30 s.".into()))
}

/// The chat's own loopback, as a program names it.
pub(super) fn is_loopback(host: &str) -> bool {
    let is_local = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    host.rsplit('.').next() == Some("localhost") || address_in(host).is_some_and(is_local)
}

async fn connect(request: &Request, users_proxy: &Matcher) -> Result<Route, String> {
    let found = lookup_host((request.host.trim_matches(['[', ']']), request.port));
    let Some(proxy) = request.uri().and_then(|uri| users_proxy.intercept(&uri)) else {
        let found: Vec<_> = found.await.map_err(|error| format!("Its name was not found: {error}."))?.collect();
        let foreign: Vec<SocketAddr> = found.into_iter().filter(|found| !is_own(found.ip())).collect();
        if foreign.is_empty() {
            return Err(OWN_MACHINE.into());
        }
        return TcpStream::connect(&*foreign).await.map(Route::Direct).map_err(|error| format!("{error}."));
    };
    if address_in(&request.host).is_some_and(is_own) {
        return Err(OWN_MACHINE.into());
    }
    let (Some("http"), Some(host), Some(_)) = (proxy.uri().scheme_str(), proxy.uri().host(), request.body_bytes) else {
        let cause = "Belay passes on only to an http:// proxy, and only plain requests that state their length.";
        return Err(format!("{cause} Use `network` access."));
    };
    let address = (host.trim_matches(['[', ']']), proxy.uri().port_u16().unwrap_or(80));
    let stream = TcpStream::connect(address).await.map_err(|error| format!("The user's proxy {host}: {error}."))?;
    Ok(Route::Proxied(stream, request.head_for_proxy(proxy.basic_auth().map(|value| value.as_bytes()))))
}

fn address_in(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse::<IpAddr>().ok().map(|address| address.to_canonical())
}

/// A cloud machine's credentials are served on its link. Only an address of its own can be bound.
fn is_own(address: IpAddr) -> bool {
    let address = address.to_canonical();
    let is_on_link = match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    is_on_link || address.is_loopback() || address.is_unspecified() || UdpSocket::bind((address, 0)).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_machine_is_known_in_every_spelling() {
        for host in ["127.0.0.1", "127.9.9.9", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]", "169.254.0.1", "[fe80::1]"] {
            assert!(is_own(address_in(host).unwrap()), "{host}");
        }
        assert!(!is_own(address_in("198.51.100.7").unwrap()));
    }
}
