//! What follows the agent's work: collect hooks, artifacts, and the tests in their environment.

use roundpen_task::{Artifacts, Environment, Environments, Task, TaskError, Verdict};

use crate::retry::retrying;

/// What came of grading. The default is a trial that was not graded.
#[derive(Default)]
pub(crate) struct Grade {
    pub verdict: Option<Verdict>,
    /// Why there is no verdict.
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub artifacts: Artifacts,
}

impl Grade {
    /// Artifacts are collected if the verifier needs them, or if they are to be kept.
    pub fn of(
        environments: &Environments,
        task: &Task,
        environment: Environment,
        keeps_artifacts: bool,
    ) -> Result<Self, TaskError> {
        let mut grade = Self::default();
        match grade.verify(environments, task, environment, keeps_artifacts) {
            Ok(verdict) => grade.verdict = Some(verdict),
            Err(TaskError::NoReward(why)) => grade.error = Some(why),
            Err(error) => return Err(error),
        }
        Ok(grade)
    }

    fn verify(
        &mut self,
        environments: &Environments,
        task: &Task,
        environment: Environment,
        keeps_artifacts: bool,
    ) -> Result<Verdict, TaskError> {
        self.warnings = environment.run_collect_hooks()?;
        if keeps_artifacts || task.separate_verifier().is_some() {
            self.artifacts = environment.collect_artifacts()?;
        }
        let Some(verifier) = task.separate_verifier() else {
            self.warnings.extend(self.artifacts.failures());
            return environment.verify();
        };
        drop(environment);
        // Tests that lack the agent's work would give a 0 that it has not earned.
        if let Some(why) = self.artifacts.failures().next() {
            return Err(TaskError::NoReward(why));
        }
        // The artifacts are at hand, so a lost verifier does not cost the agent's work.
        retrying(TaskError::is_retryable, || {
            let environment = environments.start(verifier)?;
            environment.restore_artifacts(&self.artifacts)?;
            environment.verify()
        })
    }
}
