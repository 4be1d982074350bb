//! Plays a rollout's episodes, and scores the harness's steps in them.

use roundpen_sandbox::{Error, Fault, FaultKind, HostError, OutputTail};

use crate::location::{Location, Trail, recorded_move, recorded_reason};
use crate::probes::{self, Scored};
use crate::rewards::EpisodeFacts;
use crate::rollout::Rollout;
use crate::tally::Tally;
use crate::{
    Blame, Choice, End, Env, Episode, EpisodeResult, Failure, FailureKind, Fingerprint, Outcome,
    RewardRange, Step, Termination, Turn, catch_fault, play_episode,
};

/// Progress is reported in batches, since threads would contend for its counter at every step.
const STEPS_PER_PROGRESS: u64 = 20;

impl Rollout<'_> {
    /// Plays the scored episodes and then the probes.
    pub fn run(mut self) -> Result<Tally, HostError> {
        let (scored, faulted) = self.play_episodes()?;
        let Self { game, plan, table, seats, opponents, corpus, mut tally, .. } = self;
        (tally.fuel, tally.game_fuel) = (seats.fuel(), table.fuel());
        let efforts = [tally.fuel.total, table.effort(), opponents.effort()];
        tally.effort = efforts.into_iter().fold(tally.effort, u64::saturating_add);

        // Code that has crashed or looped is not probed: it would do so again, at the same cost.
        if let Some(corpus) = corpus.filter(|_| !faulted && seats.have_checker()) {
            probes::run(game, plan, &scored, corpus, table, seats, &mut tally)?;
        }
        if plan.replay.is_some() && tally.is_empty() {
            return Err(HostError::new("the rollout ends before the episode to replay"));
        }
        Ok(tally)
    }

    /// Also returns whether any episode ended in a fault of the harness.
    fn play_episodes(&mut self) -> Result<(Scored, bool), HostError> {
        let (plan, rollout) = (self.plan, self.number);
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
}

struct ScoredEpisode<'r, 'a> {
    rollout: &'r mut Rollout<'a>,
    episode: Episode,
    trail: Trail,
    /// Every action so far, if there is an opponent to follow them.
    played: Vec<String>,
    fingerprint: Fingerprint,
    /// Whether the current step is the harness's, and not the opening's or the opponent's.
    is_scored: bool,
    /// What the checker said of the current step's action.
    checker_accepted: Option<bool>,
    /// The action on which the checker failed, which the game is therefore never given.
    unplayed: Option<String>,
    /// Whether the harness's steps are looked into, for a replay or a profile.
    is_watched: bool,
    /// The fuel and the output of a watched step, until its move is recorded.
    work: Option<(u64, String)>,
}

impl Env for ScoredEpisode<'_, '_> {
    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.rollout.table.step(action)
    }
}

impl<'r, 'a> ScoredEpisode<'r, 'a> {
    fn new(rollout: &'r mut Rollout<'a>, seed: u64) -> Result<Self, HostError> {
        let (seat, opening) = (rollout.begin_episode(seed), rollout.opening(seed)?);
        let plan = rollout.plan;
        Ok(Self {
            is_watched: plan.replay.map_or(plan.profile, |replayed| replayed == seed),
            work: None,
            trail: Trail::new(plan.trails),
            played: Vec::new(),
            rollout,
            episode: Episode { seed, seat, opening, ..Episode::default() },
            fingerprint: Fingerprint::default(),
            is_scored: false,
            checker_accepted: None,
            unplayed: None,
        })
    }

