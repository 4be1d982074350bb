//! How many calls matches would take, without making one.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use roundpen_arena::{Error, GameSpec, MatchEnd, Outcome, PlayerFactory, Referee, Series, Table};
use serde::Serialize;

use crate::RunError;
use crate::{Matchup, PlayContext, PlayerSpec, Tournament};

const TRIAL_MATCHES: u64 = 5;

/// The calls for one game.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecast {
    /// The game's name.
    pub game: String,
    /// Its matches in all.
    pub matches: u32,
    /// One for each of a model's moves, in matches as long as some trial ones. None if there is
    /// neither a harness nor a list of the game's to play those with.
    pub estimated_calls: Option<u64>,
    /// If each match reaches the step limit, and each move takes all its retries.
    pub most_calls: u64,
}

/// Checks all that [`Tournament::open`] does except the models, and makes a forecast for each game.
pub fn forecast(
    context: &PlayContext<'_>,
    games: &[GameSpec],
    players: &[PlayerSpec],
    series: Series,
) -> Result<Vec<Forecast>, RunError> {
    context.settings.check_shared_by(players.iter().filter_map(PlayerSpec::model))?;
    let no_models = vec![None; players.len()];
    let tournament = Tournament::with_models(&no_models, context, games, players, series)?;
    let models = players.iter().filter_map(PlayerSpec::model).count() as u64;
    let forecast = |contest: &Matchup| {
        let seats = u64::from(contest.game.description().players);
        let matches = u64::from(contest.schedule.matches_each());
        let moves = if models == 0 { Some(0.0) } else { contest.mean_moves(series.seed)? };
        // One seat may get nearly all the turns.
        let with_a_model = matches * if seats == 1 { models } else { models.min(1) };
        let most_moves = contest.schedule.steps.saturating_mul(with_a_model);
        Ok(Forecast {
            game: contest.game.name().into(),
            matches: contest.schedule.total,
            estimated_calls: moves.map(|it| (it * (matches * models) as f64) as u64 / seats),
            most_calls: most_moves.saturating_mul(u64::from(context.retries) + 1),
        })
    };
    tournament.contests.iter().map(forecast).collect()
}

impl Matchup {
    fn mean_moves(&self, first_seed: u64) -> Result<Option<f64>, RunError> {
        let mut lengths = Vec::new();
        for seed in (0..TRIAL_MATCHES).map(|trial| first_seed.wrapping_add(trial)) {
            let by_harness = self.moves_by_harness(seed).transpose();
            match by_harness.or_else(|| self.moves_by_list(seed).transpose()) {
                Some(Ok(moves)) => lengths.push(moves as f64),
                Some(Err(Error::Host(error))) => return Err(error.into()),
                Some(Err(Error::Guest(_))) | None => {}
            }
        }
        Ok((!lengths.is_empty()).then(|| lengths.iter().sum::<f64>() / lengths.len() as f64))
    }

    fn moves_by_harness(&self, seed: u64) -> Result<Option<u64>, Error> {
        let Some(code) = self.entrants.iter().find_map(|it| it.code.as_ref()) else {
            return Ok(None);
        };
        let mut seats: Vec<_> =
            (0..self.game.description().players).map(|_| code.mover()).collect();
        let mut movers: Vec<_> = seats.iter_mut().map(|mover| &mut **mover as _).collect();
        let played =
            Referee::new(&self.game, self.schedule.steps, false).play(seed, false, &mut movers)?;
        let whole = matches!(played.ending, MatchEnd::Finished | MatchEnd::Capped);
        Ok(whole.then(|| played.turns.iter().sum()))
    }

    fn moves_by_list(&self, seed: u64) -> Result<Option<u64>, Error> {
        let (mut table, mut dice) =
            (Table::new(&self.game), Xoshiro256PlusPlus::seed_from_u64(seed));
        table.reset(seed)?;
        for moves in 1..self.schedule.steps {
            let listed = table.legal_actions()?.unwrap_or_default();
            let Some(action) = listed.choose(&mut dice) else { return Ok(None) };
            if !matches!(table.step(action)?, Outcome::Next(_)) {
                return Ok(Some(moves));
            }
        }
        Ok(Some(self.schedule.steps))
    }
}
