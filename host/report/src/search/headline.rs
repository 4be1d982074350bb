//! How a search ended, in the sentences that stand at the top.

use roundpen_arena::{Mode, Report};
use roundpen_synth::{BaselineResult, Conclusion, SearchEnd};

use crate::page::{Page, Tone};
use crate::words::{UNSEEN_SEEDS, count, counted, held, reward};

/// `test` and `baselines` are the best node's, on unseen seeds.
pub(crate) fn conclude(
    page: &mut Page,
    conclusion: &Conclusion,
    test: &Report,
    baselines: &[BaselineResult],
) {
    let result = result(conclusion, test, baselines);
    page.conclude(tone(conclusion, test), format!("{result} {}.", end(conclusion, test)));
    page.explanation = meaning(test.mode).into();
}

/// A policy can hold and lose every game, so only a solved one is shown as a success.
pub(super) fn tone(conclusion: &Conclusion, test: &Report) -> Tone {
    match conclusion.held {
        true if test.mode == Mode::Policy && !conclusion.is_solved(test) => Tone::Plain,
        held => Tone::of(held),
    }
}

pub(super) fn meaning(mode: Mode) -> &'static str {
    match mode {
        Mode::Policy => {
            "Held means that a policy finishes episodes with no illegal move or error, \
            whether it wins or loses."
        }
        _ => {
            "Held means that a harness made no illegal move, wrong verdict or error on any seed tried."
        }
    }
}

/// A policy's reward comes first, and then whether it held.
pub(super) fn result(
    conclusion: &Conclusion,
    test: &Report,
    baselines: &[BaselineResult],
) -> String {
    let held = held(conclusion.held);
    let has_played = test.mode == Mode::Policy && test.finished_episodes > 0;
    let Some(mean) = test.reward().filter(|_| has_played) else {
        return format!("The harness {held} on {UNSEEN_SEEDS}.");
    };
    let ends = mean.interval.map(|ends| ends.map(reward));
    let ends = ends.map(|[low, high]| format!(" (95% interval {low} to {high})"));
    let total = |of: fn(&BaselineResult) -> u64| count(baselines.iter().map(of).sum::<u64>());
    let games = (!baselines.is_empty()).then(|| {
        let (wins, draws) = (total(|it| it.wins), total(|it| it.draws));
        format!("won {wins}, drew {draws} and lost {}, and ", total(|it| it.losses))
    });
    format!(
        "Mean reward {}{} on {UNSEEN_SEEDS}. The policy {}{held}.",
        reward(mean.value),
        ends.unwrap_or_default(),
        games.unwrap_or_default(),
    )
}

fn end(conclusion: &Conclusion, test: &Report) -> String {
    let iterations = counted(conclusion.iterations, "iteration");
    let after = |what: &str| format!("After {iterations}, {what}");
    match conclusion.stop {
        SearchEnd::Solved if conclusion.is_solved(test) => format!("Solved in {iterations}"),
        SearchEnd::Solved => after("it had a full score only on the search's own seeds"),
        SearchEnd::Ported => format!("Ported in {iterations}"),
        SearchEnd::GameBroken => after("the game broke too often to judge a harness"),
        SearchEnd::Inconclusive => after("the probes were inconclusive"),
        SearchEnd::NoProgress => after("the search stopped improving"),
        SearchEnd::Iterations => format!("The search used its {iterations}"),
        SearchEnd::Budget => after("the budget or the replay ran out"),
    }
}
