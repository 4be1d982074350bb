//! The matches of some players on one game.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use roundpen_arena::{Game, MatchBatch, Openings, PlayerFactory, Referee, RewardRange, Schedule};
use roundpen_store::Run;

use crate::results::{Clairvoyants, StoredRange};
use crate::scoreboard::Scoreboard;
use crate::{Deliberation, GameResult, LoadedPlayer, MatchRecord, RunError};

/// One game of a [`Tournament`](super::Tournament).
pub struct Matchup {
    /// What is played.
    pub game: Game,
    /// Its matches.
    pub schedule: Schedule,
    pub(super) players: Vec<LoadedPlayer>,
    pub(super) run: Option<Arc<Run>>,
}

impl Matchup {
    /// Plays the matches that the run lacks, and calls `progress` from any thread after each.
    ///
    /// If it has to stop early, the result covers the matches that came to an end.
    pub fn play(
        &self,
        details: bool,
        progress: &(dyn Fn() + Sync),
    ) -> Result<(GameResult, Option<RunError>), RunError> {
        let (started, stop) = (Instant::now(), OnceLock::new());
        let blank = || Scoreboard::new(self.players.len(), self.schedule.lineups(), details);
        let game = self.game.description();
        let range = RewardRange::of(game);
        let clairvoyants: Vec<_> = self.players.iter().map(PlayerFactory::is_clairvoyant).collect();
        if let Some(run) = &self.run {
            run.put(self.game.name(), 0, &StoredRange(range))?;
            if clairvoyants.contains(&true) {
                run.put(self.game.name(), 0, &Clairvoyants(clairvoyants.clone()))?;
            }
        }
        let has_person = self.players.iter().any(PlayerFactory::is_person);
        let openings = if has_person { Openings::Never } else { self.schedule.openings() };
        let mut total = blank();
        for stage in self.schedule.stages(openings) {
            let opened = openings == Openings::Always || total.needs_openings();
            let boards = self.schedule.run(stage, |batch| {
                stop.get().is_none().then(|| {
                    let mut board = Box::new(blank());
                    let count = |record| {
                        board.count(record);
                        progress();
                        stop.get().is_none()
                    };
                    if let Err(cause) = self.play_batch(&batch, opened, count) {
                        stop.get_or_init(|| cause);
                    }
                    board
                })
            })?;
            // In the batches' order, because sums of floats depend on it.
            boards.into_iter().flatten().for_each(|board| total.add(*board));
        }
        let stop = stop.into_inner();
        let names = self.players.iter().map(|player| player.spec.to_string());
        let result = GameResult {
            scheduled: self.schedule.total,
            seconds: started.elapsed().as_secs_f64(),
            stopped: stop.as_ref().map(RunError::to_string),
            ..total.into_result(self.game.name(), game.players, names.zip(clairvoyants), range)
        };
        if let Some(run) = &self.run {
            run.put(self.game.name(), 0, &GameResult { match_details: None, ..result.clone() })?;
        }
        Ok((result, stop))
    }

    /// Whether a harness lost a match by its own doing, let an illegal move through, or failed.
    pub fn harness_fell_short(&self, result: &GameResult) -> bool {
        self.players.iter().zip(&result.players).any(|(player, standing)| {
            let conduct = &standing.conduct;
            let excused = if player.model().is_some() { conduct.hidden_illegal_moves } else { 0 };
            let lapses = conduct.illegal_moves - excused + conduct.faults + conduct.harness_faults;
            player.code.is_some() && lapses > 0
        })
    }

    /// `count` takes each match, and says whether to go on.
    fn play_batch(
        &self,
        batch: &MatchBatch,
        opened: bool,
        mut count: impl FnMut(MatchRecord) -> bool,
    ) -> Result<(), RunError> {
        let seats = batch.lineup.iter().map(|&player| &self.players[player]);
        let (name, run) = (self.game.name(), self.run.as_deref());
        let mut referee = Referee::new(&self.game, seats, self.schedule.steps, run.is_some());
        for (number, seed) in batch.matches() {
            let record = match run.map(|run| run.get(name, number)).transpose()?.flatten() {
                Some(record) => record,
                None => {
                    let played = referee.play(seed, opened).map_err(|error| {
                        let cause = self.players.iter().find_map(LoadedPlayer::interruption);
                        cause.unwrap_or(error.into())
                    })?;
                    let (lineup, deliberations) =
                        (batch.lineup.clone(), deliberations(&mut referee));
                    let record = MatchRecord { number, lineup, played, deliberations };
                    run.iter().try_for_each(|run| run.put(name, number, &record))?;
                    record
                }
            };
            if !count(record) {
                break;
            }
        }
        Ok(())
    }
}

/// Each seat's, for the match just played. Empty if no seat has a model.
fn deliberations(referee: &mut Referee<'_>) -> Vec<Vec<Deliberation>> {
    let infos = referee.players().iter_mut().map(|player| player.take_info()?.downcast().ok());
    let infos: Vec<Option<Box<_>>> = infos.collect();
    if infos.iter().all(Option::is_none) {
        return Vec::new();
    }
    infos.into_iter().map(|info| *info.unwrap_or_default()).collect()
}
