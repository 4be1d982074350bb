use strum::{Display, EnumString};

/// What confines a task's commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", parse_err_ty = String, parse_err_fn = unknown_engine)]
pub enum Engine {
    /// Bubblewrap for a task that needs no image, if it works here; else Docker, else Podman.
    #[default]
    Auto,
    /// Only for tasks that need no image, or a bare system for one.
    Bubblewrap,
    /// The `docker` command.
    Docker,
    /// The `podman` command.
    Podman,
}

fn unknown_engine(_: &str) -> String {
    "the engines are auto, bubblewrap, docker and podman".into()
}
