//! Where a URL leads, and the approvals that going there takes.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, parse_url};
use belay_tools::{Effect, Reach, Running};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use url::{Host, Url};

use crate::http;

/// Gives a name's addresses.
pub type Resolver = Arc<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

/// What one approval covers. Another port is another server, but for the step from HTTP to HTTPS.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Origin(String, Option<u16>);

impl Origin {
    pub fn of(url: &Url) -> Self {
        Self(url.host_str().unwrap_or_default().trim_end_matches('.').into(), url.port())
    }

    pub fn host(&self) -> &str {
        &self.0
    }
}

pub(crate) fn system_resolver() -> Resolver {
    Arc::new(|name| async { Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect()) }.boxed())
}

pub(crate) fn argument(text: &str) -> Result<Url> {
    parse_url(text)
        .map_err(|cause| Error::new(ErrorCode::InvalidArguments, format!("Wrong `url`: {cause}. Correct it.")))
}

/// As far as the URL itself tells. Even a lookup can carry data away, so none is made before the approval.
pub(crate) fn reach(url: &Url) -> Effect {
    effect(url, is_plainly_private(url))
}

pub(crate) fn is_plainly_private(url: &Url) -> bool {
    plain_addresses(url).is_some_and(|addresses| addresses.into_iter().any(is_private))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let is_local = |address: &IpAddr| address.is_loopback() || address.is_unspecified();
    plain_addresses(url).is_some_and(|addresses| addresses.iter().all(is_local))
}

/// The addresses of a URL whose [`reach`] is approved. A name that turns out to be private takes a further approval.
pub(crate) async fn check(url: &Url, resolver: &Resolver, running: &Running) -> Result<Vec<IpAddr>> {
    if let Some(addresses) = plain_addresses(url) {
        return Ok(addresses);
    }
    let lookup = resolver(url.host_str().unwrap_or_default().into());
    let addresses =
        http::limited(url, running, async { lookup.await.map_err(|error| http::failure(url, &error)) }).await?;
    if addresses.iter().copied().any(is_private) {
        running.ask(effect(url, true)).await?;
    }
    Ok(addresses)
}

pub(crate) fn effect(url: &Url, private: bool) -> Effect {
    Effect::Reach(Reach { url: url.to_string(), host: Origin::of(url).0, private, is_chats_own: false, command: None })
}

fn plain_addresses(url: &Url) -> Option<Vec<IpAddr>> {
    match url.host()? {
        Host::Ipv4(address) => Some(vec![address.into()]),
        Host::Ipv6(address) => Some(vec![address.into()]),
        Host::Domain(name) => (name.trim_end_matches('.').rsplit('.').next() == Some("localhost"))
            .then(|| vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]),
    }
}

/// True for an address that is not on the public internet.
pub fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18 | 19, ..]
        ),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [first, ..] => !(0x2000..0x4000).contains(&first),
        },
    }
}
