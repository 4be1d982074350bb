//! Builds the trusted CPython components.
//!
//! Games have their own, so that a harness cannot import TextArena and read a game's secrets off its
//! code. Each has a twin with numpy, so that other code does not pay for it.

pub mod backtrace;
pub mod frames;
mod numpy;
pub mod ready;
mod relink;
mod script;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use relink::componentize_like;
use roundpen_sandbox::{Error, Guest, HostError};
pub use script::{Script, Scripts};
use sha2::{Digest, Sha256};

use crate::cache::{self, Cache};
use crate::native::NativeCompiler;
use crate::process::run_tool;
use crate::{Role, bundle};

const DOWNLOAD: &str = include_str!("download.py");
const COMPONENTIZE: &str = include_str!("componentize.py");
const PRELUDE: &str = include_str!("prelude.wat");
const COMPONENT: &str = "interpreter.wasm";
const BUILD: &str = "sha256";

#[derive(Clone)]
pub struct Interpreter {
    pub guest: Guest,
    pub build: String,
}

struct Recipe {
    title: &'static str,
    world: &'static str,
    bundles: &'static [&'static [u8]],
    packages: &'static [&'static str],
}

const HARNESS: Recipe = Recipe {
    title: "Python for harnesses",
    world: "harness-interpreter",
    bundles: &[bundle::PYTHON_SDK],
    packages: &[],
};

const GAME: Recipe = Recipe {
    title: "Python with TextArena",
    world: "game-interpreter",
    bundles: &[bundle::PYTHON_SDK, bundle::TEXTARENA_ADAPTER],
    packages: &["textarena", "chess"],
};

/// python-chess is under the GPL, so no component that users hand on may hold it.
const BUILT_GAME: Recipe =
    Recipe { title: "Python for built games", packages: &["textarena"], ..GAME };

impl Recipe {
    fn of(role: Role) -> &'static Self {
        if role == Role::Game { &GAME } else { &HARNESS }
    }

    /// The hash of all that decides the interpreter's bytes.
    fn key(&self, extra: Packages) -> String {
        let scripts = [DOWNLOAD.as_bytes(), COMPONENTIZE.as_bytes(), PRELUDE.as_bytes()];
        let packages: Vec<_> = self.packages.iter().map(|name| name.as_bytes()).collect();
        let mut inputs = [&scripts, self.bundles, &packages, &relink::RECIPE].concat();
        if extra == Packages::Numpy {
            inputs.extend(numpy::RECIPE.into_iter().chain([bundle::NUMPY_SDK]));
        }
        cache::key(&inputs)
    }
}

/// Which packages an interpreter has beyond those of its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packages {
    /// No others.
    Standard,
    /// numpy too.
    Numpy,
}

impl Packages {
    /// Those that a Python source needs.
    pub fn of(text: &str) -> Self {
        if numpy::imports_numpy(text) { Self::Numpy } else { Self::Standard }
    }

    fn title(self, recipe: &Recipe) -> String {
        match self {
            Self::Standard => recipe.title.into(),
            Self::Numpy => format!("{}, with numpy", recipe.title),
        }
    }
}

pub fn interpreter(
    native: &NativeCompiler,
    role: Role,
    extra: Packages,
) -> Result<Interpreter, Error> {
    let recipe = Recipe::of(role);
    let (file, build) = installed(native, recipe, extra)?;
    let guest = native.load_interpreter(&file, &build, &extra.title(recipe))?;
    Ok(Interpreter { guest, build })
}

/// The interpreter that goes into a built component, and the SHA-256 of its build.
pub fn to_embed(
    native: &NativeCompiler,
    role: Role,
    extra: Packages,
) -> Result<(Vec<u8>, String), Error> {
    let recipe = if role == Role::Game { &BUILT_GAME } else { &HARNESS };
    let (file, build) = installed(native, recipe, extra)?;
    Ok((cache::read(&file)?, build))
}

/// An interpreter's key and its component, for [`import`] on another machine.
pub fn export(
    native: &NativeCompiler,
    role: Role,
    extra: Packages,
) -> Result<(String, Vec<u8>), Error> {
    let recipe = Recipe::of(role);
    let (file, _) = installed(native, recipe, extra)?;
    Ok((recipe.key(extra), cache::read(&file)?))
}

