//! Newer Claude models refuse their own reasoning if anything before it has changed since, as
//! when a conversation takes a note out again or drops old output.

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Message, Reply, Request};

/// The field of a reply's echo that says what it followed.
const FOLLOWS: &str = "follows";

/// Notes in a reply's echo, if it has one, which conversation it answers.
pub fn stamp(reply: &mut Reply, request: &Request) {
    if let Value::Object(echo) = &mut reply.echo {
        let mut prefix = Prefix::before(request);
        request.messages.iter().for_each(|message| prefix.push(message));
        echo.insert(FOLLOWS.into(), prefix.digest().into());
    }
}

/// The request with only the reasoning that still follows what it followed when it was written.
pub fn without_stale_reasoning(request: &Request) -> Request {
    let (mut prefix, mut request) = (Prefix::before(request), request.clone());
    for message in &mut request.messages {
        let before = prefix.digest();
        prefix.push(message);
        if let Message::Assistant(Reply { echo, .. }) = message
            && echo[FOLLOWS] != before
        {
            *echo = Value::Null;
        }
    }
    request
}

struct Prefix(Sha256);

impl Prefix {
    fn before(request: &Request) -> Self {
        let mut prefix = Self(Sha256::new());
        prefix.push(&(&request.system, &request.tools));
        prefix
    }

    fn push(&mut self, part: &impl Serialize) {
        self.0.update(serde_json::to_vec(part).expect("it is plain data"));
    }

    fn digest(&self) -> String {
        format!("{:.16x}", self.0.clone().finalize())
    }
}
