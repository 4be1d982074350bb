//! `synth --from` with a harness in the other language. The models here are scripts.

use serde_json::Value;

use crate::scripted::{Scripted, assert_has, checker, fenced, file};
use crate::support::Ran;

const ORIGINAL: &str = "def legal_actions(board):
    return [f'[{c}]' for c in board.rpartition('Board:')[2] if c.isdigit()]
def propose_action(board): return legal_actions(board)[0]
def is_legal_action(board, action): return action in legal_actions(board)
";

const TWIN: &str = r#"pub fn legal_actions(board: &str) -> Vec<String> {
    board.rsplit("Board:").next().unwrap().matches(char::is_numeric).map(|c| format!("[{c}]")).collect()
}
pub fn propose_action(board: &str) -> String { legal_actions(board).remove(0) }
pub fn is_legal_action(board: &str, action: &str) -> bool {
    legal_actions(board).iter().any(|it| it == action)
}
"#;

/// The reward is 1 with the chance in a thousand that is named. Each action has luck of its own.
const LOTTERY: &str = "import random
from roundpen_guest import Ending, Game
class Lottery(Game):
    name, rules, players, reward_range = 'lottery', 'Name a chance.', 1, (0.0, 1000.0)
    def reset(self, seed): self.seed = seed
    def observe(self, player): return f'round {self.seed % 7}'
    def step(self, action):
        won = random.Random(f'{self.seed} {action}').randrange(1000) < int(action)
        return Ending([float(won)], 'done')
";

/// The higher number wins.
const DUEL: &str = "from roundpen_guest import Ending, Game
class Duel(Game):
    name, rules, players, reward_range = 'duel', 'Name a number.', 2, (-1.0, 1.0)
    def reset(self, seed): self.said = []
    def player(self): return len(self.said) % 2
    def observe(self, player): return 'go'
    def step(self, action):
        self.said.append(int(action))
        if len(self.said) < 2: return None
        lead = float((self.said[0] > self.said[1]) - (self.said[0] < self.said[1]))
        return Ending([lead, -lead], 'done')
";

fn porting(original: &str, ports: &[impl AsRef<str>]) -> Scripted {
    let model = Scripted::new(&Vec::from_iter(ports.iter().map(|it| fenced(it.as_ref()))));
    model.scratch.write("old.py", original);
    model
}

fn says(action: &str) -> String {
    format!("def policy(board): return '{action}'\n")
}

/// Ports a policy that always plays `original`, with a model that writes one for each of `ports`.
fn port_policy(game: &str, original: &str, ports: &[&str], flags: &str) -> (Scripted, Ran) {
    let port = |action| format!("pub fn policy(_: &str) -> String {{ \"{action}\".into() }}");
    let model = porting(&says(original), &Vec::from_iter(ports.iter().map(port)));
    model.scratch.write("game.py", game);
    model.scratch.write("weak.py", says("0"));
    let ran = model.synth(&format!(
        "--game game.py --mode policy --from old.py --language rust --iterations {} --json {flags}",
        ports.len()
    ));
    (model, ran)
}

#[track_caller]
fn assert_port(ran: &Ran, status: i32, accepted: bool) -> Value {
    let result = ran.report();
    assert_eq!((ran.status, &result["port"]["accepted"]), (status, &accepted.into()), "{result}");
    assert_eq!(result["port"]["speed"].is_object(), accepted, "{result}");
    result
}

#[test]
fn a_checker_is_told_where_it_differs_and_its_twin_is_timed() {
    let lenient = TWIN.replace("it == action", "it == action || action == \"[9]\"");
    let model = porting(ORIGINAL, &[&*lenient, TWIN]);
    let result = assert_port(&model.quick("--from old.py --language rust"), 0, true);
    assert_eq!(result["iterations"], 2);
    let port = &result["port"];
    assert!(port["compared"].as_u64() > Some(300) && port["differing"] == 0, "{port}");
    assert!(port["speed"]["fuel_ratio"].as_f64() > Some(3.0), "{port}");
    assert!(port["speed"]["speedup"].as_f64() > Some(0.0), "{port}");
    let told = "the program to port refuses it, and the current code accepts it";
    assert_has(&model.prompts()[1], &[ORIGINAL.trim(), "is_legal_action(board, \"[9]\")", told]);

    let flags =
        "--game tic-tac-toe --envs 4 --steps 100 --confirm 0.2s --from old.py --language rust";
    assert_has(&model.synth(flags).stdout, &["Same answers", "times the original's"]);
    assert_has(&model.scratch.run("roundpen show run").stdout, &["times the original's"]);
    assert_eq!(model.prompts().len(), 2);
}

#[test]
fn a_resume_with_another_original_compares_the_ports_again() {
    let model = porting(ORIGINAL, &[TWIN]);
    let flags = "--from old.py --language rust --iterations 1";
    assert_port(&model.quick(flags), 0, true);
    model.scratch.write("old.py", checker("refuses_cell_8"));
    let result = assert_port(&model.quick(flags), 1, false);
    assert_has(result["shortfall"].as_str().unwrap(), &["differs from the original"]);
}

