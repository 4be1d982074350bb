//! Help, completions, colour and pipes.

use std::process::Stdio;

use crate::manual::commands::{assert_parses, roundpen_lines};
use crate::support::*;

const EVAL: &str = "roundpen eval examples/harnesses/othello.py --game othello --steps 300";

#[test]
fn every_command_has_an_example_in_its_help_and_it_parses() {
    let root = roundpen::command();
    for name in root.get_subcommands().map(|command| command.get_name()).chain([""]) {
        let help = Scratch::new().run(&format!("roundpen {name} --help")).stdout;
        let (_, examples) = help.rsplit_once("\nExample").unwrap_or_else(|| panic!("{help}"));
        let lines = roundpen_lines(examples);
        assert!(lines.iter().any(|words| name.is_empty() || words[1] == name), "{help}");
        lines.iter().for_each(|words| assert_parses(words));
    }
}

/// `checks/shells` does the same in zsh and fish.
#[test]
fn bash_completes_commands_flags_and_values() {
    let scratch = Scratch::with(
        "complete.sh",
        "eval \"$(roundpen completions bash)\"\nCOMP_WORDS=(roundpen \"$@\") COMP_CWORD=$#\n\
         _roundpen roundpen \"${COMP_WORDS[$#]}\" \"${COMP_WORDS[$# - 1]}\"\necho \"${COMPREPLY[@]}\"\n",
    );
    for (typed, offered) in [
        ("doc", "doctor"),
        ("eval --epi", "--episodes"),
        ("eval --game oth", "othello"),
        ("synth --mode p", "policy"),
        ("agent --engine b", "bubblewrap"),
        ("cache cl", "clear"),
    ] {
        assert_eq!(scratch.run(&format!("bash complete.sh {typed}")).stdout.trim(), offered);
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    for line in ["roundpen --help", "roundpen completions zsh", "roundpen cache --json", EVAL] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(Scratch::new().shell(line).stdout(writer));
        assert!(ran.stderr.is_empty() && matches!(ran.status, 0 | 2), "{line}: {ran:?}");
    }
}

#[test]
fn a_closed_standard_error_does_not_stop_a_command() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::of(Scratch::new().shell("roundpen games --search othello").stderr(writer));
    assert!(ran.status == 0 && ran.stdout.starts_with("othello"), "{ran:?}");
}

/// All that a command writes to a real terminal.
fn on_terminal(line: &str) -> String {
    let python = "python3 -c 'import pty, sys; pty.spawn([\"sh\", sys.argv[1]])' line.sh";
    let script = format!("unset NO_COLOR CLICOLOR CLICOLOR_FORCE; export TERM=xterm; {line}");
    Ran::of(Scratch::with("line.sh", script).shell(python).stdin(Stdio::null())).stdout
}

fn has_colour(text: &str) -> bool {
    let mut sequences = text.split("\x1b[").skip(1);
    sequences
        .any(|it| it.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
}

#[test]
fn colour_and_progress_go_only_to_a_terminal_and_no_color_is_obeyed() {
    let lines = format!("roundpen --help; roundpen eval --wrong; {EVAL}");
    let shown = on_terminal(&lines);
    assert!(has_colour(&shown) && shown.contains('░'), "{shown}");
    let plain = on_terminal(&format!("export NO_COLOR=1; {lines}"));
    assert!(!has_colour(&plain) && plain.contains("Score"), "{plain}");
    let filed = on_terminal(&format!("({lines}) > file 2>&1; cat file"));
    assert!(!filed.contains(['\x1b', '░']) && filed.contains("Score"), "{filed}");
}
