//! How a search ended, in words.

use roundpen_arena::Report;
use roundpen_synth::{Conclusion, Stop};

use crate::page::{Page, Tone};
use crate::words::counted;

pub(crate) fn held(held: bool) -> &'static str {
    if held { "held" } else { "fell short" }
}

/// Gives the page its verdict. `test` is the best node's, on unseen seeds.
pub(crate) fn conclude(page: &mut Page, conclusion: &Conclusion, test: &Report) {
    let iterations = counted(conclusion.iterations, "iteration");
    let after = |what: &str| format!("After {iterations}, {what}");
    let end = match conclusion.stop {
        Stop::Solved if conclusion.is_solved(test) => format!("Solved in {iterations}"),
        Stop::Solved => after("it had a full score only on the search's own seeds"),
        Stop::GameBroken => after("the game broke too often to judge a harness"),
        Stop::Inconclusive => after("the probes were inconclusive"),
        Stop::NoProgress => after("the search stopped improving"),
        Stop::Iterations => format!("The search used its {iterations}"),
        Stop::Budget => after("the budget or the replay ran out"),
    };
    let verdict = format!("The harness {} on unseen seeds. {end}.", held(conclusion.held));
    page.conclude(Tone::of(conclusion.held), verdict);
}
