//! What `roundpen synth` makes of its candidates, with a scripted model.

use std::sync::Barrier;

use roundpen_arena::FailureKind;
use roundpen_synth::{Evaluation, Iteration, Node, Origin};
use serde_json::{Value, json};

use crate::scripted::{CRITIQUE, Scripted, assert_has, checker, fenced, file};
use crate::server::{Response, Server};
use crate::support::{Ran, assert_clean, rows};

const GAME: &str = "tic-tac-toe";

#[track_caller]
fn assert_ends(ran: &Ran, status: i32, stop: &str, iterations: u64) -> Value {
    let result = ran.report();
    let ending = (ran.status, result["stop"].as_str(), result["iterations"].as_u64());
    assert_eq!(ending, (status, Some(stop), Some(iterations)), "{ran:?}");
    result
}

#[test]
fn a_search_ends_with_the_first_harness_that_holds_on_unseen_seeds() {
    let names = ["accepts_everything", "refuses_cell_8", "ignores_taken_cells", "right"];
    let model = Scripted::new(&names.map(|name| fenced(&checker(name))));
    let ran = model.quick("");
    let result = assert_ends(&ran, 0, "solved", 4);
    assert_clean(&result["test"]);
    assert_eq!(model.read("run/harness.py"), checker("right"));
    let calls = model.prompts().len();
    assert_eq!(result["usage"]["calls"], calls);
    assert_eq!(result["usage"]["input_tokens"], 10 * calls);
    assert_has(&ran.stderr, &["iteration 2: score 0.", "tokens; false-reject"]);

    let last: Evaluation = model.records(GAME).pop().unwrap();
    assert_ne!(json!(last.unseen)["fuel"], result["test"]["fuel"]);
    assert_ne!(last.report.fuel, last.unseen.unwrap().fuel);
}

#[test]
fn misbehaving_candidates_are_nodes_and_the_right_one_wins() {
    for (language, extension, right) in [
        ("python", ".py", checker("right")),
        ("rust", ".rs", file("examples/harnesses/tic_tac_toe.rs")),
    ] {
        let mut faulty = rows("misbehaving/expected.tsv");
        faulty.retain(|row| row[0].ends_with(extension) && row[1] != "clean");
        let codes = faulty.iter().map(|row| file(&format!("tests/data/misbehaving/{}", row[0])));
        let replies: Vec<_> = codes.chain([right.clone()]).map(|code| fenced(&code)).collect();
        let model = Scripted::new(&replies);
        let ran = model.synth(&format!(
            "--game textarena:TicTacToe-v0 --language {language} --envs 2 --steps 50 --json"
        ));
        assert_ends(&ran, 0, "solved", replies.len() as u64);
        assert_eq!(model.read(&format!("run/harness{extension}")), right);

        let nodes = model.records::<Node>("TicTacToe-v0");
        let evaluations = model.records::<Evaluation>("TicTacToe-v0");
        for (index, row) in
            faulty.iter().enumerate().filter(|(_, it)| it[0] != "missing_function.py")
        {
            let origin = Origin::Iteration(index as u32 + 1);
            let node = nodes.iter().position(|node| node.origin == origin).expect(&row[0]);
            let mut kinds = evaluations[node].report.failures.iter().map(|it| it.kind.to_string());
            assert!(kinds.any(|kind| row[1].contains(&kind)), "{row:?}");
        }
    }
}

#[test]
fn candidates_that_only_look_odd_are_solutions() {
    for row in rows("misbehaving/expected.tsv").iter().filter(|row| row[1] == "clean") {
        let code = file(&format!("tests/data/misbehaving/{}", row[0]));
        let model = Scripted::new(&[&code]);
        let ran = model.synth("--game textarena:TicTacToe-v0 --envs 1 --steps 10 --json");
        assert_ends(&ran, 0, "solved", 1);
        assert_eq!(model.read("run/harness.py"), code);
    }
}

