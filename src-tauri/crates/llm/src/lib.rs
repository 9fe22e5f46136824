//! Model providers. An [`Account`] says where a provider is, a [`Client`] asks one of its models, and the answer is a
//! [`Reply`] in no provider's format, so a chat can go on with any other. Internal to Belay.

mod account;
mod arguments;
mod auth;
mod catalogue;
mod client;
mod draft;
mod elsewhere;
mod failure;
mod frames;
mod history;
mod http;
mod json;
mod listing;
mod local;
mod memory;
mod message;
mod parameter;
mod portable;
mod provider;
mod text_tools;
mod wire;

pub use account::{Account, EFFORTS};
pub use arguments::read_json;
pub use catalogue::{Catalogue, ModelInfo, Price};
pub use client::{Client, Conversation, Kept, Progress, Request, Stage};
pub use elsewhere::{holds_secret, own_server, without_environment};
pub use http::{cause, http_client_builder};
pub use listing::{list_models, model_to_test};
pub use local::find_local_servers;
pub use memory::Memory;
pub use message::{Block, Call, Dropped, Message, Origin, Part, Reply, Stop, ToolResult, ToolSpec, Usage};
pub use provider::{
    Provider, ProviderInfo, key_in_environment, providers, secret_variables, url_in_environment, variable,
};
