//! What the table expands to: a struct for each request's arguments, and the functions that answer by name.

use belay_base::{Error, ErrorCode, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// What a host needs to know of a request before it passes it on.
pub struct Declaration {
    pub name: &'static str,
    pub needs_desktop: bool,
    /// As the table spells it.
    pub(crate) target: &'static str,
    /// As Rust spells them.
    pub(crate) arguments: &'static [&'static str],
}

impl Declaration {
    /// It is about no one workspace or chat.
    pub fn is_for_the_engine(&self) -> bool {
        self.target == "Engine"
    }
}

macro_rules! protocol {
    (
        events: $event:ty;
        engine { $(
            $(#[doc = $doc:literal])*
            $how:ident $name:ident($target:ty, $arguments:ident { $($field:ident: $type:ty),* $(,)? }) -> $reply:ty;
        )* }
        desktop { $(
            $(#[doc = $own_doc:literal])*
            $own_name:ident($own_arguments:ident { $($own_field:ident: $own_type:ty),* }) -> $own_reply:ty;
        )* }
    ) => {
        $(protocol!(@arguments $arguments { $($field: $type),* });)*
        $(protocol!(@arguments $own_arguments { $($own_field: $own_type),* });)*

        pub const REQUESTS: &[$crate::request::Declaration] = &[
            $(protocol!(@declaration $name false $target, $($field)*),)*
            $(protocol!(@declaration $own_name true Caller, $($own_field)*),)*
        ];

        /// The requests that only a window can answer.
        pub trait Desktop: Sync {
            $(
                $(#[doc = $own_doc])*
                fn $own_name(&self, caller: Caller, arguments: $own_arguments)
                    -> impl Future<Output = belay_base::Result<$own_reply>> + Send;
            )*
        }

        /// Answers a request that needs no window.
        pub async fn answer(caller: Caller, name: &str, arguments: serde_json::Value) -> $crate::request::Reply {
            match name {
                $(stringify!($name) => Box::pin(async {
                    let arguments: $arguments = $crate::request::parse(name, arguments)?;
                    let target = <$target as $crate::connection::Target>::find(caller).await?;
                    let reply: $reply = protocol!(@run $how $crate::handlers::$name, target, arguments)?;
                    $crate::request::reply(reply)
                }).await,)*
                _ => Err($crate::request::unknown(name)),
            }
        }

        /// Answers any request.
        pub async fn answer_in(
            desktop: &impl Desktop,
            caller: Caller,
            name: &str,
            arguments: serde_json::Value,
        ) -> $crate::request::Reply {
            match name {
                $(stringify!($own_name) => {
                    $crate::request::reply(desktop.$own_name(caller, $crate::request::parse(name, arguments)?).await?)
                })*
                _ => answer(caller, name, arguments).await,
            }
        }

        #[cfg(test)]
        pub(crate) fn describe(client: &mut $crate::typescript::Client) {
            client.type_of::<$event>();
            $(
                let arguments = vec![$((stringify!($field), client.type_of::<$type>())),*];
                client.add::<$target, $reply>(stringify!($name), &[$($doc),*], arguments);
            )*
            $(
                let arguments = vec![$((stringify!($own_field), client.type_of::<$own_type>())),*];
                client.add::<Caller, $own_reply>(stringify!($own_name), &[$($own_doc),*], arguments);
            )*
        }
    };
    (@arguments $name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }
    };
    (@declaration $name:ident $needs_desktop:literal $target:ty, $($field:ident)*) => {
        $crate::request::Declaration {
            name: stringify!($name),
            needs_desktop: $needs_desktop,
            target: stringify!($target),
            arguments: &[$(stringify!($field)),*],
        }
    };
    (@run async $handler:path, $target:ident, $arguments:ident) => {
        $handler($target, $arguments).await
    };
    (@run blocking $handler:path, $target:ident, $arguments:ident) => {
        belay_base::blocking(move || $handler($target, $arguments)).await
    };
}
pub(crate) use protocol;

pub type Reply = Result<Value>;

pub(crate) fn parse<T: DeserializeOwned>(request: &str, arguments: Value) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        Error::new(ErrorCode::InvalidArguments, format!("Wrong arguments for `{request}`: {error}. Correct them."))
    })
}

pub(crate) fn reply(value: impl Serialize) -> Reply {
    serde_json::to_value(value).map_err(Error::internal)
}

pub(crate) fn unknown(request: &str) -> Error {
    Error::new(ErrorCode::NotFound, format!("There is no request `{request}`. Check its name."))
}

/// As the wire spells a name of Rust's.
pub(crate) fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for (first, rest) in words.filter_map(|word| word.split_at_checked(1)) {
        joined += &first.to_ascii_uppercase();
        joined += rest;
    }
    joined
}
