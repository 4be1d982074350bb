//! How many calls matches would take, without making one.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use roundpen_arena::{
    Choice, Error, Fault, FaultKind, GameSpec, HostError, MatchEnd, MatchPlan, Referee, Table,
    Termination, Turn, catch_fault, play_episode,
};
use serde::Serialize;

use crate::{Matchup, PlayContext, PlayerSpec, RunError, Tournament};

/// The trial matches whose length `--dry-run` estimates the calls from.
const SAMPLE_MATCHES: u64 = 5;

/// The calls for one game.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecast {
    /// The game's name.
    pub game: String,
    /// Its matches in all.
    pub matches: u32,
    /// One for each of a model's moves, in matches as long as a few sample ones. None if there is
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
    plan: MatchPlan,
) -> Result<Vec<Forecast>, RunError> {
    context.settings.check_shared_by(players.iter().filter_map(PlayerSpec::model))?;
    let no_models = vec![None; players.len()];
    let tournament = Tournament::with_models(&no_models, context, games, players, plan)?;
    let models = players.iter().filter_map(PlayerSpec::model).count() as u64;
    let forecast = |matchup: &Matchup| {
        let seats = u64::from(matchup.game.description().players);
        let matches = u64::from(matchup.schedule.matches_each());
        let moves = if models == 0 { Some(0.0) } else { matchup.mean_moves(plan.seed)? };
        // One seat may get nearly all the turns.
        let with_a_model = (matches * models).min(matchup.schedule.total.into());
        let most_moves = matchup.schedule.steps.saturating_mul(with_a_model);
        Ok(Forecast {
            game: matchup.game.name().into(),
            matches: matchup.schedule.total,
            estimated_calls: moves.map(|it| (it * (matches * models) as f64) as u64 / seats),
            most_calls: most_moves.saturating_mul(u64::from(context.retries) + 1),
        })
    };
    tournament.matchups.iter().map(forecast).collect()
}

impl Matchup {
    fn mean_moves(&self, first_seed: u64) -> Result<Option<f64>, RunError> {
        let mut lengths = Vec::new();
        for seed in (0..SAMPLE_MATCHES).map(|index| first_seed.wrapping_add(index)) {
            lengths.extend(match self.moves_by_harness(seed)? {
                Some(moves) => Some(moves),
                None => catch_fault(self.moves_by_list(seed))?.ok(),
            });
        }
        Ok((!lengths.is_empty()).then(|| lengths.iter().sum::<u64>() as f64 / lengths.len() as f64))
    }

    fn moves_by_harness(&self, seed: u64) -> Result<Option<u64>, HostError> {
        let Some(code) = self.players.iter().find_map(|it| it.code.as_ref()) else {
            return Ok(None);
        };
        let seats = (0..self.game.description().players).map(|_| code);
        let played =
            Referee::new(&self.game, seats, self.schedule.steps, false).play(seed, false)?;
        let whole = matches!(played.ending, MatchEnd::Finished | MatchEnd::Capped);
        Ok(whole.then(|| played.turns.iter().sum()))
    }

    /// The length of a match of random moves. A game that lists none gives a fault.
    fn moves_by_list(&self, seed: u64) -> Result<u64, Error> {
        let (mut table, mut rng) =
            (Table::new(&self.game), Xoshiro256PlusPlus::seed_from_u64(seed));
        let act = |table: &mut Table, _, _: &Turn| -> Result<_, Error> {
            let action = table.legal_actions()?.unwrap_or_default().choose(&mut rng).cloned();
            let unlisted = || Fault::new(FaultKind::BadReturn, "the game lists no action");
            Ok(Choice::Play(action.ok_or_else(unlisted)?))
        };
        let start = table.reset(seed);
        let result = play_episode(&mut table, start, 1..self.schedule.steps, act, |_, _| Ok(()))?;
        match result.termination {
            Termination::GameFault(fault) => Err(fault.into()),
            _ => Ok(result.step),
        }
    }
}