    /// Plays the episode and tallies it. Returns the failure that ended it, if one did.
    fn play(mut self, max_steps: u64) -> Result<Option<(FailureKind, Blame)>, HostError> {
        let (game, plan) = (self.rollout.game.description(), self.rollout.plan);
        let steps_before = self.rollout.tally.steps;
        let start = self.rollout.table.reset(self.episode.seed);
        let result = play_episode(&mut self, start, 0..max_steps, Self::act, Self::observe)?;
        let failure = self.failure(&result);
        let failed = failure.as_ref().map(|it| (it.kind, it.blame));
        let so_far = self.rollout.table.truncated_rewards(&result.termination)?;

        let Self { rollout: Rollout { tally, .. }, mut episode, trail, fingerprint, .. } = self;
        (episode.ending, episode.reason) = match result.termination {
            _ if failure.is_some() => (End::Failed, None),
            Termination::Truncated => (End::Capped, None),
            Termination::Finished(_) => (End::Finished, Some(result.reason())),
            _ => (End::Forfeited, Some(result.reason())),
        };
        let is_penalized = plan.strict && episode.ending != End::Finished;
        episode.rewards = so_far.or_else(|| match is_penalized {
            true => RewardRange::of(game).default_rewards(game.players, episode.seat.or(Some(0))),
            false => result.rewards(game),
        });
        episode.trail = trail.actions();
        if let Some(failure) = failure {
            // A failure in a step has lowered the legal rate already. One before it counts now.
            tally.failure(failure, episode.steps == result.step);
        }
        let facts = EpisodeFacts {
            fingerprint,
            cut_short: episode.ending == End::Capped && max_steps < plan.steps,
            earns_lowest: is_penalized
                || matches!(failed, Some((_, Blame::Harness)))
                || game.players == 1 && episode.ending == End::Capped,
            harness_moved: tally.steps > steps_before,
        };
        if !(plan.voids_forfeits && episode.ending == End::Forfeited) {
            tally.episode(episode, &facts, game, plan);
        }
        Ok(failed)
    }

    fn act(&mut self, step: u64, turn: &Turn) -> Result<Choice, HostError> {
        let is_own_turn = self.episode.seat.is_none_or(|seat| seat == turn.player);
        self.is_scored = is_own_turn && step >= self.episode.opening.len() as u64;
        self.checker_accepted = None;
        match self.is_scored {
            true if self.is_watched => self.watched_action(turn).map(Choice::or_forfeit),
            true => catch_fault(self.harness_action(turn)).map(Choice::or_forfeit),
            false => self.other_action(step, turn),
        }
    }

    #[inline(always)]
    fn harness_action(&mut self, turn: &Turn) -> Result<String, Error> {
        self.rollout.seats.load(turn)?;
        self.count_step();
        self.rollout.tally.steps += 1;
        let action = self.rollout.seats.choose(turn)?;
        self.checker_accepted =
            self.rollout.seats.check_choice(turn, &action).inspect_err(|_| {
                self.fingerprint.add_observation(&turn.observation);
                self.unplayed = Some(action.clone());
            })?;
        Ok(action)
    }

    /// As [`harness_action`](Self::harness_action), and keeps what the harness did meanwhile.
    #[inline(never)]
    fn watched_action(&mut self, turn: &Turn) -> Result<Result<String, Fault>, HostError> {
        let seats = &mut self.rollout.seats;
        let (burnt, run) = (seats.fuel().total, seats.fuel_run());
        let printed_before = seats.output(turn).map_or(0, OutputTail::count);
        let loaded = seats.load(turn);
        // A fault takes the instance away, but not this.
        let output = seats.output(turn).cloned();
        let action = catch_fault(loaded.and_then(|()| self.harness_action(turn)))?;

        let Rollout { plan, seats, shadow, tally, .. } = &mut *self.rollout;
        let (burnt, run) = (seats.fuel().total - burnt, seats.fuel_run() - run);
        if let Some(shadow) = shadow {
            tally.samples.add(shadow.follow(turn, burnt, run)?);
        }
        if plan.replay.is_some() {
            self.work =
                Some((burnt, output.map(|it| it.since(printed_before)).unwrap_or_default()));
            if let Some(action) = &self.unplayed {
                self.episode.moves.push(recorded_move(turn, action, self.work.take()));
            }
        }
        Ok(action)
    }