#[test]
fn no_reply_stops_the_search_and_none_that_is_cut_off_is_adopted() {
    let (right, wrong) = (checker("right"), checker("accepts_everything"));
    let choice = |content: Value, finish: &str| {
        let message = json!({ "role": "assistant", "content": content });
        Response::json(200, json!({ "choices": [{ "message": message, "finish_reason": finish }] }))
    };
    let model = Scripted::responding(vec![
        choice(Value::Null, "stop"),
        choice(fenced(&right).into(), "length"),
        Response::says(&format!("<think>\n{}", fenced(&right))),
        Response::says(&format!("```python\n{right}")),
        Response::says("I would rather not."),
        Response::says(&format!("<think>\n{}</think>\n{wrong}", fenced(&right))),
        Response::says(&fenced(&wrong)),
    ]);
    assert_ends(&model.quick("--iterations 7"), 1, "iterations", 7);
    let wasted =
        model.records::<Iteration>(GAME).into_iter().map(|it| it.wasted.unwrap_or_default());
    let cut = "the reply was cut off";
    assert_eq!(
        wasted.collect::<Vec<_>>(),
        [
            "the reply was empty",
            cut,
            cut,
            cut,
            "the reply had no code",
            "",
            "the code is that of node 1"
        ]
    );
    assert_eq!(model.read("run/harness.py"), wrong);
}

#[test]
fn a_reply_with_only_the_changed_function_repairs_its_parent() {
    let right = checker("right");
    let function = &right[right.find("def is_legal").unwrap()..right.find("def propose").unwrap()];
    let model = Scripted::new(&[fenced(function)]);
    assert_ends(&model.quick("--from data/checkers/refuses_cell_8.py"), 0, "solved", 1);
    let [refiner] = model.prompts().try_into().unwrap();
    assert_has(&refiner, &["× false-reject", "The test action", "Current Board:"]);
    assert_has(&refiner, &["refused an action that the game accepts", "3000 ms", "256 MiB"]);
    assert_has(&refiner, &["Its longest episode", "and legally played", "It ended by the rules"]);
}

#[test]
fn a_diagnostic_goes_to_the_refiner_without_a_critic() {
    let model = Scripted::new(&[fenced(&file("examples/harnesses/tic_tac_toe.rs"))]);
    assert_ends(&model.quick("--from data/misbehaving/type_error.rs"), 0, "solved", 1);
    let [prompt] = model.prompts().try_into().unwrap();
    assert_has(&prompt, &["error[E0308]", "harness.rs:", "`rand` 0.9"]);
}

#[test]
fn the_first_prompt_shows_play_even_in_a_game_that_lists_no_moves() {
    let model = Scripted::new(&["No."]);
    model.synth("--game textarena:ConnectFour-v0 --iterations 1");
    let shown = ["illegal at the first step", "player 1 had this `board`", "It ended by the rules"];
    assert_has(&model.prompts()[0], &shown);
}

#[test]
fn the_repair_rule_follows_the_checkers_verdict() {
    for (verdict, rule) in
        [("True", "repair both"), ("action != '[9]'", "repair only the function")]
    {
        let code = format!(
            "def propose_action(board):\n    return '[9]'\n\
             def is_legal_action(board, action):\n    return {verdict}\n"
        );
        // The sampler must come back to this node, and later replies add no other.
        let model = Scripted::new(&[code]);
        assert_ends(&model.quick("--paper --iterations 8"), 1, "iterations", 8);
        let prompts = model.refiner_prompts();
        let prompt = prompts.iter().find(|prompt| prompt.contains("The current code")).unwrap();
        assert_has(prompt, &[rule, CRITIQUE, "\"[9]\"", "Use no `try`"]);
        assert_eq!(prompt.matches("## Failure").count(), 4);
        assert!(!prompt.contains("Where the code runs") && !prompt.contains("legally played"));
    }
}

#[test]
fn only_the_papers_search_takes_a_checker_that_accepts_everything() {
    let reply = [fenced(&checker("accepts_everything"))];
    let result = assert_ends(&Scripted::new(&reply).quick("--paper"), 0, "solved", 1);
    assert_eq!(result["test"]["checker"]["probes"], 0);

    let ran = Scripted::new(&reply).synth("--game tic-tac-toe --steps 50 --patience 3");
    assert_eq!(ran.status, 1);
    assert_has(
        &ran.stdout,
        &["4 iterations, the search stopped improving", "fell short", "false-accept"],
    );
}

