/// Why a folder does not load as a task.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It is malformed, or no runner of this agent can run it.
    #[error("{0}")]
    Broken(String),
    /// It has these features, which need Harbor's own runner.
    #[error("it has {}, which Roundpen leaves to Harbor", .0.join(" and "))]
    Unsupported(Vec<String>),
}

impl Refusal {
    pub(super) fn unsupported(feature: String) -> Self {
        Self::Unsupported(vec![feature])
    }

    /// Both values, or else every feature that either lacks. An unsupported feature hides other
    /// faults, since what looks malformed may be that feature's layout.
    pub(super) fn both<A, B>(one: Result<A, Self>, other: Result<B, Self>) -> Result<(A, B), Self> {
        match (one, other) {
            (Err(Self::Unsupported(first)), Err(Self::Unsupported(second))) => {
                Err(Self::Unsupported([first, second].concat()))
            }
            (_, Err(refusal @ Self::Unsupported(_))) => Err(refusal),
            (one, other) => Ok((one?, other?)),
        }
    }
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self::Broken(why)
    }
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self::Broken(why.into())
    }
}
