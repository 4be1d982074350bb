//! The routes, described in OpenAPI 3.1.

use serde_json::{Map, Value, json};
use strum::VariantArray;

use crate::call::{Function, SEATS};

const ABOUT: &str =
    "One sandboxed harness. A call outside a session starts from the harness as it was loaded.";
const ERRORS: &str = "400 bad request, 401 no token, 403 foreign Host or Origin, 404 no such \
    session, 408 slow body, 413 large body, 422 the harness's fault, 429 full queue or too many \
    sessions, 501 the harness lacks the function";

pub fn document() -> Value {
    let id = json!({ "name": "id", "in": "path", "required": true, "schema": of_type("string") });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Roundpen", "version": "1", "description": ABOUT },
        "security": [{}, { "token": [] }],
        "paths": paths(),
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "parameters": { "Session": id },
            "responses": { "Error": { "description": ERRORS, "content": content("Error") } },
            "schemas": schemas(),
        },
    })
}

fn paths() -> Value {
    let summary = "Start an episode that keeps its state";
    let mut open = operation("open_session", summary, 201, Some("Session"));
    open["requestBody"] = json!({ "required": false, "content": content("Episode") });
    let close = operation("close_session", "End an episode", 204, None);
    let mut health = operation("health", "Whether the server answers", 200, Some("Health"));
    health["security"] = json!([]);
    let get = |id, summary, result| json!({ "get": operation(id, summary, 200, result) });
    let session = [reference("parameters", "Session")];
    let mut paths = json!({
        "/v1/harness": get("harness", "The harness's name and functions", Some("Harness")),
        "/health": { "get": health },
        "/metrics": get("metrics", "Metrics for Prometheus, as OpenMetrics text", None),
        "/openapi.json": get("openapi", "This description", None),
        "/v1/sessions": { "post": open },
        "/v1/sessions/{id}": { "parameters": session, "delete": close },
    });
    for function in Function::VARIANTS {
        let (summary, body, result) = match function {
            Function::Policy => {
                ("The best action, from policy or else propose_action", "Board", "Action")
            }
            Function::ProposeAction => ("Any legal action", "Board", "Action"),
            Function::IsLegalAction => ("The checker's verdict on an action", "Move", "Legal"),
            Function::LegalActions => ("Every legal action", "Board", "Actions"),
        };
        let post = |id: &str, body: &str| {
            let mut post = operation(id, summary, 200, Some(result));
            post["requestBody"] = json!({ "required": true, "content": content(body) });
            post
        };
        let name = function.name();
        paths[format!("/v1/{name}")] = json!({ "post": post(name, &format!("Seeded{body}")) });
        paths[format!("/v1/sessions/{{id}}/{name}")] =
            json!({ "parameters": session, "post": post(&format!("session_{name}"), body) });
    }
    paths
}

/// `result` names the schema of what comes with `status`, if that is JSON.
fn operation(id: &str, summary: &str, status: u16, result: Option<&str>) -> Value {
    let mut done = json!({ "description": "Done" });
    if let Some(schema) = result {
        done["content"] = content(schema);
    }
    let responses = json!({ status.to_string(): done, "default": reference("responses", "Error") });
    json!({ "operationId": id, "summary": summary, "responses": responses })
}

fn schemas() -> Value {
    let up_to =
        |most: u64| json!({ "type": "integer", "minimum": 0, "maximum": most, "default": 0 });
    let (string, strings) =
        (of_type("string"), json!({ "type": "array", "items": of_type("string") }));
    let about_board = "All the text that the player to move can see";
    let board = ("board", &json!({ "type": "string", "description": about_board }));
    let action = ("action", &string);
    let seeded = [("seed", &reference("schemas", "Seed")), ("seat", &reference("schemas", "Seat"))];
    let blame = json!({ "enum": ["client", "harness", "server"] });
    let error = object(&[("kind", &string), ("blame", &blame), ("message", &string)], &[]);
    json!({
        "Seed": up_to(u64::MAX),
        "Seat": up_to(u64::from(SEATS) - 1),
        "Episode": request(&[], &seeded),
        "Board": request(&[board], &[]),
        "Move": request(&[board, action], &[]),
        "SeededBoard": request(&[board], &seeded),
        "SeededMove": request(&[board, action], &seeded),
        "Action": object(&[action], &[]),
        "Legal": object(&[("legal", &of_type("boolean"))], &[]),
        "Actions": object(&[("actions", &strings)], &[]),
        "Session": object(&[("id", &string)], &[]),
        "Harness": object(&[("name", &string), ("functions", &strings)], &[]),
        "Health": object(&[("status", &string)], &[]),
        "Error": object(&[("error", &error)], &[]),
    })
}

/// A name with its schema.
type Field<'a> = (&'a str, &'a Value);

fn object(required: &[Field<'_>], optional: &[Field<'_>]) -> Value {
    let fields = required.iter().chain(optional).map(|&(name, it)| (name.into(), it.clone()));
    let mut schema = json!({ "type": "object", "properties": Map::from_iter(fields) });
    if !required.is_empty() {
        schema["required"] = required.iter().map(|&(name, _)| name).collect();
    }
    schema
}

/// The server refuses a request that has any other field.
fn request(required: &[Field<'_>], optional: &[Field<'_>]) -> Value {
    let mut schema = object(required, optional);
    schema["additionalProperties"] = false.into();
    schema
}

fn of_type(name: &str) -> Value {
    json!({ "type": name })
}

fn content(schema: &str) -> Value {
    json!({ "application/json": { "schema": reference("schemas", schema) } })
}

fn reference(kind: &str, name: &str) -> Value {
    json!({ "$ref": format!("#/components/{kind}/{name}") })
}
