//! `roundpen completions`

use clap::builder::PossibleValuesParser;
use clap::{Arg, ValueEnum};
use clap_complete::aot::{self, generate};
use roundpen_arena::GameSpec;

use crate::{Status, terminal};

const AFTER_HELP: &str = "\
Examples, for ~/.bashrc, for ~/.zshrc after compinit, and for ~/.config/fish/config.fish:
  eval \"$(roundpen completions bash)\"
  eval \"$(roundpen completions zsh)\"
  roundpen completions fish | source";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The shell to print a script for
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let shell = match args.shell {
        Shell::Bash => aot::Shell::Bash,
        Shell::Zsh => aot::Shell::Zsh,
        Shell::Fish => aot::Shell::Fish,
    };
    let mut command = crate::command().mut_subcommands(|command| command.mut_args(with_words));
    // clap_complete panics on a closed pipe, so the script goes to a buffer first.
    let mut script = Vec::new();
    generate(shell, &mut command, "roundpen", &mut script);
    terminal::print(String::from_utf8(script)?.trim_end())?;
    Ok(Status::Held)
}

/// Adds a flag's possible values, which clap cannot learn from a library's own parser.
fn with_words(flag: Arg) -> Arg {
    let words = match flag.get_long() {
        Some("game") => GameSpec::built_in().collect(),
        Some("mode") => vec!["verifier", "filter", "policy"],
        Some("language") => roundpen_arena::Language::EDITABLE.map(|it| it.name()).into(),
        Some("engine") => vec!["auto", "bubblewrap", "docker", "podman"],
        _ => return flag,
    };
    flag.value_parser(PossibleValuesParser::new(words))
}