    /// The opening's action or the opponent's. Out of line, to keep the loop of self-play small.
    #[inline(never)]
    fn other_action(&mut self, step: u64, turn: &Turn) -> Result<Choice, HostError> {
        self.count_step();
        if let Some(action) = self.episode.opening.get(step as usize) {
            return Ok(Choice::Play(action.clone()));
        }
        match self.rollout.opponents.choose(turn, &mut self.rollout.table, &self.played)? {
            Choice::End(Termination::PlayerFault(fault))
                if fault.kind == FaultKind::CompileError =>
            {
                Err(HostError::because("the opponent cannot play", fault))
            }
            choice => Ok(choice),
        }
    }

    fn observe(&mut self, step: Step<'_>) -> Result<(), HostError> {
        self.record(step.turn, step.action);
        let legal = match step.outcome {
            Some(Outcome::Next(_) | Outcome::Over(_)) => true,
            Some(Outcome::Illegal(rejection)) if !rejection.hidden => false,
            _ => return Ok(()),
        };
        let Rollout { tally, corpus, first_step_ran_out, .. } = &mut *self.rollout;
        if let Some(ran_out) = first_step_ran_out.take() {
            let _ = ran_out.set(false);
        }
        if let Some(accepted) = self.checker_accepted {
            tally.checker.count(accepted, legal);
        }
        if !legal {
            return Ok(());
        }
        tally.legal_steps += u64::from(self.is_scored);
        if let Some(corpus) = corpus.as_mut().filter(|it| self.is_scored && !it.is_full()) {
            corpus.add(step.action);
        }
        if self.checker_accepted == Some(false) {
            let location = self.location(step.number, Some(step.turn), Some(step.action));
            let message = "is_legal_action refused an action that the game accepted";
            self.rollout.tally.wrong_verdict(self.rollout.plan, || {
                let failure =
                    location.failure(FailureKind::FalseReject, Blame::Harness, message.into());
                let failure = failure.quoting(&self.rollout.seats.printed(step.turn));
                Failure { trail: self.trail.actions(), ..failure }
            });
        }
        self.trail.push(step.action);
        if self.episode.seat.is_some() {
            self.played.push(step.action.into());
        }
        Ok(())
    }

    /// The harness's forfeit and the game's fault are failures. Anyone else's forfeit is not.
    fn failure(&self, result: &EpisodeResult) -> Option<Failure> {
        let action = result.action.as_deref().or(self.unplayed.as_deref());
        let location = self.location(result.step, result.turn.as_ref(), action);
        let failure = match &result.termination {
            Termination::GameFault(fault) => location.fault(fault.clone(), Blame::Game),
            Termination::PlayerFault(fault) if self.is_scored => {
                location.fault(fault.clone(), Blame::Harness)
            }
            Termination::Illegal(rejection) if self.is_scored => {
                let reason = recorded_reason(&rejection.reason);
                let failure = location.failure(FailureKind::IllegalAction, Blame::Harness, reason);
                let printed = self.rollout.seats.printed(result.turn.as_ref()?);
                Failure { hidden: rejection.hidden, ..failure.quoting(&printed) }
            }
            _ => return None,
        };
        Some(Failure { trail: self.trail.actions(), ..failure })
    }

    fn location<'t>(
        &self,
        step: u64,
        turn: Option<&'t Turn>,
        action: Option<&'t str>,
    ) -> Location<'t> {
        let (seed, checker_accepted) = (self.episode.seed, self.checker_accepted);
        Location { seed, step, turn, action, checker_accepted, probe: false }
    }

    fn record(&mut self, turn: &Turn, action: &str) {
        self.fingerprint.add_observation(&turn.observation);
        if self.rollout.plan.replay == Some(self.episode.seed) {
            self.episode.moves.push(recorded_move(turn, action, self.work.take()));
        }
    }

    fn count_step(&mut self) {
        let Rollout { plan, progress, steps, .. } = &mut *self.rollout;
        self.episode.steps += 1;
        *steps += 1;
        if plan.episodes.is_none() && steps.is_multiple_of(STEPS_PER_PROGRESS) {
            progress(STEPS_PER_PROGRESS);
        }
    }
}
