//! Finding the user's Rust takes two runs of rustc, a tenth of the time of a small compile.
//! So a process's first compile starts at once, with the Rust that was set up last.

use roundpen_sandbox::{Error, HostError};

use super::Sdk;

/// What `compile` gives with the SDK that `find` comes up with, whatever the guess.
pub fn compile<T>(
    guess: Option<Sdk>,
    find: impl FnOnce() -> Result<Sdk, HostError> + Send,
    compile: impl Fn(&Sdk) -> Result<T, Error>,
) -> Result<T, Error> {
    let Some(guess) = guess else { return compile(&find()?) };
    let (guessed, found) = std::thread::scope(|scope| {
        let finding = scope.spawn(find);
        (compile(&guess), finding.join().expect("it does not panic"))
    });
    match found? {
        found if found.libraries == guess.libraries => guessed,
        found => compile(&found),
    }
}
