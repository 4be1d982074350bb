//! Plays a policy's episodes in batches, each against its share of the opponents.

use roundpen_arena::{Episode, Game, Harness, HostError, Openings, Plan, Report, Series};

use crate::SeedResult;
use crate::league::{Lineup, Opponent, Role};
use crate::race::Runner;

/// A policy that has played one game in each seat in this many episodes is taken to know no other.
const REPEATS: u64 = 80;

pub(crate) struct PolicyRunner<'a> {
    harness: &'a Harness,
    game: &'a Game,
    /// Its seed is the first against each opponent. Its budget is that of its own episodes.
    plan: Plan,
    lineup: &'a Lineup,
    /// One for each of the lineup's opponents.
    series: Vec<Series>,
    /// The episodes against each, void ones too.
    played: Vec<u64>,
}

impl<'a> PolicyRunner<'a> {
    pub fn new(harness: &'a Harness, game: &'a Game, plan: Plan, lineup: &'a Lineup) -> Self {
        let series = vec![Series::default(); lineup.opponents.len()];
        Self { harness, game, plan, lineup, played: vec![0; series.len()], series }
    }

    /// The opponents whose episodes count, with those episodes.
    ///
    /// A champion that forfeits is left out. To score that as a win would reward crashing it, and
    /// to score it as a loss would punish the candidate that exposes it.
    pub fn opponents(&self) -> impl Iterator<Item = (&'a Opponent, &Series)> {
        self.lineup.opponents.iter().zip(&self.series).filter(|(it, series)| counts(it, series))
    }

    /// The report of its episodes against the opponents in these roles.
    pub fn report(&self, is_wanted: impl Fn(Role) -> bool) -> Report {
        let mut total = Series::default();
        let wanted = self.opponents().filter(|(opponent, _)| is_wanted(opponent.role));
        wanted.for_each(|(_, series)| total.add(series.clone()));
        total.into_report(&self.plan)
    }

    /// Plays on until it has played this many against the lineup's opponent with this index.
    pub fn play_against(&mut self, index: usize, episodes: u64) -> Result<(), HostError> {
        let (opponent, series) = (&self.lineup.opponents[index], &mut self.series[index]);
        let played = self.played[index];
        if episodes <= played || !counts(opponent, series) {
            return Ok(());
        }
        let (more, usual) = (episodes - played, self.plan.work());
        let share = |budget| u128::from(budget) * u128::from(more) / u128::from(usual);
        let has_openings = series.episodes().iter().any(|it| !it.opening.is_empty());
        let plan = Plan {
            opponent: opponent.player.clone(),
            seed: self.plan.seed + played,
            episodes: Some(more),
            budget: self.plan.budget.map(|it| share(it).try_into().unwrap_or(u64::MAX)),
            openings: match self.plan.openings {
                Openings::Auto if let Some(openings) = opponent.openings => openings,
                Openings::Auto if has_openings => Openings::Always,
                Openings::Auto if played > 0 => Openings::Never,
                openings => openings,
            },
            plain_round: self.plan.plain_round && played == 0 && opponent.role.is_fixed(),
            voids_forfeits: opponent.is_built_in,
            ..self.plan.clone()
        };
        let mut batch = Series::play(self.harness, self.game, &plan)?;
        if played == 0 && opponent.role.is_fixed() {
            batch.check_opponent(&plan)?;
        }
        batch.name_opponent(opponent.name.as_deref());
        series.add(batch);
        self.played[index] = episodes;
        Ok(())
    }

    /// Its episodes against the lineup's opponent with this index, if they count.
    pub fn episodes_against(&self, index: usize) -> &[Episode] {
        let series = &self.series[index];
        if counts(&self.lineup.opponents[index], series) { series.episodes() } else { &[] }
    }
}

fn counts(opponent: &Opponent, series: &Series) -> bool {
    opponent.role.is_fixed() || series.forfeits() == 0
}

impl Runner for PolicyRunner<'_> {
    fn play_to(&mut self, episodes: u64) -> Result<(), HostError> {
        let mut shares = self.lineup.shares_of(episodes).into_iter().enumerate();
        shares.try_for_each(|(index, share)| self.play_against(index, share))
    }

    fn results(&self) -> Vec<SeedResult> {
        self.opponents().flat_map(|(_, series)| series.episodes()).map(SeedResult::of).collect()
    }

    fn effort(&self) -> u64 {
        self.series.iter().map(Series::effort).fold(0, u64::saturating_add)
    }

    fn repeats_itself(&self) -> bool {
        let seats = u64::from(self.game.description().players);
        self.played.iter().sum::<u64>() >= REPEATS.max(2 * seats)
            && self.series.iter().all(|it| it.distinct() <= seats)
    }
}
