//! Only Linux has network namespaces.

use std::ffi::OsString;
use std::io;

use tokio::net::TcpSocket;

pub(super) enum Holder {}

impl Holder {
    pub fn start() -> io::Result<Self> {
        Err(io::Error::other("only Linux has private networks"))
    }

    pub fn process_id(&self) -> u32 {
        match *self {}
    }

    pub fn is_alive(&self) -> bool {
        match *self {}
    }

    pub fn joining(&self) -> Vec<OsString> {
        match *self {}
    }

    pub fn try_joining(&self) -> Result<(), String> {
        match *self {}
    }

    pub fn socket(&self, _is_v6: bool) -> io::Result<TcpSocket> {
        match *self {}
    }
}
