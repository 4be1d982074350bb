//! An agent harness: its component, and the values that it gave.

use roundpen_runtime::bindings::commands::{self, CommandOutput, Invocation, ToolCall};
use roundpen_runtime::bindings::{faults, hooks};
use roundpen_runtime::{
    Compiler, Error, FuelUse, InstanceState, Language, Limits, Program, Role, Source,
    TypedInstance, wrong_world,
};
use wasmtime::Store;

use crate::{Commands, Hook, Surfaces, hook};

const COMMANDS: &str = "roundpen:guest/commands@0.1.0";

/// A harness whose `build_*` hooks have all answered. The default is the first harness.
#[derive(Clone, Default)]
pub struct AgentHarness {
    surfaces: Surfaces,
    commands: Commands,
    code: Option<Code>,
}

#[derive(Clone)]
struct Code {
    program: Program,
    exports: hooks::GuestIndices,
    /// None for a component of the `agent` world alone.
    command_exports: Option<commands::GuestIndices>,
    limits: Limits,
    defined: Vec<Hook>,
    digest: String,
}

impl AgentHarness {
    /// Compiles a harness and calls each `build_*` hook once. An absent one keeps its first value.
    pub fn load(compiler: &Compiler, source: &Source, limits: Limits) -> Result<Self, Error> {
        let program = compiler.compile(source, Role::Agent)?;
        let lacks = |what| wrong_world(&program, "terminal agent's harness", what);
        let exports = hooks::GuestIndices::new(program.guest.linked())
            .map_err(|_| lacks("roundpen:guest/hooks@0.1.0"))?;
        let command_exports = (program.guest.exports().iter().any(|name| name == COMMANDS))
            .then(|| commands::GuestIndices::new(program.guest.linked()))
            .transpose()
            .map_err(|_| lacks("a function of roundpen:guest/commands@0.1.0"))?;
        let digest = source.digest()?;
        let code = Code { program, exports, command_exports, limits, defined: Vec::new(), digest };
        let mut instance = HookInstance::start(&code, 0)?;
        let (Program { name, language, .. }, defined) = (&code.program, instance.defined.clone());
        if *language != Language::Component {
            hook::refuse_lookalikes(name, &source.text()?, *language)?;
        }
        if defined.is_empty() {
            return Err(hook::no_hooks(name, *language).into());
        }
        let surfaces = instance.surfaces()?;
        surfaces.validate()?;
        let commands = instance.commands()?;
        commands.validate()?;
        if !commands.tools.is_empty() && !defined.contains(&Hook::TOOL_CODE[0]) {
            return Err(hook::no_tool_command(name, *language).into());
        }
        drop(instance);
        Ok(Self { surfaces, commands, code: Some(Code { defined, ..code }) })
    }

    /// Its start-up commands and its own tools.
    pub fn commands(&self) -> &Commands {
        &self.commands
    }

    /// What its `build_*` hooks returned.
    pub fn surfaces(&self) -> &Surfaces {
        &self.surfaces
    }

    /// The names of those of [`Hook::MIDDLEWARE`] that it has.
    pub fn middleware(&self) -> Vec<&'static str> {
        let hooks = self.hooks();
        Hook::MIDDLEWARE.into_iter().map(|it| it.name).filter(|it| hooks.contains(it)).collect()
    }

    /// The names of all the hooks that it has.
    pub fn hooks(&self) -> Vec<&'static str> {
        self.code.iter().flat_map(|code| &code.defined).map(|it| it.name).collect()
    }

    /// The SHA-256 of the source that it was loaded from, if it was.
    pub fn digest(&self) -> Option<&str> {
        Some(&self.code.as_ref()?.digest)
    }

    /// The build of the Python interpreter that runs it, if one does.
    pub fn interpreter(&self) -> Option<&str> {
        self.code.as_ref()?.program.interpreter.as_deref()
    }

    /// A fresh instance for one trial, if there is middleware or a tool to run.
    pub fn instance(&self, seed: u64) -> Result<Option<HookInstance<'_>>, Error> {
        let is_needed = !self.middleware().is_empty() || !self.commands.tools.is_empty();
        let code = self.code.as_ref().filter(|_| is_needed);
        code.map(|code| HookInstance::start(code, seed)).transpose()
    }
}

/// A running harness, whose state lasts for one trial.
pub struct HookInstance<'a> {
    program: &'a Program,
    running: TypedInstance<Exports>,
    defined: Vec<Hook>,
}

