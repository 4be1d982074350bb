//! The built-in players `random` and `mcts:N`.

use roundpen_arena::{Baseline, GameSpec, PlayerFactory};
use serde_json::Value;

use crate::scripted::assert_has;
use crate::support::{EXECUTOR, Scratch, without_seconds};

/// Two players take up to three of six stones. It has no list.
const NIM: &str = r#"
from roundpen_guest import Ending, Game, IllegalAction
class Nim(Game):
    name, players, reward_range = "nim", 2, (-1, 1)
    rules = "Take one to three stones, as in [take 2]. The last stone wins."
    def reset(self, seed): self.stones, self.turn = 6, 0
    def player(self): return self.turn
    def observe(self, player): return f"{self.stones} stones"
    def step(self, action):
        counts = {f"[take {n}]": n for n in range(1, min(3, self.stones) + 1)}
        if action not in counts: raise IllegalAction("no")
        self.stones -= counts[action]
        self.turn = 1 - self.turn
        if not self.stones: return Ending([1, -1] if self.turn else [-1, 1])
"#;

/// The second player wins by naming the first one's coin, which it does not see.
const PENNIES: &str = r#"
from roundpen_guest import Ending, Game
class Pennies(Game):
    name, rules, players, reward_range = "pennies", "Say heads or tails.", 2, (-1, 1)
    def reset(self, seed): self.said = []
    def player(self): return len(self.said) % 2
    def observe(self, player): return "Your call."
    def legal_actions(self): return ["heads", "tails"]
    def step(self, action):
        self.said.append(action)
        if len(self.said) == 2: return Ending([-1, 1] if self.said[0] == action else [1, -1])
"#;

fn play(scratch: &Scratch, flags: &str) -> Value {
    let ran = scratch.run(&format!("roundpen play {flags} --json"));
    assert_eq!(ran.status, 0, "{ran:?}");
    let result = ran.report();
    assert_eq!(result["incidents"], serde_json::json!([]), "{flags}");
    result
}

#[test]
fn random_players_win_tic_tac_toe_as_often_as_uniform_play_does() {
    let flags =
        "--game tic-tac-toe --player random random --matches 3000 --openings never --details";
    let result = play(&Scratch::new(), flags);
    let matches = result["match_details"].as_array().unwrap();
    // Each seed is played twice, so 1,500 games are independent.
    for (reward, chance) in [(1.0, 737.0 / 1260.0), (0.0, 8.0 / 63.0)] {
        let share = matches.iter().filter(|it| it["rewards"][0] == reward).count() as f64 / 3000.0;
        assert!((share - chance).abs() < 0.04, "{share} for {chance}");
    }
}

#[test]
fn mcts_never_loses_tic_tac_toe_and_beats_a_smaller_search_at_connect_four() {
    let scratch = Scratch::new();
    let result = play(&scratch, "--game tic-tac-toe --player mcts:1000 random --matches 10");
    assert_eq!(result["players"][0]["losses"], 0);
    let result = play(&scratch, "--game connect-four --player mcts:100 mcts:5 --matches 6");
    assert!(result["players"][0]["wins"].as_u64() >= Some(5), "{result}");
    assert_eq!(result["players"][0].get("clairvoyant"), None);
}

#[test]
fn baselines_play_alike_on_any_number_of_threads_and_otherwise_with_another_seed() {
    let scratch = Scratch::new();
    let flags = "--game tic-tac-toe --player mcts:10 random --matches 30 --details";
    let [one, three, reseeded] = ["--parallel 1", "--parallel 3", "--seed 100"]
        .map(|more| without_seconds(play(&scratch, &format!("{flags} {more}"))));
    assert_eq!(one, three);
    assert_ne!(one["players"], reseeded["players"]);
}

#[test]
fn a_baseline_is_an_opponent_in_eval_and_synth_also_after_openings() {
    let (scratch, harness) = (Scratch::new(), "examples/harnesses/tic_tac_toe.py");
    let flags = "--game tic-tac-toe --mode policy --episodes 20 --opponent";
    let report = scratch.eval(&format!("{harness} {flags} mcts:100 --openings always"));
    assert!(report["finished_episodes"] == 20 && report["mean_reward"].as_f64() < Some(-0.4));
    let synth =
        format!("roundpen synth --model 'cmd:cat {harness}' --iterations 1 --out run {flags}");
    let result = scratch.run(&format!("{synth} random --json")).report();
    assert_eq!(result["held"], true, "{result}");
    scratch.run(&format!("{synth} mcts:5")).assert_refused("--opponent");
}

#[test]
fn a_game_without_a_list_reveals_its_actions_with_copies_or_without() {
    let scratch = Scratch::with("nim.py", NIM);
    scratch.write("uncopied.py", format!("{NIM}    def copy(self): return None\n"));
    for game in ["nim.py", "uncopied.py"] {
        let flags = format!("--game {game} --player mcts:60 random --matches 8 --openings never");
        let result = play(&scratch, &format!("{flags} --details"));
        // Whoever begins with six stones can force a win.
        let mut begun = result["match_details"].as_array().unwrap().iter().step_by(2);
        assert!(begun.all(|it| it["rewards"][0] == 1.0), "{result}");
        assert_eq!(result["players"][0].get("clairvoyant"), None);
    }
}

