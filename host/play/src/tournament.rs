//! The same players on several games.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use roundpen_arena::{GameSpec, Language, Limits, MatchPlan, Schedule, Seeding};
use roundpen_model::Model;
use roundpen_store::Run;
use serde_json::{Map, Value, json};

use crate::loaded_player::digest_of;
use crate::{LoadedPlayer, Matchup, PlayContext, PlayerSpec, RunError};

/// Games and players that are ready. Whatever is wrong with one shows before a match is played.
pub struct Tournament {
    /// One for each game, in the order given.
    pub matchups: Vec<Matchup>,
    /// The settings that a resumed run must not change, under the names of their flags.
    settings: Value,
    seeding: Seeding,
}

impl Tournament {
    /// Opens each game, and each player for it.
    pub fn open(
        context: &PlayContext<'_>,
        games: &[GameSpec],
        players: &[PlayerSpec],
        plan: MatchPlan,
    ) -> Result<Self, RunError> {
        context.settings.check_shared_by(players.iter().filter_map(PlayerSpec::model))?;
        let mut models: Vec<Option<Model>> = Vec::new();
        for player in players {
            // Players with the same model share its caps on requests.
            let opened = players.iter().zip(&models).find(|(it, _)| it.model() == player.model());
            let shared = opened.map(|(_, model)| Ok(model.clone()));
            models.push(shared.unwrap_or_else(|| player.open_model(context))?);
        }
        let mut tournament = Self::with_models(&models, context, games, players, plan)?;
        if models.iter().flatten().filter_map(Model::replayed_key).any(|key| !key.is_recorded) {
            tournament.play_as_keyless_runs_did();
        }
        Ok(tournament)
    }

    pub(super) fn with_models(
        models: &[Option<Model>],
        context: &PlayContext<'_>,
        games: &[GameSpec],
        players: &[PlayerSpec],
        plan: MatchPlan,
    ) -> Result<Self, RunError> {
        context.limits.validate()?;
        let (mut matchups, mut digests) = (Vec::new(), Map::new());
        let concurrencies: Vec<_> = players.iter().map(PlayerSpec::concurrency).collect();
        for spec in games {
            let name = &spec.name;
            let game = context.executor.playable_game(spec)?;
            if Language::of(Path::new(name)).is_some() {
                digests.insert(name.clone(), digest_of(Path::new(name))?.into());
            }
            let schedule = Schedule::new(&game, plan, &concurrencies)?;
            let mut loaded = Vec::new();
            for (index, (player, model)) in players.iter().zip(models).enumerate() {
                let scope = format!("{name}/player-{index}");
                loaded.push(player.open_with(model.clone(), context, &game, &scope)?);
                if let Some(digest) = player.harness_digest(name)? {
                    digests.insert(format!("the harness of {player} for {name}"), digest.into());
                }
            }
            matchups.push(Matchup { game, schedule, players: loaded, run: None });
        }
        let settings = json!({
            "game": games.iter().map(|spec| &spec.name).collect::<Vec<_>>(),
            "player": players.iter().map(PlayerSpec::to_string).collect::<Vec<_>>(),
            "seed": plan.seed,
            "steps": plan.steps,
            "openings": Some(plan.openings).filter(|it| *it != Default::default()),
            "move-retries": context.retries,
            "model-option": context.settings.options.iter().cloned().collect::<BTreeMap<_, _>>(),
            // The timeout is only a backstop.
            "limits": Limits { timeout: Duration::ZERO, ..context.limits },
            "sha-256": digests,
        });
        Ok(Self { matchups, settings, seeding: Seeding::default() })
    }

    /// Recorded moves fit only the games that they were made in. Without a key, those were
    /// seeded plainly and had no openings.
    fn play_as_keyless_runs_did(&mut self) {
        self.seeding = Seeding::Plain;
        for matchup in &mut self.matchups {
            matchup.schedule.forgo_auto_openings();
            let policies = matchup.players.iter_mut().flat_map(|player| &mut player.code);
            policies.for_each(|policy| policy.harness.set_seeding(Seeding::Plain));
        }
    }

    /// Starts or resumes a run that keeps the matches and the calls.
    ///
    /// `more_settings` are the caller's own that a resumed run must not change.
    pub fn record_in(
        &mut self,
        folder: &Path,
        more_settings: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Result<(), RunError> {
        more_settings.into_iter().for_each(|(name, value)| self.settings[name] = value);
        let run = Arc::new(Run::start(folder, "play", &self.settings)?);
        if run.is_keyless()? {
            self.play_as_keyless_runs_did();
        } else if self.seeding == Seeding::Hashed {
            run.seed_key(None)?;
        }
        let players = self.matchups.iter().flat_map(|matchup| &matchup.players);
        let by_name: BTreeMap<_, _> =
            players.filter_map(LoadedPlayer::model).map(|it| (it.name(), it)).collect();
        run.resume(&by_name.into_values().collect::<Vec<_>>())?;
        for matchup in &mut self.matchups {
            matchup.players.iter_mut().for_each(|player| player.record_in(&run));
            matchup.run = Some(run.clone());
        }
        Ok(())
    }
}
