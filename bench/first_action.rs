//! Times a new sandbox up to its first action: first_action HARNESS BOARD REPEATS.
//! Prints two medians in seconds: for a source that has had a sandbox before, and for a new one.
//! Tearing the instance down is timed too.

use std::time::Instant;

use roundpen_arena::{Executor, Language, Limits, Player, Source, Worker};

type Failure = Box<dyn std::error::Error>;

fn main() -> Result<(), Failure> {
    let executor = Executor::new(Worker::this_program()?)?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, board, repeats] = &arguments[..] else {
        return Err("usage: first_action HARNESS BOARD REPEATS".into());
    };
    let text = std::fs::read_to_string(path)?;
    let median = |text_for: &dyn Fn(u64) -> String| -> Result<f64, Failure> {
        let mut times = Vec::new();
        for seed in 0..repeats.parse()? {
            let source = Source::new("harness.py", Language::Python, text_for(seed));
            let started = Instant::now();
            let mut player = Player::new(&executor.harness(&source)?, Limits::default());
            player.start(seed, 0)?;
            player.propose_action(board)?;
            drop(player);
            times.push(started.elapsed());
        }
        times.sort();
        Ok(times[times.len() / 2].as_secs_f64())
    };
    println!("{} {}", median(&|_| text.clone())?, median(&|seed| format!("{text}# {seed}"))?);
    Ok(())
}
