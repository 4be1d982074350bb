//! An agent harness: its component, and the values that it gave.

use roundpen_runtime::bindings::faults;
use roundpen_runtime::bindings::hooks::{self, Defined};
use roundpen_runtime::{
    Compiler, Error, FuelUse, InstanceState, Language, Limits, Program, Role, Source,
    TypedInstance, wrong_world,
};
use wasmtime::Store;

use crate::{Hook, Surfaces, hook};

/// A harness whose `build_*` hooks have all answered. The default is the first harness.
#[derive(Clone, Default)]
pub struct AgentHarness {
    surfaces: Surfaces,
    code: Option<Code>,
}

#[derive(Clone)]
struct Code {
    program: Program,
    exports: hooks::GuestIndices,
    limits: Limits,
    defined: Defined,
    digest: String,
}

impl AgentHarness {
    /// Compiles a harness and calls each `build_*` hook once. An absent one keeps its first value.
    pub fn load(compiler: &Compiler, source: &Source, limits: Limits) -> Result<Self, Error> {
        let program = compiler.compile(source, Role::Agent)?;
        let exports = hooks::GuestIndices::new(program.guest.linked()).map_err(|_| {
            wrong_world(&program, "terminal agent's harness", "roundpen:guest/hooks@0.1.0")
        })?;
        let digest = source.digest()?;
        let code = Code { program, exports, limits, defined: Defined::empty(), digest };
        let mut instance = HookInstance::start(&code, 0)?;
        let (Program { name, language, .. }, defined) = (&code.program, instance.defined);
        if *language != Language::Component {
            hook::refuse_lookalikes(name, &source.text()?, *language)?;
        }
        if defined == Defined::empty() {
            return Err(hook::no_hooks(name, *language).into());
        }
        let surfaces = instance.surfaces()?;
        surfaces.validate()?;
        drop(instance);
        Ok(Self { surfaces, code: Some(Code { defined, ..code }) })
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
        let has = |hook: &Hook| self.code.as_ref().is_some_and(|it| it.defined.contains(hook.flag));
        Hook::all().filter(has).map(|it| it.name).collect()
    }

    /// The SHA-256 of the source that it was loaded from, if it was.
    pub fn digest(&self) -> Option<&str> {
        Some(&self.code.as_ref()?.digest)
    }

    /// The build of the Python interpreter that runs it, if one does.
    pub fn interpreter(&self) -> Option<&str> {
        self.code.as_ref()?.program.interpreter.as_deref()
    }

    /// A fresh instance for one trial, if there is middleware to run.
    pub fn instance(&self, seed: u64) -> Result<Option<HookInstance<'_>>, Error> {
        let code = self.code.as_ref().filter(|_| !self.middleware().is_empty());
        code.map(|code| HookInstance::start(code, seed)).transpose()
    }
}

/// A running harness, whose state lasts for one trial.
pub struct HookInstance<'a> {
    program: &'a Program,
    running: TypedInstance<hooks::Guest>,
    defined: Defined,
}

type HookResult<R> = wasmtime::Result<Result<R, faults::Fault>>;

impl<'a> HookInstance<'a> {
    fn start(Code { program, exports, limits, .. }: &'a Code, seed: u64) -> Result<Self, Error> {
        let fuel = &mut FuelUse::default();
        let mut running = TypedInstance::new(program, limits, seed, None, fuel, |store, it| {
            exports.load(store, it)
        })?;
        let defined =
            running.call(program, "loading", fuel, |it, store| it.call_begin(store, seed))?;
        Ok(Self { program, running, defined })
    }

    /// Calls a hook, if the harness has it.
    pub fn call<R>(
        &mut self,
        hook: Hook,
        call: impl FnOnce(&hooks::Guest, &mut Store<InstanceState>) -> HookResult<R>,
    ) -> Result<Option<R>, Error> {
        if !self.defined.contains(hook.flag) {
            return Ok(None);
        }
        self.running.call(self.program, hook.name, &mut FuelUse::default(), call).map(Some)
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
