//! The walks that lead to the states to probe.

use std::cell::Cell;

use rand::RngExt;
use rand::seq::IndexedRandom;
use roundpen_sandbox::Error;

use super::archive::{Checkpoint, Path, Rarity};
use super::budget::Work;
use super::deltas::Focus;
use super::probe::State;
use super::{Abort, Prober, prices};
use crate::candidates::Candidate;
use crate::coverage::Feature;
use crate::rewindable::RewindableTable;
use crate::seats::is_costly;
use crate::{
    Choice, Env, EpisodeResult, Outcome, Step, Termination, Turn, catch_fault, play_episode,
    replay_episode,
};

/// Most walks end early, since many rules apply only while an episode is young.
const WALK_LENGTHS: [u64; 8] = [30, 30, 50, 50, 50, 100, 100, u64::MAX];
/// The share of all steps that goes to walks from checkpoints.
const CHECKPOINT_SHARE: f64 = 0.35;

const LONGEST_BRANCH: u64 = 10;

/// An example from the rules makes a checkpoint the first times that it is legal, then less often.
const SIGHTINGS_KEPT: u32 = 16;

/// How a walk picks its moves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exploration {
    /// The harness picks them.
    OnPolicy,
    Uniform,
    LeastPlayed,
    /// By a random ranking that lasts for the walk, which leads to extremes such as a full column.
    Biased(u64),
}

struct Walk<'a> {
    exploration: Exploration,
    steps: u64,
    focus: Option<Focus<'a>>,
    /// For each player, its last list, as ids in the corpus.
    lists: Vec<Vec<usize>>,
}

impl Env for Prober<'_> {
    /// An action that the game fails on is taken back, so that a replay leads to the state before.
    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        let depth = self.env.played().len();
        self.env.step(action).inspect_err(|_| self.env.take_back_to(depth))
    }
}

