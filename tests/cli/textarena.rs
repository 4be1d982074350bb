//! TextArena inside the sandbox.

use roundpen_arena::{GameSpec, Outcome, Table};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn hints_are_hidden_unless_kept() {
    for (game, hint) in
        [("textarena:TicTacToe-v0", "Available Moves"), ("tic-tac-toe", "Legal actions")]
    {
        let observation = |flags: &str| {
            let report = Scratch::new()
                .eval(&format!("data/misbehaving/same_cell.py --game {game} {flags}"));
            report["failures"][0]["observation"].as_str().unwrap().to_owned()
        };
        assert!(observation("--keep-hints").contains(hint));
        assert!(observation("").contains(" 3 | O | 5 ") && !observation("").contains(hint));
    }
}

#[test]
fn each_correction_has_its_effect_and_its_line_in_the_manual() {
    let cases = std::fs::read(repository("tests/data/textarena/corrections.json")).unwrap();
    let manual = std::fs::read_to_string(repository("docs/textarena.md")).unwrap();
    for case in serde_json::from_slice::<Vec<Value>>(&cases).unwrap() {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        assert!(manual.contains(&format!("`{}`", text(&case["correction"]))), "{case}");
        let mut spec = GameSpec::new(format!("textarena:{}", text(&case["game"])));
        let options = case["options"].as_object().unwrap();
        spec.options = options.iter().map(|(key, value)| (key.clone(), text(value))).collect();
        let mut table = Table::new(&EXECUTOR.game(&spec).unwrap());
        let mut outcome = Outcome::Next(table.reset(case["seed"].as_u64().unwrap()).unwrap());
        for action in case["actions"].as_array().unwrap() {
            assert!(matches!(outcome, Outcome::Next(_)), "{case}: {outcome:?}");
            outcome = table.step(&text(action)).unwrap();
        }
        let expected = &case["expect"];
        let holds = match &outcome {
            Outcome::Next(_) => expected["next"] == true,
            Outcome::Over(ending) => {
                json!(ending.rewards)
                    == json!(serde_json::from_value::<Vec<f64>>(expected["over"].clone()).ok())
            }
            Outcome::Illegal(rejection) => {
                expected["hidden"] == rejection.hidden
                    && rejection.reason.contains(&text(&expected["illegal"]))
            }
        };
        assert!(holds, "{case}: {outcome:?}");
    }
}
