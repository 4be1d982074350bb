//! The matches of some players on one game.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use roundpen_arena::{
    Game, Lane, Match, MatchEnd, Openings, PlayerFactory, Referee, Schedule, corrections,
};
use roundpen_store::Run;

use crate::RunError;
use crate::entrant::Seated;
use crate::results::RewardRange;
use crate::scoreboard::Scoreboard;
use crate::{GameResult, LoadedPlayer, MatchRecord};

/// One game of a [`Tournament`](super::Tournament).
pub struct Matchup {
    /// What is played.
    pub game: Game,
    /// Its matches.
    pub schedule: Schedule,
    pub(super) entrants: Vec<LoadedPlayer>,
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
        let blank = || Scoreboard::new(self.entrants.len(), details);
        if let Some(run) = &self.run {
            run.put(self.game.name(), 0, &RewardRange(self.reward_range()))?;
        }
        let has_person = self.entrants.iter().any(PlayerFactory::is_person);
        let openings = if has_person { Openings::Never } else { self.schedule.openings() };
        let mut total = blank();
        for stage in self.schedule.stages(openings) {
            let opened = openings == Openings::Always || total.needs_openings();
            let boards = self.schedule.run(stage, |lane| {
                stop.get().is_none().then(|| {
                    let mut board = Box::new(blank());
                    let count = |record| {
                        board.count(record);
                        progress();
                        stop.get().is_none()
                    };
                    if let Err(cause) = self.play_lane(&lane, opened, count) {
                        stop.get_or_init(|| cause);
                    }
                    board
                })
            })?;
            // In the lanes' order, because sums of floats depend on it.
            boards.into_iter().flatten().for_each(|board| total.add(*board));
        }
        let stop = stop.into_inner();
        let result = self.result(total, started.elapsed().as_secs_f64(), stop.as_ref());
        if let Some(run) = &self.run {
            run.put(self.game.name(), 0, &GameResult { match_details: None, ..result.clone() })?;
        }
        Ok((result, stop))
    }

    /// Whether a harness lost a match by its own doing, let an illegal move through, or failed.
    pub fn harness_fell_short(&self, result: &GameResult) -> bool {
        self.entrants.iter().zip(&result.players).any(|(entrant, standing)| {
            let conduct = &standing.conduct;
            let excused = if entrant.model().is_some() { conduct.hidden_illegal_moves } else { 0 };
            let lapses = conduct.illegal_moves - excused + conduct.faults + conduct.harness_faults;
            entrant.code.is_some() && lapses > 0
        })
    }

    /// `count` takes each match, and says whether to go on.
    fn play_lane(
        &self,
        lane: &Lane,
        opened: bool,
        mut count: impl FnMut(MatchRecord) -> bool,
    ) -> Result<(), RunError> {
        let mut referee = Referee::new(&self.game, self.schedule.steps, self.run.is_some());
        let mut seats: Vec<_> = lane.lineup.iter().map(|&it| self.entrants[it].sit()).collect();
        for (number, seed) in lane.matches() {
            let stored = self.run.as_ref().map(|run| run.get(self.game.name(), number));
            let record = match stored.transpose()?.flatten() {
                Some(record) => record,
                None => {
                    let played = self.play_match(&mut referee, &mut seats, seed, opened)?;
                    let mut deliberations = Vec::new();
                    if seats.iter().any(|seated| matches!(seated, Seated::Model(_))) {
                        deliberations.extend(seats.iter_mut().map(Seated::take_deliberations));
                    }
                    let lineup = lane.lineup.clone();
                    let record = MatchRecord { number, lineup, played, deliberations };
                    self.run
                        .iter()
                        .try_for_each(|run| run.put(self.game.name(), number, &record))?;
                    record
                }
            };
            if !count(record) {
                break;
            }
        }
        Ok(())
    }

    fn play_match(
        &self,
        referee: &mut Referee,
        seats: &mut [Seated<'_>],
        seed: u64,
        opened: bool,
    ) -> Result<Match, RunError> {
        let mut movers: Vec<_> = seats.iter_mut().map(Seated::mover).collect();
        let played = referee.play(seed, opened, &mut movers).map_err(|error| {
            let cause = self.entrants.iter().find_map(LoadedPlayer::interruption);
            cause.unwrap_or(error.into())
        })?;
        tell_people(seats, referee, &played);
        Ok(played)
    }

    fn reward_range(&self) -> [f64; 2] {
        [self.game.description().min_reward, self.game.description().max_reward]
    }

    fn result(&self, board: Scoreboard, seconds: f64, stop: Option<&RunError>) -> GameResult {
        let Scoreboard {
            matches, capped, void, varied_openings, rows, incidents, mut details, ..
        } = board;
        details.iter_mut().for_each(|details| details.sort_by_key(|record| record.number));
        let game = self.game.description();
        let players = rows.into_iter().zip(&self.entrants).map(|(row, entrant)| {
            row.into_standing(entrant.spec.to_string(), game.players, self.reward_range())
        });
        GameResult {
            game: self.game.name().into(),
            seats: self.game.description().players,
            corrections: corrections(self.game.name()).into_iter().map(String::from).collect(),
            scheduled: self.schedule.total,
            matches,
            capped,
            void,
            varied_openings,
            seconds,
            players: players.collect(),
            incidents,
            match_details: details,
            stopped: stop.map(RunError::to_string),
        }
    }
}

fn tell_people(seats: &mut [Seated<'_>], referee: &mut Referee, played: &Match) {
    for (seat, seated) in seats.iter_mut().enumerate() {
        let Seated::Person(person) = seated else { continue };
        if played.ending == MatchEnd::Finished
            && let Some(view) = referee.last_view(seat as u32)
        {
            person.look(&view);
        }
        person.hear_ending(played, seat);
    }
}
