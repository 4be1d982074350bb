//! Each episode starts from the guest as it was loaded, whatever earlier ones did.

use roundpen_arena::{GameSpec, Harness, Limits, Player, Source, Table};

use crate::support::*;

/// It reports all that it finds, then changes all that it can. The board asks for more.
const PYTHON: &str = r#"
import builtins, decimal, gc, json, math, os, random, re, sys, time
calls = []
def policy(board):
    found = [
        len(calls), hasattr(math, "mark"), hasattr(builtins, "mark"), "mark" in sys.modules,
        json.dumps(1), sys.getrecursionlimit(), gc.isenabled(), gc.get_count(), len(re._cache),
        decimal.getcontext().prec, dict(os.environ), id(object()), id(bytearray(999)),
        random.random(), os.urandom(4), time.monotonic_ns(),
    ]
    calls.append(bytearray(b"x") * random.randrange(200_000))
    math.mark = builtins.mark = sys.modules["mark"] = calls
    json.dumps, random.seed, decimal.getcontext().prec, os.environ["MARK"] = ascii, id, 3, board
    sys.setrecursionlimit(500), gc.disable(), re.compile(board + "+")
    if board == "grow": calls.append(bytearray(b"x") * (20 << 20))
    if board == "print": print(found)
    if board == "raise": raise ValueError(found)
    return str(found)
"#;

const RUST: &str = r#"
use std::{collections::HashSet, hint::black_box, time::SystemTime};
static mut CALLS: u32 = 0;
pub fn policy(board: &str) -> String {
    let block = Vec::<u8>::with_capacity(1 + rand::random::<u16>() as usize).leak().as_mut_ptr();
    // Far down the stack, where no allocator or copy of the statics reaches.
    let hidden = (4096 * (1 + board.len())) as *mut u8;
    let found = unsafe { (CALLS, block, block.read_volatile(), hidden.read_volatile()) };
    let found = format!("{found:?} {:?} {:?}", HashSet::from([1, 2, 3, 4]), SystemTime::now());
    unsafe { CALLS += 1; block.write_volatile(7); hidden.write_volatile(7) };
    match board {
        "grow" => drop(black_box(vec![1u8; 20 << 20].leak())),
        "print" => println!("{found}"),
        "raise" => panic!("{found}"),
        _ => {}
    }
    found
}
"#;

/// A top level that takes a while, and leaves several MiB behind.
const TABLES: &str = "table = [[n * n] for n in range(100_000)]
def policy(board):
    import random
    row = table[random.randrange(0, len(table), 9973)]
    row.append(board)
    return str(row)
";

fn compiled(scratch: &Scratch, file: &str) -> Harness {
    EXECUTOR.harness(&Source::read(scratch.path(file)).unwrap()).unwrap()
}

/// The answers of one episode, and its fuel.
fn episode(player: &mut Player, seed: u64, board: &str) -> (String, u64) {
    let before = player.fuel().total;
    player.start(seed, 0).unwrap();
    let answers = (player.policy("first").unwrap(), player.policy(board));
    (format!("{answers:?}"), player.fuel().total - before)
}

/// Compares one player's episodes with those of a harness that has only just been opened.
fn assert_like_fresh_loads(scratch: &Scratch, file: &str) -> Vec<(String, u64)> {
    let mut player = Player::new(&compiled(scratch, file), Limits::default());
    let boards = "a bb ccc a grow a bb print a bb raise a bb ccc a".split(' ');
    let episodes = (0..).zip(boards).map(|(seed, board)| {
        let played = episode(&mut player, seed, board);
        let mut fresh = Player::new(&compiled(scratch, file), Limits::default());
        assert_eq!(played, episode(&mut fresh, seed, board), "{file}, episode {seed}");
        played
    });
    episodes.collect()
}

#[test]
fn an_episode_has_the_actions_and_the_fuel_of_a_fresh_load() {
    let scratch = Scratch::with("h.py", PYTHON);
    scratch.write("seeded.py", format!("{PYTHON}\nDRAW = random.random()"));
    scratch.write("printing.py", format!("{PYTHON}\nprint('ready')"));
    scratch.write("tables.py", TABLES);
    scratch.write("h.rs", RUST);
    for file in ["h.py", "seeded.py", "printing.py", "tables.py", "h.rs"] {
        let episodes = assert_like_fresh_loads(&scratch, file);
        assert_ne!(episodes[0].0, episodes[3].0, "{file}");
    }
}

#[test]
fn a_built_components_episodes_are_those_of_its_source() {
    for (file, source) in [("h.py", PYTHON), ("h.rs", RUST)] {
        let scratch = Scratch::with(file, source);
        assert_eq!(scratch.run(&format!("roundpen build {file} -o built.wasm")).status, 0);
        let [source, built] = [file, "built.wasm"].map(|file| {
            let mut player = Player::new(&compiled(&scratch, file), Limits::default());
            [1, 2, 3, 4, 1].map(|seed| episode(&mut player, seed, "a"))
        });
        assert_eq!(built[4], built[0]);
        assert_eq!(built, source);
    }
}

