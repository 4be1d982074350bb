//! The refiner's conversation and its tools. The models are scripted, which proves plumbing only.

use std::process::Stdio;
use std::time::Duration;

use roundpen_store::Run;
use roundpen_synth::Node;
use serde_json::{Value, json};

use crate::scripted::{Scripted, assert_has, checker, fenced, records};
use crate::server::{Response, Server};
use crate::support::Scratch;

/// Pays most for 7, by a rule that only play reveals. `[0]` breaks it.
const DIAL: &str = "import random
from roundpen_guest import Ending, Game, IllegalAction
class Dial(Game):
    name, players = 'dial', 1
    rules = 'Three times over, turn the dial to some number from one to nine, as in [4].'
    def reset(self, seed): self.turn, self.paid, self.luck = 0, 0, random.random() / 10
    def observe(self, player): return f'{self.rules}\\n\\nTurn {self.turn}. Paid {self.paid}.'
    def step(self, action):
        assert action != '[0]', 'SOURCE-SECRET'
        if action not in [f'[{n}]' for n in range(10)]: raise IllegalAction(f'{action} is off the dial')
        self.turn, self.paid = self.turn + 1, self.paid + 9 - abs(int(action[1]) - 7)
        return Ending([self.paid / 40 + self.luck], f'paid {self.paid}') if self.turn == 3 else None
";

/// Keeps each prompt, and replies with the file of that iteration and turn. It waits while that
/// file has a `.hold` beside it.
const MODEL: &str = r#"call=$(echo "${ROUNDPEN_CALL_KEY#*/}" | sed 's/.refiner$/.1/; s/.refiner#/./')
cat > "asked-$call"; echo "$call" >> asked
while [ -e "$call.hold" ]; do sleep 0.05; done
cat "$call" 2>/dev/null || echo No.
"#;

const SEARCH: &str = "exec roundpen synth --game game.py --mode policy --episodes 4 --json";

fn dial(number: u32) -> String {
    format!("N = {number}\n\ndef policy(board):\n    return f'[{{N}}]'\n")
}

fn call(name: &str, arguments: Value) -> String {
    format!("<tool_call>{}</tool_call>\n", json!({ "name": name, "arguments": arguments }))
}

fn play(name: &str, code: &str) -> String {
    call("play", json!({ "name": name, "code": code, "episodes": 6 }))
}

fn python(code: &str) -> String {
    call("python", json!({ "code": code }))
}

/// Each reply is named `ITERATION.TURN`.
fn scripted(game: &str, replies: &[(&str, String)]) -> Scratch {
    let scratch = Scratch::with("model.sh", MODEL);
    scratch.write("game.py", game);
    replies.iter().for_each(|(call, reply)| scratch.write(call, reply));
    scratch
}

fn search(scratch: &Scratch, flags: &str) -> Value {
    scratch.run(&format!("{SEARCH} --model 'cmd:sh model.sh' --out run {flags}")).report()
}

fn read(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.path(name)).unwrap()
}

/// The tool results in the prompt of a call.
fn results(scratch: &Scratch, call: &str) -> Vec<String> {
    let prompt = read(scratch, &format!("asked-{call}"));
    let results = prompt.split("<tool_result>\n").skip(1);
    results.map(|it| it.split_once("\n</tool_result>").unwrap().0.into()).collect()
}

fn experiments() -> Scratch {
    let probe = "def policy(board):\n    print('saw', board[-7:])\n    return '[5]'\n";
    let first = [
        play("a", &dial(3)),
        play("probe", probe),
        python("e = runs['probe'][0]\nprint(len(runs['probe']), e.actions, e.boards[-1][-8:])"),
        call("read", json!({ "name": "a", "episode": 1 })),
        call("try", json!({ "name": "a", "step": 2, "actions": ["[7]", "[x]"] })),
    ];
    let values = json!({ "base": "a", "name": "b", "values": "N = 5 | 7 | 9 | 12", "episodes": 4 });
    let answer = "Seven pays most.\nANSWER: b\n<notes>\nThe peak is at 7.\n</notes>";
    scripted(
        DIAL,
        &[("1.1", first.concat()), ("1.2", call("tune", values)), ("1.3", answer.into())],
    )
}

