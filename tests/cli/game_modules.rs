//! Third-party games: writing them, checking them, and their failures.

use serde_json::{Value, json};

use crate::support::*;

const GUESSER: &str = "import re
def bounds(board): return map(int, re.findall(r'\\d+', board)[-2:])
def propose_action(board): return f'[{sum(bounds(board)) // 2}]'
def is_legal_action(board, action):
    low, high = bounds(board)
    return action in [f'[{n}]' for n in range(low, high + 1)]";

/// The Python example game with one edit, and a harness for it.
fn edited_game(old: &str, new: &str) -> Scratch {
    let game = std::fs::read_to_string(repository("examples/games/higher_or_lower.py")).unwrap();
    assert!(game.contains(old), "{old}");
    let scratch = Scratch::with("game.py", game.replacen(old, new, 1));
    scratch.write("h.py", GUESSER);
    scratch
}

fn checked(scratch: &Scratch, game: &str) -> Value {
    scratch.run(&format!("roundpen check {game} --json")).report()
}

#[test]
fn what_new_writes_works_and_nothing_is_overwritten() {
    let scratch = Scratch::new();
    for arguments in ["game g.py", "game g.rs", "harness h.py", "harness h.rs"] {
        let wrote = scratch.run(&format!("roundpen new {arguments}"));
        let tried = scratch.run(wrote.stdout.split_once("Try: ").unwrap().1);
        assert_eq!(tried.status, 0, "{tried:?}");
        scratch.run(&format!("roundpen new {arguments}")).assert_refused("File exists");
    }
    scratch.run("roundpen new game g").assert_refused("must end in .py or .rs");
}

#[test]
fn an_outside_cargo_project_builds_a_game_on_the_sdk() {
    let manifest = std::fs::read_to_string(repository("examples/games/nim/Cargo.toml")).unwrap();
    let scratch =
        Scratch::with("Cargo.toml", manifest.replace("../../..", repository("").to_str().unwrap()));
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/outside");
    let built = scratch.run(&format!(
        "cp examples/games/nim/nim.rs . && cargo build --release --target wasm32-wasip2 --target-dir '{target}'"
    ));
    assert_eq!(built.status, 0, "{built:?}");
    let result = checked(&scratch, &format!("'{target}/wasm32-wasip2/release/nim.wasm'"));
    assert_eq!(json!([result["violation"], result["finished_episodes"]]), json!([null, 10]));
}

#[test]
fn options_reach_a_game_with_their_types() {
    let scratch = Scratch::new();
    let show = |option: &str| {
        scratch.run(&format!(
            "roundpen games examples/games/higher_or_lower.py --game-option {option}"
        ))
    };
    assert!(
        show("largest=3 --keep-hints")
            .stdout
            .contains("from 1 to 3.\nLegal actions: [1], [2], [3]")
    );
    show("largest=many").assert_refused("largest=many: expected int");
    show("largest=0").assert_refused("largest must be from 1 to 1000");
    show("size=3").assert_refused("this game has largest");
}

#[test]
fn a_file_with_several_classes_plays_its_one_game_or_lists_them() {
    let case = std::fs::read_to_string(repository("tests/data/cases/several_classes.py")).unwrap();
    let scratch = Scratch::with("one.py", format!("{case}\nAlias = Echo"));
    let shows = |arguments: &str, words: &str| {
        let ran = scratch.run(&format!("roundpen games {arguments}"));
        assert!(ran.stdout.contains(words), "{ran:?}");
    };
    shows("one.py", "Say the number 6312");

    let variant = |name, largest| format!("class {name}(Echo): largest = lambda _: {largest}\n");
    scratch.write("two.py", case + &variant("Easy", 1) + &variant("Hard", 999_999));
    scratch.run("roundpen games two.py").assert_refused("several games: Echo, Easy, Hard");
    shows("two.py --game-option class=Easy", "Say the number 1 in");
    shows("two.py --game-option class=Echo", "Say the number 6312");
    scratch
        .run("roundpen games two.py --game-option class=Loud")
        .assert_refused("it has Echo, Easy");
}

#[test]
fn a_game_reads_its_data_folder_and_nothing_else() {
    let read = "import os
        self.largest = int(open('/data/size').read())
        for path, mode in [('/data/new', 'w'), ('/data/size', 'a'), ('/data/../h.py', 'r'), ('/data/out', 'r')]:
            try: open(path, mode)
            except OSError: continue
            raise AssertionError(path)";
    let scratch = edited_game("self.largest = largest", read);
    scratch.write("folder/size", "77");
    std::os::unix::fs::symlink(scratch.path("h.py"), scratch.path("folder/out")).unwrap();
    let ran = scratch.run("roundpen games game.py --game-data folder");
    assert!(ran.stdout.contains("from 1 to 77."), "{ran:?}");
    scratch
        .run("mkfifo folder/pipe; roundpen games game.py --game-data folder")
        .assert_refused("no plain file");
    scratch.run("roundpen games game.py").assert_refused("FileNotFoundError");
    scratch
        .run("roundpen games game.py --game-data gone")
        .assert_refused("cannot open the data folder gone");
}

#[test]
fn a_game_that_cannot_copy_is_replayed_for_the_same_result() {
    let copying = edited_game("", "");
    let replayed =
        edited_game("self.largest = largest", "self.largest, self.lazy = largest, (n for n in [])");
    let result = checked(&replayed, "game.py");
    assert_eq!(json!([result["violation"], result["copies_state"]]), json!([null, false]));
    let [copying, replayed] = [copying, replayed].map(|scratch| {
        scratch.write("h.py", GUESSER.replace("high + 1", "high + 2"));
        scratch.probed("h.py --game game.py --probes 500")["failures"].clone()
    });
    assert!(copying[0]["kind"] == "false-accept" && copying == replayed);
}

