//! A person as a player.

use roundpen_arena::{AnyPlayer, Description, Error, Match, MatchEnd, Rejection, Table, Turn};

use crate::reading::{shows_rules, spelled_for};
use crate::{Console, LoadedPlayer, RunError};

pub(super) struct Person<'a> {
    loaded: &'a LoadedPlayer,
    console: &'a dyn Console,
    /// The last observation, which many games only add to.
    seen: Option<String>,
}

impl<'a> Person<'a> {
    pub fn new(loaded: &'a LoadedPlayer, console: &'a dyn Console) -> Self {
        Self { loaded, console, seen: None }
    }

    /// Shows what is new in an observation.
    fn look(&mut self, observation: &str) {
        let Description { rules, .. } = self.loaded.game.description();
        if self.seen.is_none() && !shows_rules(observation, rules) {
            self.console.show(rules);
        }
        let news = self.seen.as_ref().and_then(|seen| observation.strip_prefix(seen));
        self.console.show(news.unwrap_or(observation).trim_matches('\n'));
        self.seen = Some(observation.into());
    }
}

impl AnyPlayer for Person<'_> {
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        self.seen = None;
        let name = &self.loaded.game.description().name;
        self.console.show(&format!("\n=== {name}, seed {seed}: you are player {seat} ==="));
        Ok(())
    }

    fn act(&mut self, turn: &Turn) -> Result<String, Error> {
        if self.seen.as_ref() != Some(&turn.observation) {
            self.look(&turn.observation);
        }
        loop {
            self.console.show(&format!("Your move, player {}:", turn.player));
            let line = self.console.read_line();
            let line = line.ok_or_else(|| self.loaded.interrupt(RunError::PersonLeft))?;
            let typed = line.trim_start_matches('\u{feff}').trim();
            if !typed.is_empty() {
                let rules = &self.loaded.game.description().rules;
                return Ok(spelled_for(typed, rules, &turn.observation));
            }
        }
    }

    fn may_take_back(&self) -> bool {
        true
    }

    fn taken_back(&mut self, rejection: &Rejection) {
        self.console.show(&format!("That is illegal: {}", rejection.reason));
    }

    fn finish(&mut self, played: &Match, seat: u32, table: &mut Table) {
        if played.ending == MatchEnd::Finished
            && let Ok(view) = table.observe(seat)
        {
            self.look(&view);
        }
        let by = played.offender.map(|seat| format!(" by player {seat}")).unwrap_or_default();
        self.console.show(&format!("The match is over ({}{by}): {}", played.ending, played.reason));
        if let Some(rewards) = &played.rewards {
            self.console.show(&format!("Your reward as player {seat}: {}", rewards[seat as usize]));
        }
    }
}
