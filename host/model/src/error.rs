/// Why a call gave no reply. No message holds a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// A budget is spent, or a replay has no more replies. The work so far stands.
    #[error("{0}")]
    Spent(String),
    /// The provider kept failing, and may work again later.
    #[error("{0}")]
    Outage(String),
    /// This request does not fit the model's context. A shorter one might.
    #[error("{0}")]
    TooLong(String),
    /// No call will work until the user changes something: a key, a name, an option.
    #[error("{0}")]
    Refused(String),
}
