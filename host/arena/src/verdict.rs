//! A harness's word on an action, held against the game's.

use crate::FailureKind;
use crate::syntax::same_action;

/// The function that gave a verdict.
#[derive(Clone, Copy)]
pub(crate) enum Judge {
    Checker,
    List,
}

impl Judge {
    /// What is wrong with the verdict, if anything. `rejection` is the game's reason, if it has one.
    pub fn fault(self, allowed: bool, rejection: Option<&str>) -> Option<(FailureKind, String)> {
        let [allowing, refusing] = match self {
            Self::Checker => ["is_legal_action accepted", "is_legal_action refused"],
            Self::List => ["legal_actions listed", "legal_actions left out"],
        };
        match (allowed, rejection) {
            (true, Some(reason)) => Some((
                FailureKind::FalseAccept,
                format!("{allowing} an action that the game rejects: {reason}"),
            )),
            (false, None) => Some((
                FailureKind::FalseReject,
                format!("{refusing} an action that the game accepts"),
            )),
            _ => None,
        }
    }
}

/// Whether a filter's list has the action: in any spelling if it is legal, and else in this one.
pub(crate) fn lists(list: &[String], action: &str, legal: bool) -> bool {
    list.iter().any(|listed| if legal { same_action(listed, action) } else { listed == action })
}
