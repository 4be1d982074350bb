//! One environment: a table and its seats, playing episode after episode.

use std::sync::OnceLock;

use roundpen_sandbox::HostError;

use crate::any_player::Lineup;
use crate::probes::{self, Corpus};
use crate::profile::Shadow;
use crate::random_rollout::random_opening;
use crate::rewindable::RewindableTable;
use crate::seats::Seats;
use crate::tally::Tally;
use crate::{Game, Harness, Openings, Plan, Table};

pub(crate) struct Rollout<'a> {
    pub game: &'a Game,
    pub plan: &'a Plan,
    pub progress: &'a (dyn Fn(u64) + Sync),
    pub number: u64,
    pub table: Table,
    pub seats: Seats,
    /// None unless the plan asks for a profile.
    pub shadow: Option<Shadow>,
    /// The plan's opponent in every seat, or nobody in self-play.
    pub opponents: Lineup<'a>,
    /// The harness's legal actions, for the probes to start from. None with probes off.
    pub corpus: Option<Corpus>,
    /// By all seats, in all episodes.
    pub steps: u64,
    pub tally: Tally,
    /// Set to false as soon as the first step is over, for the rollouts that wait to know.
    pub first_step_ran_out: Option<&'a OnceLock<bool>>,
}

impl<'a> Rollout<'a> {
    pub fn new(
        harness: &Harness,
        game: &'a Game,
        plan: &'a Plan,
        progress: &'a (dyn Fn(u64) + Sync),
        number: u64,
    ) -> Self {
        let players = game.description().players;
        Self {
            game,
            plan,
            progress,
            number,
            table: Table::new(game),
            seats: Seats::new(harness, players, plan),
            shadow: Shadow::new(harness, players, plan, number),
            opponents: Lineup::new((0..players).filter_map(|_| plan.opponent.as_deref())),
            corpus: probes::are_planned(plan, number)
                .then(|| Corpus::new(&game.description().rules)),
            steps: 0,
            tally: Tally::default(),
            first_step_ran_out: None,
        }
    }

    /// The most instances that a rollout with opponents holds, the table's included.
    pub fn instances_with_opponents(players: u32) -> usize {
        2 * players as usize + usize::from(players == 2)
    }

    /// Returns the harness's seat, if it has opponents.
    pub fn begin_episode(&mut self, seed: u64) -> Option<u32> {
        self.seats.begin_episode(seed);
        self.shadow.iter_mut().for_each(|shadow| shadow.begin_episode(seed));
        self.opponents.begin_episode(seed);
        let (opponent, players) = (self.plan.opponent.as_deref()?, self.game.description().players);
        let seat = (seed % u64::from(players)) as u32;
        // The opponent's instance in the harness's seat is dropped, so that a game of 64 players
        // fits in the smallest pool of 128.
        if players > 2 {
            let player = &mut self.opponents.players[seat as usize];
            self.tally.effort = self.tally.effort.saturating_add(player.effort());
            *player = opponent.new_player();
        }
        Some(seat)
    }

    /// Episodes in a row share an opening, until the harness has played it from every seat.
    pub fn opening(&mut self, seed: u64) -> Result<Vec<String>, HostError> {
        let players = u64::from(self.game.description().players);
        let round = (seed - self.plan.seed) / players;
        // A strict plan has one round with no opening, so that a search sees the game's own start.
        let is_plain_round = self.plan.strict && self.plan.plain_round && round == 1;
        if self.plan.openings_in_effect() != Openings::Always || is_plain_round {
            return Ok(Vec::new());
        }
        let mut env =
            RewindableTable::new(std::mem::replace(&mut self.table, Table::new(self.game)));
        let moves = random_opening(&mut env, self.game, seed, self.plan.seed + round * players);
        self.table = env.table;
        moves
    }
}
