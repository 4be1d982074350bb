//! The games of AutoHarness (Lou et al. 2026), and its figures for them.

use serde::Serialize;

/// What the name of each of TextArena's games begins with.
pub(crate) const TEXTARENA: &str = "textarena:";
const GAMES: &str = include_str!("paper-games.tsv");
const CORRECTIONS: &str =
    include_str!("../../../games/textarena/roundpen_textarena/corrections/table.tsv");

/// What the paper reports for one game, with Gemini-2.5-Flash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PaperFigures {
    /// The number of players.
    pub players: u32,
    /// Iterations of the search until all actions were legal.
    pub iterations: u32,
    /// Whether it is among the 32 on which matches were played.
    pub evaluated: bool,
    /// The mean reward of its policy, for 16 one-player games.
    pub policy_reward: Option<f64>,
}

/// The names in the set `paper-145`, `paper-1p`, `paper-2p`, `paper-32` or `paper-policies`.
pub fn named_set(name: &str) -> Option<Vec<String>> {
    let belongs: fn(&PaperFigures) -> bool = match name {
        "paper-145" => |_| true,
        "paper-1p" => |game| game.players == 1,
        "paper-2p" => |game| game.players == 2,
        "paper-32" => |game| game.evaluated,
        "paper-policies" => |game| game.policy_reward.is_some(),
        _ => return None,
    };
    Some(games().filter(|(_, it)| belongs(it)).map(|(id, _)| format!("{TEXTARENA}{id}")).collect())
}

/// The names, with each [`named_set`] replaced by its games, and each game once.
pub fn expand_sets(names: &[String]) -> Vec<String> {
    let mut games = Vec::new();
    for game in names.iter().flat_map(|name| named_set(name).unwrap_or(vec![name.clone()])) {
        if !games.contains(&game) {
            games.push(game);
        }
    }
    games
}

/// The paper's figures for a name such as `textarena:Othello-v0`, also in its `-train` form.
pub fn paper_figures(game: &str) -> Option<PaperFigures> {
    let wanted = game.strip_prefix(TEXTARENA)?;
    let wanted = wanted.strip_suffix("-train").unwrap_or(wanted);
    games().find(|(id, _)| *id == wanted).map(|(_, figures)| figures)
}

/// The names of our corrections to a TextArena game, without those that apply to every game.
pub fn corrections(game: &str) -> Vec<&'static str> {
    let family = game.strip_prefix(TEXTARENA).and_then(|id| id.split('-').next());
    rows(CORRECTIONS).filter(|row| Some(row[1]) == family).map(|row| row[0]).collect()
}

/// The columns of each line that is not a comment.
fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}

fn games() -> impl Iterator<Item = (&'static str, PaperFigures)> {
    rows(GAMES).skip(1).map(|columns| {
        let count = |column: usize| columns[column].parse().expect("the table is built in");
        let figures = PaperFigures {
            players: count(1),
            iterations: count(2),
            evaluated: columns[3] == "yes",
            policy_reward: columns.get(4).and_then(|reward| reward.parse().ok()),
        };
        (columns[0], figures)
    })
}
