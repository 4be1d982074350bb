//! `eval`, set up once for any number of harnesses.

use std::ffi::OsString;
use std::sync::Arc;

use pyo3::prelude::*;
use roundpen::flags;
use roundpen_arena::{Blame, Error, Executor, Fault, Game, Plan, Report, Shard, evaluate_shard};
use roundpen_model::Ledger;
use roundpen_play::PlayContext;

use crate::arguments::{Code, invalid, json, parse};
use crate::errors::Raise;
use crate::game::{PythonGame, register};
use crate::installation::Installation;
use crate::job::Job;
use crate::player::Given;

#[pyclass(frozen)]
pub struct Evaluator(Arc<Setting>);

struct Setting {
    args: flags::Eval,
    executor: Executor,
    game: Result<Game, Fault>,
    plan: Plan,
    ledger: Ledger,
    opponent: Option<Given>,
}

#[pymethods]
impl Evaluator {
    #[new]
    fn new(
        py: Python<'_>,
        installation: &Installation,
        flags: Vec<OsString>,
        natives: Vec<PythonGame>,
        opponent: Option<Given>,
    ) -> PyResult<Self> {
        let args: flags::Eval = parse(flags)?;
        let (plan, ledger) = (args.plan(), args.model.ledger());
        plan.validate().map_err(invalid)?;
        let executor = register(installation.executor(args.limits.stack())?, natives);
        Job::run(py, move |job| {
            let game = match executor.game(&args.settings.spec(&args.game)) {
                Ok(game) => Ok(game),
                Err(Error::Guest(fault)) => Err(fault),
                Err(Error::Host(error)) => return Err(error.into()),
            };
            let setting = Setting { args, executor, game, plan, ledger, opponent };
            Ok(Self(Arc::new(Setting { plan: setting.plan_for(job)?, ..setting })))
        })
    }

    fn evaluate(&self, py: Python<'_>, code: Code) -> PyResult<String> {
        let (setting, source) = (self.0.clone(), code.source()?);
        Job::run(py, move |job| {
            let plan = &setting.plan_for(job)?;
            Ok(json(&match &setting.game {
                Ok(game) => setting.executor.evaluate(&source, game, plan)?,
                Err(fault) => Report::of_fault(fault.clone(), Blame::Game, plan),
            }))
        })
    }

    /// Plays the rollouts from `start` up to `end`, for `merge`.
    fn share(&self, py: Python<'_>, code: Code, start: u64, end: u64) -> PyResult<String> {
        let (setting, source) = (self.0.clone(), code.source()?);
        Job::run(py, move |job| {
            let (Setting { executor, game, .. }, plan) = (&*setting, &setting.plan_for(job)?);
            Ok(json(&match game.as_ref().map(|game| (game, executor.harness(&source))) {
                Ok((game, Ok(it))) => evaluate_shard(&it, game, plan, start..end, &|_| {})?,
                Ok((_, Err(Error::Guest(fault)))) => Shard::of_fault(fault, Blame::Harness),
                Ok((_, Err(Error::Host(error)))) => return Err(error.into()),
                Err(fault) => Shard::of_fault(fault.clone(), Blame::Game),
            }))
        })
    }
}

impl Setting {
    /// With its opponent. A callable is seated anew for each job, which is to get its exceptions.
    fn plan_for(&self, job: &Job) -> Result<Plan, Raise> {
        let mut plan = self.plan.clone();
        if let (Some(mut player), Ok(game)) = (self.args.opponent.clone(), &self.game)
            && (plan.opponent.is_none() || self.opponent.is_some())
        {
            game.require_opponents()?;
            let (settings, ledger) = (self.args.model.settings(), self.ledger.clone());
            let mut context = PlayContext::new(&self.executor, settings, ledger, plan.limits);
            self.opponent.iter().for_each(|given| given.seat(&mut player, &mut context, job));
            plan.opponent = Some(Arc::new(player.open(&context, game, "opponent")?));
        }
        Ok(plan)
    }
}
