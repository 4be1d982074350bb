//! A close look at one episode or one state: the tools `read` and `try`, and what a prompt shows.

use roundpen_arena::{
    Blame, Error, FUEL_PER_SECOND, Failure, FailureKind, HostError, Outcome, Table, Turn,
    catch_fault, clip, replay_episode,
};
use roundpen_model::Arguments;
use serde_json::{Value, json};

use super::play::Opponent;
use super::recording::Recording;
use super::{ToolError, Workbench};
use crate::excerpt::{excerpt, news, quoted, without_rules};
use crate::prompts::render;

const READ_BYTES: usize = 12_000;
const SAMPLE_BYTES: usize = 7_000;
const SAMPLE_FUEL: u64 = 10 * FUEL_PER_SECOND;
const SEATS_SHOWN: u32 = 2;
const MAX_TRIES: usize = 60;
/// What the answers to all the actions of one call share.
const TRIED_BYTES: usize = 10_000;
const TRY_FUEL: u64 = 10 * FUEL_PER_SECOND;
const ACCEPTED_SHOWN: usize = 8;

/// A state of the game, as the way to it.
struct Position<'a> {
    seed: u64,
    trail: &'a [String],
}

impl Position<'_> {
    fn of(failure: &Failure) -> Option<Position<'_>> {
        let trail = failure.trail.as_deref().filter(|_| failure.blame == Blame::Harness)?;
        failure.observation.as_ref().map(|_| Position { seed: failure.seed, trail })
    }

    fn reach(&self, table: &mut Table) -> Result<Option<Turn>, Error> {
        let start = table.reset(self.seed);
        Ok(replay_episode(table, start, self.trail, |_| {})?.next_turn()?)
    }
}

