//! How much one rollout probes, and how that is shared among the kinds of work.
//!
//! Fuel stands in for time, which would make the result depend on the machine.

use roundpen_sandbox::FUEL_PER_SECOND;

use super::prices::{self, Prices, Scored};
use crate::{Mode, Plan};

/// The fuel with which a search confirms a checker.
pub const CONFIRM_FUEL: u64 = 30 * FUEL_PER_SECOND;
/// What default probes may cost, as a multiple of the scored episodes' cost.
const DEFAULT_SHARE: f64 = 1.5;
/// What probing may cost, as a multiple of the cost of the walks that lead to the states.
const PROBING_TO_WALKING: f64 = 2.5;
/// Of that, the share of delta probes in a game with a list.
const DELTA_SHARE: f64 = 0.5;
/// Where scouting pays, it replaces half the probing.
const SCOUTING_TO_WALKING: f64 = 1.25;
/// With this many in a step, delta probes reach most changes of a list by themselves.
const SCARCE_DELTA_PROBES: u64 = 2;
/// Each of the first rollouts makes this many probes, whatever they cost.
const FEWEST_PROBES: u64 = 10;
const ROLLOUTS_WITH_FEWEST: u64 = 100;
/// The first rollout goes on while it lacks evidence, up to either of these.
const PROBES_FOR_EVIDENCE: u64 = 600;
const FUEL_FOR_EVIDENCE: u64 = 3 * FUEL_PER_SECOND;
/// The steps and questions after which a run that has seen nothing new stops.
const PATIENCE: u64 = 30_000;
const LEAST_PATIENCE: u64 = 2_000;
/// The wrong verdicts after which a rollout stops: enough for a score, or for a refiner.
const WRONG_BY_DEFAULT: u64 = 20;
const WRONG_IN_CONFIRMATION: u64 = 5;
/// A fixed number of probes is spread over walks of this share of the scored steps.
const STEP_SHARE: f64 = 0.3;
const FEWEST_IN_A_STATE: u64 = 5;
const MOST_IN_A_STEP: u64 = 10;

#[derive(Clone, Copy)]
pub(super) enum Work {
    Walk,
    /// Probes of the actions that have just joined or left the game's list.
    Delta,
    /// Questions to the checker in a survey.
    Ask,
    /// Actions tried on the game in a survey.
    Attempt,
    /// Actions tried on the game to find those worth a question.
    Scout,
    Audit,
}

/// A fixed number of probes, spread evenly over some steps. Nothing then depends on what the game
/// costs, so that it gets the same probes in the sandbox and out of it, with copies and without.
#[derive(Clone, Copy)]
struct Quota {
    probes: u64,
    steps: u64,
}

#[derive(Default)]
pub(super) struct Budget {
    quota: Option<Quota>,
    /// The limit where there is no quota.
    fuel: u64,
    confirms: bool,
    rollout: u64,
    patience: u64,
    probing_to_walking: f64,
    /// The first walk goes this far whatever it costs, or late states would never be probed.
    steps_of_first_walk: u64,

    /// The cost so far of each kind of [`Work`].
    spent: [u64; 6],
    /// The rollout's whole cost when it was last booked, and the host's charges in that cost.
    booked: u64,
    charged: u64,
    pub walks: u64,
    pub steps: u64,
    pub surveys: u64,
    pub delta_probes: u64,
    pub scouted: u64,
    pub probes: u64,
    pub wrong_verdicts: u64,
    /// Steps and questions since coverage last grew.
    pub since_new_coverage: u64,
}

/// Whether the plan has any probes for this rollout.
pub(crate) fn are_planned(plan: &Plan, rollout: u64) -> bool {
    match plan.probes {
        Some(0) => false,
        _ if plan.confirm.is_some() => true,
        Some(total) => share(total, plan, rollout) > 0,
        // A policy is scored without its checker.
        None => plan.mode != Mode::Policy,
    }
}

