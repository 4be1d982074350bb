//! Checkers are tested on more than their own harness's proposals.

mod evidence;
mod rare_rules;

use serde_json::{Value, json};

use crate::support::*;

const GAME: &str = "--game textarena:TicTacToe-v0";

fn right_but(condition: &str, verdict: &str) -> String {
    let right = std::fs::read_to_string(repository("tests/data/checkers/right.py")).unwrap();
    let header = "def is_legal_action(board, action):\n";
    right.replace(header, &format!("{header}    if {condition}:\n        return {verdict}\n"))
}

fn scored(report: &Value) -> Value {
    json!(
        ["steps", "legal_steps", "episode_details", "mean_reward", "fuel"].map(|key| &report[key])
    )
}

#[test]
fn the_right_checker_passes_and_each_wrong_one_is_shown_up() {
    let probed = |file: &str| Scratch::new().probed(&format!("data/checkers/{file} {GAME}"));
    let right = probed("right.py");
    assert_clean(&right);
    assert!(right["score"] == 1.0 && right["checker"]["probes"].as_u64() > Some(500), "{right}");

    for (file, kind) in [
        ("accepts_everything.py", "false-accept"),
        ("ignores_taken_cells.py", "false-accept"),
        ("refuses_cell_8.py", "false-reject"),
    ] {
        let report = probed(file);
        assert_fails(&report, kind, "is_legal_action");
        assert!(report["legal_rate"] == 1.0 && report["score"].as_f64() < Some(0.95), "{report}");
        let [board, action] =
            ["observation", "action"].map(|key| report["failures"][0][key].as_str().unwrap());
        let is_free = (0..9).any(|cell| {
            action == format!("[{cell}]")
                && board.rsplit("Board:").next().unwrap().contains(&format!(" {cell}"))
        });
        assert_eq!(is_free, kind == "false-reject", "{action} on {board}");
    }
}

#[test]
fn the_number_of_probes_is_the_runs_total() {
    for (flags, probes) in [
        ("--probes 777", 777),
        ("--probes 3", 3),
        ("--episodes 2 --probes 400", 400),
        ("--probes 0", 0),
    ] {
        let report =
            Scratch::new().probed(&format!("data/checkers/right.py {GAME} --steps 50 {flags}"));
        assert_eq!(report["checker"]["probes"], probes, "{flags}");
    }
}

#[test]
fn probes_leave_the_scored_episodes_of_a_stateful_harness_alone() {
    let arguments = "data/harnesses/cryptarithm.py --game textarena:Cryptarithm-v0-train --episodes 5 --details";
    let (without, with) = (Scratch::new().eval(arguments), Scratch::new().probed(arguments));
    assert!(with["checker"]["probes"].as_u64() > Some(0));
    assert_eq!(scored(&with), scored(&without));
    assert_clean(&with);
}

#[test]
fn probes_reach_states_that_the_harness_never_would() {
    // Playing the first free cell never takes cell 8.
    let source = right_but("'8' not in free(board)", "True")
        .replace("random.choice(free(board))", "free(board)[0]");
    let scratch = Scratch::with("h.py", source);
    let report = scratch.probed(&format!("h.py {GAME}"));
    assert_fails(&report, "false-accept", "");

    let failure = &report["failures"][0];
    let replay = scratch.run(&format!("{} --json", failure["replay"].as_str().unwrap())).report();
    assert!(failure["probe"] == true && replay["failures"].as_array().unwrap().contains(failure));
}

#[test]
fn strictness_about_spelling_and_what_cannot_be_seen_are_not_held_against_a_checker() {
    let strict = right_but(r"not re.fullmatch(r'\[\d\]', action)", "False");
    assert_clean(&Scratch::with("h.py", strict).probed(&format!("h.py {GAME}")));
    // TextArena rejects a digit that fits the rules but is not its solution's.
    let sudoku =
        "data/harnesses/sudoku.py --game textarena:Sudoku-v0-train --steps 60 --probes 3000";
    assert_clean(&Scratch::new().probed(sudoku));
}

