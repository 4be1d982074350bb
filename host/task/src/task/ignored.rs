//! `.harborignore`, which keeps files out of `tests/` and `solution/` by the rules of Git.

use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub const FILE_NAME: &str = ".harborignore";
const MAX_RULES: usize = 1000;

/// The rules of a folder and of those above it, outermost first.
#[derive(Clone, Default)]
pub struct Ignored(Vec<Rc<Gitignore>>);

impl Ignored {
    /// Adds the rules in a folder's file.
    pub fn add(&mut self, folder: &str, text: &str) -> Result<(), String> {
        let wrong = |why: ignore::Error| format!("{folder}/{FILE_NAME}: {why}");
        let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        if lines.clone().count() + self.0.iter().map(|it| it.len()).sum::<usize>() > MAX_RULES {
            return Err(format!("{folder}/{FILE_NAME} is over the limit of {MAX_RULES} rules"));
        }
        let mut rules = GitignoreBuilder::new(folder);
        for line in lines {
            // The library reads `{a,b}` as a choice, and Git as plain text.
            let line = line.replace(r"\{", "{").replace(r"\}", "}");
            rules.add_line(None, &line.replace('{', r"\{").replace('}', r"\}")).map_err(wrong)?;
        }
        self.0.push(rules.build().map_err(wrong)?.into());
        Ok(())
    }

    pub fn has(&self, path: &str, is_folder: impl Fn() -> bool) -> bool {
        let mut matches = self.0.iter().map(|rules| rules.matched(path, is_folder()));
        path.rsplit('/').next() == Some(FILE_NAME)
            || matches.rfind(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}
