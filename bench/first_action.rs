//! Times a new sandbox up to its first action: first_action HARNESS BOARD REPEATS.
//! Prints the median in seconds. Tearing the instance down is timed too.

use std::time::Instant;

use roundpen_arena::{Executor, Limits, Player, Source, Worker};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let executor = Executor::new(Worker::this_program()?)?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, board, repeats] = &arguments[..] else {
        return Err("usage: first_action HARNESS BOARD REPEATS".into());
    };
    let source = Source::read(path)?;
    let mut times = Vec::new();
    for seed in 0..repeats.parse()? {
        let started = Instant::now();
        let mut player = Player::new(&executor.harness(&source)?, Limits::default());
        player.start(seed, 0)?;
        player.propose_action(board)?;
        drop(player);
        times.push(started.elapsed());
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_secs_f64());
    Ok(())
}
