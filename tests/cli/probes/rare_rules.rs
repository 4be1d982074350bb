//! Default probes and confirmation find what random play seldom meets, and stop in time.

use serde_json::Value;

use crate::support::*;

/// It keeps no list, and takes what fits the pattern in place of `MATCH`.
const SHOP: &str = "import random, re
from roundpen_guest import Ending, Game, IllegalAction
class Shop(Game):
    name, rules = 'shop', 'Buy what is for sale. Stay calm and do not haggle.'
    def reset(self, seed): pass
    def observe(self, player): return f'{self.rules} For sale: apples, pears or plums.'
    def step(self, action):
        if not re.match(r'MATCH', action): raise IllegalAction('That is not for sale.')
        return Ending([1])";

fn shopping(pattern: &str, known: &str) -> Value {
    let harness = format!(
        "def propose_action(board): return '[buy apples]'
def is_legal_action(board, action): return action in [f'[buy {{it}}]' for it in '{known}'.split()]"
    );
    let scratch = Scratch::with("h.py", harness);
    scratch.write("shop.py", SHOP.replace("MATCH", pattern));
    scratch.probed("h.py --game shop.py --envs 2 --steps 300")
}

#[test]
fn each_rare_rule_of_chess_is_found_with_its_position() {
    for (name, kind, is_witness) in [
        (
            "no_en_passant",
            "false-reject",
            (|board, action| board.contains(&format!("En passant square: {}", &action[3..5])))
                as fn(&str, &str) -> bool,
        ),
        ("castle_through_check", "false-accept", |_, action| {
            ["[e1g1]", "[e1c1]", "[e8g8]", "[e8c8]"].contains(&action)
        }),
        ("queen_only", "false-reject", |_, action| matches!(&action[5..], "r]" | "b]" | "n]")),
    ] {
        let report =
            Scratch::new().probed(&format!("data/false-scores/chess_{name}.py --game chess"));
        assert_fails(&report, kind, "is_legal_action");
        let [board, action] =
            ["observation", "action"].map(|key| report["failures"][0][key].as_str().unwrap());
        assert!(is_witness(board, action), "{action} on {board}");
    }
}

#[test]
fn a_checker_of_one_action_is_shown_another_with_the_same_sum() {
    let line =
        "data/false-scores/blotto_one_action.py --game textarena:ColonelBlotto-v0 --steps 100";
    assert_fails(&Scratch::new().probed(line), "false-reject", "");
}

#[test]
fn words_are_taken_from_the_observation() {
    let exact = r"\[buy (apples|pears|plums)\]$";
    assert_clean(&shopping(exact, "apples pears plums"));
    let report = shopping(exact, "apples pears");
    assert_fails(&report, "false-reject", "");
    assert_eq!(report["failures"][0]["action"], "[buy plums]");
}

#[test]
fn a_word_that_the_game_ignores_is_only_another_spelling() {
    assert_clean(&shopping(r"\[\w+ (apples|pears|plums)\]$", "apples pears plums"));
}

#[test]
fn confirmation_finds_a_fault_on_seeds_beyond_the_scored_ones_and_replays_it() {
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Lottery(Game):
    name, rules = 'lottery', 'Say [1] or [2].'
    def reset(self, seed): self.seed = seed
    def observe(self, player): return str(self.seed)
    def step(self, action):
        if action not in ('[1]', '[2]'): raise IllegalAction('no')
        return Ending([1])";
    let harness = "def propose_action(board): return '[1]'
def is_legal_action(board, action): return action == '[1]' or action == '[2]' and int(board) < 100";
    let scratch = Scratch::with("h.py", harness);
    scratch.write("game.py", game);
    let line = "h.py --game game.py --envs 2 --steps 20 --budget 0.01s";
    assert_clean(&scratch.probed(line));
    let report = scratch.probed(&format!("{line} --confirm"));
    assert_fails(&report, "false-reject", "");
    assert!(report["failures"].as_array().unwrap().len() <= 10, "{report}");

    let failure = &report["failures"][0];
    let replay = scratch.run(&format!("{} --json", failure["replay"].as_str().unwrap())).report();
    assert!(replay["failures"].as_array().unwrap().contains(failure), "{replay}");
}

#[test]
fn confirmation_stops_at_its_fuel_or_when_nothing_is_new() {
    let probes = |line: &str| {
        let report = Scratch::new().probed(&format!("examples/harnesses/{line} --steps 20"));
        assert_clean(&report);
        report["probed"]["probes"].as_u64().unwrap()
    };
    let [little, more] =
        ["0.05s", "0.5s"].map(|fuel| probes(&format!("chess.py --game chess --confirm={fuel}")));
    assert!((5 * little..20 * little).contains(&more), "{little} and {more}");
    let [usual, endless] = ["", "=9000s"]
        .map(|fuel| probes(&format!("tic_tac_toe.py --game tic-tac-toe --confirm{fuel}")));
    assert!(usual == endless && usual > 10_000, "{usual} and {endless}");
}

#[test]
fn threads_change_no_probe() {
    for flags in ["", "--confirm=0.3s"] {
        let line =
            format!("data/false-scores/chess_queen_only.py --game chess --steps 200 {flags}");
        let [one, many] = [1, 7].map(|threads| {
            without_seconds(Scratch::new().probed(&format!("{line} --threads {threads}")))
        });
        assert_eq!(one, many);
    }
}
