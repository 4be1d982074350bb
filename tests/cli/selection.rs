//! How a search for a policy tells better from lucky, and its league. The models here are scripts.

use roundpen_synth::{Evaluation, Node, Verdict};
use serde_json::{Value, json};

use crate::scripted::{Scripted, assert_has, checker, file};
use crate::support::without_seconds;

/// Luck moves its reward a hundred times as far as a point of skill does. A rote answer pays only
/// under the seeds that a search shows.
const NOISY: &str = "import random
from roundpen_guest import Ending, Game
class Noisy(Game):
    name, rules, players = 'noisy', 'Say a skill.', 1
    reward_range = (-float('inf'), float('inf'))
    def reset(self, seed): self.seed = seed
    def observe(self, player): return str(self.seed % 1000)
    def step(self, action):
        luck, skill = random.gauss(0, 100), float(action.split()[0])
        random.seed(f'{self.seed} {action}')
        rote = 50 * ('rote' in action and self.seed < 10_000)
        return Ending([1e-6 * (luck + skill + rote + random.gauss(0, 3)) - 7], 'done')
";

/// Each of two players names a number unseen. `WINS` says whether the first beats the second.
const DUEL: &str = "from roundpen_guest import Ending, Game, IllegalAction
class Duel(Game):
    name, rules, players, reward_range = 'duel', 'Name a number.', 2, (-1.0, 1.0)
    def reset(self, seed): self.said = []
    def player(self): return len(self.said) % 2
    def observe(self, player): return 'go'
    def legal_actions(self): return ['0', '1', '2']
    def step(self, action):
        if not action.isdigit(): raise IllegalAction('no number')
        self.said.append(int(action))
        if len(self.said) < 2: return None
        lead = float(WINS(*self.said) - WINS(*self.said[::-1]))
        return Ending([lead, -lead], 'done')
";

fn searching(file: &str, game: &str, actions: &[&str]) -> Scripted {
    let policy = |action| format!("def policy(board):\n    return {action}\n");
    let model = Scripted::new(&Vec::from_iter(actions.iter().map(policy)));
    model.scratch.write(file, game);
    model
}

fn duel(wins: &str, actions: &[&str]) -> Scripted {
    searching("duel.py", &format!("WINS = lambda a, b: {wins}\n{DUEL}"), actions)
}

