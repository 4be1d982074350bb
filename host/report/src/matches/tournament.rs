//! The matches on several games.

use roundpen_arena::paper_figures;
use roundpen_play::{GameResult, Overall};
use serde::Serialize;

use super::game::{measure, players};
use super::{Game, estimate, reward_scale};
use crate::Page;
use crate::page::{Block, Cell, Figure, Tone};
use crate::report::{About, spending};
use crate::words::{counted, letter, percent, reward};

const CORRECTED: &str = "* Roundpen corrects faults of this game, which the paper played as it is.";
const CAVEAT: &str = "These are means over the paper's 16 two-player and 16 one-player games, and \
    its win rates are of its first two players against each other. Your models may differ from its.";

#[derive(Serialize)]
pub struct TournamentView {
    overall: Overall,
    games: Vec<GameResult>,
    #[serde(skip)]
    addresses: Vec<String>,
    run: About,
}

impl TournamentView {
    pub(super) fn of(games: &[Game], about: &About) -> Self {
        let (games, addresses): (Vec<_>, _) =
            games.iter().map(|it| (it.result.clone(), it.address.clone())).unzip();
        Self { overall: Overall::of(&games), games, addresses, run: about.clone() }
    }

    pub(crate) fn page(&self) -> Page {
        let Self { overall, games, .. } = self;
        let matches = counted(games.iter().map(|it| it.matches).sum::<u64>(), "match");
        let mut page = Page::new(format!("{} games", games.len()), matches);
        match games.iter().filter(|it| it.stopped.is_some()).count() {
            0 => page.conclude(Tone::Plain, self.verdict()),
            open => page.conclude(
                Tone::Open,
                format!("Not finished, with {open} to go. {}", self.verdict()),
            ),
        }
        let mut figures = Vec::new();
        for (index, average) in overall.players.iter().enumerate() {
            let figure = |what: &str, mean, spell: fn(f64) -> String, games: usize| {
                let basis = format!("mean over {}", counted(games as u64, "game"));
                Figure::of_estimate(format!("{}{what}", letter(index)), mean, spell, &basis)
            };
            let (opposed, alone) = (overall.games_with_opponents, overall.games_alone);
            figures.extend(average.wins().map(|it| figure(" wins", it, percent, opposed)));
            figures.extend(average.reward().map(|it| figure("'s reward alone", it, reward, alone)));
        }
        page.add(Block::figures(figures.into_iter().chain(spending(self.run.usage))));
        page.add(games.first().map(players));
        page.add(Block::section("Win rates, with 95% intervals", [self.table(|seats| seats > 1)]));
        page.add(Block::section(
            "Mean rewards, with 95% intervals",
            [self.table(|seats| seats == 1)],
        ));
        let waiting = games.iter().filter(|it| it.seats == 0).map(|it| it.game.as_str());
        page.add(Block::section(
            "Not begun",
            [Block::note(waiting.collect::<Vec<_>>().join(", "))],
        ));
        page.add(games.iter().any(|it| !it.corrections.is_empty()).then(|| Block::note(CORRECTED)));
        let paper = overall.paper.iter().map(|it| {
            let player = it.player.as_str().into();
            vec![player, Cell::number(it.win_rate, percent), Cell::number(it.mean_reward, reward)]
        });
        let paper =
            [Block::table(&["Player", "Win rate", "Reward alone"], paper), Block::note(CAVEAT)];
        page.add((!overall.paper.is_empty()).then(|| Block::section("In the paper", paper)));
        page.add(self.run.block());
        page
    }

    fn verdict(&self) -> String {
        let whole: Vec<_> = self.games.iter().filter(|it| it.stopped.is_none()).collect();
        let leads = |player: usize, game: &GameResult| {
            let value = |it| measure(it).map(|it| it.value);
            let own = value(&game.players[player]);
            game.players.iter().filter(|it| value(it) >= own).count() == 1
        };
        let games = counted(whole.len() as u64, "finished game");
        let counts = (0..self.overall.players.len()).map(|player| {
            format!(
                "{} is ahead in {}",
                letter(player),
                whole.iter().filter(|it| leads(player, it)).count()
            )
        });
        match self.overall.players.len() {
            1 => format!("Player A has results for {games}."),
            _ => format!("Of {games}, {}.", counts.collect::<Vec<_>>().join(", ")),
        }
    }

    fn table(&self, has_seats: fn(u32) -> bool) -> Block {
        let mut columns = vec!["Game".into(), "Matches".into()];
        columns.extend((0..self.overall.players.len()).map(letter));
        columns.push("Paper's policy".into());
        let games = self.games.iter().zip(&self.addresses).filter(|(it, _)| has_seats(it.seats));
        let rows = games.map(|(result, address)| {
            let mark = if result.corrections.is_empty() { "" } else { " *" };
            let open = if result.stopped.is_some() { " (unfinished)" } else { "" };
            let name = Cell::from(format!("{address}{mark}{open}")).link(address);
            let mut row = vec![name, Cell::count(result.matches)];
            row.extend(result.players.iter().map(|it| match result.seats {
                1 => estimate(measure(it), reward, reward_scale(result)),
                _ => estimate(measure(it), percent, [0.0, 1.0]),
            }));
            let policy = paper_figures(&result.game).and_then(|it| it.policy_reward);
            row.push(policy.map(|it| Cell::number(it, reward)).unwrap_or_default());
            row
        });
        Block::table(&columns, rows)
    }
}
