//! From a running supervisor to an environment that is ready for the agent.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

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
    Image {
        workdir: &'a str,
        user: &'a str,
        entrypoint: &'a [String],
        sets_home: bool,
    },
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
            image_has_tests: false,
        };
        match environment.furnish(&task.0, base) {
            // No agent has been here yet.
            Err(TaskError::NoReward(why)) => Err(TaskError::Broken(why)),
            other => other.map(|()| environment),
        }
    }

    fn furnish(&mut self, task: &Content, base: Base) -> Result<()> {
        let config = &task.config;
        let (mut common, image_user, entrypoint, sets_home) = match base {
            Base::Host(steps) => (self.follow(steps)?, "", &[][..], false),
            Base::Image { workdir, user, entrypoint, sets_home } => {
                let folder = if workdir.is_empty() { "/" } else { workdir }.into();
                (Context { folder, ..Context::default() }, user, entrypoint, sets_home)
            }
        };
        common.variables.extend(config.variables.resolve()?);
        let mut first = common.clone();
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
        let passwd = self.chore("make its folders", &script, &[])?;
        self.image_has_tests = passwd.starts_with("/tests\n");
        if !task.has_dockerfile() && !task.context.0.is_empty() {
            self.upload(&common.folder, task.context.entries(), "", "")?;
        }

        let (mut agent, mut verifier) = (common.clone(), common);
        verifier.variables.extend(config.verifier.variables.resolve()?);
        let roles = [
            (&mut first, &None),
            (&mut agent, &config.agent.user),
            (&mut verifier, &config.verifier.user),
        ];
        for (context, user) in roles {
            let user = user.as_deref().unwrap_or(image_user);
            if !is_root(user) {
                users::become_user(context, user, &passwd, !sets_home)?;
                self.step(context, &format!("running a command as {user}"), ":")?;
            }
        }
        if !entrypoint.is_empty() {
            let words = Vec::from_iter(entrypoint.iter().map(|word| quote(word))).join(" ");
            let command = format!("set -m; {words} sh -c 'sleep infinity' >/dev/null 2>&1 &");
            self.step(&first, "the image's entry point", &command)?;
        }
        (self.agent, self.verifier) = (agent, verifier);
        config.healthcheck.as_ref().map_or(Ok(()), |check| self.await_health(check))
    }

    /// Does what building the image would have done.
    fn follow(&self, steps: &[Step]) -> Result<Context> {
        let mut context = Context { folder: "/".into(), ..Context::default() };
        let within = |folder: &str, path: &str| Path::new(folder).join(path).display().to_string();
        for step in steps {
            match step {
                Step::Env(pairs) => context.variables.extend_from_slice(pairs),
                Step::Workdir(path) => {
                    context.folder = within(&context.folder, path);
                    self.chore(
                        "make WORKDIR",
                        &format!("mkdir -p {}", quote(&context.folder)),
                        &[],
                    )?;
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
            self.chore("look at the target of COPY", &script, &[]).map(|said| !said.is_empty())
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
            return Err(TaskError::Broken(format!("{what} failed: {}", output.complaint())));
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
                let why = output.complaint();
                return Err(TaskError::Engine(format!("its healthcheck keeps failing: {why}")));
            }
            std::thread::sleep(
                if is_starting { check.start_interval_sec } else { check.interval_sec }.0,
            );
        }
    }
}
