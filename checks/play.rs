//! Plays scripted episodes in the sandbox: one JSON line in, one JSON line out.
//!
//! A line in is a [`Script`]. A line out has `events`, one for the reset and one for each action up
//! to the first that is not a turn; `attempts`, one event each; and `most_fuel`, of any one call.

use std::io::stdin;

use roundpen_arena::{Ending, Error, Executor, GameSpec, Outcome, Rejection, Table, Turn, Worker};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    game: String,
    seed: u64,
    keep_hints: bool,
    /// Each is tried at the first turn, and taken back.
    attempts: Vec<String>,
    actions: Vec<String>,
}

#[derive(Default, Serialize)]
struct Record {
    events: Vec<Value>,
    attempts: Vec<Value>,
    most_fuel: u64,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let executor = Executor::new(Worker::this_program()?)?;
    for line in stdin().lines() {
        let script: Script = serde_json::from_str(&line?)?;
        let spec = GameSpec { keep_hints: script.keep_hints, ..GameSpec::new(&script.game) };
        let mut record = Record::default();
        let played = executor.game(&spec).and_then(|game| {
            let mut table = Table::new(&game);
            let played = play(&mut table, &script, &mut record);
            record.most_fuel = table.fuel().most_in_a_call;
            played
        });
        record.events.extend(played.err().map(|error| json!({ "error": error.to_string() })));
        println!("{}", json!(record));
    }
    Ok(())
}

fn play(table: &mut Table, script: &Script, record: &mut Record) -> Result<(), Error> {
    record.events.push(event(&Outcome::Next(table.reset(script.seed)?)));
    for attempt in &script.attempts {
        table.save(0)?;
        record.attempts.push(event(&table.step(attempt)?));
        table.restore(0)?;
    }
    for action in &script.actions {
        let outcome = table.step(action)?;
        record.events.push(event(&outcome));
        if !matches!(outcome, Outcome::Next(_)) {
            break;
        }
    }
    Ok(())
}

fn event(outcome: &Outcome) -> Value {
    match outcome {
        Outcome::Next(Turn { player, observation }) => {
            json!({ "player": player, "observation": observation })
        }
        Outcome::Over(Ending { rewards, .. }) => json!({ "rewards": rewards }),
        Outcome::Illegal(Rejection { reason, .. }) => json!({ "illegal": reason }),
    }
}
