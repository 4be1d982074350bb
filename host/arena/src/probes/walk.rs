//! The walks that lead to the states to probe.

use rand::RngExt;
use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, FaultKind};

use super::budget::Work;
use super::coverage::Feature;
use super::landmarks::{Landmark, Path, Rarity};
use super::prices;
use super::probe::Site;
use super::spots::Focus;
use super::variation::Candidate;
use super::{Halt, Prober};
use crate::{Outcome, Turn};

/// Most walks end early, since many rules apply only while an episode is young.
const WALK_LENGTHS: [u64; 8] = [30, 30, 50, 50, 50, 100, 100, u64::MAX];
/// Of all steps, those that go to landmarks.
const LANDMARK_SHARE: f64 = 0.35;

const LONGEST_BRANCH: u64 = 10;

/// An example is a landmark for this many sightings, and then ever less often.
const SIGHTINGS_KEPT: u32 = 16;

/// How a walk picks its moves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// The harness picks them.
    Own,
    Uniform,
    LeastPlayed,
    /// By a liking that lasts for the walk, which leads to extremes such as a full column.
    Biased(u64),
}

struct Walk<'a> {
    style: Style,
    steps: u64,
    focus: Option<Focus<'a>>,
    /// For each player, the places in the repertoire of its last list.
    lists: Vec<Vec<usize>>,
}

