//! Decides how many episodes a policy plays, and whether it is better than the best or only lucky.
//!
//! Episodes come in batches, each of which doubles their number. All decisions rest on rewards and
//! fuel, and so are the same on any machine.

use roundpen_arena::HostError;

use crate::difference::Flaw;
use crate::{Difference, SeedResult, Verdict};

#[cfg(test)]
mod simulation;

/// The most that chance may explain of a gain on fresh seeds, once they are all played.
const SIGNIFICANCE: f64 = 0.02;
/// The same before then. There are at most three such looks, so they add little to the risk.
const EARLY_SIGNIFICANCE: f64 = 0.002;
/// The same for a gain from the game's own start, which is a second chance to be lucky.
const START_SIGNIFICANCE: f64 = 0.005;
/// A gain that chance explains this easily is not worth more than a race's fuel.
const UNPROMISING: f64 = 0.3;
/// How many times a race's fuel the two sides may burn on fresh seeds, while it is undecided.
const FRESH_FUEL: u64 = 4;
/// A flaw that is expected this many times shows 19 times in 20.
const FLAWS_EXPECTED: usize = 3;

/// One policy's episodes on a sequence of seeds.
pub(crate) trait Runner {
    /// Plays on until it has played this many.
    fn play_to(&mut self, episodes: u64) -> Result<(), HostError>;

    fn results(&self) -> Vec<SeedResult>;

    /// What its episodes have cost, in fuel.
    fn effort(&self) -> u64;

    /// Whether more episodes would only repeat these.
    fn repeats_itself(&self) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Race {
    /// The first batch, which is played whatever it costs.
    pub fewest: u64,
    pub most: u64,
    pub fuel: u64,
    /// The rewards that the game declares.
    pub range: [f64; 2],
    /// The episodes that make one sample.
    pub group: u64,
}

/// What [`Race::challenge`] found.
pub(crate) struct Decision {
    pub verdict: Verdict,
    pub own: Option<Difference>,
    pub fresh: Option<Difference>,
}

impl Race {
    /// Plays as many episodes as the fuel allows, or until they are clearly worse than `best`.
    pub fn run(&self, runner: &mut impl Runner, best: &[SeedResult]) -> Result<(), HostError> {
        let mut next = Some(self.fewest);
        while let Some(episodes) = next {
            runner.play_to(episodes)?;
            let results = runner.results();
            let is_decided = !can_play(&results)
                || runner.repeats_itself()
                || self.difference(&results, best).is_some_and(|it| it.is_clear_loss());
            next = self.after(episodes, runner.effort(), self.fuel).filter(|_| !is_decided);
        }
        Ok(())
    }

    /// Plays fresh seeds for a candidate that earned the highest reward in all of its own.
    /// `own` is as in [`Self::challenge`].
    pub fn confirm(
        &self,
        own: [&[SeedResult]; 2],
        fresh: &mut impl Runner,
    ) -> Result<(), HostError> {
        self.long_enough(own, |it| it.reward != Some(self.range[1])).run(fresh, &[])
    }

    /// Whether a candidate replaces the best. `own` has the results of both on the search's own
    /// seeds, and `fresh` has both on seeds that nobody has played, each with the candidate first.
    ///
    /// The model has seen the search's own seeds, so those only decide who gets to the fresh ones.
    /// A candidate that `mends` a failure of the best need not earn more, only no less.
    pub fn challenge<R: Runner>(
        &self,
        [candidate, best]: [&[SeedResult]; 2],
        fresh: &mut [R; 2],
        mends: bool,
    ) -> Result<Decision, HostError> {
        let own = self.difference(candidate, best);
        let decided = |verdict, fresh| Ok(Decision { verdict, own, fresh });
        let flaw = |results: &[SeedResult]| Flaw::of(results, self.range);
        // With no lowest reward, no gain of the best's makes up for its failure.
        let outranks = mends && flaw(candidate).is_none() && flaw(best) == Some(Flaw::Failure);
        if !can_play(candidate) || !outranks && own.is_some_and(|it| it.is_clear_loss()) {
            return decided(Verdict::Worse, None);
        } else if !can_play(best) {
            return decided(Verdict::First, None);
        } else if flaw(candidate) > flaw(best) {
            return decided(Verdict::Fails, None);
        } else if !mends && own.is_some_and(|it| it.mean <= 0.0) {
            return decided(Verdict::NoBetter, None);
        }
        let race = if mends { self.long_enough([candidate, best], |it| it.failed) } else { *self };
        let found = race.compare(fresh)?;
        let is_flawless = || !has_failed(&fresh[0].results());
        let verdict = match found {
            Some(it) if it.chance() <= SIGNIFICANCE => Verdict::Better,
            Some(it) if mends && (outranks || it.mean + it.error >= 0.0) && is_flawless() => {
                Verdict::Mends
            }
            _ => Verdict::Unconfirmed,
        };
        decided(verdict, found)
    }

