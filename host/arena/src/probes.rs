//! Tests a checker on actions that its own harness would not play.
//!
//! A rollout probes after its scored episodes, in further walks from the same seeds, so probes
//! cannot change those episodes. Every other walk leaves the harness's path by actions that
//! the probes found legal.

use rand::RngExt;
use rand::seq::IndexedRandom;
use roundpen_sandbox::HostError;

use crate::candidates::{Candidate, Candidates, NONSENSE, same_action};
use crate::place::{Place, Stop, recorded_reason};
use crate::seats::Seats;
use crate::tally::Tally;
use crate::trial::Trial;
use crate::{Blame, FailureKind, Mode, Outcome, Plan, Table, Turn};

/// The run's total by default, as far as the fuel goes.
const DEFAULT_PROBES: u64 = 1000;
/// By default probing may burn this share of what the scored episodes did. Fuel stands in
/// for time, which would make the result depend on the machine.
const FUEL_SHARE: f64 = 0.6;
/// The walks are this share of the scored steps long.
const STEP_SHARE: f64 = 0.5;
/// What a rollout does by default, whatever it costs.
const FEWEST_PROBES: u64 = 10;
const PROBES_PER_STATE: u64 = 5;

/// One rollout's share of the probes.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    probes: u64,
    bound_by_fuel: bool,
}

impl Budget {
    pub fn of(plan: &Plan, rollout: u64) -> Option<Self> {
        // A policy is scored without its checker.
        let default = if plan.mode == Mode::Policy { 0 } else { DEFAULT_PROBES };
        let (total, rollouts) = (plan.probes.unwrap_or(default), plan.rollout_count());
        let probes = total / rollouts + u64::from(rollout < total % rollouts);
        (probes > 0).then_some(Self { probes, bound_by_fuel: plan.probes.is_none() })
    }
}

pub(crate) struct Prober<'a> {
    plan: &'a Plan,
    trial: Trial,
    seats: Seats,
    candidates: Candidates,
    tally: &'a mut Tally,
    wanted: u64,
    done: u64,
    fuel_limit: u64,
    /// The chance that a state is probed.
    density: f64,
}

/// One state being probed.
struct Site<'a> {
    place: Place<'a>,
    turn: &'a Turn,
    /// The game's list, or nothing.
    listed: Vec<String>,
    /// The filter's list, in filter mode.
    filtered: Option<Vec<String>>,
    found_legal: Vec<String>,
}

impl<'a> Prober<'a> {
    pub fn new(
        plan: &'a Plan,
        table: Table,
        seats: Seats,
        candidates: Candidates,
        tally: &'a mut Tally,
    ) -> Self {
        let trial = Trial::new(table);
        Self {
            plan,
            trial,
            seats,
            candidates,
            tally,
            wanted: 0,
            done: 0,
            fuel_limit: u64::MAX,
            density: 1.0,
        }
    }

    pub fn run(
        mut self,
        budget: Budget,
        seeds: impl Iterator<Item = u64> + Clone,
        scored_steps: u64,
    ) -> Result<(), HostError> {
        self.wanted = budget.probes;
        if budget.bound_by_fuel {
            self.fuel_limit = (self.fuel() as f64 * (1.0 + FUEL_SHARE)) as u64;
        }
        let states = budget.probes as f64 / PROBES_PER_STATE as f64;
        self.density = (states / (scored_steps as f64 * STEP_SHARE)).min(1.0);
        for (walk, seed) in seeds.cycle().enumerate() {
            if self.is_done() {
                break;
            }
            let set_aside = (!self.plan.reports(seed)).then(|| std::mem::take(self.tally));
            let outcome = self.walk(seed, walk % 2 == 1);
            let faulted = outcome.is_err();
            match outcome {
                Ok(()) => {}
                Err(Stop::Failure(failure)) => self.tally.failure(*failure, false),
                Err(Stop::Host(error)) => return Err(error),
            }
            if let Some(tally) = set_aside {
                *self.tally = tally;
            }
            if faulted {
                break;
            }
        }
        Ok(())
    }

    fn fuel(&self) -> u64 {
        self.seats.fuel().total.saturating_add(self.trial.table.fuel().total)
    }

    fn is_done(&self) -> bool {
        self.done >= self.wanted || self.done >= FEWEST_PROBES && self.fuel() > self.fuel_limit
    }

    fn walk(&mut self, seed: u64, may_stray: bool) -> Result<(), Stop> {
        let start = Place { seed, probe: true, ..Place::default() };
        self.seats.begin_episode(seed);
        let mut turn = self.trial.reset(seed).map_err(start.blame(Blame::Game))?;
        for step in 0..self.plan.steps {
            if self.is_done() {
                break;
            }
            let place = Place { step, turn: Some(&turn), ..start };
            self.seats.take(&turn).map_err(place.blame(Blame::Harness))?;
            let is_late = self.done < FEWEST_PROBES && self.fuel() > self.fuel_limit;
            let action = if self.candidates.dice.random_bool(self.density) || is_late {
                self.probe_state(place, &turn, may_stray)?
            } else {
                self.choose(place, &turn)?
            };
            let Some(action) = action else { break };
            let place = Place { action: Some(&action), ..place };
            match self.trial.play(&action).map_err(place.blame(Blame::Game))? {
                Outcome::Next(next) => turn = next,
                Outcome::Over(_) | Outcome::Illegal(_) => break,
            }
        }
        Ok(())
    }

