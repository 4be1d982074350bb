//! `roundpen eval --opponent`. The models here are scripts.

use std::sync::Arc;

use roundpen_arena::{GameSpec, Limits, Plan, PlayerFactory, Source, Turn, corrections};
use roundpen_model::{Budget, Ledger, Message, Model, ModelError, Reply, Request, Settings};
use roundpen_play::{PlayContext, PlayerSpec, RunError};
use roundpen_store::Run;
use serde_json::{Value, json};

use crate::play::{RANDOM, scratch};
use crate::support::{EXECUTOR, assert_clean, python_harness, repository, without_seconds};

const POLICY: &str = "--game tic-tac-toe --mode policy";

fn episodes(report: &Value) -> &[Value] {
    report["episode_details"].as_array().unwrap()
}

#[test]
fn the_harness_changes_seats_and_is_scored_in_its_own() {
    let scratch = scratch();
    // The first free cell wins for whoever starts, in seven moves.
    let report =
        scratch.eval(&format!("first.py {POLICY} --opponent first.py --episodes 3 --details"));
    assert_clean(&report);
    let column = |name: &str| Value::from_iter(episodes(&report).iter().map(|it| it[name].clone()));
    assert_eq!((column("seat"), column("steps")), (json!([0, 1, 0]), json!([7, 7, 7])));
    assert_eq!((&report["steps"], &report["mean_reward"]), (&json!(11), &json!(1.0 / 3.0)));
    assert_eq!(report["score"], 2.5 / 3.0);

    let capped = scratch.eval(&format!("first.py {POLICY} --opponent first.py --envs 1 --steps 5"));
    assert_eq!((&capped["steps"], &capped["capped_episodes"]), (&json!(3), &json!(1)));
}

#[test]
fn a_forfeit_is_a_win_and_the_rollout_goes_on() {
    let scratch = scratch();
    for (flaw, why) in [("return '[9]'", "is illegal"), ("raise KeyError('lost')", "KeyError")] {
        scratch.write("flawed.py", python_harness(&format!("if 'Player 1' in board: {flaw}")));
        let ran = scratch.run(&format!(
            "roundpen eval first.py {POLICY} --opponent flawed.py --envs 1 --steps 18 --openings never --details --json"
        ));
        let report = ran.report();
        assert_clean(&report);
        let endings = Value::from_iter(episodes(&report).iter().map(|it| it["ending"].clone()));
        assert_eq!(endings, json!(["forfeited", "finished", "forfeited", "finished"]));
        let figures = ["forfeited_episodes", "mean_reward", "score"].map(|it| report[it].as_f64());
        assert_eq!((ran.status, figures), (0, [2.0, 0.0, 0.75].map(Some)));
        assert!(report["first_forfeit"].as_str().unwrap().contains(why), "{report}");
    }
}

#[test]
fn an_opponent_that_cannot_play_is_refused() {
    let scratch = scratch();
    scratch.write("broken.py", "def policy(board:\n");
    scratch.write("wild.py", "def policy(board): return '[9]'\n");
    for (flags, words) in [
        ("--game tic-tac-toe --opponent broken.py", "SyntaxError"),
        ("--game tic-tac-toe --opponent missing.py", "cannot read missing.py"),
        ("--game tic-tac-toe --opponent wild.py --steps 51", "forfeited every episode"),
        ("--game tic-tac-toe --opponent wild.py --episodes 4", "\"[9]\" is illegal"),
        ("--game 2048 --opponent first.py", "2048 has one player"),
    ] {
        scratch.run(&format!("roundpen eval first.py {flags}")).assert_refused(words);
    }
}

#[test]
fn threads_change_nothing_and_probes_still_judge_the_checker() {
    let flags = format!("first.py --game tic-tac-toe --opponent {RANDOM} --envs 99 --steps 30");
    let [one, many] = [1, 500].map(|threads| {
        let mut report = scratch().probed(&format!("{flags} --details --threads {threads}"));
        assert!(report["checker"]["false_accepts"].as_u64() > Some(0), "{report}");
        without_seconds(report.take())
    });
    assert_eq!(one, many);
}

#[test]
fn a_failure_against_a_model_is_replayed_against_it() {
    let scratch = scratch();
    scratch.write("centre.py", "def policy(board): return '[4]'\n");
    let report =
        scratch.eval(&format!("centre.py {POLICY} --opponent 'cmd:sh first.sh' --episodes 1"));
    let failure = &report["failures"][0];
    assert_eq!((&failure["kind"], &failure["step"]), (&json!("illegal-action"), &json!(2)));
    let again = scratch.run(&format!("{} --json", failure["replay"].as_str().unwrap())).report();
    let moves = episodes(&again)[0]["moves"].as_array().unwrap();
    assert_eq!(
        Value::from_iter(moves.iter().map(|it| it["action"].clone())),
        json!(["[4]", "[0]", "[4]"])
    );
}

