//! `roundpen play`. The models here are scripts, which show plumbing and never quality.

use roundpen_play::MatchRecord;
use roundpen_store::Run;
use serde_json::{Value, json};

use crate::support::{Ran, SECRET, Scratch, python_harness, without_seconds};

pub const RANDOM: &str = "examples/harnesses/tic_tac_toe.py";

/// Keeps each prompt in a file, and sets `cell` to the first free one.
const READ_PROMPT: &str = r#"prompt=$(mktemp "$(dirname "$0")/prompts/XXXXXXXX"); cat > "$prompt"
cell=$(grep '^ . | . | .' "$prompt" | tail -n 3 | grep -o '[0-8]' | head -n 1)
"#;

/// A folder with players of tic-tac-toe.
pub fn scratch() -> Scratch {
    let scratch = Scratch::with("first.py", python_harness("pass"));
    std::fs::create_dir(scratch.path("prompts")).unwrap();
    for (name, reply) in [
        ("first.sh", r#"echo "<think>[9]?</think> Not [9]. My move: **$cell**.""#),
        ("stubborn.sh", "echo '<move>[9]</move>'"),
        ("heedful.sh", r#"grep -q Warning "$prompt" || cell=9; echo "<move>[$cell]</move>""#),
        ("cut.sh", "echo '<think>I could play [4]'"),
    ] {
        scratch.write(name, format!("{READ_PROMPT}{reply}\n"));
    }
    scratch
}

fn play(scratch: &Scratch, arguments: &str) -> Ran {
    scratch.run(&format!("roundpen play {arguments} --json"))
}

/// One match of a player that starts against the first free cell: the status and its standing.
fn one_match(scratch: &Scratch, player: &str, flags: &str) -> (i32, Value) {
    let ran = play(
        scratch,
        &format!("--game tic-tac-toe --player '{player}' first.py --matches 1 {flags}"),
    );
    (ran.status, ran.report()["players"][0].take())
}

#[track_caller]
fn assert_has(found: &Value, wanted: Value) {
    for (key, value) in wanted.as_object().unwrap() {
        assert_eq!(&found[key], value, "{key} of {found}");
    }
}

fn prompts(scratch: &Scratch) -> Vec<String> {
    let files = std::fs::read_dir(scratch.path("prompts")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn seats_alternate_on_the_same_seeds() {
    let ran = play(
        &scratch(),
        "--game tic-tac-toe --player first.py --player first.py --seed 5 --details --openings never",
    );
    let result = ran.report();
    assert_eq!((ran.status, &result["matches"]), (0, &json!(40)));
    for (number, played) in result["match_details"].as_array().unwrap().iter().enumerate() {
        let lineup = [number % 2, 1 - number % 2];
        assert_has(
            played,
            json!({"seed": 5 + number / 2, "lineup": lineup, "rewards": [1.0, -1.0]}),
        );
    }
    let first = &result["players"][0];
    assert_has(first, json!({"wins": 20, "draws": 0, "losses": 20, "moves": 140, "calls": 0}));
    let high = |figure: &str| (first[figure]["interval"][1].as_f64().unwrap() * 1e3).round();
    assert_eq!((high("win_rate"), high("mean_reward")), (905.0, 1000.0));
}

#[test]
fn lone_players_get_the_same_seeds_and_the_rewards_of_eval() {
    let (scratch, harness) = (scratch(), "examples/harnesses/2048.py");
    scratch.write("wild.py", "def policy(board): return '[sideways]'\n");
    let ran = play(&scratch, &format!("--game 2048 --player {harness} wild.py {harness}"));
    let [first, wild, third] = [0, 1, 2].map(|index| ran.report()["players"][index].take());
    let report = scratch.eval(&format!("{harness} --game 2048 --mode policy --episodes 20"));
    let gap =
        first["mean_reward"]["value"].as_f64().unwrap() - report["mean_reward"].as_f64().unwrap();
    assert!(gap.abs() < 1e-12 && first["wins"].is_null(), "{first}");
    assert_has(&first, json!({"matches": 20, "moves": report["steps"]}));
    assert_has(&third, json!({"matches": 20, "moves": report["steps"]}));
    assert_eq!((&wild["illegal_moves"], &wild["mean_reward"]["value"]), (&json!(20), &json!(0.0)));
    assert!(wild["mean_reward"]["interval"][1].as_f64() > Some(0.16), "{wild}");
    assert_eq!(ran.status, 1);
}

#[test]
fn threads_change_nothing_even_for_a_harness_that_reads_its_clock() {
    let scratch = scratch();
    let by_clock = "import time\nfree = [c for c in board.rpartition('Board:')[2] if c.isdigit()]\n\
        return free[time.monotonic_ns() // 100 % len(free)]";
    scratch.write("clock.py", python_harness(by_clock));
    let [one, many] = [1, 7].map(|parallel| {
        let flags = format!("--matches 101 --details --parallel {parallel}");
        without_seconds(
            play(&scratch, &format!("--game tic-tac-toe --player clock.py {RANDOM} {flags}"))
                .report(),
        )
    });
    assert_eq!(one, many);
}

#[test]
fn a_fault_loses_the_cap_draws_and_a_broken_game_voids() {
    let scratch = scratch();
    scratch.write("crash.py", python_harness("1 / 0"));
    let (status, crashed) = one_match(&scratch, "crash.py", "");
    assert_has(&crashed, json!({"losses": 1, "faults": 1}));
    assert_eq!(status, 1);
    assert_has(&one_match(&scratch, "first.py", "--steps 3").1, json!({"draws": 1, "moves": 2}));

    let game = std::fs::read_to_string(scratch.path("examples/games/higher_or_lower.py")).unwrap();
    scratch.write(
        "game.py",
        game.replace("        self.secret =", "        1 / seed\n        self.secret ="),
    );
    scratch.write("low.py", "def policy(board): return f'[{board.split()[-3]}]'\n");
    let ran = play(&scratch, "--game game.py --player low.py --matches 3");
    assert_has(&ran.report(), json!({"matches": 3, "void": 1}));
    assert_eq!((ran.status, &ran.report()["players"][0]["matches"]), (2, &json!(2)));
}

#[test]
fn a_bare_model_wins_by_its_moves_or_loses_by_an_illegal_one() {
    let scratch = scratch();
    let (_, standing) = one_match(&scratch, "cmd:sh first.sh", "");
    assert_has(&standing, json!({"wins": 1, "calls": 4, "retries": 0}));
    assert!(standing["input_tokens"].as_u64() > Some(0), "{standing}");
    let (status, stubborn) = one_match(&scratch, "cmd:sh stubborn.sh", "");
    assert_has(&stubborn, json!({"losses": 1, "illegal_moves": 1, "calls": 1}));
    assert_eq!(status, 0, "no harness fell short");
    let (_, cut) = one_match(&scratch, "cmd:sh cut.sh", "");
    assert_has(&cut, json!({"losses": 1, "faults": 1, "calls": 4}));
}

#[test]
fn a_verifier_warns_and_then_moves_for_the_model() {
    let scratch = scratch();
    let (_, heedful) = one_match(&scratch, &format!("cmd:sh heedful.sh+verifier={RANDOM}"), "");
    assert_has(&heedful, json!({"wins": 1, "calls": 8, "retries": 4, "fallbacks": 0}));
    assert_eq!(prompts(&scratch).iter().filter(|it| it.contains("\n[9]\n")).count(), 4);
    for model in ["stubborn", "cut"] {
        let player = format!("cmd:sh {model}.sh+verifier={RANDOM}");
        let (status, standing) = one_match(&scratch, &player, "--move-retries 1");
        let moves = standing["moves"].as_u64().unwrap();
        assert_has(&standing, json!({"illegal_moves": 0, "calls": 2 * moves, "fallbacks": moves}));
        assert_eq!(status, 0);
    }
    let (status, let_through) = one_match(&scratch, "cmd:sh stubborn.sh+verifier=first.py", "");
    assert_eq!((status, &let_through["illegal_moves"]), (1, &json!(1)));
}

#[test]
fn a_filter_holds_the_model_to_its_list_whatever_its_length() {
    let with_list = |list: &str, model: &str| {
        let (scratch, code) = (scratch(), python_harness("pass"));
        scratch.write("list.py", format!("{code}def legal_actions(board): return {list}\n"));
        let (_, standing) = one_match(&scratch, &format!("cmd:sh {model}.sh+filter=list.py"), "");
        assert_has(&standing, json!({"wins": 1}));
        (standing, prompts(&scratch))
    };
    let free = "[f'[{c}]' for c in board.rpartition('Board:')[2] if c.isdigit()]";
    let (standing, prompts) = with_list(free, "heedful");
    assert_has(&standing, json!({"retries": 4, "fallbacks": 0}));
    assert!(prompts.iter().all(|prompt| prompt.contains("\n[6]\n[7]\n[8]\n")));
    assert_has(&with_list(free, "stubborn").0, json!({"retries": 12, "fallbacks": 4}));
    assert_has(&with_list("[]", "first").0, json!({"calls": 4, "fallbacks": 0}));
    assert_has(&with_list("[propose_action(board)]", "first").0, json!({"calls": 0}));
    let (standing, prompts) =
        with_list(&format!("[f'[{{n}}]' for n in range(10, 9000)] + {free}"), "first");
    assert_has(&standing, json!({"retries": 0}));
    assert!(prompts.iter().all(|prompt| prompt.len() < 4000 && prompt.contains("a sample")));
}

/// One match of a model whose harness plays the first free cell and has this checker.
fn with_checker(model: &str, aid: &str, checker: &str) -> (i32, Value) {
    let (scratch, code) = (scratch(), python_harness("pass"));
    let functions = "def legal_actions(board): 1 / 0\ndef is_legal_action(board, action):";
    scratch.write("bad.py", format!("{code}{functions}\n    {checker}\n"));
    one_match(&scratch, &format!("cmd:sh {model}.sh+{aid}=bad.py"), "--fuel 50ms --move-retries 1")
}

#[test]
fn a_checker_that_fails_has_refused_however_often_it_has_failed() {
    for (aid, checker) in [
        ("verifier", "1 / 0"),
        ("verifier", "while True: pass"),
        ("verifier", "is_legal_action(board, action)"),
        ("filter", "1 / 0"),
    ] {
        let (status, standing) = with_checker("stubborn", aid, checker);
        assert_has(&standing, json!({"wins": 1, "illegal_moves": 0, "calls": 8, "fallbacks": 4}));
        assert!(standing["harness_faults"].as_u64() >= Some(8), "{standing}");
        assert_eq!(status, 1);
    }
}

#[test]
fn a_checker_that_failed_on_one_move_still_accepts_the_next() {
    let fails_on_9 = "return bool(range(1, 10)[int(action.strip('[]'))])";
    for aid in ["verifier", "filter"] {
        let (_, standing) = with_checker("heedful", aid, fails_on_9);
        assert_has(&standing, json!({"wins": 1, "calls": 8, "retries": 4, "fallbacks": 0}));
    }
}

#[test]
fn a_harness_that_can_neither_check_nor_move_loses_and_lets_no_move_through() {
    for aid in ["verifier", "filter"] {
        let scratch = scratch();
        let code =
            "def propose_action(*_): 1 / 0\nis_legal_action = legal_actions = propose_action";
        scratch.write("bad.py", code);
        let (status, standing) = one_match(&scratch, &format!("cmd:sh first.sh+{aid}=bad.py"), "");
        assert_has(&standing, json!({"losses": 1, "faults": 1, "illegal_moves": 0, "calls": 4}));
        assert_eq!(status, 1);
    }
}

#[test]
fn a_budget_ends_the_matches_and_the_run_resumes_without_paying_twice() {
    let scratch = scratch();
    let command = format!(
        "--game textarena:TicTacToe-v0 --player 'cmd:sh first.sh' 'cmd:sh first.sh+verifier={RANDOM}' --matches 4"
    );
    let stopped = play(&scratch, &format!("{command} --out run --parallel 1 --max-calls 10"));
    stopped.assert_refused("the budget for calls is spent");
    assert_has(&stopped.report(), json!({"matches": 1, "scheduled": 4}));
    let resumed = without_seconds(play(&scratch, &format!("{command} --out run")).report());
    assert_eq!(without_seconds(play(&scratch, &format!("{command} --out run")).report()), resumed);
    assert_eq!(prompts(&scratch).len(), 28);
    assert_eq!(without_seconds(play(&scratch, &command).report()), resumed);
    play(&scratch, &format!("{command} --out run --seed 1"))
        .assert_refused("seed was 0, and is now 1");

    let run = Run::read(&scratch.path("run")).unwrap();
    let (_, last) = run.all::<MatchRecord>("textarena:TicTacToe-v0").unwrap().pop().unwrap();
    let transcript = last.played.transcript.unwrap();
    let actions: String = transcript.0.iter().filter_map(|frame| frame.action.clone()).collect();
    assert_eq!(actions, "[0][1][2][3][4][5][6]");
    let call = run.call(&last.deliberations[0][3].calls[0]).unwrap().unwrap();
    let seen = transcript.observations().nth(6).unwrap().unwrap();
    let roundpen_model::Message::User { text } = &call.request.messages[0] else { panic!() };
    assert!(text.contains(seen.trim()) && seen.contains("[5]"), "{text}");
    assert_eq!(text.matches("You are Player").count(), 1, "the rules are given once: {text}");
}

#[test]
fn a_recorded_run_plays_again_without_its_model() {
    let scratch = scratch();
    let standing = |model: &str, flags: &str| {
        let players = format!("--player '{model}+verifier={RANDOM}' {RANDOM}");
        let ran = play(&scratch, &format!("--game tic-tac-toe {players} --matches 6 {flags}"));
        let mut standing = ran.report()["players"][0].take();
        standing["player"].take();
        standing
    };
    let recorded = standing("cmd:sh heedful.sh", "--out run");
    assert_eq!(standing("replay:run", ""), recorded);
    assert_eq!(recorded["calls"], prompts(&scratch).len());
}

#[test]
fn a_dry_run_estimates_the_calls_and_makes_none() {
    let scratch = scratch();
    let ran = play(
        &scratch,
        "--game tic-tac-toe --player 'cmd:sh first.sh' first.py --dry-run --out run",
    );
    assert_has(
        &ran.report(),
        json!({"matches": 40, "estimated_calls": 140, "most_calls": 320_000}),
    );
    assert!(prompts(&scratch).is_empty() && !scratch.path("run").exists());
}

#[test]
fn a_person_may_take_back_an_illegal_move_and_leave_at_any_time() {
    let scratch = scratch();
    let game = std::fs::read_to_string(scratch.path("examples/games/higher_or_lower.py")).unwrap();
    scratch.write("loud.py", game.replace("It lies", "\\x1b[2JIt lies"));
    let loud = scratch.run("roundpen play --game loud.py --player human < /dev/null");
    assert!(loud.status == 0 && loud.stderr.contains("\\u{1b}[2JIt lies"), "{loud:?}");

    scratch.write("typed", b"\xef\xbb\xbf4\r\n\n[4]\n\xff\n2\n6\n8\n");
    let ran = play(&scratch, "--game tic-tac-toe --player human first.py < typed");
    assert_has(&ran.report(), json!({"matches": 1, "stopped": "the input has ended"}));
    assert_has(&ran.report()["players"][0], json!({"wins": 1, "moves": 3, "illegal_moves": 0}));
    assert_eq!((ran.status, ran.stderr.matches("That is illegal").count()), (0, 2), "{ran:?}");
    assert!(ran.stderr.contains("Your reward as player 0: 1"), "{ran:?}");
}

#[test]
fn a_runs_folder_gives_each_game_its_harness_beside_the_papers_figures() {
    let scratch = scratch();
    for (folder, sample) in [("Chopsticks-v0-train", "chopsticks"), ("Bandit-v0-train", "bandit")] {
        let code = std::fs::read(scratch.path(&format!("data/harnesses/{sample}.py"))).unwrap();
        scratch.write(&format!("run/{folder}/harness.py"), code);
    }
    let games = "--game textarena:Chopsticks-v0-train textarena:Bandit-v0-train";
    let command = format!("{games} --player run 'cmd:sh stubborn.sh' --matches 2");
    let [chopsticks, bandit, last] = play(&scratch, &command).reports().try_into().unwrap();
    assert_eq!(
        (&chopsticks["corrections"], &bandit["corrections"]),
        (&json!([]), &json!(["bandit-reward"]))
    );
    let reward = &bandit["players"][0]["mean_reward"]["value"];
    assert_has(&last["overall"]["players"][0], json!({"win_rate": 1.0, "mean_reward": reward}));
    let ran = scratch.run(&format!("roundpen play {command}"));
    for words in ["Bandit-v0-train *", "0.459", "56.3%", "0.707", "may differ"] {
        assert!(ran.status == 0 && ran.stdout.contains(words), "wanted {words}: {ran:?}");
    }
    play(&scratch, "--game paper-32 --player run run")
        .assert_refused("no harness for textarena:2048-v0");
    for (set, count) in [("paper-32", 32), ("paper-policies", 16)] {
        assert_eq!(roundpen_arena::named_set(set).unwrap().len(), count);
    }
}

#[test]
fn mistakes_are_named_before_a_call_is_made() {
    let scratch = scratch();
    let model = "--game tic-tac-toe --player 'cmd:sh first.sh'";
    for (rest, words) in [
        ("", "tic-tac-toe has 2 players, and 1 was given"),
        ("first.py --matches 0", "at least 1"),
        ("first.py --matches 4000000000", "at most 10000000"),
        ("first.py --game chequers", "there is no game `chequers`"),
        ("gone.py", "cannot read gone.py"),
        ("gemeni:flash", "a player is"),
        ("gemini:flash+verifer=first.py", "can follow a model"),
        ("cmd:sh+verifier=", "needs a harness"),
    ] {
        play(&scratch, &format!("{model} {rest}")).assert_refused(words);
    }
    let unfit = play(&scratch, &format!("{model} cmd:sh+filter=first.py --out run"));
    assert!(unfit.status == 1 && unfit.stderr.contains("def legal_actions"), "{unfit:?}");
    assert!(prompts(&scratch).is_empty() && !scratch.path("run").exists());
}

#[test]
fn an_outage_is_noted_once_for_all_the_matches_that_meet_it() {
    let ran = play(&scratch(), "--game tic-tac-toe --player cmd:false first.py --matches 8");
    assert_eq!((ran.status, ran.stderr.matches("(retry ").count()), (2, 2), "{ran:?}");
}

#[test]
fn a_key_in_a_players_arguments_reaches_no_result_and_no_run() {
    let scratch = scratch();
    let player = format!("--player 'cmd:sh first.sh {SECRET}' first.py");
    let ran = play(&scratch, &format!("--game tic-tac-toe {player} --matches 1 --out run"));
    assert_eq!(ran.report()["players"][0]["player"], "cmd:sh first.sh [hidden]");
    assert_eq!(scratch.run(&format!("grep -r {SECRET} run")).status, 1);
}