#[test]
fn a_refiner_experiments_and_answers_with_a_draft_and_the_report_shows_its_turns() {
    let scratch = experiments();
    assert_eq!(search(&scratch, "--iterations 1")["usage"]["calls"], 3);
    assert_eq!(read(&scratch, "run/harness.py"), dial(7));
    let [a, probe, analysed, episode, tried, tuned] = results(&scratch, "1.3").try_into().unwrap();
    assert_has(&a, &["`a` played 6 episodes", "6 like \"paid 15\""]);
    assert_has(
        &probe,
        &["`a`, the best other draft, on the same 6 episodes: 0.15 ± 0", "saw Paid 7."],
    );
    assert_eq!(analysed, "6 ['[5]', '[5]', '[5]'] Paid 21.");
    assert_has(&episode, &["--- step 1\nTurn 1. Paid 5.\n> \"[3]\"", "--- step 3\nTurn 3."]);
    assert_eq!(episode.matches("turn the dial").count(), 1);
    assert_has(&tried, &["Turn 2. Paid 10.", "paid 19", "\"[x]\": rejected\n[x] is off the dial"]);
    assert_has(&tuned, &["N is now 7", "with 4 failures", "6 episodes: 0.15 ± 0"]);
    assert_has(&read(&scratch, "asked-1.3"), &["You have 6 turns left"]);

    let page = scratch.run("roundpen show run node 1 --full").stdout;
    let shown = ["Turn 1: play, play, python, read, try", "Calls tune", "│ - N is now 7"];
    assert_has(&page, &shown);
    assert_has(&page, &["Turn 3: its answer", "The refiner's notes", "│ The peak is at 7."]);
}

