//! The `artifacts` of task.toml: what is copied out of the agent's environment.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

/// Every task has this artifact.
const USUAL: &str = "/logs/artifacts";
pub const MANIFEST: &str = "manifest.json";

#[derive(Clone)]
pub struct Artifact {
    /// Absolute, and below the root.
    pub source: String,
    /// Where its copy is kept, relative to the trial's folder.
    pub destination: PathBuf,
    /// Patterns for `tar --exclude`.
    pub exclude: Vec<String>,
    /// An earlier artifact has this destination, or one above or below it.
    pub overlaps: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an artifact is a path, or a table with a `source`")]
pub enum Declared {
    Path(String),
    Table {
        source: String,
        destination: Option<String>,
        #[serde(default)]
        exclude: Vec<String>,
        service: Option<String>,
    },
}

impl Declared {
    pub fn service(&self) -> Option<&str> {
        if let Self::Table { service, .. } = self { service.as_deref() } else { None }
    }
}

impl Artifact {
    /// In the order of collection.
    pub fn all(declared: Vec<Declared>) -> Result<Vec<Self>, String> {
        let mut all = declared.into_iter().map(Self::new).collect::<Result<Vec<_>, _>>()?;
        if all.iter().all(|it| it.source != USUAL) {
            all.insert(0, Self::new(Declared::Path(USUAL.into()))?);
        }
        let mut taken = vec![PathBuf::from(MANIFEST)];
        for Self { destination, overlaps, .. } in &mut all {
            *overlaps =
                taken.iter().any(|it| it.starts_with(&destination) || destination.starts_with(it));
            taken.extend((!*overlaps).then(|| destination.clone()));
        }
        Ok(all)
    }

    fn new(declared: Declared) -> Result<Self, String> {
        let (source, destination, exclude) = match declared {
            Declared::Path(source) => (source, None, Vec::new()),
            Declared::Table { source, destination, exclude, .. } => (source, destination, exclude),
        };
        let wrong =
            |path: &str, rule: &str| format!("artifacts: {path:?} must be {rule}, with no `..`");
        // A relative source starts at the root, as it does for Harbor's `docker cp`.
        let below_root = inner_path(Path::new(source.trim_start_matches('/')))
            .ok_or_else(|| wrong(&source, "a path below the root"))?;
        let source = format!("/{}", below_root.display());
        let destination = match destination.filter(|it| !it.is_empty()) {
            Some(given) => inner_path(Path::new(&given))
                .filter(|it| !it.starts_with(MANIFEST))
                .ok_or_else(|| wrong(&given, &format!("a relative path other than {MANIFEST}")))?,
            None => below_root,
        };
        Ok(Self { source, destination, exclude, overlaps: false })
    }
}

/// The path in its plain form, if it names something inside the folder where it starts.
pub fn inner_path(path: &Path) -> Option<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let names = parts.map(|part| matches!(part, Component::Normal(_)).then_some(part));
    let plain = names.collect::<Option<PathBuf>>()?;
    let bytes = plain.as_os_str().as_encoded_bytes();
    (!bytes.is_empty() && !bytes.contains(&0)).then_some(plain)
}
