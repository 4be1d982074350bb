//! Evaluations that add up to one report, for callers that decide as they go how far to play.

use roundpen_sandbox::HostError;

use crate::evaluate::evaluate_whole;
use crate::shard::Content;
use crate::tally::Tally;
use crate::{Episode, Game, Harness, Interpreters, Plan, Question, Report};

/// Evaluations of one harness in one mode, which may differ in their seeds and opponents.
#[derive(Clone, Default)]
pub struct Series {
    tally: Tally,
    interpreters: Interpreters,
    seconds: f64,
}

impl Series {
    /// Plays as [`evaluate`](crate::evaluate) does, but leaves [`Self::check_opponent`] to the caller.
    pub fn play(harness: &Harness, game: &Game, plan: &Plan) -> Result<Self, HostError> {
        let shard = evaluate_whole(harness, game, plan, &|_| {})?;
        let Content::Played { tallies, interpreters, seconds, .. } = shard.0 else {
            unreachable!("the harness and the game are compiled");
        };
        let mut tally = Tally::default();
        tallies.into_iter().for_each(|rollout| tally.add(rollout));
        tally.details.sort_by_key(|episode| episode.seed);
        Ok(Self { tally, interpreters, seconds })
    }

    /// Takes in another's episodes, after its own.
    pub fn add(&mut self, other: Self) {
        if !other.tally.is_empty() {
            self.interpreters = other.interpreters;
        }
        self.tally.add(other.tally);
        self.seconds += other.seconds;
    }

    /// Refuses an evaluation that says nothing of the harness, since its opponent never played on.
    pub fn check_opponent(&self, plan: &Plan) -> Result<(), HostError> {
        self.tally.rewards.check_opponent(plan)
    }

    /// Notes in each episode who it was played against.
    pub fn name_opponent(&mut self, name: Option<&str>) {
        self.tally.details.iter_mut().for_each(|it| it.opponent = name.map(String::from));
    }

    /// Those of the plans that asked for details.
    pub fn episodes(&self) -> &[Episode] {
        &self.tally.details
    }

    /// An even spread of what the probes asked, if the plans said to keep it.
    pub fn questions(&self) -> &[Question] {
        &self.tally.questions.kept
    }

    /// How many of its scored episodes differ.
    pub fn distinct(&self) -> u64 {
        self.tally.rewards.distinct()
    }

    /// The episodes that the opponent forfeited.
    pub fn forfeits(&self) -> u64 {
        self.tally.rewards.forfeited
    }

    /// What its episodes cost in fuel: the harness's, the opponent's, and the
    /// [table's effort](crate::Table::effort).
    pub fn effort(&self) -> u64 {
        self.tally.effort
    }

    /// The report of all its episodes. `plan` gives the mode and the limits.
    pub fn into_report(self, plan: &Plan) -> Report {
        self.tally.into_report(plan, self.interpreters, self.seconds)
    }
}
