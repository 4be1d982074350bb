//! Keeps the best policy of a search, and races each candidate against it.

use roundpen_arena::{Blame, FUEL_PER_SECOND, Game, Harness, HostError, Openings, Plan, Report};

use crate::difference::Flaw;
use crate::league::{League, Lineup, Role, margin};
use crate::race::{Decision, Race, Runner, can_play, has_failed};
use crate::runner::PolicyRunner;
use crate::seeds::Seeds;
use crate::{BaselineResult, Challenge, Difference, SearchConfig, SeedResult, Verdict};

/// A race's first batch, which is played whatever it costs. Each further batch doubles the total.
const FEWEST_EPISODES: u64 = 20;
const MOST_EPISODES: u64 = 1280;
const MOST_AGAINST_A_CHAMPION: u64 = 320;
/// The most that chance may explain of a loss to a champion that keeps a policy from being the best.
const LOSS_TO_A_CHAMPION: f64 = 0.1;
/// The default fuel of a race. A league's opponents think too, and a win says less than a reward.
const FUEL: u64 = 10 * FUEL_PER_SECOND;
const FUEL_IN_A_LEAGUE: u64 = 60 * FUEL_PER_SECOND;

pub(crate) struct Selection<'a> {
    config: &'a SearchConfig,
    game: &'a Game,
    seeds: Seeds<'a>,
    league: League,
    best: Option<Best>,
}

struct Best {
    number: u32,
    /// None if it does not compile.
    harness: Option<Harness>,
    results: Vec<SeedResult>,
    rating: f64,
    is_flawless: bool,
}

/// What a candidate's episodes showed.
pub(crate) struct Raced {
    pub report: Report,
    /// The report on fresh seeds, if they confirmed a full score or showed a new failure.
    pub unseen: Option<Report>,
    /// The score against the opponents that stay the same through the search.
    pub score: f64,
    pub results: Vec<SeedResult>,
    pub challenge: Challenge,
}

impl<'a> Selection<'a> {
    pub fn new(config: &'a SearchConfig, game: &'a Game, seeds: Seeds<'a>, league: League) -> Self {
        Self { config, game, seeds, league, best: None }
    }

    pub fn league(&self) -> &League {
        &self.league
    }

    /// Makes a node the best, and a champion of the league.
    pub fn promote(
        &mut self,
        number: u32,
        harness: Option<Harness>,
        results: &[SeedResult],
        rating: f64,
        is_flawless: bool,
    ) {
        if let Some(harness) = harness.as_ref().filter(|_| can_play(results)) {
            self.league.add_champion(number, harness, &self.config.plan);
        }
        let is_flawless = is_flawless && !has_failed(results);
        self.best = Some(Best { number, harness, results: results.to_vec(), rating, is_flawless });
    }

    /// The challenge of a candidate that does not compile.
    pub fn forfeit(&self) -> Challenge {
        self.record(Decision { verdict: Verdict::Worse, own: None, fresh: None })
    }

    /// `repeats` is whether the candidate fails a step that an earlier one failed.
    pub fn race(
        &self,
        number: u32,
        harness: &Harness,
        plan: &Plan,
        repeats: bool,
    ) -> Result<Raced, HostError> {
        let lineup = self.league.lineup();
        let race = self.race_of(&lineup, self.fuel());
        let best_results = self.best.as_ref().map_or(&[][..], |best| &best.results);
        let mut own = PolicyRunner::new(harness, self.game, plan.clone(), &lineup);
        race.run(&mut own, best_results)?;
        let (report, mut results) = (own.report(|_| true), own.results());
        let score = own.report(Role::is_fixed).score.unwrap_or_default();

        let mut unseen = None;
        if score == 1.0 && !repeats && !self.league.is_open() {
            let plan = Plan { seed: self.seeds.confirmation(number), ..plan.clone() };
            let mut confirmation = PolicyRunner::new(harness, self.game, plan, &lineup);
            race.confirm([&results, best_results], &mut confirmation)?;
            unseen = Some(confirmation.report(|_| true));
        }
        let is_flawless = !repeats && [&report].into_iter().chain(&unseen).all(is_clean);
        let decision = if unseen.as_ref().is_some_and(|it| it.score == Some(1.0)) {
            let own = race.difference(&results, best_results);
            Decision { verdict: Verdict::FullScore, own, fresh: None }
        } else {
            // Both sides begin as the candidate's own episodes did, whichever of them repeats itself.
            let openings = match plan.openings {
                Openings::Auto if self.league.is_open() => Openings::Auto,
                Openings::Auto if report.varied_openings => Openings::Always,
                Openings::Auto => Openings::Never,
                openings => openings,
            };
            let seed = self.seeds.challenge(number);
            let plan = Plan { seed, openings, plain_round: false, ..plan.clone() };
            let (decision, fresh) =
                self.challenge(harness, &results, is_flawless, plan, &lineup)?;
            unseen = unseen.or(fresh.filter(|it| is_flawless && it.blames(Blame::Harness)));
            decision
        };
        if decision.verdict.replaces_the_best() {
            results.extend(self.against_itself(number, harness, plan)?);
        }
        Ok(Raced { report, unseen, score, results, challenge: self.record(decision) })
    }