#[test]
fn a_flawed_original_excuses_neither_many_more_failures_nor_new_ones_on_fresh_seeds() {
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Echo(Game):
    name, rules, players = 'echo', 'Say a or b.', 1
    def reset(self, seed): self.seed = seed
    def observe(self, player): return str(self.seed)
    def legal_actions(self): return ['a', 'b']
    def step(self, action):
        if action not in ('a', 'b'): raise IllegalAction('no')
        return Ending([1.0], 'done')
";
    let original = r#"pub fn propose_action(board: &str) -> String { if board.ends_with("99") { "z" } else { "a" }.into() }
pub fn is_legal_action(_: &str, action: &str) -> bool { action == "a" || action == "b" }"#;
    for (action, shortfall) in [
        ("'z' if board.endswith('99') else 'a'", None),
        ("'z' if int(board) % 4 == 3 else 'a'", Some("illegal-action")),
        (
            "1 / 0 if len(board) > 5 else 'z' if board.endswith('99') else 'a'",
            Some("ZeroDivisionError"),
        ),
    ] {
        let port = format!(
            "def propose_action(board): return {action}
def is_legal_action(board, action): return action in ('a', 'b')\n"
        );
        let model = Scripted::new(&[fenced(&port)]);
        model.scratch.write("echo.py", game);
        model.scratch.write("old.rs", original);
        let flags = "--game echo.py --from old.rs --language python --steps 100 --confirm 0.1s";
        let port = model.synth(&format!("{flags} --iterations 1 --json")).report()["port"].take();
        assert_eq!(port["accepted"], shortfall.is_none(), "{action}: {port}");
        assert_has(&port["shortfall"].to_string(), shortfall.as_slice());
    }
}

#[test]
fn the_twin_of_a_flawed_filter_has_its_flaw_and_does_not_hold() {
    // Cell 0 is left out of the list, and played when no other is free.
    let flawed = ORIGINAL
        .replace("if c.isdigit()", "if c.isdigit() and c != '0'")
        .replace("legal_actions(board)[0]", "[*legal_actions(board), '[0]'][0]");
    let twin = TWIN
        .replace(".map(", ".filter(|c| *c != \"0\").map(")
        .replace(".remove(0)", ".pop().unwrap_or(\"[0]\".into())");
    let model = porting(&flawed, &[TWIN, &twin]);
    let ran = model.quick("--from old.py --language rust --mode filter --iterations 2");
    let result = assert_port(&ran, 1, true);
    assert!(result["stop"] == "ported" && result["held"] == false, "{result}");
    assert_has(&model.prompts()[1], &[r#"leaves out "[0]", and the current code lists "[0]""#]);
}

#[test]
fn an_original_that_cannot_play_is_refused_before_any_call() {
    for (original, mode) in [("def policy(:", "verifier"), ("def policy(board): 1 / 0", "policy")] {
        let model = porting(original, &[TWIN]);
        let ran = model.synth(&format!("--game 2048 --mode {mode} --from old.py --language rust"));
        ran.assert_refused("old.py cannot be ported");
        assert!(model.prompts().is_empty());
    }
}

#[test]
fn a_weaker_policy_is_told_where_it_differs_and_an_exact_twin_ends_the_search() {
    let (model, ran) = port_policy(LOTTERY, "500", &["350", "500", "900"], "--race 0.1s");
    let result = assert_port(&ran, 0, true);
    assert!(result["stop"] == "ported" && result["iterations"] == 2, "{result}");
    assert_eq!(result["port"]["rewards"][0]["same_moves"], true);
    let told = r#"the program to port plays "500", and the current code plays "350""#;
    assert_has(&model.prompts()[1], &["weaker than the original", told, "round "]);
}

#[test]
fn a_policy_with_other_moves_passes_only_on_enough_episodes() {
    let (_, ran) = port_policy(LOTTERY, "500", &["0560"], "--episodes 2");
    let rewards = &assert_port(&ran, 0, true)["port"]["rewards"][0];
    assert!(rewards["difference"]["episodes"].as_u64() >= Some(160), "{rewards}");
    // The original wins so rarely that a few episodes of each would look alike.
    assert_port(&port_policy(LOTTERY, "30", &["0"], "--episodes 2").1, 1, false);
    // With no fuel for more episodes, the interval stays too wide to show anything.
    let result = assert_port(&port_policy(LOTTERY, "500", &["350"], "--race 1").1, 1, false);
    assert_has(result["shortfall"].as_str().unwrap(), &["weaker than the original"]);
}

#[test]
fn beating_a_weak_opponent_as_often_does_not_make_a_port_as_strong() {
    let flags = "--opponent weak.py --openings never --race 0.1s";
    let result = assert_port(&port_policy(DUEL, "5", &["4"], flags).1, 1, false);
    assert!(result["score"] == 1.0 && result["held"] == false, "{result}");
    assert_eq!(result["port"]["rewards"][0]["head_to_head"], true);
    assert_port(&port_policy(DUEL, "5", &["5"], flags).1, 0, true);
}

#[test]
fn a_port_that_loses_the_originals_first_move_is_weaker_from_the_games_own_start() {
    let game = file("tests/data/first_move.py");
    let (model, ran) = port_policy(&game, "1", &["0", "1"], "--opponent random --race 10ms");
    let result = assert_port(&ran, 0, true);
    assert_eq!(result["iterations"], 2);
    assert_eq!(result["port"]["rewards"][3]["own_start"], true);
    assert_has(&model.prompts()[1], &["weaker than the original", "from the game's own start"]);
}