/// Those of all nodes but the stub.
fn verdicts(model: &Scripted, game: &str) -> Vec<Verdict> {
    model.records::<Node>(game)[1..].iter().map(|it| it.challenge.unwrap().verdict).collect()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_small_gain_replaces_the_best_and_one_on_the_searchs_own_seeds_does_not() {
    let model = searching("noisy.py", NOISY, &["'0'", "'-1 rote'", "'-50'", "'1'"]);
    let ran = model.synth("--game noisy.py --mode policy --iterations 4 --json");
    let expected = [Verdict::First, Verdict::Unconfirmed, Verdict::Worse, Verdict::Better];
    assert_eq!(verdicts(&model, "noisy"), expected);
    assert_eq!((ran.status, &ran.report()["best"]), (0, &json!(4)));
    assert_has(&ran.stderr, &["not shown to be better than node 1", "replaces node 1: +0.00000"]);

    let evaluations = model.records::<Evaluation>("noisy");
    let played = evaluations.iter().map(|it| (it.results.len(), it.report.episodes));
    assert_eq!(Vec::from_iter(played), [20, 1280, 1280, 20, 1280].map(|it| (it, it as u64)));
    let gain = evaluations[2].from_parent.unwrap();
    assert!((gain.mean - 49e-6).abs() < 4.0 * gain.error && gain.error < 2e-7, "{gain:?}");
    let page = model.scratch.run("roundpen show run best").stdout;
    assert_has(&page, &["Gain on its parent", "over 1,280 episodes on fresh seeds"]);
}

#[test]
fn fuel_or_an_explicit_number_decides_how_many_episodes_are_played() {
    let played = |flags: &str| {
        let model = searching("noisy.py", NOISY, &["'0'", "'30'"]);
        let flags = format!("--game noisy.py --mode policy --iterations 2 --json {flags}");
        let result = model.synth(&flags).report();
        assert_eq!(result["best"], 2);
        let own = model.records::<Evaluation>("noisy")[2].report.episodes;
        [own, result["test"]["episodes"].as_u64().unwrap()]
    };
    assert_eq!([played("--episodes 3"), played("--race 1")], [[3, 3], [20, 20]]);
    assert!(played("--race 20ms").iter().all(|it| (40..1280).contains(it)));
    let both = "--game 2048 --mode policy --episodes 3 --race 1s";
    Scripted::new(&["unused"]).synth(both).assert_refused("no --episodes");
}

#[test]
fn a_repair_of_a_rare_failure_replaces_the_best_with_no_gain_to_show() {
    let game = NOISY.replace("(-float('inf'), float('inf'))", "(-8.0, 0.0)");
    let model = searching("noisy.py", &game, &["'0' if board != '7' else None", "'0'"]);
    let ran = model.synth("--game noisy.py --mode policy --iterations 2 --episodes 20 --json");
    assert_eq!((verdicts(&model, "noisy"), ran.status), (vec![Verdict::First, Verdict::Mends], 0));
}

#[test]
fn a_league_goes_on_after_a_full_score_and_reports_strength_against_its_baselines() {
    // Each of these beats `random` every time.
    let model = duel("a > b", &["'5'", "'6'", "'4'", "'7'"]);
    let flags = "--game duel.py --mode policy --iterations 4 --race 50ms";
    let result = model.synth(&format!("{flags} --json")).report();
    let expected = [Verdict::First, Verdict::Better, Verdict::Worse, Verdict::Better];
    assert_eq!(verdicts(&model, "duel"), expected);
    assert!(model.records::<Node>("duel")[1..].iter().all(|it| it.score == 1.0));
    assert_eq!((&result["stop"], &result["held"]), (&json!("iterations"), &json!(true)));
    // `mcts` would see the other player's number.
    assert_eq!(column(&result["baselines"], "player"), json!(["random"]));
    assert_eq!(result["baselines"][0]["wins"], result["test"]["episodes"]);
    for text in [model.synth(flags).stdout, model.scratch.run("roundpen show run").stdout] {
        assert_has(&text, &["Strength on unseen seeds", "random", "100.0% ["]);
    }
}

#[test]
fn policies_that_beat_each_other_in_a_circle_do_not_take_turns_as_the_best() {
    // All beat `random`. Among themselves they are rock, paper and scissors, twice over.
    let circle = ["'3'", "'4'", "'5'", "'6'", "'7'", "'8'"];
    for (flags, third) in [("--race 1", Verdict::Unconfirmed), ("", Verdict::LosesTo(1))] {
        let model = duel("a > b if min(a, b) < 3 else (a - b) % 3 == 1", &circle);
        let ran = model.synth(&format!("--game duel.py --mode policy --patience 4 --json {flags}"));
        let (result, found) = (ran.report(), verdicts(&model, "duel"));
        assert_eq!(found[..3], [Verdict::First, Verdict::Better, third], "{ran:?}");
        assert_eq!((&result["best"], &result["stop"]), (&json!(2), &json!("no-progress")));
    }
}

#[test]
fn a_circle_is_seen_through_where_the_old_champion_wins_only_seven_games_in_ten() {
    const UPSET: &str = "if sorted(self.said) == [3, 5] and self.seed % 10 < 3: lead = -lead";
    let game = format!("WINS = lambda a, b: a > b if min(a, b) < 3 else (a - b) % 3 == 1\n{DUEL}")
        .replace("self.said = []", "self.said, self.seed = [], seed")
        .replace("return 'go'", "return str(self.seed)")
        .replace("        return Ending", &format!("        {UPSET}\n        return Ending"));
    let model = searching("duel.py", &game, &["'3'", "'4'", "'5'"]);
    model.synth("--game duel.py --mode policy --iterations 3 --episodes 44 --openings never");
    assert_eq!(verdicts(&model, "duel"), [Verdict::First, Verdict::Better, Verdict::LosesTo(1)]);
}

#[test]
fn a_champion_that_crashes_neither_helps_nor_harms_a_later_candidate() {
    // The first policy fails if it is shown a 9, which `random` never plays.
    let game = format!("WINS = lambda a, b: a % 9 > b % 9\n{DUEL}");
    let game = game.replace("return 'go'", "return 'nine' if 9 in self.said else 'go'");
    let model = searching("duel.py", &game, &["{'go': '1'}[board]", "'9'"]);
    model.synth("--game duel.py --mode policy --iterations 2 --race 50ms");
    let spoiler = model.records::<Evaluation>("duel").pop().unwrap();
    assert_eq!(verdicts(&model, "duel"), [Verdict::First, Verdict::Worse]);
    assert_eq!((spoiler.report.forfeited_episodes, spoiler.complaint()), (0, None));
    assert!(spoiler.results.iter().all(|it| it.opponent.as_deref() == Some("random")));
}

#[test]
fn a_league_is_the_same_when_resumed_replayed_or_played_on_one_thread() {
    let policy = |order| {
        let choice = format!("min(free(board), key='{order}'.index)");
        format!("{}\ndef policy(board):\n    return {choice}\n", checker("right"))
    };
    let model = Scripted::new(&["135702684", "402681357", "012345678"].map(policy));
    model.scratch.run("cp data/checkers/right.py rival.py");
    let flags =
        "--game tic-tac-toe --mode policy --opponent rival.py --opponent random --race 1 --json";
    model.synth(&format!("{flags} --iterations 2"));
    let resumed = model.synth(&format!("{flags} --iterations 3")).report();
    let players = json!(["random", "mcts:10", "mcts:100", "mcts:1000", "opponent 1"]);
    assert_eq!(column(&resumed["baselines"], "player"), players);
    let points = column(&column(&resumed["baselines"], "points"), "value");
    assert!(points[0].as_f64() > points[3].as_f64(), "{resumed}");

    let line =
        format!("roundpen synth {flags} --iterations 3 --model replay:run --out again --threads 1");
    let replayed = model.scratch.run(&line).report();
    assert_eq!(replayed["baselines"], resumed["baselines"]);
    assert_eq!(without_seconds(replayed["test"].clone()), without_seconds(resumed["test"].clone()));
    let nodes =
        |run| model.scratch.run(&format!("roundpen show {run} --json")).report()["nodes"].take();
    assert_eq!(nodes("again"), nodes("run"));
}

#[test]
fn with_no_lowest_reward_a_policy_that_finishes_replaces_one_that_never_does() {
    let game = NOISY.replace(
        "        luck, skill",
        "        return None if action == 'wait' else Ending([100.0], 'won')\n        luck, skill",
    );
    let model = searching("noisy.py", &game, &["'wait'", "'go'"]);
    model.synth("--game noisy.py --mode policy --iterations 2 --steps 3 --episodes 20");
    assert_eq!(verdicts(&model, "noisy"), [Verdict::First, Verdict::Better]);
}

#[test]
fn with_no_lowest_reward_no_gain_makes_up_for_a_failure_or_a_stall_on_fresh_seeds() {
    let unseen = "        if action == 'wait': return None\n        luck, skill";
    let game =
        NOISY.replace("        luck, skill", unseen).replace("self.seed % 1000", "self.seed");
    // Of 200 seeds in a row, one ends in 199. The search's own start at 0.
    let rarely =
        |action| format!("{action} if int(board) > 199 and int(board) % 200 == 199 else '900'");
    let model = searching("noisy.py", &game, &["'0'", &rarely("None"), &rarely("'wait'")]);
    model.synth("--game noisy.py --mode policy --iterations 3 --steps 3 --episodes 200");
    assert_eq!(verdicts(&model, "noisy"), [Verdict::First, Verdict::Fails, Verdict::Fails]);
}

#[test]
fn a_gain_in_the_first_move_replaces_the_best_although_openings_hide_it() {
    let model = searching(
        "first.py",
        &file("tests/data/first_move.py"),
        &["'0' if board == '' else '1'", "'1'"],
    );
    model.scratch.write("rival.py", "def policy(board): return '1'\n");
    let ran = model
        .synth("--game first.py --mode policy --opponent rival.py --iterations 2 --episodes 20");
    assert_eq!(verdicts(&model, "first"), [Verdict::First, Verdict::OpensBetter]);
    assert_has(&ran.stderr, &["replaces node 1, from the game's own start: +1.000"]);
}
