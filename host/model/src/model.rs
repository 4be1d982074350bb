use std::sync::Arc;

use crate::{Ledger, ModelError, ModelSpec, Prices, Reply, Request};

/// Anything that answers requests: a provider, a program, a recording or your own function.
pub trait Backend: Send + Sync {
    /// Makes one attempt. It need only fill in the tokens of the reply's usage.
    fn ask(&self, request: &Request) -> Result<Reply, ModelError>;

    /// Hears of a call that it answered before the run was resumed. Only a replay cares.
    fn answered_before(&self, _key: &str, _purpose: &str) {}
}

impl<F: Fn(&Request) -> Result<Reply, ModelError> + Send + Sync> Backend for F {
    fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        self(request)
    }
}

/// How to reach a model.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Needed for a budget for cost.
    pub prices: Option<Prices>,
}

/// A backend under a budget. Cheap to clone.
#[derive(Clone)]
pub struct Model {
    name: String,
    backend: Arc<dyn Backend>,
    settings: Settings,
    ledger: Ledger,
}

impl Model {
    /// Checks what can be checked without a call. `roundpen-store` opens replays.
    pub fn open(spec: &ModelSpec, _: &Settings, _: &Ledger) -> Result<Self, ModelError> {
        Err(ModelError::Refused(format!("{spec} has no backend")))
    }

    /// A model with a backend of your own. `name` is what runs record.
    pub fn with(
        name: impl Into<String>,
        backend: impl Backend + 'static,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Self {
        let (settings, ledger) = (settings.clone(), ledger.clone());
        Self { name: name.into(), backend: Arc::new(backend), settings, ledger }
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

    /// Waits for the reply.
    pub fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        self.ledger.admit()?;
        let mut result = self.backend.ask(request);
        if let Ok(Reply { usage, .. }) = &mut result {
            usage.calls = 1;
            usage.cost = self.settings.prices.map_or(0.0, |prices| prices.of(usage));
        }
        self.ledger.settle(result.as_ref().map(|reply| reply.usage).unwrap_or_default());
        result
    }
}
