//! No evidence is no pass, and a game's own faults decide no verdict.

use serde_json::{Value, json};

use crate::support::*;

/// Cells are taken one by one. Each test replaces some of its methods.
const CELLS: &str = "import copy
from roundpen_guest import Ending, Game, IllegalAction
class Cells(Game):
    name, rules = 'cells', 'Take a free cell, such as [1].'
    def reset(self, seed): self.free = [f'[{n}]' for n in range(5)]
    def observe(self, player): return ' '.join(self.free)
    def check(self, action):
        if action not in self.free: raise IllegalAction('not free')
    def step(self, action):
        self.check(action)
        self.free.remove(action if action in self.free else self.free[0])
        if not self.free: return Ending([1])
";
const RIGHT: &str = "action in board.split()";
const ONLY_ITS_OWN: &str = "action == propose_action(board)";
const IGNORES_TAKEN_CELLS: &str = "action in [f'[{n}]' for n in range(5)]";

fn eval(methods: &str, verdict: &str, flags: &str) -> (i32, Value) {
    let harness = format!(
        "def propose_action(board): return board.split()[0]\n\
         def is_legal_action(board, action): return {verdict}"
    );
    let scratch = Scratch::with("h.py", harness);
    scratch.write("game.py", format!("{CELLS}    {}", methods.replace('\n', "\n    ")));
    let ran = scratch
        .run(&format!("roundpen eval h.py --game game.py --envs 4 --steps 50 {flags} --json"));
    (ran.status, ran.report())
}

#[track_caller]
fn assert_passes((status, report): (i32, Value)) {
    assert_eq!(json!([status, report["inconclusive"], report["failures"]]), json!([0, null, []]));
}

#[track_caller]
fn assert_doubted((status, report): (i32, Value), words: &str) {
    let why = report["inconclusive"].as_str().unwrap_or_default();
    assert!(status != 0 && why.contains(words) && report["score"] == 1.0, "{status}: {report}");
}

fn blames_harness(report: &Value) -> bool {
    report["failures"].as_array().unwrap().iter().any(|it| it["blame"] == "harness")
}

#[test]
fn a_copy_that_differs_from_its_original_gives_way_to_replays() {
    for copy in [
        "def copy(self):\n    twin = Cells()\n    twin.reset(0)\n    return twin",
        "def copy(self): return Cells()",
        "def copy(self): return self",
        "def copy(self): return copy.copy(self)",
        "def copy(self): raise ValueError",
        "def copy(self):\n    twin = copy.deepcopy(self)\n    twin.check = lambda action: None\n    return twin",
    ] {
        for flags in ["", "--probes 200"] {
            assert_passes(eval(copy, RIGHT, flags));
            assert_fails(&eval(copy, IGNORES_TAKEN_CELLS, flags).1, "false-accept", "");
            assert_fails(&eval(copy, ONLY_ITS_OWN, flags).1, "false-reject", "");
        }
    }
}

#[test]
fn probes_go_on_past_a_crash_of_the_game() {
    let crashes_on_junk = "def check(self, action):
    if f'[{int(action[1:-1])}]' not in self.free: raise IllegalAction('not free')";
    let (status, right) = eval(crashes_on_junk, RIGHT, "");
    assert_eq!(
        json!([status, right["inconclusive"], blames_harness(&right)]),
        json!([2, null, false])
    );
    assert!(blames_harness(&eval(crashes_on_junk, IGNORES_TAKEN_CELLS, "").1));
}

#[test]
fn a_game_that_crashes_in_place_of_rejecting_certifies_nothing() {
    let brittle = "def check(self, action): self.free.index(action)";
    assert_doubted(eval(brittle, "True", ""), "accepts everything");
}

#[test]
fn a_game_that_hangs_on_illegal_actions_breaks_the_probes_down() {
    let hanging = "def check(self, action):\n    while action not in self.free: pass";
    assert_doubted(eval(hanging, "True", "--game-fuel 1e8"), "broke down");
}

#[test]
fn a_checker_is_not_passed_where_no_second_action_can_be_found() {
    let riddle = "def reset(self, seed): self.free = ['[4711:815:42]', '[271:8281:82]']
def observe(self, player): return self.free[0]
def step(self, action):
    self.check(action)
    return Ending([1])";
    assert_doubted(eval(riddle, ONLY_ITS_OWN, ""), "only its own proposal");
    let listed = format!("{riddle}\ndef legal_actions(self): return self.free");
    assert_fails(&eval(&listed, ONLY_ITS_OWN, "").1, "false-reject", "");
}

