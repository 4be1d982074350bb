//! Puts a harness into the very steps where another one failed.

use roundpen_sandbox::{Error, HostError};

use crate::location::{Location, recorded_reason};
use crate::parallel::in_parallel;
use crate::rewindable::RewindableTable;
use crate::seats::Seats;
use crate::verdict::{Judge, lists};
use crate::{
    Blame, Choice, Failure, FailureKind, Game, Harness, Mode, Outcome, Plan, Table, Turn,
    catch_fault, play_episode, replay_episode,
};

/// How far into its own episode a harness is watched for signs that it keeps state.
const STEPS_WATCHED: u64 = 20;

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
    let revisit = |index: u64| {
        let earlier = earlier[index as usize];
        match Retry::new(harness, game, plan).revisit(earlier) {
            Ok(()) | Err(Abort::Other(Error::Guest(_))) => Ok(None),
            Err(Abort::Failure(it)) => Ok(Some(Failure { trail: earlier.trail.clone(), ..*it })),
            Err(Abort::Other(Error::Host(error))) => Err(error),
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
    let stateless = Seats::new(harness, game.description().players, plan);
    let needs_memory = Retry::new(harness, game, plan).needs_memory(first.seed, stateless);
    Ok(if catch_fault(needs_memory)? == Ok(true) { Vec::new() } else { failures })
}

/// Why a retried step was not passed.
enum Abort {
    Failure(Box<Failure>),
    /// A fault of the game, or an error of the host.
    Other(Error),
}

impl<E: Into<Error>> From<E> for Abort {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Location<'_> {
    /// Makes a fault in a call to the harness its failure here.
    fn blame_harness<T>(self, result: Result<T, Error>) -> Result<T, Abort> {
        catch_fault(result)?.map_err(|it| Abort::Failure(self.fault(it, Blame::Harness).into()))
    }

    fn fail(self, (kind, message): (FailureKind, String), printed: &str) -> Result<(), Abort> {
        Err(Abort::Failure(self.failure(kind, Blame::Harness, message).quoting(printed).into()))
    }
}

struct Retry {
    mode: Mode,
    env: RewindableTable,
    seats: Seats,
}

impl Retry {
    fn new(harness: &Harness, game: &Game, plan: &Plan) -> Self {
        let mut env = RewindableTable::new(Table::new(game));
        // A few replays cost less than finding out whether the game's copies are true.
        env.forgo_copies();
        Self { mode: plan.mode, env, seats: Seats::new(harness, game.description().players, plan) }
    }

    fn revisit(&mut self, earlier: &Failure) -> Result<(), Abort> {
        let &Failure { seed, step, probe, .. } = earlier;
        let (start, trail) = (self.env.reset(seed), earlier.trail.as_deref().unwrap_or_default());
        let replayed = replay_episode(&mut self.env, start, trail, |_| {})?;
        let Some(turn) = replayed.next_turn()? else { return Ok(()) };
        let at = Location { seed, step, probe, turn: Some(&turn), ..Location::default() };
        self.seats.begin_episode(seed);
        at.blame_harness(self.seats.load(&turn))?;
        if let Some(action) = earlier.action.as_ref().filter(|_| self.mode != Mode::Policy) {
            let must_accept = earlier.kind == FailureKind::FalseReject;
            self.judge(Location { action: Some(action), ..at }, &turn, action, must_accept)?;
        }
        let action = at.blame_harness(self.seats.choose(&turn))?;
        let mut at = Location { action: Some(&action), probe: false, ..at };
        let Some(reason) = rejection(&mut self.env, &action)? else { return Ok(()) };
        let player = self.seats.player(&turn);
        if player.has_checker() {
            let verdict = player.is_legal_action(&turn.observation, &action);
            at.checker_accepted = Some(at.blame_harness(verdict)?);
        }
        at.fail((FailureKind::IllegalAction, reason), &player.printed())
    }

    fn judge(
        &mut self,
        at: Location<'_>,
        turn: &Turn,
        action: &str,
        must_accept: bool,
    ) -> Result<(), Abort> {
        let rejection = rejection(&mut self.env, action)?;
        let (player, board) = (self.seats.player(turn), &turn.observation);
        let checked = at.blame_harness(player.is_legal_action(board, action))?;
        if rejection.is_none() && !must_accept {
            return Ok(());
        }
        let mut wrong = Judge::Checker.fault(checked, rejection.as_deref());
        if wrong.is_none() && self.mode == Mode::Filter {
            let list = at.blame_harness(player.legal_actions(board))?;
            let listed = lists(&list, action, rejection.is_none());
            wrong = Judge::List.fault(listed, rejection.as_deref());
        }
        let at = Location { checker_accepted: Some(checked), probe: true, ..at };
        wrong.map_or(Ok(()), |wrong| at.fail(wrong, &player.printed()))
    }

    /// Whether `stateless`, which is loaded afresh at each step, does worse than a harness that
    /// plays along.
    fn needs_memory(self, seed: u64, mut stateless: Seats) -> Result<bool, Error> {
        let Self { mut env, mut seats, .. } = self;
        seats.begin_episode(seed);
        let (start, mut is_worse) = (env.reset(seed), false);
        let act = |env: &mut RewindableTable, step, turn: &Turn| {
            if is_worse {
                return Ok(Choice::or_truncate(None));
            }
            seats.load(turn)?;
            stateless.begin_episode(seed);
            stateless.load(turn)?;
            let does_worse = catch_fault(does_worse(env, turn, &mut seats, &mut stateless))?;
            // Before its first move it has nothing to remember.
            is_worse = does_worse.unwrap_or(true) && step > 0;
            seats.choose(turn).map(Choice::Play)
        };
        let result = play_episode(&mut env, start, 0..STEPS_WATCHED, act, |_, _| Ok(()))?;
        Ok(result.next_turn()?.is_some() && is_worse)
    }
}

/// Whether `stateless` gives another verdict on the last action, or proposes an illegal one.
fn does_worse(
    env: &mut RewindableTable,
    turn: &Turn,
    stateful: &mut Seats,
    stateless: &mut Seats,
) -> Result<bool, Error> {
    if let Some(last) = env.played().last().filter(|_| stateless.have_checker()) {
        let [with_past, without] = [stateful, &mut *stateless]
            .map(|seats| seats.player(turn).is_legal_action(&turn.observation, last));
        if with_past? != without? {
            return Ok(true);
        }
    }
    Ok(rejection(env, &stateless.choose(turn)?)?.is_some())
}

/// The game's reason against an action, if it has one that the player could know.
fn rejection(env: &mut RewindableTable, action: &str) -> Result<Option<String>, Error> {
    Ok(match env.attempt(action)? {
        Outcome::Illegal(it) if !it.hidden => Some(recorded_reason(&it.reason)),
        _ => None,
    })
}
