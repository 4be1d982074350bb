//! `.harborignore`, which keeps files out of `tests/` and `solution/` by the rules of Git.

use glob::{MatchOptions, Pattern};

pub const FILE_NAME: &str = ".harborignore";
/// Each file is held against each rule.
const MAX_RULES: usize = 1000;

/// The rules of a folder and of those above it, outermost first.
#[derive(Clone, Default)]
pub struct Ignored(Vec<Rule>);

#[derive(Clone)]
struct Rule {
    /// With its last slash.
    folder: String,
    pattern: Pattern,
    /// Whether the pattern is for the whole path from `folder`, and not for a name at any depth.
    is_anchored: bool,
    only_folders: bool,
    ignores: bool,
}

impl Ignored {
    /// Adds the rules in a folder's file.
    pub fn add(&mut self, folder: &str, text: &str) -> Result<(), String> {
        let lines = text.lines().map(str::trim_end);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let written = line.strip_prefix('!').unwrap_or(line);
            let path = written.strip_suffix('/').unwrap_or(written);
            let parts = path.strip_prefix('/').unwrap_or(path).split('/').map(as_glob);
            let pattern = Pattern::new(&Vec::from_iter(parts).join("/"))
                .map_err(|why| format!("{folder}/{FILE_NAME}: `{line}`: {}", why.msg))?;
            self.0.push(Rule {
                folder: format!("{folder}/"),
                pattern,
                is_anchored: path.contains('/'),
                only_folders: path != written,
                ignores: written == line,
            });
            if self.0.len() > MAX_RULES {
                return Err(format!("{folder}/{FILE_NAME} is over the limit of {MAX_RULES} rules"));
            }
        }
        Ok(())
    }

    pub fn has(&self, path: &str, is_folder: impl Fn() -> bool) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let applies = |rule: &&Rule| {
            let compared = if rule.is_anchored { &path[rule.folder.len()..] } else { name };
            rule.pattern.matches_with(compared, options) && (!rule.only_folders || is_folder())
        };
        name == FILE_NAME || self.0.iter().rfind(applies).is_some_and(|rule| rule.ignores)
    }
}

/// One part of a path. Unlike the glob crate, Git escapes with a backslash, negates a class with
/// `^` too, and takes `**` within a name for `*`.
fn as_glob(part: &str) -> String {
    if part.len() > 1 && part.chars().all(|c| c == '*') {
        return "**".into();
    }
    let (mut glob, mut rest) = (String::new(), part.chars());
    while let Some(next) = rest.next() {
        match next {
            '\\' => glob += &Pattern::escape(&rest.next().unwrap_or(' ').to_string()),
            '^' if glob.ends_with('[') => glob.push('!'),
            '*' if glob.ends_with('*') => {}
            _ => glob.push(next),
        }
    }
    glob
}
