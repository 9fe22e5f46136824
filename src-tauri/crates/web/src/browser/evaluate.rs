//! Running the model's JavaScript among the page's own.

use std::time::Duration;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::instance::BrowserInstance;
use super::observer::{Tab, in_words};

const LIMIT: Duration = Duration::from_secs(10);
const MAX_THROWN_BYTES: usize = 1_000;
const OBJECT_GROUP: &str = "evaluated";

impl BrowserInstance {
    /// The value in words. `approved` is the page for which the call was let through.
    pub async fn evaluate(&self, tab: &Tab, approved: &Url, expression: &str, room: usize) -> Result<String> {
        let outcome = timeout(LIMIT, self.value_of(tab, approved, expression, room)).await;
        self.devtools.send(Some(&tab.session), "Runtime.releaseObjectGroup", json!({ "objectGroup": OBJECT_GROUP }));
        outcome.unwrap_or_else(|_| {
            let message = format!("The expression gave no value within {} s. Make it shorter.", LIMIT.as_secs());
            Err(Error::new(ErrorCode::Timeout, message))
        })
    }

    async fn value_of(&self, tab: &Tab, approved: &Url, expression: &str, room: usize) -> Result<String> {
        let expression = expression.trim();
        let is_object = expression.starts_with('{') && expression.ends_with('}');
        let expression = if is_object { format!("({expression})") } else { expression.into() };
        // The tab can move on at any moment, so only the page itself can tell. No script can forge `location`.
        let origin = json!(approved.origin().ascii_serialization());
        let guard = format!("if (location.origin !== {origin}) throw 'The page is no longer at ' + {origin};");
        let params = json!({
            "expression": format!("{guard} {expression}"), "replMode": true, "awaitPromise": true,
            "objectGroup": OBJECT_GROUP, "timeout": LIMIT.as_millis() as u64
        });
        let value = result_of(self.call(tab, "Runtime.evaluate", params).await?)?;
        if value["type"] == "undefined" {
            return Ok("undefined".into());
        }
        if value["objectId"].is_null() || value["type"] == "symbol" {
            return Ok(if value["type"] == "string" { value["value"].to_string() } else { in_words(&value) });
        }
        let params = json!({
            "objectId": value["objectId"], "functionDeclaration": format!("function (room) {{ {DESCRIBE} }}"),
            "arguments": [{ "value": room + 1 }], "awaitPromise": true, "returnByValue": true
        });
        Ok(in_words(&result_of(self.call(tab, "Runtime.callFunctionOn", params).await?)?))
    }
}

const DESCRIBE: &str = concat!(include_str!("describe.js"), "return belayDescribe(this, room);");

fn result_of(mut answer: Value) -> Result<Value> {
    if answer["exceptionDetails"].is_null() {
        return Ok(answer["result"].take());
    }
    let thrown = in_words(&answer["exceptionDetails"]["exception"]);
    Err(Error::new(ErrorCode::InvalidArguments, format!("The expression threw: {}", clip(&thrown, MAX_THROWN_BYTES))))
}
