//! Where a run keeps each game's harness.

use std::path::{Path, PathBuf};

use roundpen_arena::{HostError, Language};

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

/// The file itself, or for a run's folder its harness for this game.
pub fn harness_in(path: &Path, game: &str) -> Result<PathBuf, HostError> {
    if !path.is_dir() {
        return Ok(path.into());
    }
    let own_folder = path.join(folder_of(game));
    for folder in [&own_folder, path] {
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
    Err(HostError::new(format!(
        "{} has no harness for {game}: there is no harness.py or harness.rs in it or in {}",
        path.display(),
        own_folder.display()
    )))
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