pub fn import(
    native: &NativeCompiler,
    role: Role,
    extra: Packages,
    key: &str,
    fetch: impl FnOnce() -> Result<Vec<u8>, HostError>,
) -> Result<(), Error> {
    let recipe = Recipe::of(role);
    if key != recipe.key(extra) {
        let title = extra.title(recipe);
        return Err(HostError::new(format!("{title} comes from another build of Roundpen")).into());
    }
    folder(native, recipe, extra, |to| store(&fetch()?, to)).map(drop)
}

fn installed(
    native: &NativeCompiler,
    recipe: &Recipe,
    extra: Packages,
) -> Result<(PathBuf, String), Error> {
    let folder = folder(native, recipe, extra, |to| build(&native.cache, recipe, extra, to))?;
    Ok((folder.join(COMPONENT), cache::read_text(&folder.join(BUILD))?))
}

/// Where an interpreter is. `fill` makes it, unless it was shipped or is in the cache.
fn folder(
    native: &NativeCompiler,
    recipe: &Recipe,
    extra: Packages,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let prefix = if extra == Packages::Numpy { "numpy-" } else { "" };
    let (kind, key) = (format!("{prefix}{}", recipe.world), recipe.key(extra));
    let shipped = native.worker.shipped.as_ref().map(|root| root.join(&kind).join(&key));
    match shipped.filter(|folder| folder.is_dir()) {
        Some(folder) => Ok(folder),
        None => native.cache.installed(&kind, &key, fill),
    }
}

fn build(cache: &Cache, recipe: &Recipe, extra: Packages, folder: &Path) -> Result<(), Error> {
    let builder = download(cache, "componentize-py")?;
    let mut packages: Vec<_> =
        recipe.packages.iter().map(|name| download(cache, name)).collect::<Result<_, _>>()?;
    let wheel = (extra == Packages::Numpy).then(|| download(cache, "numpy")).transpose()?;
    let title = extra.title(recipe);
    cache.announce(&format!("Building {title}"));
    let sources = cache::private_folder(folder)?;
    for archive in recipe.bundles {
        bundle::unpack(archive, sources.path())?;
    }
    if let Some(wheel) = wheel {
        bundle::unpack(bundle::NUMPY_SDK, sources.path())?;
        let ported = sources.path().join("guest-sdk/numpy");
        numpy::port(&wheel, &ported)
            .map_err(|error| HostError::because("cannot port numpy", format!("{error:#}")))?;
        packages.push(ported);
    }
    let prelude = wat::parse_str(PRELUDE).expect("the prelude is valid");
    cache::write(&sources.path().join("guest-sdk/python/prelude.abi3.so"), prelude)?;
    let linked = sources.path().join(COMPONENT);
    let mut command = python(COMPONENTIZE);
    command.arg(builder).arg(sources.path()).arg(recipe.world).arg(&linked).args(packages);
    run_tool(&mut command, &format!("build {title}"))?;
    let component = relink::relink(&cache::read(&linked)?)
        .map_err(|error| HostError::because(format!("cannot link {title}"), error))?;
    store(&component, folder)
}

fn store(component: &[u8], folder: &Path) -> Result<(), Error> {
    cache::write(&folder.join(COMPONENT), component)?;
    Ok(cache::write(&folder.join(BUILD), hex::encode(Sha256::digest(component)))?)
}

fn download(cache: &Cache, package: &str) -> Result<PathBuf, Error> {
    let key = cache::key(&[DOWNLOAD.as_bytes(), package.as_bytes()]);
    cache.installed("packages", &key, |folder| {
        cache.announce(&format!("Downloading {package}"));
        run_tool(python(DOWNLOAD).arg(package).arg(folder), &format!("download {package}"))?;
        Ok(())
    })
}

fn python(script: &str) -> Command {
    let mut command = Command::new("python3");
    // With `-I`, no file in the user's folder can stand in for a module.
    command.args(["-I", "-B", "-c", script]);
    command
}