    /// Plays the opponents that stay the same, on the seeds of `plan` and within `fuel`.
    pub fn test(
        &self,
        harness: &Harness,
        plan: &Plan,
        fuel: u64,
    ) -> Result<(Report, Vec<BaselineResult>), HostError> {
        let lineup = self.league.test_lineup();
        let mut runner = PolicyRunner::new(harness, self.game, plan.clone(), &lineup);
        self.race_of(&lineup, self.fuel().min(fuel)).run(&mut runner, &[])?;
        let baselines = runner.opponents().filter(|(it, _)| it.role == Role::Baseline);
        let baselines =
            baselines.filter_map(|(it, series)| BaselineResult::of(it.name.as_ref()?, series));
        Ok((runner.report(|_| true), baselines.collect()))
    }

    pub fn difference(&self, first: &[SeedResult], second: &[SeedResult]) -> Option<Difference> {
        self.race_of(&self.league.lineup(), 0).difference(first, second)
    }

    /// Also returns the candidate's report on the fresh seeds of `plan`, if it came to them.
    fn challenge(
        &self,
        harness: &Harness,
        results: &[SeedResult],
        is_flawless: bool,
        plan: Plan,
        lineup: &Lineup,
    ) -> Result<(Decision, Option<Report>), HostError> {
        let Some(best @ Best { harness: Some(rival), .. }) = &self.best else {
            let verdict = if can_play(results) { Verdict::First } else { Verdict::Worse };
            return Ok((Decision { verdict, own: None, fresh: None }, None));
        };
        let mut race = self.race_of(lineup, self.fuel());
        // However few `--episodes` are asked for, it takes this many to show a gain.
        race.fewest = race.fewest.max(lineup.round(FEWEST_EPISODES));
        let mut fresh =
            [harness, rival].map(|it| PolicyRunner::new(it, self.game, plan.clone(), lineup));
        let mends = is_flawless && !best.is_flawless;
        let mut decision = race.challenge([results, &best.results], &mut fresh, mends)?;
        // A league's baselines play from the game's own start already.
        let has_unasked_openings =
            plan.openings == Openings::Always && self.config.plan.openings == Openings::Auto;
        if has_unasked_openings && !self.league.is_open() && lineup.computes() {
            let plan = Plan { openings: Openings::Never, ..plan };
            let mut start =
                [harness, rival].map(|it| PolicyRunner::new(it, self.game, plan.clone(), lineup));
            race.challenge_from_start(&mut decision, &mut start)?;
        }
        let [mut fresh, rivals_fresh] = fresh;
        if decision.verdict.replaces_the_best() && decision.verdict != Verdict::First {
            let champion = champion_that_beats(&mut fresh, lineup, race.fuel)?;
            // A side that is not flawless may have failed outside these episodes.
            let flaw = |own: &[SeedResult], fresh: &PolicyRunner<'_>, is_flawless: bool| {
                let known = (!is_flawless && !race.range[0].is_finite()).then_some(Flaw::Failure);
                Flaw::of(own, race.range).max(Flaw::of(&fresh.results(), race.range)).max(known)
            };
            if let Some(champion) = champion {
                decision.verdict = Verdict::LosesTo(champion);
            } else if flaw(results, &fresh, is_flawless)
                > flaw(&best.results, &rivals_fresh, best.is_flawless)
            {
                decision.verdict = Verdict::Fails;
            }
        }
        let report = decision.fresh.map(|_| fresh.report(|_| true));
        Ok((decision, report))
    }

    /// A new champion's episodes against itself, which later candidates' against it are paired with.
    fn against_itself(
        &self,
        number: u32,
        harness: &Harness,
        plan: &Plan,
    ) -> Result<Vec<SeedResult>, HostError> {
        let mut league = self.league.clone();
        if !league.add_champion(number, harness, &self.config.plan) {
            return Ok(Vec::new());
        }
        let lineup = league.lineup();
        let (last, race) = (lineup.opponents.len() - 1, self.race_of(&lineup, self.fuel()));
        let [fewest, most] = [race.fewest, race.most].map(|it| lineup.shares_of(it)[last].max(1));
        // Weak opponents are cheap, so its own race says little of what these episodes cost.
        let alone = Lineup { opponents: lineup.opponents[last..].into(), ..lineup };
        let race = Race { fewest, most, fuel: race.fuel / 2, ..race };
        let mut runner = PolicyRunner::new(harness, self.game, plan.clone(), &alone);
        race.run(&mut runner, &[])?;
        Ok(runner.results())
    }

    fn record(&self, Decision { verdict, own, fresh }: Decision) -> Challenge {
        let gain = fresh.or(own).map_or(0.0, |it| it.mean);
        let rating = self.best.as_ref().map_or(0.0, |best| best.rating + gain);
        Challenge { best: self.best.as_ref().map(|it| it.number), verdict, own, fresh, rating }
    }

    fn race_of(&self, lineup: &Lineup, fuel: u64) -> Race {
        let fewest = match self.config.fixes_episodes {
            true => self.config.plan.work(),
            false => lineup.round(FEWEST_EPISODES),
        };
        // Fuel does not measure what a model or a caller's function costs.
        let grows = !self.config.fixes_episodes && lineup.computes();
        let (most, game) = (if grows { MOST_EPISODES } else { fewest }, self.game.description());
        // Two episodes share an opening, whose luck cancels between the seats. With more seats,
        // a round would hold too few such samples.
        let group = if game.players == 2 { 2 } else { 1 };
        Race { fewest, most, fuel, range: [game.min_reward, game.max_reward], group }
    }

    pub fn fuel(&self) -> u64 {
        let usual = if self.league.is_open() { FUEL_IN_A_LEAGUE } else { FUEL };
        self.config.race.unwrap_or(usual.min(self.config.budget()))
    }
}