/// A game in which `[a]` is illegal under the seeds in `TRAPPED`.
const TRAP: &str = "from roundpen_guest import Ending, Game, IllegalAction
class Trap(Game):
    name, rules, players, reward_range = 'trap', 'Say [a] or [b].', 1, (0.0, 1.0)
    def reset(self, seed): self.trap = seed in TRAPPED
    def observe(self, player): return 'trap' if self.trap else 'clear'
    def step(self, action):
        if action != '[b]' and (self.trap or action != '[a]'): raise IllegalAction('no')
        return Ending([1.0], 'done')
";

fn says(action: &str) -> String {
    format!(
        "def propose_action(board):\n    return {action}\n\
         def is_legal_action(board, action):\n    return True\n"
    )
}

#[test]
fn a_step_that_failed_on_unseen_seeds_is_tried_on_every_later_candidate() {
    let replies =
        [says("'[a]'"), says("'[a]' # again"), says("'[b]' if board == 'trap' else '[a]'")];
    let model = Scripted::new(&[
        replies[0].clone(),
        replies[1].clone(),
        replies[2].replace("True", "action == '[b]' or board != 'trap'"),
    ]);
    // Seeds 0 to 9 are the search's own.
    model.scratch.write("trap.py", format!("TRAPPED = range(13, 1 << 32, 10)\n{TRAP}"));
    let ran = model.synth("--game trap.py --envs 1 --steps 10 --probes 0 --json");
    assert_ends(&ran, 0, "solved", 3);
    assert_has(&ran.stderr, &["illegal-action on unseen seeds"]);

    let [_, first, second, _] = model.records::<Evaluation>("trap").try_into().unwrap();
    assert!(first.report.failures.is_empty() && second.report.failures.is_empty());
    let seed = first.unseen.unwrap().failures[0].seed;
    assert_eq!(seed % 10, 3);
    assert_eq!(
        (second.repeated[0].seed, second.repeated[0].kind),
        (seed, FailureKind::FalseAccept)
    );
}

#[test]
fn the_papers_search_reports_a_failure_on_unseen_seeds() {
    let model = Scripted::new(&[says("'[a]'")]);
    model.scratch.write("trap.py", format!("TRAPPED = range(13, 1 << 32, 10)\n{TRAP}"));
    let ran = model.synth("--game trap.py --envs 1 --steps 10 --paper --json");
    let test = &assert_ends(&ran, 1, "solved", 1)["test"];
    assert_eq!(test["failures"][0]["seed"].as_u64().unwrap() % 10, 3);
    assert_eq!(test["legal_steps"].as_u64().unwrap() + 1, test["steps"]);
}

#[test]
fn a_harness_that_must_remember_its_moves_is_not_failed_on_steps_of_others() {
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Count(Game):
    name, rules, players, reward_range = 'count', 'Count to 5 from memory.', 1, (0.0, 1.0)
    def reset(self, seed): self.last = 0
    def observe(self, player): return 'next?'
    def step(self, action):
        self.last += 1
        if action != f'[{self.last}]': raise IllegalAction('no')
        return Ending([1.0], 'done') if self.last == 5 else None
";
    let counter = "n = 0\ndef propose_action(board):\n    global n\n    n += 1\n    return f'[{n}]'\n\
        def is_legal_action(board, action):\n    return action == f'[{n}]'\n";
    let model = Scripted::new(&[says("'[1]'"), counter.into()]);
    model.scratch.write("count.py", game);
    assert_ends(&model.synth("--game count.py --steps 20 --probes 0 --json"), 0, "solved", 2);
}