#[test]
fn a_broken_game_takes_the_blame_and_earns_the_harness_nothing() {
    for (old, new, kind) in [
        ("self.guesses += 1", "1 / 0", "exception"),
        ("self.guesses += 1", "while True: pass", "out-of-fuel"),
        ("self.guesses += 1", "bytearray(1 << 30)", "out-of-memory"),
        ("1 / self.guesses", "2", "bad-return"),
        ("1 / self.guesses", "float('nan')", "bad-return"),
        ("1 / self.guesses", "1, 1", "bad-return"),
        ("players = 1", "players = 1\n    player = lambda self: 1", "bad-return"),
        ("players = 1", "players = 1000", "bad-return"),
        ("import re", "import re, ", "compile-error"),
    ] {
        let line = "roundpen eval h.py --game game.py --mode policy --game-fuel 1e8 --json";
        let ran = edited_game(old, new).run(line);
        let (report, failure) = (ran.report(), &ran.report()["failures"][0]);
        let found = json!([ran.status, failure["kind"], failure["blame"], report["score"]]);
        assert_eq!(found, json!([2, kind, "game", 0.0]), "{new}: {report}");
    }
}

#[test]
fn a_harnesss_limits_do_not_bind_the_game() {
    let scratch = edited_game("self.guesses += 1", "self.guesses += 1 + bytearray(100 << 20)[0]");
    assert_clean(&scratch.eval("h.py --game game.py --episodes 1 --fuel 2e7 --memory 64MiB"));
}

#[test]
fn check_finds_each_broken_promise() {
    for (old, new, promise) in [
        ("random.randint(1, self.largest)", "1\n        self.largest += 1", "repeatable"),
        (
            "    def legal_actions",
            "    def copy(self): return self\n    def legal_actions",
            "independent-copies",
        ),
        ("self.high + 1)]", "self.high + 2)]", "exact-list"),
        ("range(self.low,", "range(min(self.low + 1, self.high),", "exact-list"),
        (r"[0-9]{1,4}", r"[^]]+", "never-crashes"),
    ] {
        let ran = edited_game(old, new).run("roundpen check game.py --json");
        assert_eq!(
            (ran.status, ran.report()["violation"]["promise"].as_str()),
            (1, Some(promise)),
            "{new}: {ran:?}"
        );
    }
    let leaky = "from roundpen_guest import *\nclass Leaky(Game):
    name = rules = 'Say the secret: [0] or [1]'
    def reset(self, seed): self.secret = f'[{seed % 2}]'
    def observe(self, player): return self.rules
    def step(self, action):
        if action != self.secret: raise IllegalAction('no', hidden=False)
        return Ending([1])";
    assert_eq!(
        checked(&Scratch::with("g.py", leaky), "g.py")["violation"]["promise"],
        "keeps-secrets"
    );
    let honest =
        Scratch::with("g.py", leaky.replace("hidden=False", "hidden=action in ('[0]', '[1]')"));
    assert_eq!(checked(&honest, "g.py")["violation"], json!(null));
}

#[test]
fn a_textarena_env_works_as_it_is_with_players_out_of_turn() {
    let env = "import textarena as ta
class Relay(ta.Env):
    def __init__(self, turns=4): self.turns = turns
    def reset(self, num_players, seed=None):
        assert num_players == 3
        self.state = ta.FFAMultiPlayerState(num_players=num_players, seed=seed)
        self.state.reset(player_prompt_function=lambda player_id, game_state: 'Name a player, as [1].')
    def step(self, action):
        if action not in ('[0]', '[1]', '[2]'): self.state.set_invalid_move('no such player')
        elif self.state.turn + 1 == self.turns: self.state.set_winners([2], 'time is up')
        else: self.state.manually_set_current_player_id(int(action[1]))
        return self.state.step(rotate_player=False)";
    let scratch = Scratch::with("relay.py", env);
    scratch.write("h.py", "def policy(board): return '2'");
    let report =
        scratch.eval("h.py --game relay.py --game-option turns=3 --mode policy --replay 0");
    let episode = &report["episode_details"][0];
    let players: Vec<_> =
        episode["moves"].as_array().unwrap().iter().map(|it| &it["player"]).collect();
    assert_eq!(json!([players, episode["rewards"]]), json!([[0, 2, 2], [-1.0, -1.0, 1.0]]));
    scratch
        .write("rich.py", env.replace("set_winners([2],", "set_game_outcome({0: 10, 1: 0, 2: 0},"));
    assert!(message(&scratch.eval("h.py --game rich.py --mode policy")).contains("reward_range"));
    scratch.write("h.py", "def policy(board): return '3'");
    assert_fails(
        &scratch.eval("h.py --game relay.py --mode policy"),
        "illegal-action",
        "no such player",
    );
}

#[test]
fn a_game_that_fails_only_under_probes_costs_the_harness_nothing() {
    let game = edited_game(
        "        match = re.search",
        "        action.index('[')\n        match = re.search",
    );
    let ran = game.run("roundpen eval h.py --game game.py --json");
    assert_eq!((ran.status, ran.report()["score"].as_f64()), (2, Some(1.0)), "{ran:?}");
}
