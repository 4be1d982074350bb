//! Why a search's harness did not hold.

use roundpen_arena::{Blame, Report};
use roundpen_store::{Run, StoreError};
use serde::Serialize;

use crate::evidence::complaint;
use crate::{Conclusion, Evaluation, Iteration, Node, Origin};

/// The model's latest try. It explains a search whose best node is still the stub, which only
/// says that it has no code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LastAttempt {
    /// The last iteration that added a node, or if none did, the last that is over.
    pub iteration: u32,
    /// The node that it added.
    pub node: Option<u32>,
    /// What was wrong with it, in one line. It quotes guests.
    pub flaw: String,
}

impl LastAttempt {
    /// None unless the node `best` is the stub, and an iteration is over.
    pub fn read(run: &Run, scope: &str, best: u32) -> Result<Option<Self>, StoreError> {
        if run.require::<Node>(scope, best)?.origin != Origin::Stub {
            return Ok(None);
        }
        for number in run.numbers::<Node>(scope)?.into_iter().rev() {
            if let Origin::Iteration(iteration) = run.require::<Node>(scope, number)?.origin {
                let flaw = run.require::<Evaluation>(scope, number)?.complaint();
                let flaw = flaw.unwrap_or("it scored no higher than the stub".into());
                return Ok(Some(Self { iteration, node: Some(number), flaw }));
            }
        }
        let mut latest_first = run.all::<Iteration>(scope)?.into_iter().rev();
        Ok(latest_first
            .find_map(|(iteration, it)| Some(Self { iteration, node: None, flaw: it.wasted? })))
    }
}

impl Conclusion {
    /// One line on why the best node did not hold, given its last test. It quotes guests.
    pub fn shortfall(
        &self,
        run: &Run,
        scope: &str,
        test: &Report,
    ) -> Result<Option<String>, StoreError> {
        if self.held {
            return Ok(None);
        }
        if let Some(LastAttempt { iteration, flaw, .. }) = LastAttempt::read(run, scope, self.best)?
        {
            return Ok(Some(format!("no attempt beat the stub. Iteration {iteration}: {flaw}")));
        }
        let is_stub = run.require::<Node>(scope, self.best)?.origin == Origin::Stub;
        if is_stub && test.blames(Blame::Harness) {
            return Ok(Some("the search ended before the model made an attempt".into()));
        }
        let evaluation: Evaluation = run.require(scope, self.best)?;
        let why = complaint(&[], test, " in the last test").or_else(|| evaluation.complaint());
        Ok(Some(why.unwrap_or("it ended no episode".into())))
    }
}