#[test]
fn a_harness_that_never_ends_an_episode_is_no_success() {
    let game = "from roundpen_guest import Ending, Game
class Wait(Game):
    name, rules, players, reward_range = 'wait', 'Say [wait] or [go].', 1, (0.0, 1.0)
    def reset(self, seed): self.log = 'start'
    def observe(self, player): return self.log + ' newest'
    def legal_actions(self): return ['[wait]', '[go]']
    def step(self, action):
        self.log += ' and on' * 2000
        return Ending([1.0], 'gone') if action == '[go]' else None
";
    let model = Scripted::new(&[says("'[go]'")]);
    model.scratch.write("wait.py", game);
    model.scratch.write("idle.py", says("'[wait]'"));
    let ran = model.synth("--game wait.py --from idle.py --envs 1 --steps 100 --probes 0 --json");
    assert_ends(&ran, 0, "solved", 1);
    assert_eq!(model.records::<Node>("wait")[0].score, 0.5);
    // The last observation has 1.4 MB.
    let [prompt] = model.prompts().try_into().unwrap();
    assert_has(&prompt, &["did not bring a single episode to an end", "bytes not shown", "newest"]);
    assert!(prompt.len() < 25_000, "{}", prompt.len());
}

#[test]
fn a_broken_game_is_not_blamed_on_the_harness() {
    for (broken, error) in [
        ("return Ending([1.0], 'done')", None),
        ("self.trap = seed in TRAPPED", Some("cannot be played")),
    ] {
        let model = Scripted::new(&[says("'[b]'")]);
        let game = TRAP
            .replace(broken, "self.n += 1; assert self.n < 5")
            .replace("class Trap(Game):", "class Trap(Game):\n    n = 4 * bool(ERROR)");
        model.scratch.write(
            "trap.py",
            format!("TRAPPED, ERROR = [], {}\n{game}", u8::from(error.is_some())),
        );
        let ran = model.synth("--game trap.py --probes 0 --json");
        match error {
            Some(words) => ran.assert_refused(words),
            None => drop(assert_ends(&ran, 2, "game-broken", 1)),
        }
    }
}

#[test]
fn a_filter_must_list_all_legal_actions_and_no_others() {
    let with_list = |list: &str| {
        format!("{}\ndef legal_actions(board):\n    return {list}\n", checker("right"))
    };
    let all = "[f'[{cell}]' for cell in free(board)]";
    let model =
        Scripted::new(&[checker("right"), with_list(&format!("{all}[:2]")), with_list(all)]);
    let ran = model.quick("--mode filter");
    assert_ends(&ran, 0, "solved", 3);
    assert_has(&ran.stderr, &["lacks a function", "legal_actions left out"]);
}

#[test]
fn a_policy_is_scored_against_its_opponent_from_both_seats() {
    let policy =
        |cell: &str| format!("{}\ndef policy(board):\n    return {cell}\n", checker("right"));
    let better = policy("min(free(board), key='402681357'.index)");
    let model = Scripted::new(&[
        policy("'[4]'"),
        better.clone(),
        policy("min(free(board), key='135702684'.index)"),
    ]);
    let arguments = "--game tic-tac-toe --mode policy --episodes 200 --iterations 6 --json";
    model.synth(&format!("{arguments} --paper")).assert_refused("needs an --opponent");
    let ran = model.synth(&format!("{arguments} --opponent data/checkers/right.py"));
    let result = assert_ends(&ran, 0, "iterations", 6);
    assert_eq!(model.read("run/harness.py"), better);
    assert!(result["test"]["mean_reward"].as_f64() > Some(0.2), "{result}");
    let episodes = &result["test"]["episode_details"];
    let seed = episodes[0]["seed"].as_u64().unwrap();
    assert!(seed >= 1 << 31);
    assert_eq!([&episodes[0]["seat"], &episodes[1]["seat"]], [seed % 2, 1 - seed % 2]);
    assert_has(&model.prompts().concat(), &["A typical episode", "as player 1 against"]);
}

#[test]
fn a_harness_in_the_other_language_is_ported() {
    let model = Scripted::new(&[fenced(&file("examples/harnesses/tic_tac_toe.rs"))]);
    let ran = model.quick("--from data/checkers/right.py --language rust");
    assert_eq!(assert_ends(&ran, 0, "solved", 1)["harness"], "run/harness.rs");
    assert_has(&model.prompts()[0], &["A program to port", checker("right").trim()]);
}

