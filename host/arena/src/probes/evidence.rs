//! Whether the probes could have told a right checker from a lazy one.

use serde::{Deserialize, Serialize};

use crate::{Mode, Plan};

/// A move seems forced only after this many attempts have found no second legal action.
const ATTEMPTS_TO_SEEM_FORCED: u64 = 100;
const HOPELESS_CRASHES: u64 = 40;

/// How often one rollout has audited its game, and how often the game has failed.
#[derive(Default)]
pub(super) struct Audits {
    /// The audits of first moves, of later ones, and of those that the game rejected.
    pub moves: [u32; 3],
    /// The audits of rejections, and of acceptances, that the checker did not foresee.
    pub verdicts: [u32; 2],
    pub crashes: u32,
    pub broken_limits: u32,
    pub failed_starts: u32,
}

/// What the probes had to go by, over any number of rollouts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    rollouts: u64,
    /// The rollouts that could not go on, and why the first of them could not.
    breakdowns: u64,
    cause: Option<String>,
    /// Whether the harness's budget of fuel ended any.
    pub(super) ran_out: bool,
    /// Whether any could only follow the harness, since it needs its own past.
    pub(super) on_policy_only: bool,
    /// Wrong verdicts and crashes of the checker, which leave no doubt.
    pub(super) faults: u64,
    /// Actions that the game was given, and those of them that it failed on.
    pub(super) attempts: u64,
    pub(super) crashes: u64,
    /// Verdicts on illegal actions, which show up a checker that accepts everything.
    pub(super) rejections: u64,
    /// States with verdicts on two legal actions, which show up one that accepts only its proposal.
    pub(super) choices: u64,
    /// States that take any text, and states with one legal action.
    pub(super) free: u64,
    pub(super) forced: u64,
    /// States with no list, in which only one simple action was found to be legal.
    pub(super) seemed_forced: u64,
    /// States that may have had other legal actions than the one that was found.
    pub(super) unexplored: u64,
}

impl Evidence {
    pub(super) fn of_rollout() -> Self {
        Self { rollouts: 1, ..Self::default() }
    }

    pub(super) fn restart(&mut self) {
        *self = Self { faults: self.faults, ..Self::of_rollout() };
    }

    pub(super) fn break_down(&mut self, cause: String) {
        (self.breakdowns, self.cause) = (1, Some(cause));
    }

    pub fn add(&mut self, other: Self) {
        self.rollouts += other.rollouts;
        self.breakdowns += other.breakdowns;
        self.cause = self.cause.take().or(other.cause);
        self.ran_out |= other.ran_out;
        self.on_policy_only |= other.on_policy_only;
        self.faults += other.faults;
        self.attempts += other.attempts;
        self.crashes += other.crashes;
        self.rejections += other.rejections;
        self.choices += other.choices;
        self.free += other.free;
        self.forced += other.forced;
        self.seemed_forced += other.seemed_forced;
        self.unexplored += other.unexplored;
    }

    /// Whether more probes could add nothing that [`doubt`](Self::doubt) asks for.
    pub(super) fn is_enough(&self) -> bool {
        self.faults > 0 || self.rejections > 0 && self.choices > 0
    }

    /// Whether the game fails on so much that the result will be in doubt whatever follows.
    pub(super) fn is_hopeless(&self) -> bool {
        self.crashes >= HOPELESS_CRASHES && 2 * self.crashes > self.attempts
    }

    fn offers_no_choice(&self) -> bool {
        self.unexplored == 0
            && self.free + self.forced + self.seemed_forced > 0
            && (self.seemed_forced == 0 || self.attempts >= ATTEMPTS_TO_SEEM_FORCED)
    }

    /// Why a checker that made no mistake may be wrong all the same.
    pub fn doubt(&self, plan: &Plan, plays_one_game: bool) -> Option<String> {
        // A replay shows one episode, and a policy is not judged by its checker.
        let judges = plan.replay.is_none() && plan.mode != Mode::Policy;
        if !judges || self.rollouts == 0 || self.faults > 0 {
            return None;
        }
        let Self { attempts, crashes, .. } = *self;
        if let Some(cause) = self.cause.as_ref().filter(|_| 2 * self.breakdowns >= self.rollouts) {
            return Some(format!("probing broke down, because {cause}"));
        }
        if self.on_policy_only && plays_one_game && plan.confirm.is_some() {
            let why = "the checker needs its own past, so it was probed only in the one game that \
                its harness always plays";
            return Some(why.into());
        }
        let lack = if self.rejections == 0 && (self.free == 0 || crashes > 0) {
            "no probe was an illegal action, so a checker that accepts everything would have passed"
        } else if self.choices == 0 && !self.offers_no_choice() {
            "the probes found no second legal action in any state, so a checker that accepts only \
             its own proposal would have passed"
        } else if 2 * crashes > attempts {
            "most probes got no verdict from the game"
        } else {
            return None;
        };
        let cause = if crashes > 0 {
            format!("the game failed on {crashes} of the {attempts} actions that were tried")
        } else if self.ran_out {
            "the budget of fuel ran out".into()
        } else if plan.probes.is_some() && plan.confirm.is_none() {
            "more probes may help".into()
        } else {
            "a game that lists its legal actions, or shows some in its rules, is easier to probe"
                .into()
        };
        Some(format!("{lack}; {cause}"))
    }
}
