//! How much one rollout probes, and how that is shared among the kinds of work.
//!
//! Fuel stands in for time, which would make the result depend on the machine.

use roundpen_sandbox::FUEL_PER_SECOND;

use super::prices::{self, Prices};
use crate::{Mode, Plan};

/// The fuel with which a search confirms a checker.
pub const CONFIRM_FUEL: u64 = 30 * FUEL_PER_SECOND;
/// What default probes may cost, beside the scored episodes.
const DEFAULT_SHARE: f64 = 1.5;
/// What probing may cost, beside the walks that lead to the states.
const PROBING_TO_WALKING: f64 = 2.5;
/// Of that, the share of spot probes in a game with a list.
const SPOT_SHARE: f64 = 0.5;
/// Where scouting pays, it takes the place of half the probing.
const SCOUTING_TO_WALKING: f64 = 1.25;
/// With this many in a step, spot probes reach most changes of a list by themselves.
const SCARCE_SPOT_PROBES: u64 = 2;
/// Made whatever they cost, by each of the first rollouts.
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

/// What a rollout's scored episodes came to.
pub(crate) struct Scored {
    pub steps: u64,
    pub episodes: u64,
    pub steps_of_first_episode: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Work {
    Walk,
    /// Probes of single actions, in passing.
    Spot,
    /// Questions to the checker in a survey.
    Ask,
    /// Actions tried on the game in a survey.
    Trial,
    /// Actions tried on the game to find those worth a question.
    Scout,
    Audit,
}

#[derive(Clone, Copy)]
enum Limit {
    /// Spread evenly over so many steps. Nothing then depends on what the game costs, so that it
    /// gets the same probes in the sandbox and out of it, with copies and without.
    Probes {
        wanted: u64,
        steps: u64,
    },
    Fuel(u64),
}

pub(super) struct Budget {
    limit: Limit,
    confirms: bool,
    rollout: u64,
    patience: u64,
    probing_to_walking: f64,
    /// The first walk goes this far whatever it costs, or late states would never be probed.
    steps_of_first_walk: u64,

    spent: [u64; 6],
    /// The meter's reading at the last booking, and the prices that have been added to it.
    booked: u64,
    charged: u64,
    walks: u64,
    steps: u64,
    surveys: u64,
    spot_probes: u64,
    scouted: u64,
    probes: u64,
    wrong: u64,
    /// Steps and questions since anything new was seen.
    since_news: u64,
}

impl Budget {
    pub fn allows_any(plan: &Plan, rollout: u64) -> bool {
        match plan.probes {
            Some(0) => false,
            _ if plan.confirm.is_some() => true,
            Some(total) => share(total, plan, rollout) > 0,
            // A policy is scored without its checker.
            None => plan.mode != Mode::Policy,
        }
    }