    /// Gives a candidate that lost nothing after random openings a second comparison, since those
    /// hide a gain in the first moves. `start` has both sides as in `fresh`, with no openings.
    pub fn challenge_from_start<R: Runner>(
        &self,
        decision: &mut Decision,
        start: &mut [R; 2],
    ) -> Result<(), HostError> {
        if decision.verdict == Verdict::Unconfirmed
            && decision.fresh.is_some_and(|it| it.mean >= 0.0)
            && let Some(gain) = self.compare(start)?
            && gain.chance() <= START_SIGNIFICANCE
            && !has_failed(&start[0].results())
        {
            (decision.verdict, decision.fresh) = (Verdict::OpensBetter, Some(gain));
        }
        Ok(())
    }

    pub fn difference(&self, first: &[SeedResult], second: &[SeedResult]) -> Option<Difference> {
        Difference::between(first, second, self.range, self.group)
    }

    /// This race, with a first batch in which a candidate would show a flaw as common as the best's.
    fn long_enough(
        &self,
        [candidate, best]: [&[SeedResult]; 2],
        is_flawed: impl Fn(&SeedResult) -> bool,
    ) -> Self {
        let between_flaws = best.len() / best.iter().filter(|it| is_flawed(it)).count().max(1);
        // The candidate's own episodes are what the fuel pays for.
        let wanted = (FLAWS_EXPECTED * between_flaws.min(candidate.len())) as u64;
        let fewest = wanted.next_multiple_of(self.fewest).min(self.most).max(self.fewest);
        Self { fewest, ..*self }
    }

    fn compare<R: Runner>(&self, sides: &mut [R; 2]) -> Result<Option<Difference>, HostError> {
        let (mut next, mut found) = (Some(self.fewest), None);
        while let Some(episodes) = next {
            sides.iter_mut().try_for_each(|side| side.play_to(episodes))?;
            found = self.difference(&sides[0].results(), &sides[1].results());
            let spent = sides[0].effort().saturating_add(sides[1].effort());
            // No gain is accepted while episodes are cheap, since a rare disaster may be yet to come.
            let is_decided = |it: Difference| {
                let is_open = EARLY_SIGNIFICANCE < it.chance() && it.chance() < UNPROMISING;
                it.is_clear_loss() || spent >= self.fuel && !is_open
            };
            let goes_on = !found.is_none_or(is_decided) && !sides.iter().all(R::repeats_itself);
            next = self
                .after(episodes, spent, self.fuel.saturating_mul(FRESH_FUEL))
                .filter(|_| goes_on);
        }
        Ok(found)
    }

    /// The number of episodes after the next batch, if `fuel` pays for one.
    fn after(&self, played: u64, spent: u64, fuel: u64) -> Option<u64> {
        let affordable = u128::from(played) * u128::from(fuel) / u128::from(spent.max(1));
        let next = affordable.min(played.saturating_mul(2).min(self.most).into()) as u64;
        // A batch that the fuel cut short is the last, so all policies begin theirs at the same seeds.
        let was_whole = (played / self.fewest).is_power_of_two();
        Some(next - next % self.fewest).filter(|&next| was_whole && next > played)
    }
}

pub(crate) fn has_failed(results: &[SeedResult]) -> bool {
    results.iter().any(|it| it.failed)
}

pub(crate) fn can_play(results: &[SeedResult]) -> bool {
    results.iter().any(|it| !it.failed)
}
