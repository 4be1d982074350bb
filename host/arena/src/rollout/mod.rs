//! One environment: a table and its seats, playing episode after episode.

mod scored_episode;

use roundpen_sandbox::{FaultKind, HostError};
use scored_episode::ScoredEpisode;

use crate::any_player::Lineup;
use crate::probes::{self, Corpus, Scored};
use crate::random_rollout::random_opening;
use crate::rewindable::RewindableTable;
use crate::seats::Seats;
use crate::tally::Tally;
use crate::{Blame, FailureKind, Game, Harness, Openings, Plan, Table};

/// Progress is reported in batches, since threads would contend for its counter at every step.
const STEPS_PER_PROGRESS: u64 = 20;

pub(crate) struct Rollout<'a> {
    game: &'a Game,
    plan: &'a Plan,
    progress: &'a (dyn Fn(u64) + Sync),
    table: Table,
    seats: Seats,
    /// The plan's opponent in every seat, or nobody in self-play.
    opponents: Lineup<'a>,
    /// The harness's legal actions, for the probes to start from. None with probes off.
    corpus: Option<Corpus>,
    /// By all seats, in all episodes.
    steps: u64,
    tally: Tally,
}

impl<'a> Rollout<'a> {
    /// Plays the rollout with this number: its scored episodes, and then its probes.
    pub fn run(
        harness: &Harness,
        game: &'a Game,
        plan: &'a Plan,
        progress: &'a (dyn Fn(u64) + Sync),
        number: u64,
    ) -> Result<Tally, HostError> {
        let players = game.description().players;
        let mut rollout = Self {
            game,
            plan,
            progress,
            table: Table::new(game),
            seats: Seats::new(harness, players, plan),
            opponents: Lineup::new((0..players).filter_map(|_| plan.opponent.as_deref())),
            corpus: probes::are_planned(plan, number)
                .then(|| Corpus::new(&game.description().rules)),
            steps: 0,
            tally: Tally::default(),
        };
        let (scored, faulted) = rollout.play_episodes(number)?;
        let Self { table, seats, corpus, mut tally, .. } = rollout;
        (tally.fuel, tally.game_fuel) = (seats.fuel(), table.fuel());

        // Code that has crashed or looped is not probed: it would do so again, at the same cost.
        if let Some(corpus) = corpus.filter(|_| !faulted && seats.have_checker()) {
            probes::run(game, plan, &scored, corpus, table, seats, &mut tally)?;
        }
        if plan.replay.is_some() && tally.is_empty() {
            return Err(HostError::new("the rollout ends before the episode to replay"));
        }
        Ok(tally)
    }

    /// The most instances that a rollout with opponents holds, the table's included.
    pub fn instances_with_opponents(players: u32) -> usize {
        2 * players as usize + usize::from(players == 2)
    }

    /// Also returns whether any episode ended in a fault of the harness.
    fn play_episodes(&mut self, rollout: u64) -> Result<(Scored, bool), HostError> {
        let plan = self.plan;
        let (mut episodes, mut faulted, mut first_length) = (0, false, None);
        for seed in plan.seeds(rollout) {
            let steps_left = plan.steps - if plan.episodes.is_some() { 0 } else { self.steps };
            let set_aside = self.tally.set_aside(plan, seed);
            let failure = ScoredEpisode::new(self, seed)?.play(steps_left)?;
            self.tally.put_back(set_aside);
            episodes += 1;
            first_length.get_or_insert(self.steps);
            faulted |= matches!(failure, Some((FailureKind::Fault(_), Blame::Harness)));
            if plan.episodes.is_some() {
                (self.progress)(1);
                if matches!(failure, Some((FailureKind::Fault(FaultKind::CompileError), _))) {
                    break;
                }
            } else if failure.is_some() || self.steps == plan.steps {
                (self.progress)(plan.steps - self.steps + self.steps % STEPS_PER_PROGRESS);
                break;
            }
        }
        let steps_of_first_episode = first_length.unwrap_or(0);
        Ok((Scored { rollout, steps: self.steps, episodes, steps_of_first_episode }, faulted))
    }

    /// Returns the harness's seat, if it has opponents.
    fn begin_episode(&mut self, seed: u64) -> Option<u32> {
        self.seats.begin_episode(seed);
        self.opponents.begin_episode(seed);
        let (opponent, players) = (self.plan.opponent.as_deref()?, self.game.description().players);
        let seat = (seed % u64::from(players)) as u32;
        // The opponent's instance in the harness's seat is dropped, so that a game of 64 players
        // fits in the smallest pool of 128.
        if players > 2 {
            self.opponents.players[seat as usize] = opponent.new_player();
        }
        Some(seat)
    }

    /// Episodes in a row share an opening, until the harness has played it from every seat.
    fn opening(&mut self, seed: u64) -> Result<Vec<String>, HostError> {
        let players = u64::from(self.game.description().players);
        let round = (seed - self.plan.seed) / players;
        // A strict plan has one round with no opening, so that a search sees the game's own start.
        let is_plain_round = self.plan.strict && round == 1;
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
