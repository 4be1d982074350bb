//! A newcomer's usual mistakes. Each gets a message that says what to do next.

use crate::scripted::{assert_has, file};
use crate::support::*;

fn scratch() -> Scratch {
    let harness = file("examples/harnesses/tic_tac_toe.py");
    let scratch = Scratch::with("mine.py", &harness);
    scratch.write("mine.txt", &harness);
    scratch.write("misnamed.py", harness.replace("propose_action", "propose_move"));
    scratch
}

#[test]
fn a_command_that_cannot_be_done_says_what_to_do() {
    let scratch = scratch();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let serve = format!("serve mine.py --port {}", taken.local_addr().unwrap().port());
    for (arguments, advice) in [
        ("evl", "'eval'"),
        ("eval mine.py --gam othello", "a similar argument exists: '--game'"),
        ("eval mine.py --game tictactoe", "Did you mean tic-tac-toe?"),
        ("eval mine.py --game Othello-v0", "Did you mean textarena:Othello-v0?"),
        ("eval mien.py --game othello", "Check the path's spelling"),
        ("eval mine.txt --game othello", "not a .py, .rs or .wasm file"),
        ("play --game othello --player mine.py", "one --player for each seat"),
        ("new harness mine.py", "Choose another name"),
        ("synth --game othello --model gemini-3.8-flash --out run", "gemini:NAME"),
        ("synth --game othello --model gemini:any --out run", "set GEMINI_API_KEY"),
        ("synth --game otello --model cmd:true --out run --dry-run", "Did you mean othello?"),
        ("synth --game textarena:Otello-v0 --model cmd:true --out run --dry-run", "Othello-v0"),
        ("agent --tasks examples/tasks --task fix --nop", "the name of its folder"),
        ("build mine.py -o mine", "must end in .wasm"),
        ("serve mine.py --host localhost", "127.0.0.1"),
        (&serve, "choose another --port"),
    ] {
        let line = format!("unset GEMINI_API_KEY GOOGLE_API_KEY; roundpen {arguments}");
        scratch.run(&line).assert_refused(advice);
    }
    let no_python = format!("PATH= ROUNDPEN_CACHE=cache '{ROUNDPEN}' inspect mine.py");
    scratch.run(&no_python).assert_refused("`roundpen doctor`");
}

#[test]
fn a_misnamed_function_is_named_wherever_it_is_missed() {
    let (scratch, wanted) = (scratch(), ["propose_action"]);
    assert_has(&scratch.run("roundpen eval misnamed.py --game tic-tac-toe").stdout, &wanted);
    assert_has(&scratch.run("roundpen build misnamed.py -o it.wasm").stderr, &wanted);
    let synth = "roundpen synth --game tic-tac-toe --out run --iterations 1";
    assert_has(&scratch.run(&format!("{synth} --model 'cmd:cat misnamed.py'")).stderr, &wanted);
}

#[test]
fn a_run_serves_as_a_harness_and_is_not_reused_with_other_settings() {
    let scratch = scratch();
    let synth = "roundpen synth --game tic-tac-toe --model 'cmd:cat mine.py' --out run --steps 50";
    assert_eq!(scratch.run(synth).status, 0);
    assert_clean(&scratch.eval("run --game tic-tac-toe --steps 50"));
    scratch.run(&format!("{synth} --mode filter")).assert_refused("Use another --out");
}
