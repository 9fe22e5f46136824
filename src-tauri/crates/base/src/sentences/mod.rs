//! What Belay says to the user, as types. Each value displays as its English sentence, and a host that speaks
//! another language goes by its `type` and its fields instead.
//!
//! They are stored in chats. Reword a sentence freely, but keep the names of its variant and its fields.

macro_rules! sentences {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$doc:meta])* $variant:ident $({ $($field:ident: $type:ty),* })? = $text:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(tag = "type", rename_all = "camelCase")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant $({ $($field: $type),* })?,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                #[allow(unused_variables, reason = "a field may be there for hosts alone")]
                match self {
                    $(Self::$variant $({ $($field),* })? => write!(formatter, $text),)*
                }
            }
        }
    };
}

mod approval;
mod diagnosis;
mod hazard;
mod notice;
mod refusal;

pub use approval::{ApprovalReason, PartNote, PartNotes};
pub use diagnosis::Diagnosis;
pub use hazard::Hazard;
pub use notice::Notice;
pub use refusal::Refusal;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// For a stored sentence. One that a newer Belay wrote is None, which leaves the text beside it.
pub fn if_known<'de, D: Deserializer<'de>, T: DeserializeOwned>(source: D) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(serde_json::Value::deserialize(source)?).ok())
}
