//! One API at one address, and the bodies that it is sent.

use serde_json::Value;

use super::api::{Api, Prompt};
use super::concession::Concession;
use super::json::{merge, remove};
use super::options::{Options, rename};
use super::route::Route;
use super::{binding, caching};
use crate::{Provider, Request};

pub struct Endpoint {
    pub route: Route,
    model: String,
    /// What every request has.
    fields: Value,
    extra_body: Value,
}

impl Endpoint {
    pub fn new(route: Route, model: &str, given: &[(String, String)]) -> Result<Self, String> {
        let options = Options::check(route.api, given)?;
        let mut fields = route.api.dialect().fields(model, &options)?;
        if (route.provider, route.api) == (Provider::Vertex, Api::Anthropic) {
            // Vertex has the model in the address, and the version in the body.
            remove(&mut fields, "model");
            fields["anthropic_version"] = "vertex-2023-10-16".into();
        }
        Ok(Self { route, model: model.into(), fields, extra_body: options.extra_body })
    }

    pub fn body(&self, request: &Request, concessions: &[Concession]) -> Value {
        let concedes = |concession| concessions.contains(&concession);
        let fresh = concedes(Concession::NoStaleReasoning)
            .then(|| binding::without_stale_reasoning(request));
        let is_unmarked =
            concedes(Concession::NoBreakpoints) || caching::is_set_in(&self.extra_body);
        let mut body = self.route.api.dialect().write(&Prompt {
            request: fresh.as_ref().unwrap_or(request),
            api: self.route.api,
            model: &self.model,
            breakpoints: if is_unmarked { Vec::new() } else { caching::breakpoints(request) },
        });
        merge(&mut body, self.fields.clone());
        for concession in concessions {
            match (concession, &mut body) {
                (Concession::Without(field), body) => remove(body, field),
                (Concession::MaxCompletionTokens, Value::Object(fields)) => {
                    rename(fields, "max_tokens", "max_completion_tokens");
                }
                _ => {}
            }
        }
        if body["stream"] != true || self.extra_body["stream"] == false {
            remove(&mut body, "stream_options");
        }
        merge(&mut body, self.extra_body.clone());
        body
    }
}
