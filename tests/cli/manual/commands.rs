//! The `roundpen` commands within shell text.

const FROM_A_CHECKOUT: &str = "cargo run -- ";

/// The words of each, from `roundpen` to the end of the command.
pub fn roundpen_lines(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("\\\n", " ").replace(FROM_A_CHECKOUT, "roundpen ");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut commands = Vec::new();
    for line in lines.filter(|line| line.contains("roundpen ")) {
        let substituted = line.split_once("$(").and_then(|(_, rest)| rest.split_once(')'));
        let line = substituted.map(|it| it.0).filter(|it| it.contains("roundpen ")).unwrap_or(line);
        let words = shlex::split(line).unwrap_or_else(|| panic!("bad quoting in {line}"));
        for command in words.split(|word| ["|", "&", "&&", "||", ">", ">>"].contains(&&**word)) {
            let words = Vec::from_iter(command.iter().skip_while(|it| it.contains('=')).cloned());
            commands.extend(words.first().is_some_and(|it| it == "roundpen").then_some(words));
        }
    }
    commands
}

#[track_caller]
pub fn assert_parses(words: &[String]) {
    if let Err(error) = roundpen::command().try_get_matches_from(words) {
        assert!(!error.use_stderr(), "{}\n{error}", words.join(" "));
    }
}

#[test]
fn commands_are_found_in_pipes_substitutions_and_continued_lines() {
    let script = "# roundpen no\nA=1 roundpen a 'b c' \\\n  d > e  # f\n\
                  cat g | roundpen h &\neval \"$(roundpen i)\"\npip install roundpen j\n\
                  cargo run -- k";
    let found = Vec::from_iter(roundpen_lines(script).iter().map(|words| words[1..].join(",")));
    assert_eq!(found, ["a,b c,d", "h", "i", "k"]);
}