impl Prober<'_> {
    pub(super) fn next_checkpoint(&mut self) -> Option<Checkpoint> {
        let is_due = (self.archive.steps as f64) < CHECKPOINT_SHARE * self.budget.steps as f64;
        if !is_due || self.on_policy_only || self.budget.walks < 2 {
            return None;
        }
        self.archive.choose(&self.coverage, &mut self.rng)
    }

    pub(super) fn walk(&mut self, seed: u64) -> Result<(), Abort> {
        let is_on_policy = match self.budget.walks {
            _ if self.on_policy_only => true,
            0 => self.budget.starts_on_policy(),
            1 => !self.budget.starts_on_policy() && self.rng.random(),
            _ => self.rng.random_ratio(1, 16),
        };
        let exploration = if is_on_policy { Exploration::OnPolicy } else { self.any_exploration() };
        // The first walk is whole, since a small budget may allow no other.
        let is_whole = is_on_policy || self.budget.walks == 0;
        let steps = if is_whole {
            u64::MAX
        } else {
            *WALK_LENGTHS.choose(&mut self.rng).expect("not empty")
        };
        let turn = self.begin(seed)?;
        self.go(turn, Walk { exploration, steps, focus: None, lists: Vec::new() })
    }

    /// Takes short branches from a checkpoint, to find where its action turns legal or illegal.
    pub(super) fn explore(&mut self, checkpoint: &Checkpoint) -> Result<(), Abort> {
        let Checkpoint { path, depth, focus, branches, .. } = checkpoint;
        let steps_before = self.budget.steps;
        // A step of a replay costs about a quarter of one that reads a list.
        self.archive.steps += *depth as u64 / 4 + 1;
        let start = self.begin(path.seed)?;
        let turn = self.follow(Ok(start), &path.actions[..*depth], |_| {})?;
        self.call_game(Some(&turn), RewindableTable::mark)?;
        let player = turn.player;
        for branch in 0..*branches {
            if self.is_done() {
                break;
            }
            if branch > 0 {
                self.call_game(Some(&turn), RewindableTable::rewind)?;
            }
            self.off_policy_from = path.off_policy_from.filter(|at| at < depth);
            let (exploration, steps) = (
                self.any_exploration(),
                self.rng.random_range(LONGEST_BRANCH / 2..=LONGEST_BRANCH),
            );
            let focus = Some(Focus { candidate: focus, player, was_listed: false, is_lost: false });
            self.go(turn.clone(), Walk { exploration, steps, focus, lists: Vec::new() })?;
        }
        self.archive.steps += self.budget.steps - steps_before;
        Ok(())
    }

    fn any_exploration(&mut self) -> Exploration {
        match self.rng.random_range(0..4) {
            0 => Exploration::LeastPlayed,
            1 => Exploration::Biased(self.rng.random()),
            _ => Exploration::Uniform,
        }
    }

    fn begin(&mut self, seed: u64) -> Result<Turn, Abort> {
        (self.seed, self.off_policy_from) = (seed, None);
        if self.on_policy_only || self.loaded_for != Some(seed) {
            self.reload();
        }
        let turn = self.call_game(None, |env| env.reset(seed));
        self.book(Work::Walk);
        turn
    }

    /// Each seat will load its harness afresh when it is next needed.
    pub(super) fn reload(&mut self) {
        self.seats.begin_episode(self.seed);
        self.loaded_for = Some(self.seed);
    }

    /// Plays recorded actions, and returns the turn that they lead to.
    pub(super) fn follow(
        &mut self,
        start: Result<Turn, Error>,
        actions: &[String],
        observe: impl FnMut(Step<'_>),
    ) -> Result<Turn, Abort> {
        let result = replay_episode(self, start, actions, observe)?;
        self.note_game_fault(&result)?;
        result.next_turn().ok().flatten().ok_or(Abort::Walk)
    }

    /// Plays one action, whatever its outcome.
    pub(super) fn play(&mut self, turn: &Turn, action: &str) -> Result<(), Abort> {
        let result = replay_episode(self, Ok(turn.clone()), &[action.into()], |_| {})?;
        self.note_game_fault(&result)
    }

    fn note_game_fault(&mut self, result: &EpisodeResult) -> Result<(), Abort> {
        let Termination::GameFault(fault) = &result.termination else { return Ok(()) };
        self.game_failed(result.turn.as_ref(), result.action.as_deref(), fault.clone())?;
        Err(Abort::Walk)
    }

    fn go(&mut self, turn: Turn, mut walk: Walk<'_>) -> Result<(), Abort> {
        let steps = walk.steps.min(self.plan.steps - self.env.played().len() as u64);
        let (surveyed, fuel_before) = (Cell::new(false), Cell::new(0));
        let act = |this: &mut Self, _, turn: &Turn| -> Result<_, Abort> {
            let is_lost = walk.focus.as_ref().is_some_and(|it| it.is_lost);
            if is_lost || this.is_done() || this.corpus.is_full() {
                return Ok(Choice::End(Termination::Truncated));
            }
            let (action, has_surveyed) = this.probe_state(turn, &mut walk)?;
            surveyed.set(has_surveyed);
            fuel_before.set(this.env.table.fuel().total);
            Ok(Choice::Play(action))
        };
        let result = play_episode(self, Ok(turn), 0..steps, act, |this, step| {
            let Some(outcome) = step.outcome else { return Ok(()) };
            if matches!(outcome, Outcome::Next(_)) {
                this.note_game_fuel(fuel_before.get(), step.action);
            }
            this.book(Work::Walk);
            this.audit_move(step.turn, outcome, surveyed.get())
        });
        let outcome = result.and_then(|result| self.note_game_fault(&result));
        let (seed, off_policy_from) = (self.seed, self.off_policy_from);
        let path = || Path { seed, actions: self.env.played().to_vec(), off_policy_from };
        self.archive.end_walk(path, &mut self.rng);
        self.book(Work::Walk);
        outcome
    }

    /// Probes one state as far as the budget wants. Returns the action to go on with, and whether
    /// the state was surveyed.
    fn probe_state(&mut self, turn: &Turn, walk: &mut Walk<'_>) -> Result<(String, bool), Abort> {
        self.budget.count_step();
        let listed = self.call_game(Some(turn), RewindableTable::legal_actions)?;
        let mut state = State::new(turn, listed.unwrap_or_default());
        let changes = self.read_list(&state, walk);
        let focus = walk.focus.as_mut().filter(|it| it.player == turn.player);
        let harness_moves = walk.exploration == Exploration::OnPolicy || !state.has_list();

        // A stateful harness may count its proposal as played, so it proposes after the probes.
        if harness_moves && !self.on_policy_only {
            state.proposal = self.propose(turn)?;
        }
        self.book(Work::Walk);
        let surveys = self.wants_survey(&state);
        if surveys {
            self.survey(&mut state, focus.map(|it| it.candidate))?;
        } else if state.has_list() {
            self.delta_probes(&mut state, changes, focus)?;
        }
        if self.on_policy_only {
            state.proposal = self.propose(turn)?;
        }

        let off_policy = self.off_policy_action(&state, walk);
        if off_policy.is_some() && off_policy != state.proposal {
            self.off_policy_from.get_or_insert(self.env.played().len());
        }
        let action = off_policy.or(state.proposal.take()).ok_or(Abort::Walk)?;
        if surveys || state.has_list() {
            self.call_game(Some(turn), RewindableTable::come_back)?;
            self.book(if surveys { Work::Attempt } else { Work::Scout });
        }
        Ok((action, surveys))
    }

    /// None if the harness has no action. Its play is judged in the scored episodes, not here,
    /// where it may have been led off the path that it knows.
    fn propose(&mut self, turn: &Turn) -> Result<Option<String>, Abort> {
        self.budget.charge(prices::CALL);
        let fault = match catch_fault(self.seats.propose(turn))? {
            Ok(action) => return Ok(Some(action)),
            Err(fault) => fault,
        };
        self.require_fuel()?;
        self.budget.charge(prices::FAULT);
        self.reload();
        // A harness that loops in unfamiliar states would burn the budget at each off-policy move.
        if is_costly(&fault) && !std::mem::replace(&mut self.on_policy_only, true) {
            return Err(Abort::Restart);
        }
        Ok(None)
    }

    /// Returns the actions that have become legal for this player, and those that no longer are.
    fn read_list(&mut self, state: &State<'_>, walk: &mut Walk<'_>) -> [Vec<usize>; 2] {
        let player = state.turn.player as usize;
        walk.lists.resize(walk.lists.len().max(player + 1), Vec::new());
        let is_first_of_branch = walk.focus.is_some() && walk.lists[player].is_empty();
        let known = self.corpus.actions.len();
        let changes = self.corpus.add_list(&state.listed, &mut walk.lists[player]);
        let added = (self.corpus.actions.len() - known) as u64;
        self.budget
            .charge(state.listed.len() as u64 * prices::LISTED_ACTION + added * prices::CANDIDATE);
        if is_first_of_branch {
            return Default::default();
        }
        changes[0].iter().for_each(|&id| self.note_legal(id, walk.focus.is_some()));
        changes
    }

    /// Takes note of an action that has become legal, and of the state if that is rare.
    pub(super) fn note_legal(&mut self, id: usize, in_branch: bool) {
        let (known, depth) = (&mut self.corpus.actions[id], self.env.played().len());
        // Branches seek out their checkpoint's action, so counting them would make it look common.
        if in_branch && known.sightings > 0 {
            return;
        }
        known.sightings += 1;
        let (seen, shape_seen) = (self.coverage.see(known.feature), self.coverage.see(known.shape));
        let is_kept_example = known.is_example
            && (seen < SIGHTINGS_KEPT || self.rng.random_ratio(SIGHTINGS_KEPT, seen));
        let (rarity, feature) = if is_kept_example {
            (Rarity::Example, known.feature)
        } else if shape_seen < 2 {
            (Rarity::Shape, known.shape)
        } else if seen == 0 {
            (Rarity::Action, known.feature)
        } else {
            return;
        };
        self.archive.add(rarity, feature, depth, Candidate::well_formed(&known.text));
        if seen == 0 {
            self.budget.since_new_coverage = 0;
        }
    }

    fn note_game_fuel(&mut self, fuel_before: u64, action: &str) {
        let depth = self.env.played().len() - 1;
        let feature = Feature(2).and_roughly(self.env.table.fuel().total - fuel_before);
        if self.budget.is_by_fuel() && self.coverage.see(feature) == 0 {
            self.archive.add(Rarity::Fuel, feature, depth, Candidate::well_formed(action));
        }
    }

    fn wants_survey(&mut self, state: &State<'_>) -> bool {
        if !self.rng.random_bool(self.budget.chance_of_survey(state.has_list())) {
            return false;
        }
        // States seen before are surveyed less often, since every walk passes through the first.
        let feature = Feature::of(&state.turn.observation).and(0);
        let is_optional = self.budget.is_by_fuel() && self.evidence.is_enough();
        if is_optional && !self.rng.random_bool(self.coverage.novelty(feature).max(0.1)) {
            return false;
        }
        self.coverage.see(feature);
        true
    }

    /// A legal move to make for the harness, unless the walk is on its policy.
    fn off_policy_action(&mut self, state: &State<'_>, walk: &Walk<'_>) -> Option<String> {
        let found: Vec<_>;
        let ids = match state.has_list() {
            _ if walk.exploration == Exploration::OnPolicy => return None,
            true => &walk.lists[state.turn.player as usize],
            false => {
                found = state.legal.iter().filter_map(|it| self.corpus.add(it)).collect();
                &found
            }
        };
        let actions = &mut self.corpus.actions;
        let draws =
            if walk.exploration == Exploration::Uniform && state.has_list() { 1 } else { 3 };
        let drawn = (0..draws).filter_map(|_| ids.choose(&mut self.rng).copied());
        let Some(id) = drawn.min_by_key(|&id| match walk.exploration {
            Exploration::Biased(ranking) => actions[id].feature.and(ranking).0,
            _ => actions[id].plays.into(),
        }) else {
            return state.listed.choose(&mut self.rng).cloned();
        };
        actions[id].plays += 1;
        Some(actions[id].text.clone())
    }
}
