//! Ids, each with a type of its own so that one can't stand in for another. All are stored and sent as plain strings.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// A unique id. Ids sort by the time they were made.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().simple().to_string()
}

/// When [`new_id`] made it, in milliseconds since the Unix epoch.
pub fn time_of_id(id: &str) -> Option<i64> {
    let (seconds, nanoseconds) = uuid::Uuid::parse_str(id).ok()?.get_timestamp()?.to_unix();
    i64::try_from(seconds * 1_000 + u64::from(nanoseconds / 1_000_000)).ok()
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.into())
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id!(ChatId);
id!(TurnId);
id! {
    /// As the model gave it. Some providers use one again in a later reply.
    CallId
}
id! {
    /// The absolute path of the folder that the user opened. Chats, trust and rules are stored under it.
    ProjectId
}
