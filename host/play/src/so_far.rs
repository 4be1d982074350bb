//! The result of a game whose matches are still being played.

use roundpen_arena::corrections;
use roundpen_store::{Run, StoreError};

use crate::results::RewardRange;
use crate::scoreboard::Scoreboard;
use crate::{GameResult, MatchRecord};

impl GameResult {
    /// The result that a run has for a game, or else the sum of its matches so far.
    ///
    /// Such a sum is `stopped`, and knows neither the schedule nor the time.
    pub fn so_far(run: &Run, game: &str, players: &[String]) -> Result<Self, StoreError> {
        let numbers = run.numbers::<MatchRecord>(game)?;
        let stored = run.get::<Self>(game, 0)?;
        if let Some(result) = stored.filter(|it| it.matches == numbers.len() as u64) {
            return Ok(result);
        }
        let (mut board, mut seats) = (Scoreboard::new(players.len(), false), 0);
        for number in numbers {
            let record: MatchRecord = run.require(game, number)?;
            seats = record.lineup.len() as u32;
            board.count(record);
        }
        let Scoreboard { matches, capped, void, varied_openings, rows, incidents, .. } = board;
        let standings = rows.into_iter().zip(players);
        let range =
            run.get(game, 0)?.map_or([-f64::INFINITY, f64::INFINITY], |RewardRange(range)| range);
        let standings = standings.map(|(row, it)| row.into_standing(it.clone(), seats, range));
        Ok(Self {
            game: game.into(),
            seats,
            corrections: corrections(game).into_iter().map(String::from).collect(),
            scheduled: matches as u32,
            matches,
            capped,
            void,
            varied_openings,
            seconds: 0.0,
            players: standings.collect(),
            incidents,
            match_details: None,
            stopped: Some("the run has not finished this game".into()),
        })
    }
}
