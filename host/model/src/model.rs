use std::sync::Arc;

use crate::hosted::Hosted;
use crate::program::Program;
use crate::retrying::Retrying;
use crate::secrets::Secrets;
use crate::{Header, Ledger, ModelError, ModelSpec, Prices, Reply, Request, Settings};

/// Anything that answers requests: a provider, a program, a recording or your own function.
pub trait Backend: Send + Sync {
    /// Makes the call. It need only fill in the tokens of the reply's usage.
    fn ask(&self, request: &Request) -> Result<Reply, ModelError>;

    /// Is told of each call that it answered before a resume, so that a replay can skip the reply.
    fn answered_before(&self, _key: &str, _purpose: &str) {}

    /// The seed key of the run that it replays, if it is a replay.
    fn replayed_key(&self) -> Option<&ReplayedKey> {
        None
    }
}

/// The secret from which a recorded run drew its unseen seeds.
pub struct ReplayedKey {
    /// The key, or a stand-in if the recording has none.
    pub key: String,
    /// Whether the recording has one.
    pub is_recorded: bool,
}

impl<F: Fn(&Request) -> Result<Reply, ModelError> + Send + Sync> Backend for F {
    fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        self(request)
    }
}

/// A backend under a budget. Cheap to clone.
#[derive(Clone)]
pub struct Model {
    name: String,
    backend: Arc<dyn Backend>,
    prices: Option<Prices>,
    ledger: Ledger,
}

impl Model {
    /// Checks what can be checked without a call. `roundpen-store` opens replays.
    pub fn open(
        spec: &ModelSpec,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Result<Self, ModelError> {
        let name = spec.name();
        let refused = |why: String| ModelError::Refused(format!("{name}: {why}"));
        let model = match spec {
            ModelSpec::Command(line) => {
                let program = Program::open(line, settings).map_err(refused)?;
                let mut secrets = Secrets::with(Vec::new());
                secrets.hide_in_command(line);
                let backend = Retrying::new(&name, program, secrets, settings, ledger);
                Self::with(name, backend, settings, ledger)
            }
            ModelSpec::Hosted(provider, model) => {
                let hosted = Hosted::open(*provider, model, settings).map_err(refused)?;
                let mut secrets = hosted.secrets();
                for (option, value) in &settings.options {
                    secrets.hide_in_option(option, value);
                }
                for Header { name, value, .. } in settings.headers_of(*provider) {
                    secrets.hide_in_option(name.as_str(), value.to_str().unwrap_or_default());
                }
                let backend = Retrying::new(&name, hosted, secrets, settings, ledger);
                Self::with(name, backend, settings, ledger)
            }
            ModelSpec::Replay(_) => return Err(refused("open it with roundpen-store".into())),
            ModelSpec::Given(_) => return Err(refused("no such model was given".into())),
        };
        model.check_prices()?;
        Ok(model)
    }

    /// A model with a backend of your own. `name` is what runs record.
    pub fn with(
        name: impl Into<String>,
        backend: impl Backend + 'static,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Self {
        let (prices, ledger) = (settings.prices, ledger.clone());
        Self { name: name.into(), backend: Arc::new(backend), prices, ledger }
    }

    /// The name that runs record.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its calls are counted.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// See [`Backend::answered_before`].
    pub fn answered_before(&self, key: &str, purpose: &str) {
        self.backend.answered_before(key, purpose);
    }

    /// See [`Backend::replayed_key`].
    pub fn replayed_key(&self) -> Option<&ReplayedKey> {
        self.backend.replayed_key()
    }

    /// Waits for the reply. From async code, call it on a thread that may block.
    pub fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        self.check_prices()?;
        self.ledger.admit()?;
        let mut result = self.backend.ask(request);
        if let Ok(Reply { usage, .. }) = &mut result {
            usage.calls = 1;
            usage.cost = self.prices.map_or(0.0, |prices| prices.of(usage));
        }
        self.ledger.settle(result.as_ref().map(|reply| reply.usage).unwrap_or_default());
        result
    }

    fn check_prices(&self) -> Result<(), ModelError> {
        match (self.ledger.budget().cost, self.prices) {
            (Some(_), None) => Err(ModelError::Refused("a budget for cost needs prices".into())),
            _ => Ok(()),
        }
    }
}
