//! Signing in to Bedrock and Vertex, with dummy credentials in files that each test names.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use belay_base::ErrorCode;
use belay_llm::Client;
use ring::{digest, hmac, signature};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::kit::*;
use crate::server::{Answer, Seen, Server};

const RSA_KEY: &str = include_str!("dummy-key.pem");
const PROFILES: &str = "[work]\naws_access_key_id = AKIDDUMMY\naws_secret_access_key = dummy-secret\naws_session_token = dummy-token\n\
                        [role]\nrole_arn = arn:aws:iam::1:role/x\nsource_profile = work\n";

fn client(target: Target, server: &Server, credentials: impl ToString, mut settings: Value) -> (Client, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, credentials.to_string()).unwrap();
    settings["credentialsFile"] = json!(file.path());
    (Client::new(target.account(server, settings), None, target.model.into()).unwrap(), file)
}

/// The header that AWS would expect, worked out from the request as it arrived.
fn sigv4(seen: &Seen, signed: &str) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let hash = |bytes: &[u8]| hex(digest::digest(&digest::SHA256, bytes).as_ref());
    let mac = |key: Vec<u8>, text: &str| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), text.as_bytes()).as_ref().to_vec()
    };
    let headers: String = signed.split(';').map(|name| format!("{name}:{}\n", seen.headers[name])).collect();
    let request =
        format!("{}\n{}\n\n{headers}\n{signed}\n{}", seen.method, seen.path.replace('%', "%25"), hash(&seen.bytes));
    let time = &seen.headers["x-amz-date"];
    let scope = format!("{}/r-1/bedrock/aws4_request", time.split_once('T').unwrap().0);
    let key = scope.split('/').fold(b"AWS4dummy-secret".to_vec(), mac);
    let signature = hex(&mac(key, &format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{}", hash(request.as_bytes()))));
    format!("AWS4-HMAC-SHA256 Credential=AKIDDUMMY/{scope}, SignedHeaders={signed}, Signature={signature}")
}

#[tokio::test]
async fn bedrock_signs_with_a_profiles_keys() {
    let server = Server::scripted([Answer::ok(BEDROCK.wire.whole(&[]))]).await;
    let (client, _file) = client(BEDROCK, &server, PROFILES, json!({ "profile": "work" }));
    ask(&client, &[user("Héllo")]).await;
    let seen = server.last();
    assert_has(&seen.path, "v1%3A0");
    assert_eq!(seen.headers["authorization"], sigv4(&seen, "content-type;host;x-amz-date;x-amz-security-token"));
}

#[tokio::test]
async fn a_profile_without_keys_says_what_to_do() {
    let server = Server::scripted([]).await;
    for profile in ["role", "missing"] {
        let (client, _file) = client(BEDROCK, &server, PROFILES, json!({ "profile": profile }));
        let error = hello(&client, 3).await.0.unwrap_err();
        assert_eq!((error.code, server.seen().len()), (ErrorCode::BadKey, 0));
        assert_has(error, &format!("`{profile}` has no access keys"));
    }
}

async fn google(lifetime: u64) -> Server {
    Server::start(move |seen| match &*seen.path {
        "/token" => Answer::status(200, json!({ "access_token": "fresh", "expires_in": lifetime })),
        _ => Answer::ok(VERTEX_GEMINI.wire.whole(&[])),
    })
    .await
}

fn form(seen: &Seen) -> HashMap<String, String> {
    let url = reqwest::Url::parse(&format!("x:?{}", String::from_utf8_lossy(&seen.bytes))).unwrap();
    url.query_pairs().into_owned().collect()
}

#[tokio::test]
async fn vertex_trades_a_service_accounts_signature_for_a_token_once() {
    let server = google(3600).await;
    let url = format!("{}/token", server.url);
    let account = json!({ "type": "service_account", "client_email": "bot", "private_key": RSA_KEY, "token_uri": url });
    let (client, _file) = client(VERTEX_GEMINI, &server, account, json!({}));
    ask(&client, &[user("One")]).await;
    ask(&client, &[user("Two")]).await;
    assert_eq!((server.seen().len(), &*server.last().headers["authorization"]), (3, "Bearer fresh"));

    let form = form(&server.seen()[0]);
    let (content, proof) = form["assertion"].rsplit_once('.').unwrap();
    let der = PrivatePkcs8KeyDer::from_pem_slice(RSA_KEY.as_bytes()).unwrap();
    let pair = signature::RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).unwrap();
    let public = signature::UnparsedPublicKey::new(&signature::RSA_PKCS1_2048_8192_SHA256, pair.public());
    public.verify(content.as_bytes(), &URL_SAFE_NO_PAD.decode(proof).unwrap()).unwrap();
    let claims: Value =
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(content.split_once('.').unwrap().1).unwrap()).unwrap();
    assert_eq!(
        [&claims["iss"], &claims["aud"], &claims["scope"]],
        ["bot", &url, "https://www.googleapis.com/auth/cloud-platform"]
    );
}

#[tokio::test]
async fn vertex_renews_a_users_token_before_it_expires() {
    let server = google(60).await;
    let url = format!("{}/token", server.url);
    let login =
        json!({ "type": "authorized_user", "refresh_token": "a&b", "quota_project_id": "billed", "token_uri": url });
    let (client, _file) = client(VERTEX_GEMINI, &server, login, json!({}));
    ask(&client, &[user("One")]).await;
    ask(&client, &[user("Two")]).await;
    assert_eq!(
        (&*form(&server.seen()[2])["refresh_token"], &*server.last().headers["x-goog-user-project"]),
        ("a&b", "billed")
    );
}

#[tokio::test]
async fn unusable_google_credentials_say_what_to_do() {
    let server = Server::start(|_| Answer::status(400, json!({ "error": "invalid_grant" }))).await;
    let of_type = |kind: &str| json!({ "type": kind, "private_key": "x", "token_uri": server.url }).to_string();
    let cases = [
        ("{".into(), "can't be read"),
        (of_type("external_account"), "`external_account` is not supported"),
        (of_type("service_account"), "private key is damaged"),
        (of_type("authorized_user"), "may have expired"),
    ];
    for (credentials, words) in cases {
        let (client, _file) = client(VERTEX_GEMINI, &server, credentials, json!({}));
        let error = hello(&client, 3).await.0.unwrap_err();
        assert_eq!(error.code, ErrorCode::BadKey);
        assert_has(error, words);
    }
}
