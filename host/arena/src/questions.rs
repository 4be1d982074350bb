//! Gives a harness boards away from any game, so that two harnesses can be compared on the same ones.

use std::time::Instant;

use roundpen_sandbox::{Error, Fault, HostError};
use serde::{Deserialize, Serialize};

use crate::parallel::in_parallel;
use crate::seats::{Seats, is_costly};
use crate::{Game, Harness, Mode, Plan, Turn, catch_fault};

/// What all rollouts together keep of their probes.
const MAX_ACTIONS: usize = 20_000;
const MAX_BYTES: usize = 16 << 20;
/// Questions are answered in this many parts, whatever the number of threads.
const PARTS: usize = 8;

/// Actions that a checker was asked about in one state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    /// The episode's seed.
    pub seed: u64,
    /// The state.
    pub turn: Turn,
    /// The actions.
    pub actions: Vec<String>,
}

/// What a harness said to a [`Question`].
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// One for each action, or fewer if the harness ran out of fuel or time.
    pub verdicts: Vec<Result<bool, Fault>>,
    /// Its legal actions, in filter mode.
    pub list: Option<Result<Vec<String>, Fault>>,
}

/// What a harness took for some turns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The turns that it answered.
    pub turns: usize,
    /// Its fuel, without loading.
    pub fuel: u64,
    /// Its real time, without loading.
    pub seconds: f64,
}

/// An even spread of the states in which a rollout probed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct QuestionLog {
    pub kept: Vec<Question>,
    /// How often every other state was dropped to make room. Later ones are passed over as often.
    halvings: u32,
    states: u64,
    latest: Option<Turn>,
}

impl QuestionLog {
    pub fn add(&mut self, plan: &Plan, seed: u64, turn: &Turn, action: &str) {
        let is_new = self.latest.as_ref() != Some(turn);
        if is_new {
            self.make_room(plan);
            (self.latest, self.states) = (Some(turn.clone()), self.states + 1);
        }
        if (self.states - 1).trailing_zeros() >= self.halvings {
            self.kept.extend(is_new.then(|| Question {
                seed,
                turn: turn.clone(),
                actions: vec![],
            }));
            self.kept.last_mut().into_iter().for_each(|it| it.actions.push(action.into()));
        }
    }

    fn make_room(&mut self, plan: &Plan) {
        let actions = self.kept.iter().flat_map(|it| &it.actions);
        let texts = self.kept.iter().map(|it| &it.turn.observation).chain(actions.clone());
        let rollouts = plan.rollout_count() as usize;
        let is_full = actions.count() > MAX_ACTIONS / rollouts
            || texts.map(String::len).sum::<usize>() > MAX_BYTES / rollouts;
        if is_full && self.kept.len() > 1 {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }
}

/// One answer for each question, from a harness that is loaded afresh for each.
pub fn answer(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    questions: &[Question],
) -> Result<Vec<Answer>, HostError> {
    let parts = Vec::from_iter(questions.chunks(questions.len().div_ceil(PARTS).max(1)));
    let answers = in_parallel(game, plan.threads, 0..parts.len() as u64, |part| {
        let mut asked = Asked { seats: seats_of(harness, game, plan), is_stuck: false };
        parts[part as usize]
            .iter()
            .map(|it| asked.answer(it, plan.mode))
            .collect::<Result<Vec<_>, _>>()
    })?;
    Ok(answers.concat())
}

/// Times the calls that an evaluation makes at these turns, which are in order and have their
/// episodes' seeds. It stops at a fault, and once the harness has burnt `fuel`.
pub fn time_turns(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    turns: &[(u64, Turn)],
    fuel: u64,
) -> Result<Cost, HostError> {
    // A thread of the pool has the stack on which calls run at full speed.
    let costs = in_parallel(game, Some(1), 0..1, |_| {
        let (mut seats, mut cost) = (seats_of(harness, game, plan), Cost::default());
        for (index, (seed, turn)) in turns.iter().enumerate() {
            if index == 0 || turns[index - 1].0 != *seed {
                seats.begin_episode(*seed);
            }
            if cost.fuel >= fuel || catch_fault(seats.load(turn))?.is_err() {
                break;
            }
            let (before, started) = (seats.fuel().total, Instant::now());
            let step = seats.choose(turn).and_then(|action| seats.check_choice(turn, &action));
            if catch_fault(step)?.is_err() {
                break;
            }
            cost.seconds += started.elapsed().as_secs_f64();
            cost.fuel += seats.fuel().total - before;
            cost.turns += 1;
        }
        Ok(cost)
    })?;
    Ok(costs[0])
}

fn seats_of(harness: &Harness, game: &Game, plan: &Plan) -> Seats {
    Seats::new(harness, game.description().players, &Plan { budget: None, ..plan.clone() })
}

struct Asked {
    seats: Seats,
    /// Code that has looped once is asked no more: it would do so again, at the same cost.
    is_stuck: bool,
}

impl Asked {
    fn answer(&mut self, question: &Question, mode: Mode) -> Result<Answer, HostError> {
        let (turn, board) = (&question.turn, &question.turn.observation);
        let mut answer = Answer::default();
        self.seats.begin_episode(question.seed);
        if mode == Mode::Filter {
            answer.list = self.call(question, |seats| seats.player(turn).legal_actions(board))?;
        }
        for action in &question.actions {
            let verdict =
                self.call(question, |it| it.player(turn).is_legal_action(board, action))?;
            answer.verdicts.extend(verdict);
        }
        Ok(answer)
    }

    fn call<T>(
        &mut self,
        question: &Question,
        call: impl FnOnce(&mut Seats) -> Result<T, Error>,
    ) -> Result<Option<Result<T, Fault>>, HostError> {
        if self.is_stuck {
            return Ok(None);
        }
        let result =
            catch_fault(self.seats.load(&question.turn).and_then(|()| call(&mut self.seats)))?;
        if let Err(fault) = &result {
            self.is_stuck = is_costly(fault);
            self.seats.begin_episode(question.seed);
        }
        Ok(Some(result))
    }
}
