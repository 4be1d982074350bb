//! Times `searching_othello.rs` with no sandbox, on the NUL-separated boards of standard input.
//! Prints the seconds, and then each action on a line.

pub mod searching_othello;

pub fn main() -> std::io::Result<()> {
    let boards = std::io::read_to_string(std::io::stdin())?;
    let started = std::time::Instant::now();
    let actions = Vec::from_iter(boards.split('\0').map(searching_othello::policy));
    println!("{}\n{}", started.elapsed().as_secs_f64(), actions.join("\n"));
    Ok(())
}
