//! From a running supervisor to an environment that is ready for the agent.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::Deserialize;

use super::channel::{Channel, Context, quote};
use super::{Environment, SCRIPT_OUTPUT, users};
use crate::error::Result;
use crate::process::Processes;
use crate::task::Content;
use crate::task::config::{Healthcheck, is_root};
use crate::task::recipe::{self, DEFAULT_WORKDIR, Step};
use crate::{Task, TaskError};

/// What the engine has provided.
pub enum Base<'a> {
    /// The host's programs, on which the Dockerfile's steps are still to run.
    Host(&'a [Step]),
    Image(ImageConfig),
}

/// An image's settings, as `docker image inspect` gives them.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ImageConfig {
    working_dir: Option<String>,
    user: Option<String>,
    entrypoint: Option<Vec<String>>,
    env: Option<Vec<String>>,
}

impl Environment {
    pub(crate) fn set_up(
        task: &Task,
        processes: Arc<Processes>,
        channel: Channel,
        base: Base,
    ) -> Result<Self> {
        let mut environment = Self {
            task: task.clone(),
            processes,
            channel: Mutex::new(channel),
            agent: Context::default(),
            verifier: Context::default(),
            hooks: Vec::new(),
            image_has_tests: false,
        };
        match environment.prepare(&task.0, base) {
            // No agent has run yet, so the task itself is at fault.
            Err(TaskError::NoReward(why)) => Err(TaskError::Broken(why)),
            other => other.map(|()| environment),
        }
    }

    fn prepare(&mut self, task: &Content, base: Base) -> Result<()> {
        let config = &task.config;
        let (mut common, image) = match base {
            Base::Host(steps) => (self.run_dockerfile(steps)?, ImageConfig::default()),
            Base::Image(image) => {
                let folder = image.working_dir.clone().filter(|it| !it.is_empty());
                (Context { folder: folder.unwrap_or("/".into()), ..Context::default() }, image)
            }
        };
        let sets_home = image.env.iter().flatten().any(|variable| variable.starts_with("HOME="));
        common.variables.extend(config.variables.resolve()?);
        let mut entry = common.clone();
        if let Some(workdir) = &config.workdir {
            common.folder = workdir.clone();
        } else if config.image.is_none() && !task.has_dockerfile() {
            common.folder = DEFAULT_WORKDIR.into();
        }

        let script = format!(
            "mkdir -p {} && mkdir -p -m 777 /logs/agent /logs/artifacts /logs/verifier || exit
            [ ! -d /tests ] || echo /tests; cat /etc/passwd 2>/dev/null; :",
            quote(&common.folder)
        );
        let passwd = self.run_as_root("make its folders", &script, &[])?;
        self.image_has_tests = passwd.starts_with("/tests\n");
        if !task.has_dockerfile() && !task.context.0.is_empty() {
            self.upload(&common.folder, task.context.entries(), "", "")?;
        }

        self.check_separate_verifier()?;

        let mut hooks = vec![common.clone(); config.hooks.len()];
        let (mut agent, mut verifier) = (common.clone(), common);
        verifier.variables.extend(config.verifier.variables.resolve()?);
        let roles = [
            (&mut entry, &None),
            (&mut agent, &config.agent.user),
            (&mut verifier, &config.verifier.user),
        ];
        let hook_roles = hooks.iter_mut().zip(config.hooks.iter().map(|hook| &hook.user));
        for (context, user) in roles.into_iter().chain(hook_roles) {
            let user = user.as_deref().or(image.user.as_deref()).unwrap_or_default();
            if !is_root(user) {
                users::become_user(context, user, &passwd, !sets_home)?;
                self.step(context, &format!("running a command as {user}"), ":")?;
            }
        }
        if let Some(entrypoint) = image.entrypoint.filter(|words| !words.is_empty()) {
            let words = Vec::from_iter(entrypoint.iter().map(|word| quote(word))).join(" ");
            let command = format!("set -m; {words} sh -c 'sleep infinity' >/dev/null 2>&1 &");
            self.step(&entry, "the image's entry point", &command)?;
        }
        (self.agent, self.verifier, self.hooks) = (agent, verifier, hooks);
        config.healthcheck.as_ref().map_or(Ok(()), |check| self.await_health(check))?;
        self.note_services();
        Ok(())
    }

    /// Does what building the image would have done.
    fn run_dockerfile(&self, steps: &[Step]) -> Result<Context> {
        let mut context = Context { folder: "/".into(), ..Context::default() };
        let within = |folder: &str, path: &str| Path::new(folder).join(path).display().to_string();
        for step in steps {
            match step {
                Step::Env(pairs) => context.variables.extend_from_slice(pairs),
                Step::Workdir(path) => {
                    context.folder = within(&context.folder, path);
                    let script = format!("mkdir -p {}", quote(&context.folder));
                    self.run_as_root("make WORKDIR", &script, &[])?;
                }
                Step::Copy { source, target } => {
                    self.copy(source, &within(&context.folder, target))?
                }
                Step::Run(command) => {
                    let quoted = quote(command);
                    self.step(&context, &format!("RUN {command}"), &format!("sh -c {quoted}"))?;
                    // No process outlives a step of a build.
                    self.channel.lock().unwrap().kill_all();
                }
            }
        }
        Ok(context)
    }

    fn copy(&self, source: &str, target: &str) -> Result<()> {
        let files = &self.task.0.context;
        let is_folder = || {
            let script = format!("[ ! -d {} ] || echo folder", quote(target));
            self.run_as_root("look at the target of COPY", &script, &[])
                .map(|said| !said.is_empty())
        };
        match target.rsplit_once('/') {
            Some((folder, name))
                if files.file(source).is_some() && !["", "."].contains(&name) && !is_folder()? =>
            {
                self.upload(&format!("{folder}/"), [(name, &files.0[source])], "", "")
            }
            _ => self.upload(target, recipe::copied(files, source), "", ""),
        }
    }

    fn step(&self, context: &Context, what: &str, command: &str) -> Result<()> {
        let output =
            self.run(context, command, &[], self.task.0.config.build_timeout, SCRIPT_OUTPUT)?;
        if !output.succeeded() {
            return Err(TaskError::Broken(format!("{what} failed: {}", output.summary())));
        }
        Ok(())
    }

    fn await_health(&self, check: &Healthcheck) -> Result<()> {
        let (began, mut failures) = (Instant::now(), 0);
        loop {
            let is_starting = began.elapsed() < check.start_period_sec.0;
            let output = self.exec(&check.command, &[], check.timeout_sec.0, SCRIPT_OUTPUT)?;
            if output.succeeded() {
                return Ok(());
            }
            failures += u32::from(!is_starting);
            if !is_starting && failures >= check.retries.map_or(3, |it| it.0) {
                // A busy machine is the likeliest cause, so the trial may be run again.
                let why = output.summary();
                return Err(TaskError::Engine(format!("its healthcheck keeps failing: {why}")));
            }
            std::thread::sleep(
                if is_starting { check.start_interval_sec } else { check.interval_sec }.0,
            );
        }
    }
}
