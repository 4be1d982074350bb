//! Evaluates two harnesses from Rust: one that holds, and one that never returns.
//!
//!     cargo run --release --example evaluate

use roundpen_arena::{
    Executor, FailureKind, FaultKind, GameSpec, Language, Limits, Plan, Source, Worker,
};

const ENDLESS: &str = "
def propose_action(board):
    while True:
        pass

def is_legal_action(board, action):
    return True
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let executor = Executor::new(Worker::this_program()?)?;
    let game = executor.game(&GameSpec::new("othello"))?;
    let plan =
        Plan { limits: Limits { fuel: 500_000_000, ..Limits::default() }, ..Plan::default() };

    let endless = Source::new("endless.py", Language::Python, ENDLESS);
    let report = executor.evaluate(&endless, &game, &plan)?;
    assert_eq!(report.failures[0].kind, FailureKind::Fault(FaultKind::OutOfFuel));
    println!("{}", report.failures[0].message);

    let good = Source::new("othello.rs", Language::Rust, include_str!("harnesses/othello.rs"));
    let report = executor.evaluate(&good, &game, &plan)?;
    assert_eq!((report.legal_steps, report.failures.len()), (10_000, 0));
    println!("{} legal actions in {:.3} s", report.legal_steps, report.seconds);
    Ok(())
}
