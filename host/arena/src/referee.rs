//! Plays matches between players of any kind, and says who gets what.

use roundpen_sandbox::{Error, Fault, FaultKind, HostError};

use crate::any_player::Lineup;
use crate::match_record::TranscriptWriter;
use crate::random_rollout::random_opening;
use crate::rewindable::RewindableTable;
use crate::{
    AnyPlayer, Choice, Fingerprint, Game, Match, MatchEnd, Outcome, PlayerFactory, Table,
    Termination, Turn, catch_fault, play_episode, replay_episode,
};

/// A table and its players, for one match after another.
pub struct Referee<'a> {
    game: &'a Game,
    env: RewindableTable,
    lineup: Lineup<'a>,
    steps: u64,
    transcripts: bool,
}

impl<'a> Referee<'a> {
    /// `seats` has an entry for each seat of the game. A match has at most `steps` moves in all.
    pub fn new<F: PlayerFactory + ?Sized + 'a>(
        game: &'a Game,
        seats: impl IntoIterator<Item = &'a F>,
        steps: u64,
        transcripts: bool,
    ) -> Self {
        let (env, lineup) = (RewindableTable::new(Table::new(game)), Lineup::new(seats));
        Self { game, env, lineup, steps, transcripts }
    }

    /// The player in each seat.
    pub fn players(&mut self) -> &mut [Box<dyn AnyPlayer + 'a>] {
        &mut self.lineup.players
    }

    /// What its matches have cost the game and the players, in fuel.
    pub fn effort(&self) -> u64 {
        self.env.table.effort().saturating_add(self.lineup.effort())
    }

    /// Plays a match, after the seed's random opening if it is `opened`.
    pub fn play(&mut self, seed: u64, opened: bool) -> Result<Match, HostError> {
        let Self { game, env, lineup, .. } = self;
        let opening = if opened { random_opening(env, game, seed, seed)? } else { Vec::new() };
        let start = start_after(env, seed, &opening);
        let mut turns = vec![0; lineup.players.len()];
        let mut fingerprint = start.is_ok().then(Fingerprint::default);
        let mut writer = self.transcripts.then(|| TranscriptWriter::new(turns.len()));
        lineup.begin_episode(seed);
        let act = |env: &mut _, _, turn: &Turn| {
            turns[turn.player as usize] += 1;
            act_with_take_backs(lineup, env, turn)
        };
        let result = play_episode(env, start, opening.len() as u64..self.steps, act, |_, step| {
            let Turn { player, observation } = step.turn;
            fingerprint.iter_mut().for_each(|it| it.add_observation(observation));
            writer.iter_mut().for_each(|it| it.write(*player, observation, Some(step.action)));
            Ok(())
        })?;
        if let (Some(writer), Some(turn)) = (&mut writer, &result.turn) {
            let last_view = match result.termination {
                Termination::Finished(_) => env.table.observe(turn.player).ok(),
                Termination::PlayerFault(_) => Some(turn.observation.clone()),
                _ => None,
            };
            last_view.iter().for_each(|view| writer.write(turn.player, view, None));
        }
        let so_far = env.table.truncated_rewards(&result.termination)?;
        let played = Match {
            seed,
            ending: match result.termination {
                Termination::Finished(_) => MatchEnd::Finished,
                Termination::Truncated => MatchEnd::Capped,
                Termination::Illegal(_) => MatchEnd::IllegalAction,
                Termination::PlayerFault(_) => MatchEnd::Fault,
                Termination::GameFault(_) => MatchEnd::Void,
            },
            reason: result.reason(),
            offender: result.offender(),
            hidden: matches!(&result.termination, Termination::Illegal(it) if it.hidden),
            rewards: so_far.or_else(|| result.rewards(game.description())),
            opening,
            turns,
            fingerprint,
            transcript: writer.map(|writer| writer.transcript),
        };
        for (seat, player) in (0..).zip(&mut lineup.players) {
            player.finish(&played, seat, &mut env.table);
        }
        Ok(played)
    }
}

fn start_after(env: &mut RewindableTable, seed: u64, opening: &[String]) -> Result<Turn, Error> {
    let start = env.reset(seed);
    let turn = replay_episode(env, start, opening, |_| {})?.next_turn()?;
    let message = "the same seed and actions gave another opening";
    Ok(turn.ok_or_else(|| Fault::new(FaultKind::BadReturn, message))?)
}

/// A player that may take an illegal action back is asked again. That is not so if the reason is
/// hidden, since a second try would profit from what the player must not know.
fn act_with_take_backs(
    lineup: &mut Lineup<'_>,
    env: &mut RewindableTable,
    turn: &Turn,
) -> Result<Choice, HostError> {
    loop {
        let (table, played) = env.table_and_played();
        let choice = lineup.choose(turn, table, played)?;
        let player = &mut lineup.players[turn.player as usize];
        let tried = match &choice {
            Choice::Play(action) if player.may_take_back() => env.attempt(action),
            _ => return Ok(choice),
        };
        match catch_fault(tried)? {
            Ok(Outcome::Illegal(it)) if !it.hidden => player.taken_back(&it),
            Ok(_) => return Ok(choice),
            Err(fault) => return Ok(Choice::End(Termination::GameFault(fault))),
        }
    }
}

/// Whether neither the game nor this player leaves anything to chance, so that an opponent could
/// learn its games by heart.
pub fn repeats_itself(
    game: &Game,
    player: &dyn PlayerFactory,
    steps: u64,
) -> Result<bool, HostError> {
    let seats = (0..game.description().players).map(|_| player);
    let mut referee = Referee::new(game, seats, steps, false);
    let mut play = |seed| referee.play(seed, false).map(|it| it.fingerprint());
    let first = play(0)?;
    Ok(play(1)? == first && play(2)? == first)
}