#[test]
fn a_harness_that_already_holds_costs_no_call() {
    let model = Scripted::new(&["unused"]);
    model.scratch.write("mine.py", format!("\u{feff}{}", checker("right").replace('\n', "\r\n")));
    assert_ends(&model.quick("--from mine.py"), 0, "solved", 0);
    model.scratch.run("mv run earlier");
    assert_ends(&model.quick("--from earlier"), 0, "solved", 0);
    assert!(model.prompts().is_empty());
}

#[test]
fn variants_start_from_a_solved_sibling_unless_the_search_is_the_papers() {
    let games =
        "--game textarena:TicTacToe-v0 textarena:TicTacToe-v0-raw --game tic-tac-toe --steps 20";
    let model = Scripted::new(&[checker("right")]);
    let ran = model.synth(games);
    assert_eq!((ran.status, model.prompts().len()), (0, 2), "{ran:?}");
    assert_eq!(model.read("run/TicTacToe-v0-raw/harness.py"), checker("right"));
    let variant = "TicTacToe-v0-raw: search for a verifier\n\
        The harness held on unseen seeds. Solved in 0 iterations.";
    assert_has(&ran.stdout, &[variant, "3 of 3 harnesses held"]);

    let model = Scripted::new(&[checker("right")]);
    assert_eq!((model.synth(&format!("{games} --paper")).status, model.prompts().len()), (0, 3));
}

