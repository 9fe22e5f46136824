//! SigV4 for Bedrock, with keys from the environment or a profile. No metadata service is ever asked.

// The types that name profile files have moved to a crate that aws-config does not re-export.
#![expect(deprecated)]

use std::time::SystemTime;

use aws_config::profile::ProfileSet;
use aws_config::profile::profile_file::{ProfileFileKind, ProfileFiles};
use aws_credential_types::Credentials;
use aws_sigv4::http_request::{self, SignableBody, SignableRequest, SigningSettings};
use aws_sigv4::sign::v4::SigningParams;
use belay_base::{Error, ErrorCode, Result};
use reqwest::{Body, Request};

use super::{set, variable};
use crate::Account;
use crate::account::{check_region, invalid};

pub(super) async fn region(account: &Account) -> Result<String> {
    let named = account.region.clone().or_else(|| variable("AWS_REGION")).or_else(|| variable("AWS_DEFAULT_REGION"));
    let region = match named {
        Some(region) => Some(region),
        None => profiles(account).await?.get("region").map(Into::into),
    };
    let region = region.ok_or_else(|| invalid("Bedrock has no region. Set one in Settings, or set AWS_REGION."))?;
    check_region(&region).map(|()| region)
}

pub(super) async fn sign(account: &Account, request: &mut Request) -> Result<()> {
    let (identity, region) = (credentials(account).await?.into(), region(account).await?);
    let params = SigningParams::builder().identity(&identity).region(&region).name("bedrock").time(SystemTime::now());
    let params = params.settings(SigningSettings::default()).build().map_err(Error::internal)?.into();
    let headers = request.headers().iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    let body = SignableBody::Bytes(request.body().and_then(Body::as_bytes).unwrap_or_default());
    let signed = SignableRequest::new(request.method().as_str(), request.url().as_str(), headers, body)
        .and_then(|signable| http_request::sign(signable, &params))
        .map_err(|error| invalid(format!("The request to Bedrock can't be signed: {error}. Check the AWS keys.")))?;
    signed.output().headers().try_for_each(|(name, value)| set(request.headers_mut(), name, value))
}

/// Read for each request, so that keys which another tool renews are picked up.
async fn credentials(account: &Account) -> Result<Credentials> {
    let read = |get: &dyn Fn(&str) -> Option<String>| {
        let (id, secret) = (get("aws_access_key_id")?, get("aws_secret_access_key")?);
        Some(Credentials::new(id, secret, get("aws_session_token"), None, "belay"))
    };
    let names_a_source = account.profile.is_some() || account.credentials_file.is_some();
    if !names_a_source && let Some(credentials) = read(&|name| variable(&name.to_uppercase())) {
        return Ok(credentials);
    }
    let profiles = profiles(account).await?;
    // Keys beside a role are for assuming it. Using them directly would act as someone else.
    let keys = read(&|name| profiles.get(name).map(Into::into)).filter(|_| profiles.get("role_arn").is_none());
    keys.ok_or_else(|| {
        let message = format!(
            "The AWS profile `{}` has no access keys that Belay can use. Add a Bedrock API key in Settings. For a role \
             or single sign-on, set the variables that `aws configure export-credentials --format env` prints.",
            profiles.selected_profile()
        );
        Error::new(ErrorCode::BadKey, message)
    })
}

async fn profiles(account: &Account) -> Result<ProfileSet> {
    let files = match &account.credentials_file {
        Some(path) => ProfileFiles::builder().with_file(ProfileFileKind::Credentials, path).build(),
        None => ProfileFiles::default(),
    };
    let (files_system, environment) = Default::default();
    let loaded =
        aws_config::profile::load(&files_system, &environment, &files, account.profile.clone().map(Into::into));
    loaded.await.map_err(|error| {
        let cause = crate::http::cause(&error);
        invalid(format!("The AWS profiles can't be read: {cause}. Check `credentialsFile`, or the files in ~/.aws."))
    })
}
