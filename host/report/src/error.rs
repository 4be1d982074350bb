use roundpen_evolve::EvolveError;
use roundpen_store::StoreError;

/// Why a run cannot be shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReportError {
    /// The run cannot be read.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The same, for a run of `roundpen evolve`.
    #[error(transparent)]
    Evolve(#[from] EvolveError),
    /// It was made by a command that this release does not have.
    #[error("this is a run of `roundpen {0}`, which this Roundpen cannot show: upgrade it")]
    UnknownCommand(String),
    /// It has nothing at an address.
    #[error("the run has no `{address}`. {advice}")]
    NotFound {
        /// What was asked for.
        address: String,
        /// What it has.
        advice: String,
    },
    /// The file cannot be written, or must not be.
    #[error("cannot write {file}: {why}. Name another file with -o.")]
    Write {
        /// Its path.
        file: String,
        /// The cause.
        why: String,
    },
}

pub(crate) type Result<T> = std::result::Result<T, ReportError>;
