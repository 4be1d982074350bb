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

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn sdk(libraries: &str) -> Sdk {
        let (sysroot, externs, readable) = Default::default();
        Sdk { libraries: libraries.into(), sysroot, externs, readable }
    }

    #[test]
    fn only_a_wrong_guess_costs_a_second_compile() {
        for (guess, wanted) in [(None, 1), (Some("found"), 1), (Some("older"), 2)] {
            let compiles = Cell::new(0);
            let libraries = |sdk: &Sdk| {
                compiles.set(compiles.get() + 1);
                Ok(sdk.libraries.clone())
            };
            let used = compile(guess.map(sdk), || Ok(sdk("found")), libraries).unwrap();
            assert_eq!((used.to_str(), compiles.get()), (Some("found"), wanted));
        }
    }
}