#[test]
fn the_papers_games_are_listed_beside_its_figures() {
    let model = Scripted::new(&["unused"]);
    let ran = model.synth("--game paper-policies --mode policy --iterations 0 --episodes 1");
    let row = |game: &str| {
        let line = ran.stdout.lines().find(|line| line.starts_with(&format!("  {game} "))).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let nothing = "0.000 [0.000, 0.793]";
    assert_eq!(row("2048-v0"), format!("2048-v0 fell short 0% 1 {nothing} 1 0.912 0 0 iterations"));
    assert_eq!(
        row("Minesweeper-v0"),
        format!("Minesweeper-v0 * fell short 0% 1 {nothing} 1 0.940 0 0 iterations")
    );
    let mean =
        ["Mean reward   0.000   [0.000, 0.", "], the paper has 0.870, over the same 16 games"];
    assert_has(&ran.stdout, &["0 of 16 harnesses held", mean[0], mean[1]]);
}

#[test]
fn parallel_refinements_are_in_flight_together() {
    // No call is answered until four are waiting.
    let four = Barrier::new(4);
    let model = Scripted::with(Server::new(move |_, _| {
        four.wait();
        Response::says("No.")
    }));
    let ran = model.quick("--parallel 4 --iterations 8 --retries 0 --model-timeout 30s");
    assert_ends(&ran, 1, "iterations", 8);
}

#[test]
fn a_prompt_that_is_too_long_for_the_model_is_sent_again_with_less() {
    let model = Scripted::with(Server::new(|_, request| {
        match crate::scripted::prompt(request).contains("legally played") {
            true => Response::error(400, "This model's maximum context length is 2048 tokens."),
            false => Response::says(&checker("right")),
        }
    }));
    assert_ends(&model.quick(""), 0, "solved", 1);
    assert_eq!(model.prompts().len(), 2);
}

#[test]
fn a_dry_run_estimates_the_calls_and_leaves_nothing() {
    let model = Scripted::new(&["unused"]);
    let games = "--game textarena:Othello-v0 textarena:Golf-v0 --iterations 50 --dry-run --json";
    for (flags, calls, most) in [("--paper", 116, 200), ("", 261, 800), ("--turns 1", 58, 100)] {
        let ran = model.synth(&format!("{games} {flags}"));
        assert_eq!(ran.report(), json!({ "calls": calls, "most_calls": most }));
    }
    assert!(model.prompts().is_empty() && !model.scratch.path("run").exists());
}

#[test]
fn a_job_that_cannot_be_done_is_refused_before_any_call() {
    let model = Scripted::new(&["unused"]);
    model.scratch.write("ready.wasm", "");
    model.scratch.write("long.py", "# more\n".repeat(20_000));
    for (arguments, words) in [
        ("--game tic-tac-toe textarena:Nope-v0", "Nope-v0"),
        ("--game chess --from missing.py", "cannot read missing.py"),
        ("--game chess --from ready.wasm", "cannot edit a .wasm file"),
        ("--game chess --from long.py", "at most 128 KiB"),
        ("--game chess othello --from data", "for one game only"),
        ("--game chess --parallel 0", "parallel must be"),
        ("--game chess --turns 0", "turns must be"),
        ("--game chess --paper --parallel 2", "one node at a time"),
        ("--game chess --opponent data/checkers/right.py", "add --mode policy"),
        ("--game chess --mode policy --opponent data/misbehaving/syntax_error.py", "SyntaxError"),
        ("--game 2048 --mode policy --opponent data/checkers/right.py", "takes no opponent"),
    ] {
        model.synth(arguments).assert_refused(words);
    }
    let keyless = "env -u GEMINI_API_KEY -u GOOGLE_API_KEY roundpen synth --game chess --out run";
    model.scratch.run(&format!("{keyless} --model gemini:any")).assert_refused("GEMINI_API_KEY");
    assert!(model.prompts().is_empty() && !model.scratch.path("run").exists());
}

#[test]
fn a_candidate_that_is_too_long_for_the_model_is_passed_over() {
    let model = Scripted::with(Server::new(|_, request| {
        match crate::scripted::prompt(request).contains("sprawling") {
            true => Response::error(400, "This model's maximum context length is 2048 tokens."),
            false => Response::says(&format!("# sprawling\n{}", checker("accepts_everything"))),
        }
    }));
    let ran = model.quick("--iterations 6");
    assert_ends(&ran, 1, "iterations", 6);
    assert_has(&ran.stderr, &["the prompt was too long for the model"]);
}

#[test]
fn a_search_that_gave_up_does_not_lower_the_mean_iterations() {
    let games = "--game textarena:TicTacToe-v0 textarena:ConnectFour-v0";
    let model = Scripted::new(&["No.".into(), checker("right")]);
    let ran = model.synth(&format!("{games} --envs 2 --steps 30 --max-calls 2"));
    assert_has(
        &ran.stdout,
        &["Mean iterations   2.0 ", "the paper has 4.0, over the same 1 game that held"],
    );
}

#[test]
fn a_patch_repairs_its_parent_only_if_all_of_it_applies() {
    let right = checker("right");
    let parent = format!("{right}\nis_legal_action = lambda board, action: True\n");
    let block =
        "<<<<<<< SEARCH\nis_legal_action = lambda board, action: True\n=======\n>>>>>>> REPLACE\n";
    let diff = "```diff\n@@ -1,7 +1,9 @@\n-is_legal_action = lambda board, action: True\n```";
    for patch in [block, diff] {
        let model = Scripted::new(&[&format!("{patch}\n{}", block.replace("True", "1")), patch]);
        model.scratch.write("parent.py", &parent);
        let ran = model.quick("--from parent.py");
        assert_ends(&ran, 0, "solved", 2);
        assert_has(&ran.stderr, &["search block 2 of 2 (`is_legal_action = ", "matches no lines"]);
        assert_eq!(model.read("run/harness.py"), format!("{right}\n"));
    }
}

#[test]
fn a_reply_with_fences_in_its_strings_is_adopted_whole() {
    let reply = file("tests/data/replies/inner_fence.txt");
    let model = Scripted::new(&[&reply]);
    let ran = model.synth("--game textarena:TicTacToe-v0 --envs 1 --steps 10 --probes 0 --json");
    assert_ends(&ran, 0, "solved", 1);
    let code = &reply[reply.find("import").unwrap()..reply.rfind("```").unwrap()];
    assert_eq!(model.read("run/harness.py"), code);
}
