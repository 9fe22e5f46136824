//! A sandboxed program's one way out: an HTTP proxy that lets through only the hosts that the user allows.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use hyper_util::client::proxy::matcher::Matcher;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, copy, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::request::{Request, read_head};
use super::route::{self, Route};
use super::{Contact, Hosts, Network, serve};
use crate::process::Variables;

const MAX_REFUSED: usize = 20;

/// It serves until it is dropped.
pub struct Proxy {
    port: u16,
    contacts: Arc<Contacts>,
    _end: DropGuard,
}

/// How a program's contacts with hosts stand.
#[derive(Default)]
pub(crate) struct Contacts {
    /// How many wait for the user.
    asking: watch::Sender<usize>,
    has_given_up: AtomicBool,
    /// By host, why it was not reached.
    failed: Mutex<BTreeMap<String, String>>,
}

struct Server {
    network: Arc<Network>,
    hosts: Arc<dyn Hosts>,
    command: String,
    variables: Variables,
    users_proxy: OnceLock<Matcher>,
    contacts: Arc<Contacts>,
    /// A program that retries is not asked about again.
    denied: Mutex<HashMap<String, String>>,
    end: CancellationToken,
}

impl Proxy {
    /// For a command inside `network`. Each has its own, so that a question can name the command.
    pub(crate) fn inside(
        network: Arc<Network>,
        hosts: Arc<dyn Hosts>,
        command: &str,
        of: Variables,
    ) -> io::Result<Self> {
        Self::start(network.listen()?, network, hosts, command, of)
    }

    /// For Belay's browser, which runs outside. For its requests, `localhost` is the loopback of `network`.
    pub(crate) async fn outside(network: Arc<Network>, hosts: Arc<dyn Hosts>, of: Variables) -> io::Result<Self> {
        Self::start(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, network, hosts, "", of)
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub(crate) fn contacts(&self) -> Arc<Contacts> {
        self.contacts.clone()
    }

    fn start(
        listener: TcpListener,
        network: Arc<Network>,
        hosts: Arc<dyn Hosts>,
        command: &str,
        variables: Variables,
    ) -> io::Result<Self> {
        let (end, contacts) = (CancellationToken::new(), Arc::<Contacts>::default());
        let proxy =
            Self { port: listener.local_addr()?.port(), contacts: contacts.clone(), _end: end.clone().drop_guard() };
        let (command, users_proxy, denied) = (command.into(), OnceLock::new(), Mutex::default());
        let server = Server { network, hosts, command, variables, users_proxy, contacts, denied, end: end.clone() };
        let server = Arc::new(server);
        serve(listener, end, move |client| server.clone().answer(client));
        Ok(proxy)
    }
}

impl Contacts {
    pub fn take_failures(&self) -> BTreeMap<String, String> {
        std::mem::take(&mut self.failed.lock())
    }

    /// The program has ended while the user is asked.
    pub fn give_up(&self) {
        self.has_given_up.store(true, Ordering::Relaxed);
    }

    pub fn is_asking(&self) -> bool {
        *self.asking.borrow() > 0
    }

    pub async fn answered(&self) {
        let _ = self.asking.subscribe().wait_for(|count| *count == 0).await;
    }

    /// The user's time in a dialog does not count.
    pub async fn wait(&self, mut limit: Duration) {
        let mut asking = self.asking.subscribe();
        loop {
            let started = Instant::now();
            if tokio::time::timeout(limit, asking.wait_for(|count| *count > 0)).await.is_err() {
                return;
            }
            limit = limit.saturating_sub(started.elapsed());
            self.answered().await;
        }
    }

    fn note_failure(&self, host: &str, why: &str) {
        let mut failed = self.failed.lock();
        if failed.len() < MAX_REFUSED {
            failed.entry(host.into()).or_insert(why.into());
        }
    }
}

impl Server {
    async fn answer(self: Arc<Self>, client: TcpStream) -> io::Result<()> {
        let mut client = BufReader::new(client);
        let Some(request) = Request::parse(&read_head(&mut client).await?) else {
            return refuse(client, "400 Bad Request", "This is Belay's proxy, which takes CONNECT and http:// only.")
                .await;
        };
        let route = if route::is_loopback(&request.host) {
            // Without an answer the client reports a failed connection, which is what happened.
            Ok(Route::Direct(self.network.connect(request.port).await?))
        } else if let Err(why) = self.decide(&request).await {
            return refuse(client, "403 Forbidden", &format!("Belay's sandbox refused {}. {why}", request.host)).await;
        } else {
            route::open(&request, self.users_proxy.get_or_init(|| route::users_proxy(&self.variables))).await
        };
        match route {
            Ok(route) => pass_on(client, &request, route).await,
            Err(why) => {
                self.contacts.note_failure(&request.host, &why);
                refuse(client, "502 Bad Gateway", &format!("Belay could not reach {}. {why}", request.host)).await
            }
        }
    }

    async fn decide(&self, Request { host, port, .. }: &Request) -> Result<(), String> {
        if self.hosts.allows(host).await {
            return Ok(());
        }
        self.contacts.asking.send_modify(|count| *count += 1);
        let _one_at_a_time = self.network.asking.lock().await;
        let denied = self.denied.lock().get(host).cloned();
        let decision = match denied {
            Some(why) => Err(why),
            None => {
                let contact = Contact { host: host.clone(), port: *port, command: self.command.clone() };
                self.hosts.ask(&contact, &self.end).await.map_err(|error| error.message)
            }
        };
        if let Err(why) = &decision {
            self.contacts.note_failure(host, why);
            self.denied.lock().extend((!self.command.is_empty()).then(|| (host.clone(), why.clone())));
        } else if self.contacts.has_given_up.load(Ordering::Relaxed) {
            self.contacts.note_failure(host, "It gave up while the user was asked. They have allowed it since.");
        }
        self.contacts.asking.send_modify(|count| *count -= 1);
        decision
    }
}

async fn pass_on(mut client: BufReader<TcpStream>, request: &Request, route: Route) -> io::Result<()> {
    let (server, head, is_proxied) = match route {
        Route::Direct(mut server) if request.is_tunnel => {
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?;
            return copy_bidirectional(&mut client, &mut server).await.map(drop);
        }
        Route::Direct(server) => (server, request.head_for_server(), false),
        Route::Proxied(server, head) => (server, head, true),
    };
    let mut server = BufReader::new(server);
    server.write_all(&head).await?;
    if request.is_tunnel {
        // A proxy that refuses the tunnel would take what follows for a request, to any host.
        let answer = read_head(&mut server).await?;
        client.write_all(&answer).await?;
        let is_open = answer.split(|byte| *byte == b' ').nth(1).is_some_and(|status| status.starts_with(b"2"));
        return if is_open { copy_bidirectional(&mut client, &mut server).await.map(drop) } else { Ok(()) };
    }
    let body_bytes = request.body_bytes.filter(|_| is_proxied).unwrap_or(u64::MAX);
    let ((from_client, mut to_client), (mut from_server, mut to_server)) =
        (tokio::io::split(client), tokio::io::split(server));
    let sending = async {
        // A server may answer before it has read all.
        let _ = copy(&mut from_client.take(body_bytes), &mut to_server).await;
        std::future::pending().await
    };
    tokio::select! {
        received = copy(&mut from_server, &mut to_client) => received.map(drop),
        never = sending => never,
    }
}

async fn refuse(mut client: BufReader<TcpStream>, status: &str, why: &str) -> io::Result<()> {
    let headers = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", why.len() + 1);
    client.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{why}\n").as_bytes()).await
}