/// A champion to which a policy loses. Without this check, policies that beat each other in a
/// circle could take turns as the best.
fn champion_that_beats(
    policy: &mut PolicyRunner<'_>,
    lineup: &Lineup,
    fuel: u64,
) -> Result<Option<u32>, HostError> {
    let limit = policy.effort().saturating_add(fuel);
    for (index, opponent) in lineup.opponents.iter().enumerate() {
        let Role::Champion(number) = opponent.role else { continue };
        let (mut episodes, mut lead) = (FEWEST_EPISODES.next_multiple_of(lineup.seats), None);
        while episodes <= MOST_AGAINST_A_CHAMPION {
            policy.play_against(index, episodes)?;
            let margins = policy.episodes_against(index).iter().filter_map(margin);
            lead = Difference::of(&Vec::from_iter(margins));
            let is_decided = |it: Difference| it.mean >= it.error || it.is_clear_loss();
            if lead.is_none_or(is_decided) || policy.effort() >= limit {
                break;
            }
            episodes *= 2;
        }
        if lead.is_some_and(|it| it.chance() > 1.0 - LOSS_TO_A_CHAMPION) {
            return Ok(Some(number));
        }
    }
    Ok(None)
}

/// Whether nobody failed.
pub(crate) fn is_clean(report: &Report) -> bool {
    report.failures.is_empty() && report.forfeited_episodes == 0
}