impl Budget {
    /// `booked` is what the scored episodes cost, without the price of their calls.
    pub fn new(plan: &Plan, scored: &Scored, prices: Prices, booked: u64) -> Self {
        let (rollout, confirms) = (scored.rollout, plan.confirm.is_some());
        let cost = booked as f64 + prices.of_calls(scored) as f64;
        let first_walk = if rollout.is_multiple_of(2) { scored.steps_of_first_episode } else { 0 };
        let quota = plan.probes.filter(|_| !confirms).map(|total| {
            let probes = share(total, plan, rollout);
            let steps = ((scored.steps as f64 * STEP_SHARE) as u64).max(first_walk);
            Quota { probes, steps: steps.max(probes / MOST_IN_A_STEP).max(1) }
        });
        let fuel = match plan.confirm {
            Some(fuel) => share(fuel, plan, rollout),
            None => ((cost * DEFAULT_SHARE) as u64).min(share(CONFIRM_FUEL, plan, rollout)),
        };
        let first_cost = cost * first_walk as f64 / scored.steps.max(1) as f64;
        let affordable = (fuel as f64 / first_cost.max(1.0) - 1.0).clamp(0.3, PROBING_TO_WALKING);
        Self {
            quota,
            fuel,
            confirms,
            rollout,
            patience: share(PATIENCE, plan, rollout).max(LEAST_PATIENCE),
            probing_to_walking: if quota.is_some() { PROBING_TO_WALKING } else { affordable },
            steps_of_first_walk: if confirms { 0 } else { first_walk },
            booked,
            ..Self::default()
        }
    }

    /// `cost` is what harness and game have cost since the rollout began.
    pub fn book(&mut self, work: Work, cost: u64) {
        let reading = cost.saturating_add(self.charged);
        self.spent[work as usize] += reading.saturating_sub(self.booked);
        self.booked = reading;
    }

    pub fn charge(&mut self, price: u64) {
        self.charged += price;
    }

    /// Gives back the fuel that has been spent.
    pub fn restart(&mut self) {
        (self.spent, self.since_new_coverage) = ([0; 6], 0);
        (self.surveys, self.delta_probes, self.scouted) = (0, 0, 0);
        if self.is_by_fuel() {
            (self.walks, self.steps, self.probes) = (0, 0, 0);
        }
    }

    pub fn is_by_fuel(&self) -> bool {
        self.quota.is_none()
    }

    /// Every second rollout begins by following the harness through a whole episode.
    pub fn starts_on_policy(&self) -> bool {
        self.rollout.is_multiple_of(2)
    }

    pub fn count_step(&mut self) {
        self.steps += 1;
        self.since_new_coverage += 1;
    }

    pub fn count_question(&mut self, observation: &str) {
        self.charged += prices::CALL + observation.len() as u64;
        self.since_new_coverage += 1;
    }

    pub fn count_wrong_verdict(&mut self) {
        self.wrong_verdicts += 1;
        // After a mistake, a confirmation looks for more only as long again as it has run.
        if self.confirms {
            self.fuel = self.fuel.min(self.total().saturating_mul(2));
        }
    }

    /// The chance that the present state is to be surveyed.
    pub fn chance_of_survey(&self, has_list: bool) -> f64 {
        match self.probes_behind() {
            Some(0) => return 0.0,
            Some(behind) => return if behind < FEWEST_IN_A_STATE { 0.3 } else { 1.0 },
            None if self.total() >= self.fuel && !self.is_on_first_walk() => return 1.0,
            None => {}
        }
        if self.surveys == 0 {
            return 0.3;
        }
        // Surveying whenever there is credit would favour each episode's start, so it is by chance.
        let earned = self.earned() * if has_list { 1.0 - DELTA_SHARE } else { 1.0 };
        let spent = self.of(Work::Ask) + self.of(Work::Attempt);
        let each = (spent / self.surveys as f64).max(1.0);
        let credit = ((earned - spent) / each).clamp(-20.0, 4.0);
        (earned / self.steps.max(1) as f64 / each * credit.exp2()).min(1.0)
    }

