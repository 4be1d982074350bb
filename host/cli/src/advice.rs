//! What to do about the libraries' errors, which know nothing of commands and flags.

/// Words of an error, and the advice for it. The first that matches applies.
const ADVICE: [(&str, &str); 6] = [
    (" players, and ", "Name one --player for each seat."),
    ("` does not start", "`roundpen doctor` says what is missing, and how to get it."),
    ("No such file or directory", "Check the path's spelling, and the folder that you are in."),
    (
        "is no run: it has no",
        "Name the folder that a command was given as --out. To make a run of a calls.jsonl, \
         replay it with --model replay:FOLDER.",
    ),
    ("File exists", "Choose another name, or move that file away."),
    (
        "Address already in use",
        "Stop what listens there, or choose another --port; 0 is any free one.",
    ),
];

pub fn explain(error: &anyhow::Error) -> String {
    let message = format!("error: {error:#}");
    // Only the first line counts: later ones quote a tool or a guest about its own files.
    let first_line = message.lines().next().unwrap_or_default();
    match ADVICE.iter().find(|(words, _)| first_line.contains(words)) {
        Some((_, advice)) => format!("{message}\n{advice}"),
        None => message,
    }
}
