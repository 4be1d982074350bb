//! Vertex's addresses, which name a project and a location.

use reqwest::header::AUTHORIZATION;

use super::access::{Access, variable};
use super::api::Api;

const PROJECT: &str = "GOOGLE_CLOUD_PROJECT";
const LOCATION: &str = "GOOGLE_CLOUD_LOCATION";

pub fn home() -> Result<String, String> {
    Ok(match &*location()? {
        "global" => "https://aiplatform.googleapis.com".into(),
        area @ ("us" | "eu") => format!("https://aiplatform.{area}.rep.googleapis.com"),
        region => format!("https://{region}-aiplatform.googleapis.com"),
    })
}

/// The path up to `/models`. `base` has the version, and may have the project and location too.
pub fn publisher(base: &str, api: Api, access: &Access) -> Result<String, String> {
    let publisher = if api == Api::Anthropic { "anthropic" } else { "google" };
    let has_token = access.headers.contains_key(AUTHORIZATION);
    if api == Api::Anthropic && !has_token {
        return Err("Vertex takes no key for Claude: set GOOGLE_OAUTH_ACCESS_TOKEN".into());
    }
    // A key belongs to one project, and a token does not.
    if base.contains("/projects/") || !has_token {
        return Ok(format!("{base}/publishers/{publisher}"));
    }
    let project =
        name_in(PROJECT, "-.:")?.ok_or(format!("a token needs a project: set {PROJECT}"))?;
    Ok(format!("{base}/projects/{project}/locations/{}/publishers/{publisher}", location()?))
}

fn location() -> Result<String, String> {
    Ok(name_in(LOCATION, "-")?.unwrap_or("global".into()))
}

/// It becomes part of the address that gets the token, so it must not be able to change the rest.
fn name_in(source: &str, punctuation: &str) -> Result<Option<String>, String> {
    match variable(source) {
        Some(name)
            if !name.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c)) =>
        {
            Err(format!("{source} holds characters that no such name has"))
        }
        name => Ok(name),
    }
}
