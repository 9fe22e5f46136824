use belay_base::ErrorCode;
use belay_llm::{Account, Client, Provider, secret_variables};
use serde_json::json;

use crate::kit::assert_has;

#[test]
fn a_provider_has_one_id_in_settings_and_on_the_command_line() {
    for provider in Provider::ALL {
        assert_eq!(json!(Account::new(provider)), json!({ "provider": provider.to_string() }));
        assert_eq!(provider.to_string().parse(), Ok(provider));
        assert!(provider.info().key_variable.is_none_or(|name| secret_variables().contains(&&*name)));
    }
    assert_has("claude".parse::<Provider>().unwrap_err(), "anthropic, openai, openai-compatible");
}

#[test]
fn a_misspelt_setting_is_refused() {
    assert_has(
        serde_json::from_value::<Account>(json!({ "provider": "openai", "baseURL": "x" })).unwrap_err(),
        "baseUrl",
    );
}

#[test]
fn a_bad_account_is_refused_before_anything_is_sent() {
    let cases = [
        (json!({ "provider": "anthropic" }), " ", ErrorCode::BadKey, "ANTHROPIC_API_KEY"),
        (json!({ "provider": "openai" }), "a\nb", ErrorCode::BadKey, "Paste it again"),
        (json!({ "provider": "openai" }), "sk-…", ErrorCode::BadKey, "Paste it again"),
        (json!({ "provider": "openai-compatible" }), "k", ErrorCode::InvalidSettings, "no base URL"),
        (json!({ "provider": "ollama", "baseUrl": "localhost:1" }), "", ErrorCode::InvalidSettings, "http://"),
        (
            json!({ "provider": "ollama", "headers": { "a": "b\r\nc: d" } }),
            "",
            ErrorCode::InvalidSettings,
            "header `a`",
        ),
        (json!({ "provider": "ollama", "reasoningEffort": "hard" }), "", ErrorCode::InvalidSettings, "xhigh"),
        (json!({ "provider": "ollama", "temperature": -1 }), "", ErrorCode::InvalidSettings, "0 to 2"),
        (json!({ "provider": "ollama", "contextWindow": 0 }), "", ErrorCode::InvalidSettings, "contextWindow"),
        (json!({ "provider": "bedrock", "region": "a.b/" }), "k", ErrorCode::InvalidSettings, "not a region"),
    ];
    for (account, key, code, words) in cases {
        let error = Client::new(serde_json::from_value(account).unwrap(), Some(key.into()), "m".into()).err().unwrap();
        assert_eq!(error.code, code, "{error}");
        assert_has(error, words);
    }
}
