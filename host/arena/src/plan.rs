use std::sync::Arc;

use roundpen_sandbox::{HostError, Limits};

use crate::{Mode, Openings, PlayerFactory};

/// How to evaluate a harness. Nothing but `seconds` in a report depends on `threads`.
///
/// Episode *i* has the seed `seed + i`, and belongs to rollout *i* mod `envs`.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Default: verifier.
    pub mode: Mode,
    /// Who takes the other seats, while the harness sits in seat `seed % players`. The step
    /// limit counts their moves too. By default the harness plays every seat.
    pub opponent: Option<Arc<dyn PlayerFactory>>,
    /// Whether episodes against the opponent begin with random moves. Default: if they repeat.
    pub openings: Openings,
    /// Whether only the game's own ending earns more than the lowest reward, so that nothing is
    /// gained by making the opponent or the game fail. Default false, which scores as a match does.
    pub strict: bool,
    /// Whether a strict plan has one episode in each seat with no random opening. Default true.
    pub plain_round: bool,
    /// Whether an episode that the opponent forfeits is left out. Default false.
    pub voids_forfeits: bool,
    /// The number of rollouts. Default 10.
    pub envs: u32,
    /// Steps in each rollout, which ends at its first failure. With `episodes`,
    /// steps in each episode. Default 1,000.
    pub steps: u64,
    /// Play exactly this many episodes instead, whatever fails.
    pub episodes: Option<u64>,
    /// The first episode's seed. Default 0.
    pub seed: u64,
    /// Default: one for each core.
    pub threads: Option<usize>,
    /// The run's total of further checks of the checker against the game. By default as many as
    /// half again the fuel of the scored episodes pays for, and none in policy mode.
    pub probes: Option<u64>,
    /// Probe far harder, for up to this much fuel of harness and game together, which
    /// [`CONFIRM_FUEL`](crate::CONFIRM_FUEL) sets for a search. It overrides any number of
    /// `probes` but 0, and is not bound by `budget`. Default none.
    pub confirm: Option<u64>,
    /// The harness's limits. The game's are in its [`GameSpec`](crate::GameSpec).
    pub limits: Limits,
    /// The harness's fuel for the whole evaluation. Each rollout gets an equal share, so that
    /// threads change no result. By default only each call is limited.
    pub budget: Option<u64>,
    /// Whether the report lists every episode. Default false.
    pub details: bool,
    /// Whether failures and listed episodes carry the actions that led to them. Default false.
    pub trails: bool,
    /// Whether a [`Series`](crate::Series) keeps what the probes asked the checker. Default false.
    pub questions: bool,
    /// Report only the episode with this seed, move by move. Its whole rollout is played
    /// again, so that it burns the same fuel and sees the same clock.
    pub replay: Option<u64>,
    /// Whether the report says which functions the fuel went to. The harness must come from
    /// [`Executor::harness_for`](crate::Executor::harness_for). Default false.
    pub profile: bool,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            opponent: None,
            openings: Openings::default(),
            strict: false,
            plain_round: true,
            voids_forfeits: false,
            envs: 10,
            steps: 1000,
            episodes: None,
            seed: 0,
            threads: None,
            probes: None,
            confirm: None,
            limits: Limits::default(),
            budget: None,
            details: false,
            trails: false,
            questions: false,
            replay: None,
            profile: false,
        }
    }
}

impl Plan {
    const MAX_ENVS: u32 = 100_000;

    /// The units of work that progress counts up to: episodes if they are fixed, else steps.
    pub fn work(&self) -> u64 {
        self.episodes.unwrap_or(u64::from(self.envs).saturating_mul(self.steps))
    }

    /// Refuses a plan that cannot be carried out.
    pub fn validate(&self) -> Result<(), HostError> {
        self.limits.validate()?;
        let problem = if self.work() == 0 || self.steps == 0 || self.envs == 0 {
            "envs, steps and episodes must be at least 1".to_owned()
        } else if self.threads == Some(0) {
            "threads must be at least 1".to_owned()
        } else if self.envs > Self::MAX_ENVS {
            format!("envs can be at most {}", Self::MAX_ENVS)
        } else if self.seed.checked_add(self.work()).is_none() {
            "the seeds of this run would not fit in 64 bits".to_owned()
        } else if self.replay.is_some_and(|seed| {
            !(self.seed..self.seed + self.work()).contains(&seed)
                && !self.confirmation_seeds().contains(&seed)
        }) {
            "no episode of this run has the seed to replay".to_owned()
        } else {
            return Ok(());
        };
        Err(HostError::new(problem))
    }

    /// The number of rollouts that have something to play.
    pub(crate) fn rollout_count(&self) -> u64 {
        u64::from(self.envs).min(self.work())
    }

    /// The numbers of the rollouts that a valid plan runs.
    pub fn rollouts(&self) -> std::ops::Range<u64> {
        match self.replay.map(|seed| (seed - self.seed) % u64::from(self.envs)) {
            Some(rollout) => rollout..rollout + 1,
            None => 0..self.rollout_count(),
        }
    }

    /// The seeds of a rollout's episodes, as far as it could get.
    pub(crate) fn seeds(&self, rollout: u64) -> impl Iterator<Item = u64> + Clone + use<> {
        (self.seed + rollout..self.seed + self.work()).step_by(self.envs as usize)
    }

    /// The seeds that a confirmation's probes may walk. They belong to rollouts as episodes do.
    pub(crate) fn confirmation_seeds(&self) -> std::ops::Range<u64> {
        self.seed..self.seed.saturating_add(if self.confirm.is_some() { 1 << 24 } else { 0 })
    }

    /// What [`Self::openings`] comes to with this opponent.
    pub(crate) fn openings_in_effect(&self) -> Openings {
        match &self.opponent {
            Some(opponent) if !opponent.is_person() => self.openings,
            _ => Openings::Never,
        }
    }

    pub(crate) fn lists_episodes(&self) -> bool {
        self.details || self.replay.is_some()
    }

    /// Whether what happens under this seed belongs in the report.
    pub(crate) fn reports(&self, seed: u64) -> bool {
        self.replay.is_none_or(|replayed| replayed == seed)
    }
}