    /// None if the harness has no answer. Its play is judged in the scored episodes, not here,
    /// where it may have been led off the path that it remembers.
    fn choose(&mut self, place: Place<'_>, turn: &Turn) -> Result<Option<String>, Stop> {
        match self.seats.choose(turn).map_err(place.blame(Blame::Harness)) {
            Ok(action) => Ok(Some(action)),
            Err(Stop::Failure(_)) => Ok(None),
            Err(host) => Err(host),
        }
    }

    /// Returns the action to go on with.
    fn probe_state(
        &mut self,
        place: Place<'_>,
        turn: &Turn,
        may_stray: bool,
    ) -> Result<Option<String>, Stop> {
        let listed = self.trial.table.legal_actions().map_err(place.blame(Blame::Game))?;
        let listed = listed.unwrap_or_default();
        if let Some(action) = listed.choose(&mut self.candidates.dice) {
            self.candidates.remember(action);
        }
        let mut site = Site { place, turn, listed, filtered: None, found_legal: Vec::new() };
        if self.plan.mode == Mode::Filter {
            let filtered = self.seats.player(turn).legal_actions(&turn.observation);
            site.filtered = Some(filtered.map_err(place.blame(Blame::Harness))?);
        }

        // Before the harness proposes: one that keeps state may count its proposal as played.
        for index in 1..PROBES_PER_STATE {
            let own = site.filtered.as_ref().filter(|_| index == 1);
            let candidate = match own.and_then(|own| own.choose(&mut self.candidates.dice)) {
                Some(action) => Candidate { action: action.clone(), well_formed: true },
                None => self.candidates.any(&site.listed),
            };
            self.probe(&mut site, candidate)?;
        }
        if may_stray && let Some(action) = site.found_legal.choose(&mut self.candidates.dice) {
            return Ok(Some(action.clone()));
        }
        let action = self.choose(place, turn)?;
        if let Some(action) = &action {
            let near_miss = self.candidates.near(action);
            self.probe(&mut site, near_miss)?;
        }
        Ok(action)
    }

    fn probe(&mut self, site: &mut Site<'_>, candidate: Candidate) -> Result<(), Stop> {
        if self.done == self.wanted {
            return Ok(());
        }
        self.done += 1;
        self.tally.checker.probes += 1;
        self.tally.probed.probes += 1;
        let Candidate { action, mut well_formed } = candidate;
        // What a game takes but does not list is another spelling, such as e1h1 for castling.
        well_formed &=
            site.listed.is_empty() || site.listed.iter().any(|it| same_action(it, &action));
        let mut place = Place { action: Some(&action), ..site.place };
        let checked = self.seats.player(site.turn).is_legal_action(&site.turn.observation, &action);
        let checked = checked.map_err(place.blame(Blame::Harness))?;
        place.checker_accepted = Some(checked);
        let rejection = match self.trial.attempt(&action).map_err(place.blame(Blame::Game))? {
            Outcome::Illegal(rejection) if rejection.hidden => return Ok(()),
            Outcome::Illegal(rejection) => Some(recorded_reason(&rejection.reason)),
            Outcome::Next(_) | Outcome::Over(_) if !well_formed => return Ok(()),
            Outcome::Next(_) | Outcome::Over(_) => None,
        };

        // Only the list's own spelling can be held against it, and any spelling speaks for it.
        let in_list = site.filtered.as_ref().map(|list| match rejection {
            Some(_) => list.contains(&action),
            None => list.iter().any(|listed| same_action(listed, &action)),
        });
        if rejection.is_none()
            && (!checked || in_list == Some(false))
            && self.takes_any_text(place)?
        {
            return Ok(());
        }
        self.tally.checker.count(checked, rejection.is_none());
        self.tally.probed.count(checked, rejection.is_none());
        self.list_if_wrong(
            place,
            checked,
            &rejection,
            ["is_legal_action accepted", "is_legal_action refused"],
        );
        if let Some(in_list) = in_list {
            self.tally.list.probes += 1;
            self.tally.list.count(in_list, rejection.is_none());
            self.list_if_wrong(
                place,
                in_list,
                &rejection,
                ["legal_actions listed", "legal_actions left out"],
            );
        }
        if rejection.is_none() {
            site.found_legal.push(action);
        }
        Ok(())
    }

    /// As when a player must pass. Acceptance then says nothing about an action.
    fn takes_any_text(&mut self, place: Place<'_>) -> Result<bool, Stop> {
        let place = Place { action: Some(NONSENSE), checker_accepted: None, ..place };
        let outcome = self.trial.attempt(NONSENSE).map_err(place.blame(Blame::Game))?;
        Ok(!matches!(outcome, Outcome::Illegal(_)))
    }

    fn list_if_wrong(
        &mut self,
        place: Place<'_>,
        allowed: bool,
        rejection: &Option<String>,
        [allowing, refusing]: [&str; 2],
    ) {
        let (kind, message) = match (allowed, rejection) {
            (true, Some(reason)) => (
                FailureKind::FalseAccept,
                format!("{allowing} an action that the game rejects: {reason}"),
            ),
            (false, None) => {
                (FailureKind::FalseReject, format!("{refusing} an action that the game accepts"))
            }
            _ => return,
        };
        self.tally.wrong_verdict(self.plan, || place.failure(kind, Blame::Harness, message));
    }
}
