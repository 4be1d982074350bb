//! `roundpen doctor`

use std::fmt::Display;

use anyhow::ensure;
use roundpen_compile::{Cache, try_confinement, try_python, try_wasm_target};
use roundpen_model::{Budget, Ledger, Model, ModelSpec, Provider, Settings};
use roundpen_task::Engine;
use serde::Serialize;

use crate::{Status, terminal};

const AFTER_HELP: &str = "\
It changes nothing, shows no key and calls no provider. Few need all of these, so the exit status \
is 0 whatever it finds.

Examples:
  roundpen doctor
  roundpen doctor --json";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Print one line of JSON for each check
    #[arg(long)]
    json: bool,
}

struct Check {
    name: &'static str,
    needed_for: &'static str,
    remedy: &'static str,
    /// Says what it found.
    attempt: fn() -> anyhow::Result<String>,
}

const CHECKS: &[Check] = &[
    Check {
        name: "python",
        needed_for: "setting up .py files and TextArena, once",
        remedy: "install Python 3.9 or later, as python3 on the PATH",
        attempt: || Ok(try_python()?),
    },
    Check {
        name: "wasm-target",
        needed_for: ".rs files",
        remedy: "install or update Rust with rustup (https://rustup.rs), then run \
                 `rustup target add wasm32-wasip2`",
        attempt: || Ok(try_wasm_target()?),
    },
    Check {
        name: "confinement",
        needed_for: ".rs files",
        remedy: "use Linux 5.13 or later with `ldd`, and `landlock` in the kernel's `lsm=` list; a \
                 container must allow Landlock's system calls",
        attempt: || Ok(try_confinement()?),
    },
    Check {
        name: "bubblewrap",
        needed_for: "agent and evolve, on tasks that need no image",
        remedy: "install bubblewrap 0.8 or later (`apt install bubblewrap`); on Ubuntu 24.04 also \
                 give bwrap an AppArmor profile that allows user namespaces",
        attempt: || Ok(Engine::Bubblewrap.try_out().map(|()| "a sandbox starts".into())?),
    },
    Check {
        name: "containers",
        needed_for: "agent and evolve, on tasks with an image",
        remedy: "install Docker and start it, or install Podman (`apt install podman`)",
        attempt: containers,
    },
    Check {
        name: "gemini-key",
        needed_for: "gemini:NAME",
        remedy: "make a key at https://aistudio.google.com/apikey",
        attempt: || key(Provider::Gemini),
    },
    Check {
        name: "openai-key",
        needed_for: "openai:NAME, unless --base-url names a server that needs none",
        remedy: "make a key at https://platform.openai.com/api-keys",
        attempt: || key(Provider::OpenAi),
    },
    Check {
        name: "anthropic-key",
        needed_for: "anthropic:NAME",
        remedy: "make a key at https://console.anthropic.com/settings/keys",
        attempt: || key(Provider::Anthropic),
    },
    Check {
        name: "openrouter-key",
        needed_for: "openrouter:NAME",
        remedy: "make a key at https://openrouter.ai/keys",
        attempt: || key(Provider::OpenRouter),
    },
    Check {
        name: "cache",
        needed_for: "every harness and game",
        remedy: "point ROUNDPEN_CACHE at a folder that only you can write to, and set \
                 ROUNDPEN_CACHE_LIMIT to a size or not at all",
        attempt: cache,
    },
];

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    ready: bool,
    detail: String,
    needed_for: &'static str,
    remedy: Option<&'static str>,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    for &Check { name, needed_for, remedy, attempt } in CHECKS {
        let found = attempt();
        let (ready, detail) = (found.is_ok(), found.unwrap_or_else(|error| format!("{error:#}")));
        let remedy = (!ready).then_some(remedy);
        let finding = Finding { check: name, ready, detail, needed_for, remedy };
        terminal::print_either(args.json, &finding, describe)?;
    }
    Ok(Status::Held)
}

fn describe(Finding { check, ready, detail, needed_for, remedy }: &Finding) -> String {
    let advice = remedy.map(|it| format!("\nNeeded for {needed_for}.\nTo get it, {it}."));
    let text = format!("{detail}{}", advice.unwrap_or_default());
    let state = if *ready { "ready" } else { "NOT READY" };
    format!("{check:16}{state:11}{}", roundpen_report::words::indented(&text, 27))
}

fn containers() -> anyhow::Result<String> {
    let answers = |engine: Engine| engine.try_out().map(|()| format!("{engine} answers"));
    answers(Engine::Docker).or_else(|docker| {
        answers(Engine::Podman).map_err(|podman| anyhow::anyhow!("{docker}\n{podman}"))
    })
}

/// Opening a model reads its key, and makes no call.
fn key(provider: Provider) -> anyhow::Result<String> {
    let spec = ModelSpec::Hosted(provider, "NAME".into());
    let without_name = |error: &dyn Display| error.to_string().replace(&format!("{spec}: "), "");
    Model::open(&spec, &Settings::default(), &Ledger::new(Budget::default()))
        .map_err(|error| anyhow::Error::msg(without_name(&error)))?;
    Ok("a key is set; the provider was not asked whether it is valid".into())
}

fn cache() -> anyhow::Result<String> {
    let cache = Cache::for_user()?;
    let contents = cache.contents()?;
    let (headline, writable) = (crate::cache::headline(&contents), cache.is_writable());
    ensure!(writable || contents.bytes > 0, "{} is empty and cannot be written to", contents.cache);
    Ok(if writable { headline } else { headline + ", and is read-only" })
}
