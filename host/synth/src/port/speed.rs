//! How much faster a port is than its original, on the same boards.

use roundpen_arena::{
    Episode, FUEL_PER_SECOND, Game, Harness, HostError, Plan, Series, Table, Turn, replay_episode,
    time_turns,
};

use super::Speed;

/// Both sides are timed on the same boards, from the original's episodes.
const MOST_TURNS: usize = 1000;
/// The original's fuel for one timing.
const FUEL: u64 = 3 * FUEL_PER_SECOND;
/// The quickest of these counts, since other work on the machine only ever adds time.
const TIMINGS: usize = 3;

impl Speed {
    /// On the boards that the original met in `played`. None if the port fails on any of them.
    pub(super) fn measure(
        [original, port]: [&Harness; 2],
        game: &Game,
        plan: &Plan,
        played: &Series,
    ) -> Result<Option<Self>, HostError> {
        let mut turns = Vec::new();
        for episode in played.episodes() {
            if turns.len() < MOST_TURNS {
                let all = turns_of(game, episode)?.into_iter().skip(episode.opening.len());
                let own = all.filter(|turn| episode.seat.is_none_or(|seat| seat == turn.player));
                turns.extend(own.map(|turn| (episode.seed, turn)));
            }
        }
        turns.truncate(MOST_TURNS);
        let (mut seconds, mut fuel) = ([f64::INFINITY; 2], [0.0; 2]);
        for _ in 0..TIMINGS {
            let slow = time_turns(original, game, plan, &turns, FUEL)?;
            turns.truncate(slow.turns);
            let quick = time_turns(port, game, plan, &turns, u64::MAX)?;
            if quick.turns < turns.len() || turns.is_empty() {
                return Ok(None);
            }
            seconds = [seconds[0].min(slow.seconds), seconds[1].min(quick.seconds)];
            fuel = [slow.fuel as f64, quick.fuel as f64];
        }
        let [original_seconds, port_seconds] = seconds.map(|it| it / turns.len() as f64);
        let (speedup, fuel_ratio) = (original_seconds / port_seconds, fuel[0] / fuel[1]);
        Ok(Some(Self { speedup, fuel_ratio, turns: turns.len(), original_seconds, port_seconds }))
    }
}

/// The turn of each action in an episode's trail.
pub(super) fn turns_of(game: &Game, episode: &Episode) -> Result<Vec<Turn>, HostError> {
    let (mut table, mut turns) = (Table::new(game), Vec::new());
    let (start, trail) = (table.reset(episode.seed), episode.trail.as_deref().unwrap_or_default());
    replay_episode(&mut table, start, trail, |step| turns.push(step.turn.clone()))?;
    Ok(turns)
}
