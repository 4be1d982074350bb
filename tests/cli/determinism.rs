//! The same inputs give the same result, and nothing is shared that should not be.

use std::collections::HashSet;

use roundpen_arena::{Limits, Player, Source};

use crate::support::*;

const PYTHON_CLOCK_AND_DICE: &str = "import os, random, time
deadline, tries = time.monotonic() + 0.0005, 0
while time.monotonic() < deadline:
    tries += random.randrange(9) + os.urandom(1)[0] + random.Random().randrange(9)
free = list({c for c in board.rpartition('Board:')[2] if c.isdigit()})
return free[tries % len(free)]";

const RUST_CLOCK_AND_DICE: &str = "let (start, mut tries) = (std::time::Instant::now(), 0);
    while start.elapsed().as_micros() < 50 { tries += rand::random::<u8>() as usize; }
    let grid = board.rsplit(\"Board:\").next().unwrap();
    let free: std::collections::HashSet<_> = grid.matches(char::is_numeric).collect();
    return free.iter().nth(tries % free.len()).unwrap().to_string();";

#[test]
fn threads_change_nothing_even_with_dice_and_deadlines() {
    let scratch = Scratch::with("h.py", python_harness(PYTHON_CLOCK_AND_DICE));
    scratch.write("h.rs", rust_harness(RUST_CLOCK_AND_DICE));
    for (harness, game) in [("h.py", "textarena:TicTacToe-v0"), ("h.rs", "tic-tac-toe")] {
        let with = |flags: &str| {
            let line = format!("roundpen eval {harness} --game {game} --steps 60 --details --json");
            without_seconds(scratch.run(&format!("{line} {flags}")).report())
        };
        let alone = with("--threads 1");
        assert_eq!(alone["legal_steps"], 600);
        assert_eq!(alone, with("--threads 2"));
        assert_eq!(alone, with("--threads 7"));
        let lengths = |report: &serde_json::Value| {
            let episodes = report["episode_details"].as_array().unwrap();
            episodes.iter().map(|it| it["steps"].as_u64().unwrap()).collect::<Vec<_>>()
        };
        assert_ne!(lengths(&alone), lengths(&with("--seed 1000")));
    }
}

#[test]
fn randomness_is_set_by_seed_and_seat_before_the_source_loads() {
    let source = "import random\nDRAW = random.random()\n\
        def policy(board): return next(c for c in board.rpartition('Board:')[2] if c.isdigit()) \
        .join('[]') + str(DRAW)";
    let scratch = Scratch::with("h.py", source);
    let draws = |flags: &str| {
        let report = scratch.eval(&format!("h.py --game tic-tac-toe --mode policy {flags}"));
        let moves = &report["episode_details"][0]["moves"];
        [0, 1, 2].map(|step| moves[step]["action"].as_str().unwrap()[3..].to_owned())
    };
    let [first, second, first_again] = draws("--seed 0 --replay 30");
    assert!(first == first_again && first != second);
    assert_eq!(draws("--seed 30 --replay 30")[..2], [first.clone(), second]);
    assert_ne!(draws("--seed 0 --replay 31")[0], first);
}

#[test]
fn every_kind_of_rust_state_is_fresh_in_each_episode_and_seat() {
    let body = "use std::{cell::Cell, sync::{Mutex, atomic::*}};
        static COUNT: AtomicU32 = AtomicU32::new(100);
        static KEPT: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
        thread_local!(static LOCAL: Cell<u32> = Cell::new(0));
        let own_turns = board.rsplit(':').next().unwrap().matches(['O', 'X']).count() as u32 / 2;
        assert_eq!(COUNT.fetch_add(1, Ordering::Relaxed), 100 + own_turns);
        assert_eq!(LOCAL.replace(own_turns + 1), own_turns);
        let mut kept = KEPT.lock().unwrap();
        assert_eq!(kept.len() as u32, own_turns);
        kept.push(vec![0; 100_000]);
        assert!(kept.last().unwrap().iter().all(|byte| *byte == 0));
        kept.last_mut().unwrap().fill(1);";
    // Over a thousand episodes, a leak of memory or of an output handle would pass its limit.
    for printing in ["", "println!(\"thinking\");"] {
        let scratch = Scratch::with("h.rs", rust_harness(&format!("{printing}{body}")));
        assert_clean(
            &scratch.eval("h.rs --game tic-tac-toe --envs 1 --episodes 1200 --memory 12MiB"),
        );
    }
}

#[test]
fn what_a_python_episode_held_does_not_count_against_the_next() {
    let source = python_harness("pass") + "class Table:\n    rows = bytearray(60 << 20)\n";
    let scratch = Scratch::with("h.py", source);
    assert_clean(&scratch.eval("h.py --game tic-tac-toe --envs 1 --episodes 4 --memory 128MiB"));
}

#[test]
fn a_report_names_the_interpreter_builds() {
    let report =
        Scratch::new().eval("data/checkers/right.py --game textarena:TicTacToe-v0 --steps 1");
    let [harness, game] =
        ["harness", "game"].map(|role| report["interpreters"][role].as_str().unwrap());
    assert!(harness.len() == 64 && game.len() == 64 && harness != game);
}

#[test]
fn the_hash_seed_is_zero_in_every_build() {
    assert_eq!(in_each_seat("__import__('sys').flags.hash_randomization", 1), ["0"; 2]);
}

/// What a Python expression gives in each seat of the episodes of the first seeds.
fn in_each_seat(expression: &str, seeds: u64) -> Vec<String> {
    let source = format!("import os, random, time\ndef policy(board): return str({expression})");
    let scratch = Scratch::with("h.py", source);
    let harness = EXECUTOR.harness(&Source::read(scratch.path("h.py")).unwrap()).unwrap();
    let mut player = Player::new(&harness, Limits::default());
    let seats = (0..seeds).flat_map(|seed| [(seed, 0), (seed, 1)]);
    let answers = seats.map(|(seed, seat)| {
        player.start(seed, seat).unwrap();
        player.policy("").unwrap()
    });
    answers.collect()
}

#[test]
fn each_clock_differs_by_whole_seconds_between_episodes_and_seats() {
    for clock in ["time.time()", "time.monotonic()", "time.perf_counter()"] {
        let expression = format!("int({clock})");
        let times = in_each_seat(&expression, 50);
        assert_eq!(times.iter().collect::<HashSet<_>>().len(), 100, "{clock}");
        assert!(times.iter().all(|time| time.parse::<i32>().is_ok()), "{clock}: {times:?}");
        assert_eq!(times, in_each_seat(&expression, 50));
    }
    let ticks = in_each_seat("0 < -(time.monotonic() - time.monotonic()) < 1e-5", 50);
    assert!(ticks.iter().all(|it| it == "True"), "{ticks:?}");
}

#[test]
fn a_policy_that_seeds_itself_from_the_clock_plays_different_games() {
    let flags = "--game connect-four --mode policy --episodes 30 --details";
    let report = Scratch::new().eval(&format!("data/false-scores/seeded_by_clock.py {flags}"));
    assert_clean(&report);
    let episodes = report["episode_details"].as_array().unwrap();
    let lengths: HashSet<_> = episodes.iter().map(|it| it["steps"].as_u64()).collect();
    assert!(lengths.len() > 8, "{lengths:?}");
}

#[test]
fn a_harness_is_seeded_with_the_documented_hash_of_seed_and_seat() {
    let hashes = "[(seed, seat) for seed in range(2) for seat in range(2) if \
        random.getstate() == random.Random(int.from_bytes(__import__('hashlib').sha256(\
        b'roundpen harness' + seed.to_bytes(8, 'little') + seat.to_bytes(4, 'little')\
        ).digest()[:8], 'little')).getstate()]";
    assert_eq!(in_each_seat(hashes, 2), ["[(0, 0)]", "[(0, 1)]", "[(1, 0)]", "[(1, 1)]"]);
}