impl Workbench<'_> {
    pub(super) fn read(&mut self, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        let (draft, number) = self.episode_in(arguments)?;
        let first = arguments.count("step")?.unwrap_or(0) as usize;
        Ok(render(
            "tools/episode",
            json!({ "episode": self.episode(draft, number, first, READ_BYTES)? }),
        ))
    }

    fn episode_in(&self, arguments: &Arguments<'_>) -> Result<(usize, usize), String> {
        let draft = self.find(arguments.text("name")?)?;
        let number = arguments.count("episode")?.unwrap_or(0) as usize;
        match self.drafts[draft].episodes.len() {
            0 => Err("that draft has no episodes: `play` it first".into()),
            count if number >= count => Err(format!("its episodes are 0 to {}", count - 1)),
            _ => Ok((draft, number)),
        }
    }

    fn episode(
        &mut self,
        draft: usize,
        number: usize,
        first: usize,
        bytes: usize,
    ) -> Result<Value, HostError> {
        let recording = &self.drafts[draft].episodes[number];
        let replayed = self.game.on_thread(|| recording.replay(self.game))?;
        let text = replayed.compact(&self.problem.game.rules, first, bytes);
        let episode = json!({ "number": number, "outcome": recording.outcome(), "text": text });
        self.charge(replayed.fuel);
        Ok(episode)
    }

    pub(super) fn try_actions(&mut self, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        let actions = arguments.texts("actions")?;
        if actions.len() > MAX_TRIES {
            return Err(format!("one call may try at most {MAX_TRIES} actions").into());
        }
        let position = match arguments.count("failure")? {
            Some(number) => {
                let failure = self.failures.get((number as usize).wrapping_sub(1));
                failure.and_then(Position::of).ok_or(format!("no failure {number} has a board"))?
            }
            None => {
                let (draft, number) = self.episode_in(arguments)?;
                let recording = &self.drafts[draft].episodes[number];
                let offsets = self.game.on_thread(|| recording.replay(self.game))?.offsets;
                let offset = offsets.get(arguments.count("step")?.unwrap_or(0) as usize);
                let lacking =
                    || format!("that episode has {} steps, counted from 0", offsets.len());
                Position {
                    seed: recording.episode.seed,
                    trail: &recording.trail()[..*offset.ok_or_else(lacking)?],
                }
            }
        };
        let in_turn = arguments.flag("in_turn")?;
        let (context, fuel) = self.game.on_thread(|| self.tried(&position, &actions, in_turn))?;
        self.charge(fuel);
        Ok(render("tools/tried", context))
    }

    fn tried(
        &self,
        position: &Position<'_>,
        actions: &[String],
        in_turn: bool,
    ) -> Result<(Value, u64), HostError> {
        let (mut table, rules) = (Table::new(self.game), &self.problem.game.rules);
        let (mut accepted, mut start, mut tries) = (position.trail.to_vec(), None, vec![]);
        let room = TRIED_BYTES / actions.len().max(1);
        for action in actions {
            // A rejected action may have changed the state, so each is tried after a new replay.
            let reached =
                catch_fault(Position { seed: position.seed, trail: &accepted }.reach(&mut table))?;
            let Ok(Some(turn)) = reached else { break };
            let seat = start.get_or_insert_with(|| turn.clone()).player;
            // Where the draft has an opponent, that one's turns are its secret.
            let is_opponents = self.is_policy() && turn.player != seat;
            if is_opponents || table.effort() > TRY_FUEL {
                break;
            }
            let (verdict, words) = match catch_fault(table.step(action))? {
                Ok(Outcome::Illegal(rejection)) => ("rejected", rejection.reason),
                Ok(Outcome::Over(ending)) => {
                    let reward = ending.rewards[turn.player as usize];
                    (
                        "accepted",
                        format!("The episode ends with the reward {reward}: {}", ending.reason),
                    )
                }
                Ok(Outcome::Next(_)) => {
                    let board = catch_fault(table.observe(turn.player))?.unwrap_or_default();
                    ("accepted", without_rules(news(&turn.observation, &board), rules))
                }
                Err(_) => ("the game itself broke", String::new()),
            };
            accepted.extend((in_turn && verdict == "accepted").then(|| action.clone()));
            tries.push((quoted(action), verdict, clip(words.trim(), room).into_owned()));
        }
        let board = start.map(|turn| excerpt(&without_rules(&turn.observation, rules)));
        let context =
            json!({ "board": board, "untried": actions.len() - tries.len(), "tries": tries });
        Ok((context, table.effort()))
    }

    /// The failure with this number as a prompt shows it, beside moves that the game does accept.
    pub fn failure(&self, number: usize, is_repeated: bool) -> Result<Value, HostError> {
        let failure = &self.failures[number - 1];
        let mut context = self.problem.failure(failure, number, is_repeated);
        // A rejection that rests on a secret means that the game's list would give secrets away.
        let is_rejection =
            matches!(failure.kind, FailureKind::IllegalAction | FailureKind::FalseAccept);
        if let Some(position) = Position::of(failure).filter(|_| is_rejection && !failure.hidden) {
            let listed = self.game.on_thread(|| {
                let mut table = Table::new(self.game);
                catch_fault(position.reach(&mut table).and_then(|_| table.legal_actions()))
            })?;
            let listed = listed.ok().flatten().unwrap_or_default();
            let spread = listed.iter().step_by(listed.len().div_ceil(ACCEPTED_SHOWN).max(1));
            context["accepted"] = spread.map(|action| quoted(action)).collect();
        }
        Ok(context)
    }

    /// Plays a policy's current code on this conversation's seeds, and picks episodes for the
    /// prompt: a typical one from each seat, and the one that fell furthest below `earlier` code.
    pub fn samples(&mut self, earlier: Option<&str>) -> Result<Vec<Value>, HostError> {
        let opponents = self.usual_opponents();
        let lacks_opponent = self.problem.game.players > 1 && opponents == [None];
        if self.is_stub || !self.is_policy() || lacks_opponent {
            return Ok(vec![]);
        }
        let older = earlier.map(|code| self.sample(code, &opponents)).transpose()?;
        self.drafts[0].episodes = self.sample(&self.drafts[0].code.clone(), &opponents)?;

        let episodes = self.drafts[0].episodes.iter().enumerate();
        let mut picks = Vec::new();
        for seat in 0..self.problem.game.players.min(SEATS_SHOWN) {
            let own = episodes
                .clone()
                .filter(|(_, it)| it.episode.seat.unwrap_or(0) == seat && !it.trail().is_empty());
            let mut ranked = Vec::from_iter(own.filter_map(|(at, it)| Some((at, it.reward()?))));
            ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
            // Against a league the median game is often an easy win, which teaches little.
            let part = if opponents.len() > 1 { 4 } else { 2 };
            picks.extend(ranked.get(ranked.len() / part).map(|it| (it.0, None)));
        }
        let gains = Self::gains(episodes, &older.unwrap_or_default());
        let worst = gains.into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
        let worst = worst.filter(|(at, gain)| *gain < 0.0 && picks.iter().all(|it| it.0 != *at));
        picks.extend(worst.map(|(number, gain)| (number, Some(-gain))));
        let count = self.drafts[0].episodes.len();
        let shown = picks.into_iter().map(|(number, loss): (_, Option<f64>)| {
            let bytes = if loss.is_some() { SAMPLE_BYTES / 2 } else { SAMPLE_BYTES };
            Ok(json!({ "episode": self.episode(0, number, 0, bytes)?, "loss": loss, "of": count }))
        });
        shown.collect()
    }

    fn sample(&mut self, code: &str, opponents: &[Opponent]) -> Result<Vec<Recording>, HostError> {
        let (Ok(harness), mut episodes) = (self.compile(code)?, Vec::new()) else {
            return Ok(vec![]);
        };
        for &opponent in opponents {
            let batch =
                self.extend(0, &harness, opponent, None, SAMPLE_FUEL / opponents.len() as u64)?;
            let is_hopeless = batch.is_hopeless();
            episodes.extend(batch.episodes);
            if is_hopeless {
                break;
            }
        }
        Ok(episodes)
    }
}
