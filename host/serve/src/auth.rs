//! Who may call.

use std::net::IpAddr;
use std::path::Path;

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Request};
use roundpen_arena::HostError;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::response::ApiError;

/// The one route that needs no token.
pub const HEALTH: &str = "/health";
const TOKEN_LENGTHS: std::ops::RangeInclusive<usize> = 16..=1024;

/// A bearer token. Only its hash is kept, so a comparison does not even show its length.
#[derive(Clone)]
pub struct Token([u8; 32]);

impl Token {
    /// Takes 16 to 1024 visible ASCII characters, with any white space around them.
    pub fn new(text: &str) -> Result<Self, HostError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if !TOKEN_LENGTHS.contains(&text.len()) || !text.bytes().all(|it| it.is_ascii_graphic()) {
            return Err(HostError::new(
                "a token is 16 to 1024 visible ASCII characters; `openssl rand -hex 32` makes one",
            ));
        }
        Ok(Self(Sha256::digest(text).into()))
    }

    /// The token that a file holds.
    pub fn read(path: &Path) -> Result<Self, HostError> {
        let most = 2 * *TOKEN_LENGTHS.end() as u64;
        let text = std::fs::File::open(path)
            .and_then(|file| std::io::read_to_string(std::io::Read::take(file, most)))
            .map_err(|error| {
                HostError::because(format!("cannot read {}", path.display()), error)
            })?;
        Self::new(&text)
    }

    fn is_in(&self, headers: &HeaderMap) -> bool {
        let given = headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Sha256::digest(token.trim_start())[..].ct_eq(&self.0).into()
        })
    }
}

/// Without a token the server is on loopback, where a web page in the user's browser can still
/// reach it: from its own site, which gives an `Origin`, or under a name of its own that it has
/// pointed at this machine, which gives a foreign `Host`.
pub fn admit<B>(token: Option<&Token>, request: &Request<B>) -> Result<(), ApiError> {
    let headers = request.headers();
    match token {
        Some(token) if token.is_in(headers) || request.uri().path() == HEALTH => Ok(()),
        Some(_) => Err(ApiError::Unauthorized),
        None if headers.contains_key(ORIGIN) || !names_loopback(headers) => {
            Err(ApiError::Forbidden)
        }
        None => Ok(()),
    }
}

fn names_loopback(headers: &HeaderMap) -> bool {
    let authority = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    authority.is_some_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
    })
}
