//! Picks the episode that a node's refiner is shown.

use roundpen_arena::{
    End, Episode, Error, Game, HostError, Mode, Plan, Report, Table, random_rollout,
};

use super::SampleEpisode;

/// A shorter episode shows too little of the game.
const SHORTEST_TOUR: usize = 4;

pub(super) struct Guide<'a> {
    game: &'a Game,
    plan: &'a Plan,
    /// Made when it is first needed, which for a variant that its sibling solves is never.
    random: Option<Option<SampleEpisode>>,
}

impl<'a> Guide<'a> {
    pub fn new(game: &'a Game, plan: &'a Plan) -> Self {
        Self { game, plan, random: None }
    }

    /// A policy learns most from its worst episode, and other harnesses from their longest.
    pub fn tour(&mut self, report: &Report) -> Result<Option<SampleEpisode>, HostError> {
        let episodes = report.episode_details.iter().flatten().filter(|it| it.trail.is_some());
        let is_scored = |it: &&Episode| report.mode == Mode::Policy && it.ending != End::Failed;
        let worst =
            episodes.clone().filter(is_scored).min_by(|a, b| reward(a).total_cmp(&reward(b)));
        let Some(Episode { seed, seat, trail: Some(trail), .. }) =
            worst.or_else(|| episodes.max_by_key(|it| it.steps))
        else {
            return Ok(self.random()?.cloned());
        };
        if worst.is_none()
            && trail.len() < SHORTEST_TOUR
            && let Some(random) = self.random()?.filter(|random| random.length >= trail.len())
        {
            return Ok(Some(random.clone()));
        }
        unless_faulty(SampleEpisode::along(&mut Table::new(self.game), *seed, trail, *seat))
    }

    pub fn random_play_ends(&mut self) -> Result<bool, HostError> {
        Ok(self.random()?.is_some_and(|tour| tour.end.is_some()))
    }

    fn random(&mut self) -> Result<Option<&SampleEpisode>, HostError> {
        if self.random.is_none() {
            let walk = random_rollout(self.game, self.plan.seed, self.plan.steps)?;
            let tour = SampleEpisode::of_walk(&mut Table::new(self.game), self.plan.seed, &walk);
            self.random = Some(unless_faulty(tour)?);
        }
        Ok(self.random.iter().flatten().next())
    }
}

/// The harness's reward, and less than any for an episode that did not finish.
fn reward(episode: &Episode) -> f64 {
    episode.reward().filter(|_| episode.ending == End::Finished).unwrap_or(f64::NEG_INFINITY)
}

/// A game that breaks on a tour is reported by the evaluations.
fn unless_faulty(tour: Result<SampleEpisode, Error>) -> Result<Option<SampleEpisode>, HostError> {
    match tour {
        Ok(tour) => Ok(Some(tour)),
        Err(Error::Guest(_)) => Ok(None),
        Err(Error::Host(error)) => Err(error),
    }
}
