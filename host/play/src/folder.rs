//! Where a harness is: in a file, in a run's folder or in memory.

use std::fmt;
use std::path::{Path, PathBuf};

use roundpen_arena::{HostError, Language, Source};

/// The name of a game's folder in a run of several games: its id, or its file's stem.
pub fn folder_of(game: &str) -> String {
    let path = Path::new(game);
    let name = match game.strip_prefix("textarena:") {
        Some(id) => id,
        None if Language::of(path).is_some() => {
            path.file_stem().and_then(|stem| stem.to_str()).unwrap_or(game)
        }
        None => game,
    };
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
    match name.trim_start_matches(['.', '-']) {
        "" => "game".into(),
        name => name[..name.floor_char_boundary(200)].into(),
    }
}

/// A HARNESS, in any of its forms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HarnessSpec {
    /// A file or a run's folder. With `source`, it is only the name that results show.
    pub path: PathBuf,
    /// The code, if it is in memory.
    pub source: Option<Source>,
}

impl HarnessSpec {
    /// Its code. A run of several games has one harness for each, so it needs the game's name.
    pub fn read(&self, game: Option<&str>) -> Result<Source, HostError> {
        self.source.clone().map_or_else(|| Source::read(self.file(game)?), Ok)
    }

    /// The file itself, or for a run's folder its harness for this game.
    pub fn file(&self, game: Option<&str>) -> Result<PathBuf, HostError> {
        if self.source.is_some() || !self.path.is_dir() {
            return Ok(self.path.clone());
        }
        let own_folder = game.map(|game| self.path.join(folder_of(game)));
        for folder in own_folder.iter().chain([&self.path]) {
            let files =
                Language::EDITABLE.map(|it| folder.join("harness").with_extension(it.extension()));
            let mut files = files.into_iter().filter(|file| file.is_file());
            match (files.next(), files.next()) {
                (Some(file), None) => return Ok(file),
                (Some(_), Some(_)) => {
                    let folder = folder.display();
                    return Err(HostError::new(format!(
                        "{folder} has both harness.py and harness.rs: name one of them"
                    )));
                }
                (None, _) => {}
            }
        }
        Err(HostError::new(match game.zip(own_folder) {
            Some((game, folder)) => format!(
                "{self} has no harness for {game}: there is no harness.py or harness.rs in it or in {}",
                folder.display()
            ),
            None => {
                format!(
                    "{self} has no harness.py or harness.rs; of several games, name one's folder"
                )
            }
        }))
    }
}

impl<P: Into<PathBuf>> From<P> for HarnessSpec {
    fn from(path: P) -> Self {
        Self { path: path.into(), source: None }
    }
}

impl fmt::Display for HarnessSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::folder_of;

    #[test]
    fn a_games_folder_is_one_plain_name() {
        for (game, folder) in [
            ("textarena:Othello-v0", "Othello-v0"),
            ("tic-tac-toe", "tic-tac-toe"),
            ("../games/my nim.v2.rs", "my_nim.v2"),
            ("textarena:../../x", "_.._x"),
            ("..", "game"),
        ] {
            assert_eq!(folder_of(game), folder);
        }
    }
}
