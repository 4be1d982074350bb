/// Why a trial has no verdict. The text may quote a task's or an agent's output, unescaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TaskError {
    /// The task is malformed, unsupported or does not build. Trying again will not help.
    #[error("{0}")]
    Broken(String),
    /// The engine failed. This says nothing of the agent: try again in a fresh environment.
    #[error("{0}")]
    Engine(String),
    /// This machine lacks something that the user has to provide.
    #[error("{0}")]
    Setup(String),
    /// The tests left no reward, or the environment was wrecked from inside, as by a full disk.
    /// The agent may be the cause, so the trial is not passed and earns no second try.
    #[error("{0}")]
    NoReward(String),
    /// [`Environments::stop_all`](crate::Environments::stop_all) was called.
    #[error("the environments were stopped")]
    Stopped,
}

impl TaskError {
    /// Whether the trial was lost to the engine, and should be run again.
    pub fn is_retryable(&self) -> bool {
        matches!(self, Self::Engine(_))
    }

    pub(crate) fn in_task(mut self, name: &str) -> Self {
        let prefix = format!("task {name}: ");
        if let Self::Broken(why) | Self::Engine(why) | Self::Setup(why) = &mut self
            && !why.starts_with(&prefix)
        {
            why.insert_str(0, &prefix);
        }
        self
    }
}

pub(crate) type Result<T> = std::result::Result<T, TaskError>;