    /// The most probes that a survey may make now.
    pub fn probes_in_survey(&self) -> usize {
        self.probes_behind().map_or(usize::MAX, |behind| behind.max(FEWEST_IN_A_STATE) as usize)
    }

    pub fn allows_delta_probe(&self) -> bool {
        self.is_by_fuel() && self.of(Work::Delta) <= DELTA_SHARE * self.earned()
    }

    /// Scouting pays only where an attempt costs far less than a question, and questions are scarce.
    fn scouting_pays(&self) -> bool {
        let each = |work, count: u64| self.of(work) / count.max(1) as f64;
        // The first few also pay for the game's first copies.
        let most = if self.scouted < 32 { 4.0 } else { 0.5 };
        self.delta_probes > 0
            && self.delta_probes < SCARCE_DELTA_PROBES * self.steps
            && each(Work::Scout, self.scouted) < most * each(Work::Delta, self.delta_probes)
    }

    pub fn allows_scouting(&self) -> bool {
        self.scouting_pays() && self.of(Work::Scout) <= SCOUTING_TO_WALKING * self.of(Work::Walk)
    }

    /// Questions only pick the actions to try on the game, and may cost half as much as that.
    pub fn allows_more_questions(&self) -> bool {
        self.is_by_fuel() && self.of(Work::Ask) <= 0.5 * self.of(Work::Attempt)
    }

    /// With a list, an attempt adds only the game's reason.
    pub fn allows_more_attempts(&self, has_list: bool) -> bool {
        let most = self.of(Work::Ask) * if has_list { 0.15 } else { 2.0 };
        if self.is_by_fuel() { self.of(Work::Attempt) <= most } else { !has_list }
    }

    pub fn allows_audit(&self) -> bool {
        self.of(Work::Audit) <= 0.03 * self.total() as f64
    }

    pub fn is_spent(&self, has_evidence: bool) -> bool {
        if let Some(quota) = self.quota {
            return self.probes >= quota.probes;
        }
        let enough_wrong = if self.confirms { WRONG_IN_CONFIRMATION } else { WRONG_BY_DEFAULT };
        let most_fuel = self.fuel.saturating_add(FUEL_FOR_EVIDENCE);
        // Even the first walk, which goes to its end, may not cost more than that in probing.
        let probing = self.total() - self.spent[Work::Walk as usize];
        if self.wrong_verdicts >= enough_wrong || probing >= most_fuel {
            return true;
        }
        let is_owed = self.rollout < ROLLOUTS_WITH_FEWEST && self.probes < FEWEST_PROBES
            || self.rollout == 0 && !has_evidence && self.probes < PROBES_FOR_EVIDENCE;
        let limit = if is_owed { most_fuel } else { self.fuel };
        !self.is_on_first_walk()
            && (self.total() >= limit || self.since_new_coverage > self.patience)
    }

    fn is_on_first_walk(&self) -> bool {
        self.walks == 0 && self.steps < self.steps_of_first_walk
    }

    /// How far the probes lag behind an even spread of the quota, if there is one.
    fn probes_behind(&self) -> Option<u64> {
        let Quota { probes, steps } = self.quota?;
        let due = (probes as f64 * self.steps as f64 / steps as f64).ceil() as u64;
        Some(due.saturating_sub(self.probes))
    }

    fn earned(&self) -> f64 {
        self.of(Work::Walk) * self.probing_to_walking * if self.scouting_pays() { 0.5 } else { 1.0 }
    }

    fn of(&self, work: Work) -> f64 {
        self.spent[work as usize] as f64
    }

    fn total(&self) -> u64 {
        self.spent.iter().sum()
    }
}

fn share(total: u64, plan: &Plan, rollout: u64) -> u64 {
    let rollouts = plan.rollout_count();
    total / rollouts + u64::from(rollout < total % rollouts)
}