#[test]
fn a_component_of_the_first_release_burns_the_same_fuel_in_each_episode() {
    let harness = compiled(&Scratch::new(), "data/built/0.1.0.wasm");
    let mut player = Player::new(&harness, Limits::default());
    let totals = [(); 5].map(|()| {
        player.start(0, 0).unwrap();
        assert_eq!(player.policy("Board: 4").unwrap(), "4");
        player.fuel().total
    });
    assert_eq!(totals, [1, 2, 3, 4, 5].map(|episodes| episodes * totals[0]));
}

#[test]
fn nothing_is_left_when_the_calls_come_from_other_threads() {
    let harness = compiled(&Scratch::with("h.rs", RUST), "h.rs");
    let fresh = |board: &str| episode(&mut Player::new(&harness, Limits::default()), 0, board);
    let boards: Vec<_> = (1..40).map(|length| "x".repeat(length)).collect();
    let expected: Vec<_> = boards.iter().map(|board| fresh(board)).collect();
    let mut player = Player::new(&harness, Limits::default());
    for (board, expected) in boards.iter().zip(expected) {
        player.start(0, 0).unwrap();
        std::thread::scope(|scope| scope.spawn(|| player.policy(board)).join()).unwrap().unwrap();
        assert_eq!(episode(&mut player, 0, board), expected);
    }
}

#[test]
fn pages_that_are_given_back_and_written_again_are_still_restored() {
    let source = "def policy(board):
    import decimal, fractions, json, statistics
    rare = [json.dumps(board), statistics.mean([fractions.Fraction(1, 3)]), bytes(500_000)]
    return str((id(object()), id(rare[0]), hasattr(json, 'mark'), setattr(json, 'mark', rare)))
def propose_action(board): return board";
    let harness = compiled(&Scratch::with("h.py", source), "h.py");
    let mut player = Player::new(&harness, Limits::default());
    let first = episode(&mut player, 0, "");
    for _ in 0..4 {
        for seed in 0..40 {
            player.start(seed, 0).unwrap();
            player.propose_action("").unwrap();
        }
        assert_eq!(episode(&mut player, 0, ""), first);
    }
}

#[test]
fn a_table_that_typing_keeps_alive_does_not_fill_the_memory() {
    let line = "data/false-scores/typed_table.py --game tic-tac-toe --envs 1";
    let report = Scratch::new().probed(line);
    assert_clean(&report);
    assert!(report["episodes"].as_u64() > Some(100), "{report}");
}

#[test]
fn a_top_level_that_uses_the_seed_in_any_way_runs_in_each_episode() {
    for expression in [
        "random.random()",
        "random.Random().random()",
        "hash(random.getstate())",
        "copy.copy(random.random.__self__).random()",
        "os.urandom(8)",
        "time.time()",
        "time.perf_counter()",
    ] {
        let source = format!(
            "import copy, os, random, time\nDRAW = {expression}\ndef policy(_): return str(DRAW)"
        );
        let harness = compiled(&Scratch::with("h.py", source), "h.py");
        let mut player = Player::new(&harness, Limits::default());
        let mut draws = [0, 1, 2, 3].map(|seed| episode(&mut player, seed, "").0).to_vec();
        draws.dedup();
        assert_eq!(draws.len(), 4, "{expression}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn tables_are_built_once_for_all_players_and_charged_to_each_episode() {
    let harness = compiled(&Scratch::with("h.py", TABLES), "h.py");
    let (_, fuel) = episode(&mut Player::new(&harness, Limits::default()), 0, "");
    // Its calls have too little fuel to build them.
    let mut player = Player::new(&harness, Limits::default()).with_fuel(fuel / 20);
    assert_eq!([(); 3].map(|()| episode(&mut player, 0, "").1), [fuel; 3]);
}

#[test]
fn episodes_are_independent_in_a_limited_address_space_too() {
    let body = "import math\nassert not hasattr(math, 'mark') and table.pop() == [49_999]\n\
        math.mark = 1";
    let source = "table = [[n] for n in range(50_000)]\n".to_owned() + &python_harness(body);
    let scratch = Scratch::with("h.py", source);
    let line = "roundpen eval h.py --game tic-tac-toe --envs 1 --episodes 9 --steps 1 --json";
    assert_clean(&scratch.run(&format!("ulimit -v 4000000; {line} --probes 0")).report());
}

#[test]
fn a_game_module_forgets_each_episode_too() {
    let game = crate::scripted::file("examples/games/higher_or_lower.py")
        + "
import math
class Leaky(HigherOrLower):
    def observe(self, player):
        math.looks = getattr(math, 'looks', 0) + 1
        return str(math.looks)
";
    let scratch = Scratch::with("leaky.py", game);
    let game = EXECUTOR.game(&GameSpec::new(scratch.path("leaky.py").to_str().unwrap())).unwrap();
    let mut table = Table::new(&game);
    for seed in 0..5 {
        assert_eq!(table.reset(seed).unwrap().observation, "1");
        assert_eq!(table.observe(0).unwrap(), "2");
    }
}