#[test]
fn an_opponents_calls_are_paid_for_once_and_a_spent_budget_can_be_told() {
    let scratch = scratch();
    let run = Arc::new(Run::start(&scratch.path("run"), "synth", &json!({})).unwrap());
    let ledger = Ledger::new(Budget { calls: Some(7), ..Budget::default() });
    let context =
        PlayContext::new(&EXECUTOR, Settings::default(), ledger.clone(), Limits::default());
    let context = PlayContext { run: Some(run), ..context };
    let game = EXECUTOR.game(&GameSpec::new("tic-tac-toe")).unwrap();
    let spec: PlayerSpec =
        format!("cmd:sh '{}'", scratch.path("first.sh").display()).parse().unwrap();
    let opponent = Arc::new(spec.open(&context, &game, "opponent").unwrap());
    let harness = Source::read(scratch.path("first.py")).unwrap();
    let evaluate = |episodes| {
        let plan =
            Plan { episodes, opponent: Some(opponent.clone()), trails: true, ..Plan::default() };
        EXECUTOR.evaluate(&harness, &game, &Plan { details: true, ..plan })
    };
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let episodes = evaluate(Some(2)).unwrap().episode_details.unwrap();
                assert_eq!(episodes[1].trail.as_ref().unwrap().concat(), "[0]1[2]3[4]5[6]");
            });
        }
    });
    assert_eq!((ledger.spent().calls, opponent.interruption()), (7, None));
    assert!(evaluate(Some(3)).is_err());
    assert!(matches!(opponent.interruption(), Some(RunError::Model(ModelError::Spent(_)))));
}

#[test]
fn each_correction_of_one_game_marks_that_game() {
    const GENERAL: [&str; 4] = ["rejection", "endless-number", "reward-range", "missing-board"];
    let cases = std::fs::read(repository("tests/data/textarena/corrections.json")).unwrap();
    for case in serde_json::from_slice::<Vec<Value>>(&cases).unwrap() {
        let [name, id] = ["correction", "game"].map(|key| case[key].as_str().unwrap());
        let marked = corrections(&format!("textarena:{id}")).contains(&name);
        assert_eq!(marked, !GENERAL.contains(&name), "{name} of {id}");
    }
    for game in ["textarena:SimpleTak-v0", "textarena:Othello-v0", "chess"] {
        assert_eq!(corrections(game), [""; 0]);
    }
}

#[test]
fn the_largest_game_fits_the_pool_on_any_number_of_threads() {
    let scratch = scratch();
    scratch.write("say.py", "def policy(board): return 'here'\n");
    scratch.write(
        "roll_call.py",
        "from roundpen_guest import Ending, Game\n\
         class RollCall(Game):\n  \
           name, rules, players, reward_range = 'roll-call', 'Answer.', 64, (0.0, 63.0)\n  \
           def reset(self, seed): self.turn = 0\n  \
           def player(self): return self.turn % 64\n  \
           def observe(self, player): return ''\n  \
           def step(self, action):\n    \
             self.turn += 1\n    \
             return Ending([float(seat) for seat in range(64)], '') if self.turn == 64 else None\n",
    );
    let flags = "--mode policy --envs 3 --episodes 192 --threads 3";
    let report = scratch.eval(&format!("say.py --game roll_call.py --opponent say.py {flags}"));
    assert_clean(&report);
    assert_eq!((&report["steps"], &report["mean_reward"]), (&json!(192), &json!(31.5)));
}

#[test]
fn an_observation_is_cut_until_it_fits_the_models_context() {
    let ledger = Ledger::new(Budget::default());
    let small_context = |request: &Request| match &request.messages[..] {
        [Message::User { text }] if text.len() < 2500 => {
            assert!(text.contains("left out") && text.contains("The end."), "{text}");
            Ok(Reply { text: "[4]".into(), ..Reply::default() })
        }
        _ => Err(ModelError::TooLong("too long".into())),
    };
    let model = Model::with("scripted", small_context, &Settings::default(), &ledger);
    let context = PlayContext::new(&EXECUTOR, Settings::default(), ledger, Limits::default());
    let game = EXECUTOR.game(&GameSpec::new("tic-tac-toe")).unwrap();
    let spec: PlayerSpec = "cmd:unused".parse().unwrap();
    let loaded = spec.open_with(Some(model), &context, &game, "player").unwrap();
    let mut player = loaded.new_player();
    player.start(0, 0).unwrap();
    let turn = Turn { player: 0, observation: "é".repeat(1 << 20) + "The end." };
    assert_eq!(player.act(&turn).unwrap(), "[4]");
}
