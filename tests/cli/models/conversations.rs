//! A conversation with a caller's own tools, in a real run.

use std::error::Error;
use std::iter::once;

use roundpen_model::{Arguments, Conversation, Message, ModelSpec, ToolCall, Tools};
use roundpen_store::{Run, open_model};

use super::*;
use crate::support::Scratch;

type Failed = Box<dyn Error>;
const REFINER: &str = "game/7/refiner";

/// Answers each call with its line in capitals.
struct Shout;

impl Tools<Failed> for Shout {
    fn call(
        &mut self,
        _: &ToolCall,
        arguments: Result<Arguments<'_>, String>,
        _: &mut Conversation<'_, Failed>,
    ) -> Result<String, Failed> {
        Ok(arguments.and_then(|it| it.text("line")).map_or_else(|why| why, str::to_uppercase))
    }
}

/// Calls a tool that is not there, then the shell, and then answers with the shell's output.
/// It refuses an opening of more than 1000 bytes.
fn scripted(budget: Budget) -> Model {
    let calling = |name: &str| {
        let call =
            ToolCall { id: "1".into(), name: name.into(), arguments: json!({ "line": "hi" }) };
        Ok(Reply { tool_calls: vec![call], ..Reply::default() })
    };
    let answer = move |request: &Request| match &request.messages[..] {
        [Message::User { text }, ..] if text.len() > 1000 => Err(ModelError::TooLong("no".into())),
        [_] => calling("other"),
        [_, _, Message::Tool { text, .. }] if text.contains("only shell") => calling("shell"),
        [.., Message::Tool { text, .. }] => Ok(Reply { text: text.clone(), ..Reply::default() }),
        other => panic!("{other:?}"),
    };
    Model::with("scripted", answer, &Settings::default(), &Ledger::new(budget))
}

fn opening(key: &str, bytes: usize) -> Request {
    Request { tools: vec![shell_tool()], ..Request::new(key, "refiner", "x".repeat(bytes)) }
}

fn converse(model: &Model, run: Option<&Run>, turns: u32) -> Result<Option<String>, Failed> {
    let openings = [9000, 3000, 1000].into_iter().map(|bytes| opening(REFINER, bytes));
    Ok(Conversation::new(model, run).run(openings, &mut Shout, turns)?.map(|reply| reply.text))
}

#[test]
fn a_conversation_ends_at_a_reply_with_no_call_or_at_its_last_turn() {
    for (max_turns, answer, calls) in [(9, Some("HI"), 3), (3, Some("HI"), 3), (2, None, 2)] {
        let model = scripted(Budget::default());
        assert_eq!(converse(&model, None, max_turns).unwrap().as_deref(), answer);
        assert_eq!(model.ledger().spent().calls, calls);
    }
}

#[test]
fn the_providers_refusal_is_the_error_when_no_opening_fits() {
    let model = scripted(Budget::default());
    let asked = Conversation::<Failed>::new(&model, None::<&Run>).ask(once(opening(REFINER, 1001)));
    assert_eq!(asked.unwrap_err().downcast_ref(), Some(&ModelError::TooLong("no".into())));
}

#[test]
fn a_conversation_that_had_to_shrink_resumes_and_replays_turn_by_turn() {
    let scratch = Scratch::new();
    let run = Run::start(&scratch.path("run"), "test", &json!({})).unwrap();
    let calls = |most| scripted(Budget { calls: Some(most), ..Budget::default() });
    assert_eq!(
        converse(&calls(2), Some(&run), 9).unwrap_err().to_string(),
        "the budget for calls is spent"
    );
    assert_eq!(converse(&calls(1), Some(&run), 9).unwrap().unwrap(), "HI");
    let keys = Vec::from_iter(run.calls().unwrap().into_iter().map(|call| call.request.key));
    assert_eq!(keys, [REFINER, "game/7/refiner#2", "game/7/refiner#3"]);

    let (spec, ledger) = (ModelSpec::Replay(scratch.path("run")), Ledger::new(Budget::default()));
    let replay = || open_model(&spec, &Settings::default(), &ledger).unwrap();
    assert_eq!(converse(&replay(), None, 9).unwrap().unwrap(), "HI");
    // Another iteration may take the first reply, but none from the middle of the conversation.
    let (replay, other) = (replay(), opening("game/8/refiner", 1));
    assert_eq!(replay.ask(&other).unwrap().tool_calls[0].name, "other");
    assert_fails(replay.ask(&other), ModelError::Spent, "no more replies");
}

/// Calls the shell with much reasoning until it has had `turns`, and refuses a long request.
fn reasoner(turns: usize, seen: Arc<Mutex<Vec<Request>>>) -> Model {
    let answer = move |request: &Request| {
        if json!(request.messages).to_string().len() > 200_000 {
            return Err(ModelError::TooLong("no".into()));
        }
        let mut seen = seen.lock().unwrap();
        seen.push(request.clone());
        let arguments = json!({ "line": "hi" });
        let call = ToolCall { id: "1".into(), name: "shell".into(), arguments };
        let tool_calls = Vec::from_iter((seen.len() < turns).then_some(call));
        Ok(Reply {
            text: "So.".into(),
            tool_calls,
            echo: "r".repeat(80_000).into(),
            ..Reply::default()
        })
    };
    Model::with("scripted", answer, &Settings::default(), &Ledger::new(Budget::default()))
}

#[test]
fn old_turns_go_when_their_reasoning_fills_the_context() {
    let model = reasoner(9, Arc::default());
    assert_eq!(converse(&model, None, 9).unwrap().as_deref(), Some("So."));
}

#[test]
fn a_status_stays_so_that_each_request_begins_with_the_one_before() {
    struct Counting;
    impl Tools<Failed> for Counting {
        fn call(
            &mut self,
            _: &ToolCall,
            _: Result<Arguments<'_>, String>,
            _: &mut Conversation<'_, Failed>,
        ) -> Result<String, Failed> {
            Ok("one\n\ntwo".into())
        }

        fn status(&mut self, turns: u32) -> Result<Option<String>, Failed> {
            Ok(Some(format!("\n{turns} taken\n")))
        }
    }
    let seen = Arc::default();
    let model = reasoner(3, Arc::clone(&seen));
    Conversation::new(&model, None::<&Run>)
        .run(once(opening(REFINER, 9)), &mut Counting, 9)
        .unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.windows(2).all(|it| it[1].messages.starts_with(&it[0].messages)));
    let statuses = Vec::from_iter(seen.iter().map(roundpen_model::status_in));
    assert_eq!(statuses, [None, Some("1 taken"), Some("2 taken")]);
}