    /// `booked` is the meter's reading after the scored episodes, which lacks their calls.
    pub fn new(plan: &Plan, rollout: u64, scored: &Scored, prices: Prices, booked: u64) -> Self {
        let cost = booked as f64 + prices.of_calls(scored) as f64;
        let first_walk = if rollout.is_multiple_of(2) { scored.steps_of_first_episode } else { 0 };
        let limit = match (plan.confirm, plan.probes) {
            (Some(fuel), _) => Limit::Fuel(share(fuel, plan, rollout)),
            (None, Some(total)) => {
                let wanted = share(total, plan, rollout);
                let steps = ((scored.steps as f64 * STEP_SHARE) as u64).max(first_walk);
                Limit::Probes { wanted, steps: steps.max(wanted / MOST_IN_A_STEP).max(1) }
            }
            (None, None) => {
                Limit::Fuel(((cost * DEFAULT_SHARE) as u64).min(share(CONFIRM_FUEL, plan, rollout)))
            }
        };
        let first_cost = cost * first_walk as f64 / scored.steps.max(1) as f64;
        let probing_to_walking = match limit {
            Limit::Fuel(fuel) => fuel as f64 / first_cost.max(1.0) - 1.0,
            Limit::Probes { .. } => PROBING_TO_WALKING,
        };
        Self {
            limit,
            confirms: plan.confirm.is_some(),
            rollout,
            patience: share(PATIENCE, plan, rollout).max(LEAST_PATIENCE),
            probing_to_walking: probing_to_walking.clamp(0.3, PROBING_TO_WALKING),
            steps_of_first_walk: if plan.confirm.is_some() { 0 } else { first_walk },
            spent: [0; 6],
            booked,
            charged: 0,
            walks: 0,
            steps: 0,
            surveys: 0,
            spot_probes: 0,
            scouted: 0,
            probes: 0,
            wrong: 0,
            since_news: 0,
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
    pub fn start_over(&mut self) {
        (self.spent, self.since_news) = ([0; 6], 0);
        (self.surveys, self.spot_probes, self.scouted) = (0, 0, 0);
        if self.is_by_fuel() {
            (self.walks, self.steps, self.probes) = (0, 0, 0);
        }
    }

    pub fn is_by_fuel(&self) -> bool {
        matches!(self.limit, Limit::Fuel(_))
    }

    pub fn walks(&self) -> u64 {
        self.walks
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Every second rollout begins by following the harness through a whole episode.
    pub fn starts_on_own_path(&self) -> bool {
        self.rollout.is_multiple_of(2)
    }

    pub fn end_walk(&mut self) {
        self.walks += 1;
    }

    pub fn count_step(&mut self) {
        self.steps += 1;
        self.since_news += 1;
    }

    pub fn count_question(&mut self, observation: &str) {
        self.charged += prices::CALL + observation.len() as u64;
        self.since_news += 1;
    }

    pub fn count_survey(&mut self) {
        self.surveys += 1;
    }

    pub fn count_spot_probe(&mut self) {
        self.spot_probes += 1;
    }

    pub fn count_scouted(&mut self) {
        self.scouted += 1;
    }

    pub fn scouted(&self) -> u64 {
        self.scouted
    }

    pub fn count_probe(&mut self) {
        self.probes += 1;
    }

    pub fn count_news(&mut self) {
        self.since_news = 0;
    }

    pub fn count_wrong_verdict(&mut self) {
        self.wrong += 1;
        // A rare fault is worth a short search for more of its kind, and no longer.
        let twice = self.total().saturating_mul(2);
        if let (true, Limit::Fuel(fuel)) = (self.confirms, &mut self.limit) {
            *fuel = twice.min(*fuel);
        }
    }

    pub fn wrong_verdicts(&self) -> u64 {
        self.wrong
    }

    /// The chance that the present state is to be surveyed.
    pub fn chance_of_survey(&self, has_list: bool) -> f64 {
        let fuel = match self.limit {
            Limit::Probes { .. } if self.probes_behind() >= FEWEST_IN_A_STATE => return 1.0,
            Limit::Probes { .. } => return if self.probes_behind() > 0 { 0.3 } else { 0.0 },
            Limit::Fuel(fuel) => fuel,
        };
        if self.total() >= fuel && !self.is_on_first_walk() {
            return 1.0;
        }
        if self.surveys == 0 {
            return 0.3;
        }
        // By chance and not whenever there is credit, which would come with each episode's start.
        let earned = self.earned() * if has_list { 1.0 - SPOT_SHARE } else { 1.0 };
        let spent = self.of(Work::Ask) + self.of(Work::Trial);
        let each = (spent / self.surveys as f64).max(1.0);
        let credit = ((earned - spent) / each).clamp(-20.0, 4.0);
        (earned / self.steps.max(1) as f64 / each * credit.exp2()).min(1.0)
    }

    /// The most probes that a survey may make now.
    pub fn probes_in_survey(&self) -> usize {
        match self.limit {
            Limit::Probes { .. } => self.probes_behind().max(FEWEST_IN_A_STATE) as usize,
            Limit::Fuel(_) => usize::MAX,
        }
    }

    pub fn allows_spot_probe(&self) -> bool {
        self.is_by_fuel() && self.of(Work::Spot) <= SPOT_SHARE * self.earned()
    }

    /// Scouting pays only where a trial costs far less than a question, and questions are scarce.
    fn scouting_pays(&self) -> bool {
        let each = |work, count: u64| self.of(work) / count.max(1) as f64;
        // The first few also pay for the game's first copies.
        let most = if self.scouted < 32 { 4.0 } else { 0.5 };
        self.spot_probes > 0
            && self.spot_probes < SCARCE_SPOT_PROBES * self.steps
            && each(Work::Scout, self.scouted) < most * each(Work::Spot, self.spot_probes)
    }

    pub fn allows_scouting(&self) -> bool {
        self.scouting_pays() && self.of(Work::Scout) <= SCOUTING_TO_WALKING * self.of(Work::Walk)
    }

    /// Questions are worth as much as the trials that they pick the actions for.
    pub fn allows_more_questions(&self) -> bool {
        self.is_by_fuel() && self.of(Work::Ask) <= 0.5 * self.of(Work::Trial)
    }

    /// With a list, a trial adds only the game's reason.
    pub fn allows_more_trials(&self, has_list: bool) -> bool {
        match self.limit {
            Limit::Probes { .. } => !has_list,
            Limit::Fuel(_) => {
                self.of(Work::Trial) <= self.of(Work::Ask) * if has_list { 0.15 } else { 2.0 }
            }
        }
    }

    pub fn allows_audit(&self) -> bool {
        self.of(Work::Audit) <= 0.03 * self.total() as f64
    }

    pub fn is_spent(&self, has_evidence: bool) -> bool {
        let fuel = match self.limit {
            Limit::Probes { wanted, .. } => return self.probes >= wanted,
            Limit::Fuel(fuel) => fuel,
        };
        if self.wrong >= if self.confirms { WRONG_IN_CONFIRMATION } else { WRONG_BY_DEFAULT } {
            return true;
        }
        // The first walk goes to its end, but not at any cost in questions and trials.
        if self.total() - self.spent[Work::Walk as usize] >= fuel.saturating_add(FUEL_FOR_EVIDENCE)
        {
            return true;
        }
        let is_owed = self.rollout < ROLLOUTS_WITH_FEWEST && self.probes < FEWEST_PROBES
            || self.rollout == 0 && !has_evidence && self.probes < PROBES_FOR_EVIDENCE;
        let limit = if is_owed { fuel.saturating_add(FUEL_FOR_EVIDENCE) } else { fuel };
        !self.is_on_first_walk() && (self.total() >= limit || self.since_news > self.patience)
    }

    fn is_on_first_walk(&self) -> bool {
        self.walks == 0 && self.steps < self.steps_of_first_walk
    }

    fn probes_behind(&self) -> u64 {
        let Limit::Probes { wanted, steps } = self.limit else { return 0 };
        let due = (wanted as f64 * self.steps as f64 / steps as f64).ceil() as u64;
        due.saturating_sub(self.probes)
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
