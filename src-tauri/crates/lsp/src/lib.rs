//! The user's language servers, as tools and as a check on edits. Internal to Belay.
//!
//! [`LanguageServers`] belongs to a checkout. It picks a server for each file, and starts it on need. A session
//! tells its server of whatever changed on disk before each question, so no answer is about older files.

mod changes;
mod check;
mod checkup;
mod dependents;
mod diagnostics;
mod greeting;
mod kinds;
mod positions;
mod problem;
mod process;
mod rpc;
mod server;
mod servers;
mod session;
mod tools;

pub use checkup::check_servers;
pub use kinds::LanguageServerConfig;
pub use problem::{FileProblems, Problem};
pub use servers::LanguageServers;