#[test]
fn textarena_games_are_played_with_a_list_and_without() {
    for game in ["TicTacToe-v0", "ConnectFour-v0"] {
        let flags = format!("--game textarena:{game} --player mcts:2 random --matches 2");
        let result = play(&Scratch::new(), &flags);
        assert!(result["matches"] == 2 && result["capped"] == 0, "{result}");
    }
}

#[test]
fn mcts_is_clairvoyant_where_the_game_has_dice_or_secrets() {
    let games = [("tic-tac-toe", false), ("connect-four", false), ("othello", false)];
    let secretive = [("liars-dice", true), ("2048", true), ("minesweeper", true)];
    for (name, has_secrets) in games.into_iter().chain(secretive) {
        let game = EXECUTOR.game(&GameSpec::new(name)).unwrap();
        let [random, mcts] = ["random", "mcts:5"]
            .map(|it| it.parse::<Baseline>().unwrap().open(&game).unwrap().unwrap());
        assert_eq!(
            (random.is_clairvoyant(), mcts.is_clairvoyant()),
            (false, has_secrets),
            "{name}"
        );
    }
}

#[test]
fn a_secret_that_random_play_seldom_hits_makes_mcts_clairvoyant() {
    let game = "import random
from roundpen_guest import Ending, Game
class Boxes(Game):
    name, rules, players = 'boxes', 'Open a box.', 1
    def reset(self, seed): self.secret = str(random.randrange(300))
    def observe(self, player): return 'seek'
    def legal_actions(self): return [str(n) for n in range(300)]
    def step(self, action): return Ending([float(action == self.secret)], 'done')
";
    let scratch = Scratch::with("boxes.py", game);
    let result = play(&scratch, "--game boxes.py --player mcts:5 --matches 1");
    assert_eq!(result["players"][0]["clairvoyant"], true, "{result}");
}

#[test]
fn a_search_that_sees_a_hidden_move_is_labelled_wherever_it_plays() {
    let scratch = Scratch::with("pennies.py", PENNIES);
    let flags = "--game pennies.py --player mcts:9 random --matches 4 --out run";
    assert_eq!(play(&scratch, flags)["players"][0]["clairvoyant"], true);
    assert_has(&scratch.run("roundpen show run").stdout, &["mcts:9 (clairvoyant"]);
    scratch.write("heads.py", "def policy(board): return 'heads'\n");
    let eval = "roundpen eval heads.py --game pennies.py --mode policy --episodes 4 --opponent";
    assert_has(&scratch.run(&format!("{eval} mcts:9")).stdout, &["clairvoyant"]);
    assert!(!scratch.run(&format!("{eval} random")).stdout.contains("clairvoyant"));
}

#[test]
fn a_hidden_move_is_found_although_its_player_moves_again() {
    let twice =
        PENNIES.replace("len(self.said) % 2", "len(self.said) // 2").replace("== 2:", "== 3:");
    for (seen, label) in
        [("str(self.said[1:])", Some(&Value::Bool(true))), ("str(self.said)", None)]
    {
        let scratch = Scratch::with("twice.py", twice.replace("\"Your call.\"", seen));
        let result = play(&scratch, "--game twice.py --player mcts:9 random --matches 2");
        assert_eq!(result["players"][0].get("clairvoyant"), label);
    }
}

#[test]
fn a_game_that_cannot_have_a_baseline_says_why() {
    let scratch = Scratch::with("mute.py", NIM.replace(", as in [take 2]", ""));
    let endless = NIM.replace("min(3, self.stones) + 1", "1000").replace("= 6, 0", "= 10**9, 0");
    scratch.write("wide.py", endless.replace("[take 2]", "[take 100], [take 200] or [take 300]"));
    for (flags, why) in [
        ("mute.py --player random random", "random cannot play mute.py: the game lists no"),
        ("wide.py --player mcts:9 random", "too many to try each"),
        ("tic-tac-toe --player mcts:0 random", "write mcts:N"),
        ("tic-tac-toe --player mcts random", "write mcts:N"),
        ("tic-tac-toe --player mcts:99999999 random", "write mcts:N"),
    ] {
        scratch.run(&format!("roundpen play --game {flags}")).assert_refused(why);
    }
}

#[test]
fn a_list_that_crashes_voids_the_match_and_costs_the_player_nothing() {
    let list = r#"return ["heads", "tails"][:2 // (1 - len(self.said))]"#;
    let scratch = Scratch::with("g.py", PENNIES.replace(r#"return ["heads", "tails"]"#, list));
    let ran = scratch.run("roundpen play --game g.py --player random random --matches 2 --json");
    assert!(ran.report()["void"] == 2 && ran.report()["players"][0]["faults"] == 0, "{ran:?}");
}
