//! One line of JSON-RPC, and its answer.

use belay_engine::{Error, ErrorCode};
use serde_json::{Value, json};

use crate::connection::{Connection, TARGET_NAMES};
use crate::request::{Declaration, camel_case, unknown};
use crate::table::{self, REQUESTS};

const NO_JSON: i32 = -32700;
const NO_REQUEST: i32 = -32600;
const NO_METHOD: i32 = -32601;
const WRONG_ARGUMENTS: i32 = -32602;
const FAILED: i32 = -32000;

/// JSON-RPC's code, and Belay's own error.
type Failure = (i32, Error);

/// None for requests without an id.
pub(super) async fn answer_line(connection: &Connection, line: &[u8]) -> Option<Value> {
    match serde_json::from_slice(line.trim_ascii()) {
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let mut answers = Vec::new();
            for message in batch {
                answers.extend(answer_message(connection, message).await);
            }
            (!answers.is_empty()).then_some(Value::Array(answers))
        }
        Ok(message) => answer_message(connection, message).await,
        Err(error) => {
            let message = format!("The line is not JSON: {error}. Send one JSON object a line.");
            Some(response(&Value::Null, Err((NO_JSON, invalid(message)))))
        }
    }
}

pub(super) fn no_request(error: Error) -> Value {
    response(&Value::Null, Err((NO_REQUEST, error)))
}

async fn answer_message(connection: &Connection, mut message: Value) -> Option<Value> {
    let Some(method) = message["method"].as_str().map(String::from) else {
        let error = invalid("A request is an object with a `method`. Add one.".into());
        return Some(response(&message["id"], Err((NO_REQUEST, error))));
    };
    let outcome = call(connection, method, message["params"].take()).await;
    Some(response(message.get("id")?, outcome))
}

async fn call(connection: &Connection, method: String, arguments: Value) -> Result<Value, Failure> {
    // Events are always sent here.
    if method == "events_subscribe" {
        return Ok(Value::Null);
    }
    let request =
        REQUESTS.iter().find(|request| request.name == method).ok_or_else(|| (NO_METHOD, unknown(&method)))?;
    if request.needs_desktop {
        let message = format!("`{method}` needs Belay's window, and there is none here. Do it in your own program.");
        return Err((NO_METHOD, Error::new(ErrorCode::NotFound, message)));
    }
    let arguments = if arguments.is_null() { json!({}) } else { arguments };
    check_names(request, &arguments).map_err(with_code)?;
    let caller = connection.caller(&method, &arguments).map_err(with_code)?;
    // In a task of its own, so that even a crash gets an answer.
    let answer = tokio::spawn(table::answer(caller, request.name, arguments)).await;
    answer.unwrap_or_else(|crash| Err(Error::internal(crash))).map_err(with_code)
}

/// A misspelt `path` must not turn the revert of one file into that of all.
fn check_names(request: &Declaration, arguments: &Value) -> Result<(), Error> {
    let given = arguments.as_object().ok_or_else(|| invalid("`params` is an object. Name each argument.".into()))?;
    let mut known: Vec<_> = request.arguments.iter().map(|name| camel_case(name)).collect();
    known.extend(
        TARGET_NAMES.iter().map(|name| (*name).to_owned()).filter(|name| !known.contains(name)).collect::<Vec<_>>(),
    );
    match given.keys().find(|name| !known.contains(name)) {
        Some(name) => Err(invalid(format!("`{}` takes no `{name}`. Use: {}.", request.name, known.join(", ")))),
        None => Ok(()),
    }
}

fn response(id: &Value, outcome: Result<Value, Failure>) -> Value {
    match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err((code, error)) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": error.message, "data": error } })
        }
    }
}

fn with_code(error: Error) -> Failure {
    (if error.code == ErrorCode::InvalidArguments { WRONG_ARGUMENTS } else { FAILED }, error)
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
