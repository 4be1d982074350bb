//! Puts a harness into the very steps where another one failed.

use roundpen_sandbox::{Error, HostError};

use crate::parallel::in_parallel;
use crate::place::{Place, Stop, recorded_reason};
use crate::seats::Seats;
use crate::trial::Trial;
use crate::verdict::{Judge, lists};
use crate::{Blame, Failure, FailureKind, Game, Harness, Mode, Outcome, Plan, Table, Turn};

/// How far into its own episode a harness is watched for signs that it keeps state.
const STEPS_WATCHED: usize = 20;

impl Failure {
    /// Whether [`retry`] can hold this step against any other harness.
    pub fn can_be_retried(&self) -> bool {
        // A played action may be spelled in a way that another checker is free to refuse.
        let own_spelling = self.kind == FailureKind::FalseReject && !self.probe;
        self.blame == Blame::Harness
            && self.trail.is_some()
            && self.observation.is_some()
            && !(self.hidden || own_spelling)
    }
}

/// Returns a failure for each of the earlier ones whose step this harness fails too.
///
/// The harness is loaded afresh and sees only that step. One that needs to remember its
/// episode cannot be judged so, and fails nothing here.
pub fn retry(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    earlier: &[Failure],
) -> Result<Vec<Failure>, HostError> {
    let earlier: Vec<_> = earlier.iter().filter(|failure| failure.can_be_retried()).collect();
    let bench = || Bench::new(harness, game, plan);
    let revisit = |index: u64| {
        let earlier = earlier[index as usize];
        match bench().revisit(earlier) {
            Ok(()) => Ok(None),
            Err(Stop::Failure(failure)) if failure.blame == Blame::Game => Ok(None),
            Err(Stop::Failure(failure)) => {
                Ok(Some(Failure { trail: earlier.trail.clone(), ..*failure }))
            }
            Err(Stop::Host(error)) => Err(error),
        }
    };
    let count = earlier.len() as u64;
    let mut results = in_parallel(game, plan.threads, 0..count.min(1), revisit)?;
    // Code that crashes or loops would likely do so at each step, at the same cost.
    if !results.iter().flatten().any(|it| matches!(it.kind, FailureKind::Fault(_))) {
        results.extend(in_parallel(game, plan.threads, 1..count, revisit)?);
    }
    let failures: Vec<Failure> = results.into_iter().flatten().collect();
    let Some(first) = failures.first() else { return Ok(failures) };
    match bench().needs_memory(first.seed, Seats::new(harness, game.description().players, plan)) {
        Ok(true) => Ok(Vec::new()),
        Ok(false) | Err(Error::Guest(_)) => Ok(failures),
        Err(Error::Host(error)) => Err(error),
    }
}

struct Bench {
    mode: Mode,
    trial: Trial,
    seats: Seats,
}

impl Bench {
    fn new(harness: &Harness, game: &Game, plan: &Plan) -> Self {
        let seats = Seats::new(harness, game.description().players, plan);
        let mut trial = Trial::new(Table::new(game));
        // A few replays cost less than finding out whether the game's copies are true.
        trial.forgo_copies();
        Self { mode: plan.mode, trial, seats }
    }

    fn revisit(&mut self, earlier: &Failure) -> Result<(), Stop> {
        let &Failure { seed, step, probe, .. } = earlier;
        let start = Place { seed, step, probe, ..Place::default() };
        let mut turn = self.trial.reset(seed).map_err(start.blame(Blame::Game))?;
        for action in earlier.trail.iter().flatten() {
            match self.trial.play(action).map_err(start.blame(Blame::Game))? {
                Outcome::Next(next) => turn = next,
                Outcome::Over(_) | Outcome::Illegal(_) => return Ok(()),
            }
        }
        let place = Place { turn: Some(&turn), ..start };
        self.seats.begin_episode(seed);
        self.seats.take(&turn).map_err(place.blame(Blame::Harness))?;
        if let Some(action) = earlier.action.as_ref().filter(|_| self.mode != Mode::Policy) {
            let must_accept = earlier.kind == FailureKind::FalseReject;
            self.judge(Place { action: Some(action), ..place }, &turn, action, must_accept)?;
        }
        let action = self.seats.choose(&turn).map_err(place.blame(Blame::Harness))?;
        let mut place = Place { action: Some(&action), probe: false, ..place };
        let Some(reason) = self.rejection(&action).map_err(place.blame(Blame::Game))? else {
            return Ok(());
        };
        let player = self.seats.player(&turn);
        if player.has_checker() {
            let verdict = player.is_legal_action(&turn.observation, &action);
            place.checker_accepted = Some(verdict.map_err(place.blame(Blame::Harness))?);
        }
        Err(Stop::Failure(place.failure(FailureKind::IllegalAction, Blame::Harness, reason).into()))
    }

    fn judge(
        &mut self,
        place: Place<'_>,
        turn: &Turn,
        action: &str,
        must_accept: bool,
    ) -> Result<(), Stop> {
        let rejection = self.rejection(action).map_err(place.blame(Blame::Game))?;
        let (player, board) = (self.seats.player(turn), &turn.observation);
        let checked = player.is_legal_action(board, action).map_err(place.blame(Blame::Harness))?;
        if rejection.is_none() && !must_accept {
            return Ok(());
        }
        let mut wrong = Judge::Checker.fault(checked, rejection.as_deref());
        if wrong.is_none() && self.mode == Mode::Filter {
            let list = player.legal_actions(board).map_err(place.blame(Blame::Harness))?;
            let listed = lists(&list, action, rejection.is_none());
            wrong = Judge::List.fault(listed, rejection.as_deref());
        }
        let place = Place { checker_accepted: Some(checked), probe: true, ..place };
        wrong.map_or(Ok(()), |(kind, message)| {
            Err(Stop::Failure(place.failure(kind, Blame::Harness, message).into()))
        })
    }

    /// The game's reason against an action, if it has one that the player could know.
    fn rejection(&mut self, action: &str) -> Result<Option<String>, Error> {
        Ok(match self.trial.attempt(action)? {
            Outcome::Illegal(it) if !it.hidden => Some(recorded_reason(&it.reason)),
            _ => None,
        })
    }

    /// Whether a copy that is loaded afresh at each step does worse than one that plays along.
    fn needs_memory(&mut self, seed: u64, mut forgetful: Seats) -> Result<bool, Error> {
        self.seats.begin_episode(seed);
        let mut turn = self.trial.reset(seed)?;
        for step in 0..STEPS_WATCHED {
            self.seats.take(&turn)?;
            forgetful.begin_episode(seed);
            forgetful.take(&turn)?;
            let mut does_worse = || {
                if let Some(last) = self.trial.played().last()
                    && forgetful.have_checker()
                {
                    let [remembering, forgetting] = [&mut self.seats, &mut forgetful]
                        .map(|it| it.player(&turn).is_legal_action(&turn.observation, last));
                    if remembering? != forgetting? {
                        return Ok(true);
                    }
                }
                let action = forgetful.choose(&turn)?;
                self.rejection(&action).map(|reason| reason.is_some())
            };
            let worse = match does_worse() {
                Err(Error::Guest(_)) => true,
                other => other?,
            };
            let action = self.seats.choose(&turn)?;
            match self.trial.play(&action)? {
                // Before its first move it has nothing to remember.
                Outcome::Next(_) if worse && step > 0 => return Ok(true),
                Outcome::Next(next) => turn = next,
                Outcome::Over(_) | Outcome::Illegal(_) => break,
            }
        }
        Ok(false)
    }
}
