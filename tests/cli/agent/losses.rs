//! What the provider or the engine does wrong is never a failed task.

use std::sync::Mutex;

use roundpen_agent::{BatchError, Solver, Trial, TrialEnd, TrialRunner, TrialSpec};
use roundpen_hooks::AgentHarness;
use roundpen_model::{
    Budget, Ledger, Message, Model, ModelError, Reply, Request, Settings, ToolCall,
};
use roundpen_task::{Engine, Environments, Task};

use super::*;
use crate::server::{Response, Server};

/// One trial, in which `answer` is the provider and is told how many calls came before.
fn trial(
    answer: impl Fn(usize, &Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
) -> Result<Trial, BatchError> {
    let calls = Mutex::new(0..);
    let backend = move |request: &Request| answer(calls.lock().unwrap().next().unwrap(), request);
    let model =
        Model::with("scripted", backend, &Settings::default(), &Ledger::new(Budget::default()));
    let environments = Environments::on_path(Engine::Bubblewrap, "test", &*PATH_WITH_BUBBLEWRAP)?;
    let jobs = TrialSpec::all("", &[Task::load(Stage::new(&[]).path("tasks/t"))?], [1]);
    let harness = AgentHarness::default();
    let trials = TrialRunner::new(Solver::Agent(&harness, &model), &environments);
    Ok(trials.run(&jobs, &|_| {})?.trials.remove(0))
}

fn running(command: &str) -> Reply {
    let (id, name) = ("1".into(), "execute".into());
    let call = ToolCall { id, name, arguments: json!({ "command": command }) };
    Reply { tool_calls: vec![call], ..Reply::default() }
}

fn done() -> Reply {
    Reply { text: "Done.".into(), ..Reply::default() }
}

#[test]
fn an_outage_is_waited_out_by_the_client_alone_or_stops_the_batch() {
    let against = |responses: Vec<Response>| {
        let server = Server::giving(responses);
        let agent = "roundpen agent --tasks tasks --model openai:m --json";
        let ran = Stage::new(&[]).run(&format!("{agent} --base-url {}", server.url()));
        (ran, server.received().len())
    };
    let function = json!({ "name": "execute", "arguments": r#"{"command": "touch done"}"# });
    let message =
        json!({ "tool_calls": [{ "id": "1", "type": "function", "function": function }] });
    let touch = Response::json(200, json!({ "choices": [{ "message": message }] }));
    let down = || Response::error(503, "Down");
    let (recovered, _) = against(vec![touch, down(), down(), Response::says("Done.")]);
    assert_eq!(recovered.report()["pass_rate"], 1.0);

    let (stopped, requests) = against(vec![down().header("x-should-retry", "false")]);
    stopped.assert_refused("Down");
    assert_eq!(requests, 1);
    let outage = || ModelError::Outage("down".into());
    assert_eq!(trial(move |_, _| Err(outage())), Err(outage().into()));
}

#[test]
fn a_request_that_the_provider_finds_too_long_is_shortened() {
    let fitted = trial(|_, request| {
        let size = |message: &Message| json!(message).to_string().len();
        match request.messages.iter().map(size).sum() {
            20_000.. => Err(ModelError::TooLong("too long".into())),
            _ if request.key.ends_with("#9") => Ok(done()),
            _ => Ok(running("touch done; seq 1500")),
        }
    });
    assert!(fitted.is_ok_and(|it| it.passed && it.end == TrialEnd::Done && it.usage.calls == 9));
    let never = trial(|_, _| Err(ModelError::TooLong("too long".into())));
    assert_eq!(never.unwrap().end, TrialEnd::Context);
}

#[test]
fn the_calls_of_a_truncated_reply_are_not_run() {
    let cut = Reply { truncated: true, ..running("touch done") };
    let trial = trial(move |calls, _| Ok(if calls == 0 { cut.clone() } else { done() })).unwrap();
    assert!(!trial.passed && trial.usage.calls == 2);
}

#[test]
fn a_trial_that_the_engine_loses_is_run_again_or_stops_the_batch() {
    let losing = |times: u32| {
        let stage = Stage::new(&[execute("touch done")]);
        stage.write("hang", execute("sleep 1000"));
        let model = format!("cmd:sh data/agents/kills_environment.sh {times}");
        stage.run(&format!(
            "roundpen agent --tasks tasks --engine bubblewrap --model '{model}' --json"
        ))
    };
    assert_eq!(losing(2).report()["pass_rate"], 1.0);
    let lost = losing(3);
    lost.assert_refused("task t: the environment ended by itself");
    assert_eq!(lost.stdout, "");
}