impl Prober<'_> {
    pub(super) fn next_landmark(&mut self) -> Option<Landmark> {
        let is_due = (self.landmarks.steps as f64) < LANDMARK_SHARE * self.budget.steps() as f64;
        if !is_due || self.own_path_only || self.budget.walks() < 2 {
            return None;
        }
        self.landmarks.choose(&self.coverage, &mut self.rng)
    }

    pub(super) fn walk(&mut self, seed: u64) -> Result<(), Halt> {
        let is_own = match self.budget.walks() {
            _ if self.own_path_only => true,
            0 => self.budget.starts_on_own_path(),
            1 => !self.budget.starts_on_own_path() && self.rng.random(),
            _ => self.rng.random_ratio(1, 16),
        };
        let style = if is_own { Style::Own } else { self.any_style() };
        // The first walk is whole, since a small budget may allow no other.
        let is_whole = is_own || self.budget.walks() == 0;
        let steps = if is_whole {
            u64::MAX
        } else {
            *WALK_LENGTHS.choose(&mut self.rng).expect("not empty")
        };
        let turn = self.begin(seed)?;
        self.go(turn, Walk { style, steps, focus: None, lists: Vec::new() })
    }

    /// Takes short branches from a landmark, to find where its action turns legal or illegal.
    pub(super) fn explore(&mut self, landmark: &Landmark) -> Result<(), Halt> {
        let Landmark { path, depth, focus, branches, .. } = landmark;
        let steps_before = self.budget.steps();
        // A step of a replay costs about a quarter of one that reads a list.
        self.landmarks.steps += *depth as u64 / 4 + 1;
        let mut turn = self.begin(path.seed)?;
        for action in &path.actions[..*depth] {
            let Outcome::Next(next) = self.play(&turn, action)? else { return Ok(()) };
            turn = next;
        }
        self.trial.mark().map_err(|error| self.game_failed(Some(&turn), None, error))?;
        for branch in 0..*branches {
            if self.is_done() {
                break;
            }
            if branch > 0 {
                self.trial.rewind().map_err(|error| self.game_failed(Some(&turn), None, error))?;
            }
            self.strayed_at = path.strayed_at.filter(|at| at < depth);
            let (style, steps) =
                (self.any_style(), self.rng.random_range(LONGEST_BRANCH / 2..=LONGEST_BRANCH));
            let focus = Some(Focus {
                candidate: focus,
                player: turn.player,
                was_listed: false,
                is_lost: false,
            });
            self.go(turn.clone(), Walk { style, steps, focus, lists: Vec::new() })?;
        }
        self.landmarks.steps += self.budget.steps() - steps_before;
        Ok(())
    }

    fn any_style(&mut self) -> Style {
        match self.rng.random_range(0..4) {
            0 => Style::LeastPlayed,
            1 => Style::Biased(self.rng.random()),
            _ => Style::Uniform,
        }
    }

    fn begin(&mut self, seed: u64) -> Result<Turn, Halt> {
        (self.seed, self.strayed_at) = (seed, None);
        if self.own_path_only || self.loaded_for != Some(seed) {
            self.reload();
        }
        let turn = self.trial.reset(seed).map_err(|error| self.game_failed(None, None, error));
        self.book(Work::Walk);
        turn
    }

    /// Each seat will load its harness afresh when it is next needed.
    pub(super) fn reload(&mut self) {
        self.seats.begin_episode(self.seed);
        self.loaded_for = Some(self.seed);
    }

    fn go(&mut self, mut turn: Turn, mut walk: Walk<'_>) -> Result<(), Halt> {
        let steps = walk.steps.min(self.plan.steps - self.trial.played().len() as u64);
        let mut outcome = Ok(());
        for _ in 0..steps {
            let is_lost = walk.focus.as_ref().is_some_and(|it| it.is_lost);
            if is_lost || self.is_done() || self.repertoire.is_full() {
                break;
            }
            match self.step(&turn, &mut walk) {
                Ok(Outcome::Next(next)) => turn = next,
                ending => {
                    outcome = ending.map(drop);
                    break;
                }
            }
        }
        let (seed, strayed_at) = (self.seed, self.strayed_at);
        let path = || Path { seed, actions: self.trial.played().to_vec(), strayed_at };
        self.landmarks.end_walk(path, &mut self.rng);
        self.book(Work::Walk);
        outcome
    }

    /// Probes one state as far as the budget wants, and moves on.
    fn step(&mut self, turn: &Turn, walk: &mut Walk<'_>) -> Result<Outcome, Halt> {
        self.budget.count_step();
        let listed = self
            .trial
            .legal_actions()
            .map_err(|error| self.game_failed(Some(turn), None, error))?;
        let mut site = Site::new(turn, listed.unwrap_or_default());
        let changes = self.read_list(&site, walk);
        let focus = walk.focus.as_mut().filter(|it| it.player == turn.player);
        let harness_moves = walk.style == Style::Own || !site.has_list();

        // One that keeps state may count its proposal as played, so it proposes after the probes.
        if harness_moves && !self.own_path_only {
            site.proposal = self.propose(turn)?;
        }
        self.book(Work::Walk);
        let surveys = self.wants_survey(&site);
        if surveys {
            self.survey(&mut site, focus.map(|it| it.candidate))?;
        } else if site.has_list() {
            self.spot_probes(&mut site, changes, focus)?;
        }
        if self.own_path_only {
            site.proposal = self.propose(turn)?;
        }

        let stray = self.stray(&site, walk);
        if stray.is_some() && stray != site.proposal {
            self.strayed_at.get_or_insert(self.trial.played().len());
        }
        let action = stray.or(site.proposal.take()).ok_or(Halt::Walk)?;
        if surveys || site.has_list() {
            self.trial.come_back().map_err(|error| self.game_failed(Some(turn), None, error))?;
            self.book(if surveys { Work::Trial } else { Work::Scout });
        }
        let fuel_before = self.trial.table.fuel().total;
        let outcome = self.play(turn, &action)?;
        if matches!(outcome, Outcome::Next(_)) {
            let depth = self.trial.played().len() - 1;
            self.note_game_fuel(fuel_before, depth, &action);
        }
        self.book(Work::Walk);
        self.audit_move(turn, &outcome, surveys)?;
        Ok(outcome)
    }

    pub(super) fn play(&mut self, turn: &Turn, action: &str) -> Result<Outcome, Halt> {
        let depth = self.trial.played().len();
        self.trial.play(action).map_err(|error| {
            self.trial.take_back_to(depth);
            self.game_failed(Some(turn), Some(action), error)
        })
    }

    /// None if the harness has no answer. Its play is judged in the scored episodes, not here,
    /// where it may have been led off the path that it knows.
    fn propose(&mut self, turn: &Turn) -> Result<Option<String>, Halt> {
        self.budget.charge(prices::CALL);
        match self.seats.take(turn).and_then(|()| self.seats.choose(turn)) {
            Ok(action) => Ok(Some(action)),
            Err(Error::Host(error)) => Err(Halt::Host(error)),
            Err(Error::Guest(_)) if self.seats.budget_is_spent() => {
                self.evidence.ran_out = true;
                Err(Halt::Rollout)
            }
            Err(Error::Guest(fault)) => {
                self.budget.charge(prices::FAULT);
                self.reload();
                // A search that never ends would burn the budget at each stray move.
                let is_costly = matches!(fault.kind, FaultKind::OutOfFuel | FaultKind::Timeout);
                if is_costly && !std::mem::replace(&mut self.own_path_only, true) {
                    return Err(Halt::StartOver);
                }
                Ok(None)
            }
        }
    }

    /// Returns the actions that have become legal for this player, and those that no longer are.
    fn read_list(&mut self, site: &Site<'_>, walk: &mut Walk<'_>) -> [Vec<usize>; 2] {
        let player = site.turn.player as usize;
        walk.lists.resize(walk.lists.len().max(player + 1), Vec::new());
        let is_first_of_branch = walk.focus.is_some() && walk.lists[player].is_empty();
        let known = self.repertoire.actions.len();
        let changes = self.repertoire.add_list(&site.listed, &mut walk.lists[player]);
        let added = (self.repertoire.actions.len() - known) as u64;
        self.budget
            .charge(site.listed.len() as u64 * prices::LISTED_ACTION + added * prices::CANDIDATE);
        if is_first_of_branch {
            return Default::default();
        }
        changes[0].iter().for_each(|&place| self.note_legal(place, walk.focus.is_some()));
        changes
    }

    /// Takes note of an action that has become legal, and of the state if that is rare.
    pub(super) fn note_legal(&mut self, place: usize, in_branch: bool) {
        let (known, depth) = (&mut self.repertoire.actions[place], self.trial.played().len());
        // Branches are made to meet their landmark's action, and would make it look common.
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
        self.landmarks.add(rarity, feature, depth, Candidate::well_formed(&known.text));
        if seen == 0 {
            self.budget.count_news();
        }
    }

    fn note_game_fuel(&mut self, fuel_before: u64, depth: usize, action: &str) {
        let feature = Feature(2).and_roughly(self.trial.table.fuel().total - fuel_before);
        if self.budget.is_by_fuel() && self.coverage.see(feature) == 0 {
            self.landmarks.add(Rarity::Fuel, feature, depth, Candidate::well_formed(action));
        }
    }

    fn wants_survey(&mut self, site: &Site<'_>) -> bool {
        if !self.rng.random_bool(self.budget.chance_of_survey(site.has_list())) {
            return false;
        }
        // Every walk passes through the first few states.
        let state = Feature::of(&site.turn.observation).and(0);
        let is_optional = self.budget.is_by_fuel() && self.evidence.is_enough();
        if is_optional && !self.rng.random_bool(self.coverage.novelty(state).max(0.1)) {
            return false;
        }
        self.coverage.see(state);
        true
    }

    /// A legal move to make for the harness, if the walk makes any.
    fn stray(&mut self, site: &Site<'_>, walk: &Walk<'_>) -> Option<String> {
        let found: Vec<_>;
        let places = match site.has_list() {
            _ if walk.style == Style::Own => return None,
            true => &walk.lists[site.turn.player as usize],
            false => {
                found = site.legal.iter().filter_map(|it| self.repertoire.add(it)).collect();
                &found
            }
        };
        let actions = &mut self.repertoire.actions;
        let draws = if walk.style == Style::Uniform && site.has_list() { 1 } else { 3 };
        let drawn = (0..draws).filter_map(|_| places.choose(&mut self.rng).copied());
        let Some(place) = drawn.min_by_key(|&place| match walk.style {
            Style::Biased(liking) => actions[place].feature.and(liking).0,
            _ => actions[place].plays.into(),
        }) else {
            return site.listed.choose(&mut self.rng).cloned();
        };
        actions[place].plays += 1;
        Some(actions[place].text.clone())
    }
}
