//! From the arguments that a model sent to those of a tool's schema. Nothing is dropped: what has one possible
//! meaning is repaired, and the rest is refused in the schema's words.

mod fields;
mod names;
mod values;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::read_json;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use names::tool_names;

use crate::tool::schema_of;

const QUOTED_BYTES: usize = 200;

/// What is wrong with a call, as a sentence without its full stop.
type Mistake = String;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Belay,
    /// Such a schema may say anything. What can't be repaired is left to its validator, and to the tool.
    Outside,
}

/// The arguments of one of Belay's own tools.
pub fn parse<A: DeserializeOwned + JsonSchema>(arguments: Value) -> Result<A> {
    let arguments = repair(arguments, &schema_of::<A>(), Owner::Belay)?;
    serde_json::from_value(arguments).map_err(|_| refusal("A number in the arguments is too large".into()))
}

/// Gives an object. Repairing that again changes nothing.
pub(crate) fn repair(arguments: Value, schema: &Value, owner: Owner) -> Result<Value> {
    let arguments = match arguments {
        Value::String(text) => read_object(&text).map_err(refusal)?,
        other => other,
    };
    let Value::Object(given) = arguments else {
        return Err(refusal(format!("The arguments must be a JSON object, not {}", quoted(&arguments))));
    };
    fields::repair(given, schema, "", owner).map(Value::Object).map_err(refusal)
}

fn read_object(text: &str) -> Result<Value, Mistake> {
    read_json(text).map_err(|cause| format!("The arguments are not a valid JSON object: {cause}"))
}

fn quoted(value: &Value) -> String {
    clip(&value.to_string(), QUOTED_BYTES).into()
}

fn refusal(mistake: Mistake) -> Error {
    Error::new(ErrorCode::InvalidArguments, format!("{mistake}. Nothing was done. Correct the call and repeat it."))
}