#[test]
fn a_checker_that_crashes_on_junk_is_at_fault() {
    let fragile = right_but("int(action[1:-1]) < 0", "False");
    let report = Scratch::with("h.py", fragile).probed(&format!("h.py {GAME}"));
    assert_fails(&report, "exception", "ValueError");
    assert!(report["legal_rate"] == 1.0 && report["score"].as_f64() < Some(0.95));
}

#[test]
fn a_filters_list_is_probed_for_what_it_adds_and_omits() {
    let listing = |cells: &str| {
        let list = format!("\ndef legal_actions(board): return [f'[{{c}}]' for c in {cells}]\n");
        Scratch::with("h.py", right_but("False", "0") + &list)
            .probed(&format!("h.py {GAME} --mode filter"))
    };
    assert_eq!(listing("free(board)")["score"], 1.0);
    let short = listing("free(board)[:1]");
    assert_fails(&short, "false-reject", "legal_actions left out");
    assert!(short["legal_rate"] == 1.0 && short["score"].as_f64() < Some(0.8), "{short}");
    assert!(listing("range(9)")["list"]["false_accepts"].as_u64() > Some(0));
}

#[test]
fn probes_reach_the_end_of_long_episodes() {
    let right = std::fs::read_to_string(repository("examples/harnesses/othello.py")).unwrap();
    let header = "def is_legal_action(board: str, action: str) -> bool:\n";
    let lazy = format!("{header}    if board.count('.|') < 20:\n        return True\n");
    let scratch = Scratch::with("h.py", right.replace(header, &lazy));
    assert_fails(&scratch.probed("h.py --game othello --episodes 10"), "false-accept", "");
}

#[test]
fn words_that_the_harness_never_plays_are_taken_from_the_rules() {
    let timid = "def propose_action(board): return '[Stand]'
def is_legal_action(board, action): return action == '[Stand]'";
    let report =
        Scratch::with("h.py", timid).probed("h.py --game textarena:Blackjack-v0-train --steps 100");
    assert_fails(&report, "false-reject", "");
    assert_eq!(report["failures"][0]["action"], "[Hit]");
}

#[test]
fn no_move_that_it_cannot_see_is_made_for_a_harness() {
    let game = "--game textarena:GuessTheNumber-v0-train --steps 200";
    assert_clean(&Scratch::new().probed(&format!("data/harnesses/guess_the_number.py {game}")));
}

#[test]
fn a_harness_that_remembers_its_own_moves_is_judged_on_its_own_path() {
    // Nothing shows a player which numbers it has had.
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Once(Game):
    name, rules, players = 'once', 'Name each of [0] to [5] once.', 2
    def reset(self, seed): self.named, self.turns = [[], []], 0
    def player(self): return self.turns % 2
    def observe(self, player): return f'Turn {self.turns}'
    def step(self, action):
        named = self.named[self.player()]
        if action in named or action not in [f'[{n}]' for n in range(6)]: raise IllegalAction('no')
        named.append(action)
        self.turns += 1
        if self.turns == 10: return Ending([0, 0])";
    let harness = "left, proposed = [f'[{n}]' for n in range(6)], {}
def propose_action(board):
    proposed[board] = left.pop()
    return proposed[board]
def is_legal_action(board, action): return action in left or action == proposed.get(board)";
    let probed = |harness: &str| {
        let scratch = Scratch::with("h.py", harness);
        scratch.write("game.py", game);
        scratch.probed("h.py --game game.py --steps 100")
    };
    let right = probed(harness);
    assert_clean(&right);
    assert_eq!(right["inconclusive"], Value::Null);
    let forgiving = harness.replace("== proposed.get(board)", "in proposed.values()");
    assert_fails(&probed(&forgiving), "false-accept", "");
}