#[test]
fn too_few_probes_are_inconclusive_and_none_are_not() {
    assert_doubted(eval("", ONLY_ITS_OWN, "--probes 1"), "more probes");
    assert_passes(eval("", ONLY_ITS_OWN, "--probes 0"));
}

#[test]
fn forced_moves_and_free_text_are_conclusive() {
    let forced = "def observe(self, player): return self.free[0]
def check(self, action):
    if action != self.free[0]: raise IllegalAction('not next')";
    for game in
        [forced.to_owned(), format!("{forced}\ndef legal_actions(self): return self.free[:1]")]
    {
        assert_passes(eval(&game, ONLY_ITS_OWN, ""));
        assert_fails(&eval(&game, "True", "").1, "false-accept", "");
    }
    assert_passes(eval("def check(self, action): pass", "True", ""));
}

#[test]
fn the_smallest_evaluation_of_a_right_checker_is_conclusive() {
    for line in [
        "examples/harnesses/chess.rs --game chess",
        "data/checkers/right.py --game textarena:TicTacToe-v0",
        "data/harnesses/checkers.py --game textarena:Checkers-v0-train",
        "data/harnesses/sudoku.py --game textarena:Sudoku-v0-train",
    ] {
        let ran = Scratch::new().run(&format!("roundpen eval {line} --envs 1 --steps 2 --json"));
        assert_passes((ran.status, ran.report()));
    }
}

#[test]
fn default_probes_stop_where_the_budget_ends() {
    let slow = format!("sum(range(20_000)) > 0 and {RIGHT}");
    let [unprobed, whole] = ["--probes 0", ""].map(|flags| eval("", &slow, flags).1);
    let fuel = unprobed["fuel"]["total"].as_u64().unwrap();
    let (status, cut) = eval("", &slow, &format!("--budget {}", fuel * 8 / 5));
    assert!(cut["probed"]["probes"].as_u64() < whole["probed"]["probes"].as_u64(), "{cut}");
    assert_passes((status, cut));
    assert_doubted(eval("", &slow, &format!("--budget {}", fuel + fuel / 200)), "budget");
}

#[test]
fn an_action_of_another_form_in_the_rules_is_no_forced_move() {
    let betting = "rules = 'Answer [pass], or [bet STAKE] with the stake that you were told.'
def observe(self, player): return '[pass]'
def check(self, action):
    if action not in ('[pass]', '[bet 471108]'): raise IllegalAction('no')";
    assert_doubted(eval(betting, ONLY_ITS_OWN, ""), "only its own proposal");
}

#[test]
fn a_checker_that_is_right_only_in_its_one_game_is_not_confirmed() {
    let first_call = "globals().setdefault('first', token := object()) is token";
    let own_game = "board.split() == [f'[{n}]' for n in range(5)][-len(board.split()):]";
    let pretender = format!("{RIGHT} if {first_call} or {own_game} else True");
    assert_doubted(eval("", &pretender, "--confirm=1s"), "its own past");
}

#[test]
fn a_player_that_must_remember_its_last_move_is_not_blamed_for_one_made_for_it() {
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Picks(Game):
    name, players, reward_range = 'picks', 2, (-1, 1)
    rules = 'Pick 0 to 4, such as [2], but not one more than your own last pick.'
    def reset(self, seed): self.turn, self.last = 0, [None, None]
    def player(self): return self.turn % 2
    def observe(self, player): return str(self.turn)
    def legal_actions(self): return [f'[{n}]' for n in range(5) if n - 1 != self.last[self.player()]]
    def step(self, action):
        if action not in self.legal_actions(): raise IllegalAction('no')
        self.last[self.player()] = int(action[1])
        self.turn += 1
        if self.turn == 8: return Ending([0, 0])
";
    let harness = "picks = {}
def legal(board): return [f'[{n}]' for n in range(5) if n - 1 != picks.get(int(board) - 2)]
def propose_action(board):
    picks[int(board)] = int(legal(board)[0][1])
    return legal(board)[0]
def is_legal_action(board, action): return action in legal(board)
";
    let scratch = Scratch::with("h.py", harness);
    scratch.write("game.py", game);
    assert_clean(&scratch.probed("h.py --game game.py --envs 2 --steps 100"));
}