#[test]
fn a_conversation_that_is_killed_resumes_under_another_budget_and_replays() {
    let scratch = experiments();
    scratch.write("1.3.hold", "");
    let line = format!("{SEARCH} --model 'cmd:sh model.sh' --out run --iterations 1");
    let mut child =
        scratch.shell(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !std::fs::read_to_string(scratch.path("asked")).is_ok_and(|it| it.contains("1.3")) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let before = results(&scratch, "1.3").join("\n");
    std::fs::remove_file(scratch.path("1.3.hold")).unwrap();
    let resumed = search(&scratch, "--iterations 1 --max-calls 3");
    assert_eq!(read(&scratch, "asked"), "1.1\n1.2\n1.3\n1.3\n");
    let after = results(&scratch, "1.3").join("\n");
    assert_eq!(
        after.split_once("This is your last turn").unwrap().0,
        before.rsplit_once("You have 6 turns left").unwrap().0
    );
    assert_eq!(read(&scratch, "run/harness.py"), dial(7));

    scratch.run("roundpen export run > calls.jsonl");
    let flags = "--out again --iterations 1 --max-calls 3 --threads 1";
    let line = format!("{SEARCH} --model replay:calls.jsonl {flags}");
    assert_eq!(scratch.run(&line).report()["test"]["mean_reward"], resumed["test"]["mean_reward"]);
    let last = |out| Run::read(&scratch.path(out)).unwrap().calls().unwrap().pop().unwrap();
    assert_eq!(last("again").request.messages[..2], last("run").request.messages[..2]);
}

#[test]
fn tool_calls_that_loop_flood_or_ask_for_secrets_get_short_answers() {
    let calls = [
        play("loops", "def policy(board):\n    while True: pass\n"),
        play("floods", "def policy(board):\n    print('x' * 10**6)\n    return '[1]'\n"),
        python("print('before')\nimport time\nwhile True: time.sleep(1)"),
        python("for n in range(100): print(n, 'x' * 10**4)"),
        call("play", json!({ "name": "floods", "seed": 1u64 << 31 })),
        call("read", json!({ "name": "floods", "episode": 1u64 << 31 })),
        python("print(sorted(vars(runs['floods'][0])))\nopen('game.py')"),
        play("breaks", &dial(0)),
        call("try", json!({ "name": "floods", "actions": ["[0]"] })),
        call("shell", json!({})).repeat(4),
    ];
    let scratch = scripted(DIAL, &[("1.1", calls.concat()), ("1.2", fenced(&dial(0)))]);
    search(&scratch, "--iterations 1 --fuel 0.1s");
    let results = results(&scratch, "1.2");
    let wanted: [&[&str]; 13] = [
        &["played 2 episodes", "out-of-fuel", "while True"],
        &["The end of what it printed in episode 0"],
        &["out-of-fuel", "before"],
        &["printed too much"],
        &["play has no argument \"seed\""],
        &["its episodes are 0 to 5"],
        &[
            "['ending', 'frames', 'number', 'opening', 'opponent', 'reason', 'reward', 'seat']",
            "Error",
        ],
        &["the game itself broke"],
        &["the game itself broke"],
        &["there is no tool \"shell\""],
        &[],
        &[],
        &["at most 12 calls"],
    ];
    assert_eq!(results.len(), wanted.len());
    for (result, words) in results.iter().zip(wanted) {
        assert_has(result, words);
        assert!(result.len() < 11_000, "{}", result.len());
    }
    search(&scratch, "--iterations 6 --fuel 0.1s");
    assert_eq!(scratch.run("grep -l SOURCE-SECRET asked-*").stdout, "");
}

#[test]
fn the_tools_play_no_seed_of_the_last_test_even_in_a_game_that_shows_its_seed() {
    let game = DIAL.replace("self.luck = 0, 0,", "self.luck = 0, seed,").replace("/ 40", "* 0");
    let seeds = python("print(*(it.boards[0].split()[-1][:-1] for it in runs['a']))");
    let scratch =
        scripted(&game, &[("1.1", play("a", &dial(7)) + &seeds), ("1.2", fenced(&dial(7)))]);
    let result = search(&scratch, "--iterations 1");
    let shown = &results(&scratch, "1.2")[1];
    let played = Vec::from_iter(shown.split_whitespace().map_while(|it| it.parse::<u64>().ok()));
    let tested = result["test"]["episode_details"].as_array().unwrap();
    let first_tested = tested.iter().map(|it| it["seed"].as_u64().unwrap()).min().unwrap();
    assert!(played.len() == 6 && played.iter().all(|it| *it < first_tested), "{shown}");
}

#[test]
fn the_last_call_of_a_budget_is_told_to_answer_and_the_best_draft_stands_if_it_does_not() {
    let replies = [("1.1", play("a", &dial(6))), ("1.2", play("b", &dial(2)))];
    let scratch = scripted(DIAL, &replies);
    assert_eq!(search(&scratch, "--max-calls 2")["stop"], "budget");
    assert_has(&read(&scratch, "asked-1.1"), &["You have up to 2 turns"]);
    assert_has(&read(&scratch, "asked-1.2"), &["This is your last turn"]);
    assert_eq!(read(&scratch, "run/harness.py"), dial(6));
    search(&scratch, "--max-calls 3");
    assert!(!read(&scratch, "asked-2.1").contains("<tools>"));
}

#[test]
fn a_patch_that_does_not_apply_is_explained_and_a_patch_can_change_a_draft() {
    let patch = |old| format!("<<<<<<< SEARCH\nN = {old}\n=======\nN = 7\n>>>>>>> REPLACE\n");
    let replies = [
        ("1.1", play("a", &dial(6)) + &call("play", json!({ "name": "a", "code": patch(5) }))),
        ("1.2", format!("ANSWER: a\n{}", patch(4))),
        ("1.3", format!("ANSWER: a\n{}", patch(6))),
    ];
    let scratch = scripted(DIAL, &replies);
    search(&scratch, "--iterations 1");
    let told = ["(`N = 5`) matches no lines", "cannot be used", "(`N = 4`) matches no lines"];
    assert_has(&read(&scratch, "asked-1.3"), &told);
    assert_eq!(read(&scratch, "run/harness.py"), dial(7));
}

#[test]
fn later_conversations_get_the_notes_the_attempts_and_the_largest_regression() {
    let moody =
        "import random\n\ndef policy(board):\n    return random.choice(['[7]'] * 9 + ['[1]'])\n";
    let first = format!("A first try.\n```python\n{}```\n<notes>\nSix is good.\n</notes>", dial(6));
    let second = format!("Mostly seven.\n```python\n{moody}```");
    let scratch = scripted(DIAL, &[("1.1", first), ("2.1", second)]);
    scratch.write("start.py", dial(5));
    search(&scratch, "--iterations 12 --from start.py");
    assert_eq!(records::<Node>(&Run::read(&scratch.path("run")).unwrap(), "game").len(), 3);
    assert_has(
        &read(&scratch, "asked-12.1"),
        &["Six is good.", "of no use: the reply had no code"],
    );
    let all = scratch.run("cat asked-*").stdout;
    let shown = ["Its author said: Mostly seven.", "-N = 6\n+import random", "A typical episode"];
    assert_has(&all, &shown);
    assert_has(&all, &["Its largest regression"]);
}

#[test]
fn a_draft_sees_nothing_of_its_opponents_boards_or_moves() {
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Sealed(Game):
    name, rules, players = 'sealed', 'Bid [1] or [2].', 2
    def reset(self, seed): self.bids, self.turn = [], 0
    def player(self): return len(self.bids) % 2
    def observe(self, player): return f'Round {len(self.bids) // 2} for seat {player}.'
    def step(self, action):
        if action[:3] not in ('[1]', '[2]'): raise IllegalAction('no bid')
        self.bids.append(action)
        return Ending([0.0, 0.0], 'a tie') if len(self.bids) == 4 else None
";
    let calls = [
        play("a", "def policy(board):\n    return '[1]'\n"),
        play("late", "def policy(board):\n    return '[1]' if 'Round 0' in board else 'pass'\n"),
        python("print([(e.seat, e.boards) for e in runs['a'][:2]])"),
        call("read", json!({ "name": "a", "episode": 1 })),
        call("try", json!({ "name": "a", "actions": ["[1]", "[2]"], "in_turn": true })),
    ];
    let scratch = scripted(game, &[("1.1", calls.concat()), ("1.2", "ANSWER: a".into())]);
    scratch.write("rival.py", "def policy(board):\n    return '[2] RIVAL-SECRET'\n");
    search(&scratch, "--iterations 5 --opponent rival.py --openings never");
    let [_, late, boards, episode, tried] = results(&scratch, "1.2").try_into().unwrap();
    assert_has(&late, &["6 × illegal-action: no bid", "As player 1"]);
    assert_has(
        &boards,
        &["(1, ['Round 0 for seat 1.', 'Round 1 for seat 1.', 'Round 2 for seat 1.'])"],
    );
    assert!(!episode.contains("seat 0") && !tried.contains("seat 1"), "{episode}{tried}");
    assert_has(&tried, &["1 actions were not tried"]);
    assert_has(
        &scratch.run("cat asked-*").stdout,
        &[", as player 0 against", ", as player 1 against"],
    );
    assert_eq!(scratch.run("grep -l RIVAL-SECRET asked-*").stdout, "");
}

#[test]
fn a_draft_plays_any_member_of_the_league() {
    let policy = |order| {
        format!("{}\ndef policy(board):\n    return {order}(free(board))\n", checker("right"))
    };
    let against =
        |opponent| call("play", json!({ "name": "a", "opponent": opponent, "episodes": 4 }));
    let calls = [play("a", &policy("max")), against("random"), against("node 0"), against("x")];
    let scratch = scripted("", &[("1.1", calls.concat()), ("1.2", "ANSWER: a".into())]);
    scratch.write("start.py", policy("min"));
    let line = "roundpen synth --game tic-tac-toe --mode policy --from start.py --iterations 1";
    scratch.run(&format!("{line} --episodes 4 --model 'cmd:sh model.sh' --out run"));
    assert_has(
        &read(&scratch, "asked-1.1"),
        &["Against random its mean reward", "A typical episode"],
    );
    let [usual, random, champion, unknown] = results(&scratch, "1.2").try_into().unwrap();
    assert_has(&usual, &["Against mcts:", "Against node 0", "`current`, the best other draft"]);
    assert_has(&(random + &champion), &["Against random", "in 4 episodes", "in 10 episodes"]);
    assert_has(&unknown, &["the opponents are random, mcts:10"]);
}

#[test]
fn a_checker_is_probed_through_a_providers_own_tool_calls() {
    let calls = [
        ("play", json!({ "name": "a", "code": checker("ignores_taken_cells") })),
        ("try", json!({ "failure": 2, "actions": ["[9]"] })),
        ("play", json!({ "name": "b", "code": checker("right") })),
    ];
    let calls = calls.map(|(name, arguments)| {
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        json!({ "id": arguments.to_string().len().to_string(), "type": "function", "function": function })
    });
    let choice = json!({ "message": { "tool_calls": calls }, "finish_reason": "tool_calls" });
    let first = Response::json(200, json!({ "choices": [choice] }));
    let model = Scripted::responding(vec![first, Response::says("**ANSWER: `b`**")]);
    assert_eq!(model.quick("").report()["stop"], "solved");
    let page = model.scratch.run("roundpen show run best --full").stdout;
    assert_has(&page, &["× false-accept", "## Failure 2", "accepts at this `board`: \"["]);
    assert_has(&page, &["\"[9]\": rejected", "Score 1.0."]);
}

#[test]
fn a_server_that_refuses_tools_is_asked_without_them() {
    let model = Scripted::with(Server::new(|number, request| match request.body.get("tools") {
        Some(_) => Response::error(400, "this model does not support tools"),
        None if number == 1 => Response::says("No."),
        None => Response::says(&checker("right")),
    }));
    assert_eq!(model.quick("").report()["stop"], "solved");
    let offers = model.prompts().iter().map(|it| it.contains("tool call")).collect::<Vec<_>>();
    assert_eq!(offers, [true, false, false]);
}

#[test]
fn neither_the_sample_nor_a_fault_of_the_game_shows_an_opponents_hand() {
    // A policy has the seat `seed % 2`.
    let game = "from roundpen_guest import Ending, Game
class Hands(Game):
    name, rules, players = 'hands', 'Say [1].', 2
    def reset(self, seed): self.seed, self.turn = seed, 0
    def player(self): return self.turn % 2
    def observe(self, player): return f'{self.seed} ' + ('OWN' if player == self.seed % 2 else 'RIVAL-HAND')
    def legal_actions(self): return ['[1]']
    def step(self, action):
        assert action == '[1]' or self.turn < 2
        self.turn += 1
        return Ending([0.0, 0.0], 'a tie') if self.turn == 6 else None
";
    let scratch = scripted(game, &[("1.1", play("a", &dial(1))), ("1.2", "ANSWER: a".into())]);
    scratch.write("rival.py", "def policy(board):\n    return 'RIVAL-MOVE'\n");
    let flags = "--iterations 1 --opponent rival.py --openings never";
    search(&scratch, flags);
    assert_has(&read(&scratch, "asked-1.1"), &["Random legal moves", "0 OWN"]);
    assert_has(&results(&scratch, "1.2")[0], &["the game itself broke"]);
    assert_eq!(scratch.run("grep -l RIVAL- asked-*").stdout, "");

    scratch.run("rm -r run asked-*");
    scratch.write("start.py", dial(1));
    search(&scratch, &format!("{flags} --from start.py"));
    assert_has(&read(&scratch, "asked-1.1"), &["the game itself broke"]);
    assert_eq!(scratch.run("grep -l RIVAL- asked-*").stdout, "");
}
