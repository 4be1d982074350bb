//! Runs one trial: the solver's work in a fresh environment, and then the task's tests.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use roundpen_hooks::AgentHarness;
use roundpen_model::{Model, Usage};
use roundpen_task::{Environment, Task, TaskError};

use crate::agent::Rollout;
use crate::grading::Grade;
use crate::{
    AgentLimits, BatchError, Briefing, Shell, Solver, Speaker, Trajectory, Trial, TrialEnd,
    TrialRunner, TrialSpec,
};

impl TrialRunner<'_> {
    pub(crate) fn attempt(
        &self,
        TrialSpec { key, task }: &TrialSpec,
        abandoned: &AtomicBool,
    ) -> Result<Trial, BatchError> {
        let began = Instant::now();
        let environment = self.environments.start(task)?;
        let work = |harness: &AgentHarness, model: &Model, run| {
            let time = self.limits.time.or(Some(task.agent_timeout()));
            let limits = AgentLimits { time, ..self.limits };
            let rollout = Rollout { harness, model, limits, key, run, abandoned };
            let shell: Shell<'_> =
                &|line, input, time, most| environment.exec(line, input, time, most);
            let (end, trajectory, usage) = rollout.work(shell, &briefing(task, shell)?)?;
            end.map(|end| (end, trajectory, usage))
        };
        let (end, trajectory, usage) = match self.solver {
            Solver::Agent(harness, model) => work(harness, model, self.run)?,
            Solver::StandIn(harness, stand_in) => {
                let (end, trajectory, _) = work(harness, &stand_in.model(harness), None)?;
                (end, trajectory, Usage::default())
            }
            Solver::Oracle => without_model(key, task, Some(&environment))?,
            Solver::Nop => without_model(key, task, None)?,
        };
        let kept_in = self.run.filter(|_| self.keep_artifacts);
        let Grade { verdict, error, mut warnings, artifacts } = match end {
            TrialEnd::HarnessFault { .. } => Grade::default(),
            _ => Grade::of(self.environments, task, environment, kept_in.is_some())?,
        };
        // The agent chose the files' names, and one that this machine refuses must not lose the trial.
        let saved = kept_in.map(|run| artifacts.save(&run.folder().join("artifacts").join(key)));
        if let Some(Err(why)) = saved {
            warnings.push(format!("cannot keep its artifacts: {why}"));
        }
        Ok(Trial {
            key: key.clone(),
            task: task.name().into(),
            task_digest: task.digest().into(),
            reward: verdict.as_ref().map(|it| it.reward),
            rewards: verdict.as_ref().map(|it| it.rewards.clone()).unwrap_or_default(),
            pass_at: task.pass_at(),
            passed: verdict.as_ref().is_some_and(|it| it.passed()),
            verifier_timed_out: verdict.as_ref().is_some_and(|it| it.timed_out),
            verifier_output: verdict.map(|it| it.output).unwrap_or_default(),
            seconds: began.elapsed().as_secs_f64(),
            error,
            warnings,
            end,
            usage,
            trajectory,
        })
    }
}

fn briefing(task: &Task, shell: Shell<'_>) -> Result<String, TaskError> {
    let skills_dir = task.skills_dir().map(Into::into);
    Briefing { skills_dir, ..Briefing::default() }.text(task.instruction(), shell)
}

/// Runs the task's solution, if given somewhere to run it.
fn without_model(
    key: &str,
    task: &Task,
    environment: Option<&Environment>,
) -> Result<(TrialEnd, Trajectory, Usage), TaskError> {
    let output = environment.map(Environment::run_solution).transpose()?;
    let mut trajectory =
        Trajectory::new(key, if output.is_some() { "oracle" } else { "nop" }, None, &[]);
    trajectory.say(Speaker::User, task.instruction());
    if let Some(output) = &output {
        let report = format!("solve.sh ended with status {}.\n{}", output.status, output.text);
        trajectory.say(Speaker::Agent, &report);
    }
    trajectory.total(Usage::default());
    let end = if output.is_some_and(|it| it.timed_out) { TrialEnd::Time } else { TrialEnd::Done };
    Ok((end, trajectory, Usage::default()))
}
