//! The running counts of a rollout, and the score that they come to.

use roundpen_sandbox::{Fault, FaultKind};
use serde::{Deserialize, Serialize};

use crate::location::Location;
use crate::probes::Evidence;
use crate::profile::Samples;
use crate::questions::QuestionLog;
use crate::rewards::{EpisodeFacts, Rewards};
use crate::{
    Blame, Description, Episode, Failure, FailureKind, FuelUse, Interpreters, Mode, Plan, Report,
    Verdicts,
};

/// Wrong verdicts end no rollout, so only this bounds the text that they pile up.
const MAX_VERDICT_BYTES: usize = 16 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub steps: u64,
    pub legal_steps: u64,
    pub checker: Verdicts,
    pub probed: Verdicts,
    pub list: Verdicts,
    pub evidence: Evidence,
    pub questions: QuestionLog,
    pub fuel: FuelUse,
    pub game_fuel: FuelUse,
    /// What the scored episodes cost all sides, in fuel.
    pub effort: u64,
    pub rewards: Rewards,
    pub samples: Samples,
    /// Failures that cost no step, such as a crash while loading.
    failures_between_steps: u64,
    failures: Vec<Failure>,
    verdict_bytes: usize,
    pub details: Vec<Episode>,
    unplayed_rollouts: u64,
}

impl Tally {
    pub fn unplayed() -> Self {
        Self { unplayed_rollouts: 1, ..Self::default() }
    }

    /// Whether the harness ran out of fuel before the game had been given any action.
    pub fn ran_out_at_once(&self) -> bool {
        let ran_out = (FailureKind::Fault(FaultKind::OutOfFuel), Blame::Harness);
        self.legal_steps == 0
            && self.failures.first().is_some_and(|it| (it.kind, it.blame) == ran_out)
    }

    pub fn is_empty(&self) -> bool {
        self.rewards.episodes == 0 && self.probed.probes == 0 && self.failures.is_empty()
    }

    /// Takes the counts so far out, if the plan does not report what happens under this seed.
    pub fn set_aside(&mut self, plan: &Plan, seed: u64) -> Option<Self> {
        (!plan.reports(seed)).then(|| std::mem::take(self))
    }

    /// Forgets all that was counted since a tally was [set aside](Self::set_aside).
    pub fn put_back(&mut self, set_aside: Option<Self>) {
        set_aside.into_iter().for_each(|tally| *self = tally);
    }

    /// Lists a wrong verdict, while this rollout's share of [`MAX_VERDICT_BYTES`] lasts.
    pub fn wrong_verdict(&mut self, plan: &Plan, failure: impl FnOnce() -> Failure) {
        if self.verdict_bytes <= MAX_VERDICT_BYTES / plan.envs as usize {
            let failure = failure();
            let texts = failure.observation.iter().chain(&failure.action).chain([&failure.message]);
            let texts = texts.chain(failure.trail.iter().flatten());
            self.verdict_bytes += texts.map(String::len).sum::<usize>();
            self.failures.push(failure);
        }
    }

    pub fn failure(&mut self, failure: Failure, counts_as_a_step: bool) {
        self.failures_between_steps += u64::from(counts_as_a_step);
        self.failures.push(failure);
    }

    pub fn episode(
        &mut self,
        episode: Episode,
        facts: &EpisodeFacts,
        game: &Description,
        plan: &Plan,
    ) {
        self.rewards.count(&episode, facts, game, plan);
        if plan.lists_episodes() {
            self.details.push(episode);
        }
    }

    pub fn add(&mut self, other: Self) {
        self.steps += other.steps;
        self.legal_steps += other.legal_steps;
        self.checker.add(other.checker);
        self.probed.add(other.probed);
        self.list.add(other.list);
        self.evidence.add(other.evidence);
        self.questions.kept.extend(other.questions.kept);
        self.fuel.add(other.fuel);
        self.game_fuel.add(other.game_fuel);
        self.effort = self.effort.saturating_add(other.effort);
        self.rewards.add(other.rewards);
        self.samples.add(other.samples);
        self.failures_between_steps += other.failures_between_steps;
        self.failures.extend(other.failures);
        self.details.extend(other.details);
        self.unplayed_rollouts += other.unplayed_rollouts;
    }

    pub fn into_report(mut self, plan: &Plan, interpreters: Interpreters, seconds: f64) -> Report {
        self.failures.sort_by_key(|failure| (failure.seed, failure.step));
        // Every rollout meets the same compile error.
        let compile_error = FailureKind::Fault(FaultKind::CompileError);
        self.failures.dedup_by(|a, b| a.kind == compile_error && a.cause() == b.cause());
        self.details.sort_by_key(|episode| episode.seed);
        let (rewards, reward) = (&self.rewards, self.rewards.mean_reward());
        let policy_score = rewards.policy_score().filter(|_| plan.mode == Mode::Policy);
        Report {
            mode: plan.mode,
            steps: self.steps,
            legal_steps: self.legal_steps,
            legal_rate: mean(self.legal_steps as f64, self.steps),
            episodes: rewards.episodes,
            finished_episodes: rewards.finished,
            capped_episodes: rewards.capped,
            unplayed_rollouts: self.unplayed_rollouts,
            forfeited_episodes: rewards.forfeited,
            first_forfeit: rewards.first_forfeit.clone().map(|(_, why)| why),
            scored_episodes: Some(rewards.scored()),
            distinct_episodes: Some(rewards.distinct()),
            varied_openings: rewards.with_openings,
            self_play: rewards.is_self_play(),
            mean_reward: reward.map(|it| it.value),
            reward_interval: reward.and_then(|it| it.interval),
            unrewarded: rewards.unrewarded(),
            clairvoyant_opponent: plan.opponent.as_ref().is_some_and(|it| it.is_clairvoyant()),
            score: match plan.mode {
                Mode::Policy if rewards.is_self_play() => None,
                Mode::Policy => Some(policy_score.map_or(0.0, |it| it.value)),
                Mode::Verifier | Mode::Filter => Some(self.checker_score()),
            },
            score_interval: policy_score.and_then(|it| it.interval),
            seconds,
            checker: self.checker,
            probed: self.probed,
            list: (plan.mode == Mode::Filter).then_some(self.list),
            inconclusive: self
                .evidence
                .doubt(plan, rewards.scored() > 1 && rewards.distinct() == 1),
            fuel: self.fuel,
            game_fuel: self.game_fuel,
            profile: plan.profile.then(|| self.samples.into_profile()),
            limits: plan.limits,
            interpreters,
            failures: self.failures,
            episode_details: plan.lists_episodes().then_some(self.details),
        }
    }

    fn checker_score(&self) -> f64 {
        let attempts = self.steps + self.failures_between_steps;
        let legal_rate = mean(self.legal_steps as f64, attempts).unwrap_or(0.0);
        // Played actions are nearly all legal, and would drown out what the probes found.
        [self.checker, self.probed, self.list]
            .map(Verdicts::score)
            .into_iter()
            .fold(legal_rate, f64::min)
    }
}

impl Report {
    /// The report of a run that could not start, because one side did not compile or load.
    pub fn of_fault(fault: Fault, blame: Blame, plan: &Plan) -> Self {
        let mut tally = Tally::default();
        let start = Location { seed: plan.seed, ..Location::default() };
        tally.failure(start.fault(fault, blame), true);
        tally.into_report(plan, Interpreters::default(), 0.0)
    }
}

fn mean(sum: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| sum / count as f64)
}