type Exports = (hooks::Guest, Option<commands::Guest>);
type HookResult<R> = wasmtime::Result<Result<R, faults::Fault>>;

impl<'a> HookInstance<'a> {
    fn start(code: &'a Code, seed: u64) -> Result<Self, Error> {
        let Code { program, exports, command_exports, limits, .. } = code;
        let fuel = &mut FuelUse::default();
        let mut running = TypedInstance::new(program, limits, seed, None, fuel, |store, it| {
            let commands = command_exports.as_ref().map(|exports| exports.load(&mut *store, it));
            Ok((exports.load(store, it)?, commands.transpose()?))
        })?;
        let hooks =
            running.call(program, "loading", fuel, |it, store| it.0.call_begin(store, seed))?;
        let commands = running.call(program, "loading", fuel, |it, store| match &it.1 {
            Some(commands) => commands.call_defined_hooks(store).map(Ok),
            None => Ok(Ok(commands::Defined::empty())),
        })?;
        Ok(Self { program, running, defined: Hook::among(hooks, commands) })
    }

    /// Calls a hook of the `hooks` interface, if the harness has it.
    pub fn call<R>(
        &mut self,
        hook: Hook,
        call: impl FnOnce(&hooks::Guest, &mut Store<InstanceState>) -> HookResult<R>,
    ) -> Result<Option<R>, Error> {
        self.call_in(hook, |(hooks, _), store| call(hooks, store))
    }

    /// What a call of one of the harness's own tools comes to.
    pub fn tool_command(&mut self, call: &ToolCall) -> Result<Invocation, Error> {
        let hook = Hook::TOOL_CODE[0];
        let made = self.call_commands(hook, |it, store| it.call_build_tool_command(store, call))?;
        // A component may name other hooks to each of its instances.
        Ok(made.ok_or_else(|| hook::no_tool_command(&self.program.name, self.program.language))?)
    }

    /// What the model is to see of that command's output.
    pub fn tool_output(&mut self, call: &ToolCall, output: CommandOutput) -> Result<String, Error> {
        let shaped = self.call_commands(Hook::TOOL_CODE[1], |it, store| {
            it.call_build_tool_output(store, call, &output)
        })?;
        Ok(shaped.unwrap_or(output.text))
    }

    fn call_commands<R>(
        &mut self,
        hook: Hook,
        call: impl FnOnce(&commands::Guest, &mut Store<InstanceState>) -> HookResult<R>,
    ) -> Result<Option<R>, Error> {
        self.call_in(hook, |(_, commands), store| {
            call(commands.as_ref().expect("that interface named the hook"), store)
        })
    }

    fn call_in<R>(
        &mut self,
        hook: Hook,
        call: impl FnOnce(&Exports, &mut Store<InstanceState>) -> HookResult<R>,
    ) -> Result<Option<R>, Error> {
        if !self.defined.contains(&hook) {
            return Ok(None);
        }
        self.running.call(self.program, hook.name, &mut FuelUse::default(), call).map(Some)
    }

    fn commands(&mut self) -> Result<Commands, Error> {
        let startup = self.call_commands(Hook::STARTUP_COMMANDS, |it, store| {
            it.call_build_startup_commands(store)
        })?;
        let tools = self.call_commands(Hook::TOOLS, |it, store| it.call_build_tools(store))?;
        Ok(Commands { startup: startup.unwrap_or_default(), tools: tools.unwrap_or_default() })
    }

    fn surfaces(&mut self) -> Result<Surfaces, Error> {
        let mut surfaces = Surfaces::default();
        let mut hooks = Hook::SURFACES.into_iter();
        macro_rules! ask {
            ($($field:ident = $call:ident;)*) => {$(
                let hook = hooks.next().expect("each field has its hook");
                if let Some(value) = self.call(hook, |it, store| it.$call(store))? {
                    surfaces.$field = value;
                }
            )*};
        }
        ask! {
            system_prompt = call_build_system_prompt;
            bootstrap_instruction = call_build_bootstrap_instruction;
            execution_instruction = call_build_execution_instruction;
            verification_instruction = call_build_verification_instruction;
            failure_recovery_instruction = call_build_failure_recovery_instruction;
            memory_sources = call_build_memory_sources;
            skills = call_build_skills;
            subagents = call_build_subagents;
            runtime_control_policy = call_build_runtime_control_policy;
        }
        Ok(surfaces)
    }
}
