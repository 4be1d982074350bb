//! The matches on several games.

use roundpen_arena::paper_figures;
use roundpen_play::{GameResult, Overall};
use roundpen_synth::gist;
use serde::Serialize;

use super::incidents;
use super::standings::{measure, players, rate_cell, reward_cell};
use crate::about::About;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{CORRECTED, count, counted, letter, percent, reward};

const CAVEAT: &str = "These are means over the paper's 16 two-player and 16 one-player games, and \
    its win rates are of its first two players against each other. Your models may differ from its.";

#[derive(Serialize)]
#[serde(tag = "view", rename = "tournament")]
pub(crate) struct TournamentView {
    overall: Overall,
    games: Vec<GameResult>,
    #[serde(skip)]
    addresses: Vec<String>,
    /// None in the command's own summary.
    run: Option<About>,
}

impl ToPage for TournamentView {
    fn page(&self) -> Page {
        let Self { overall, games, run, .. } = self;
        let matches = counted(games.iter().map(|it| it.matches).sum::<u64>(), "match");
        let mut page = Page::new(counted(games.len(), "game"), matches);
        let verdict = self.verdict();
        match games.iter().filter(|it| it.stopped.is_some()).count() {
            0 => page.conclude(Tone::Plain, verdict),
            open => page.conclude(Tone::Open, format!("Not finished: {open} of these. {verdict}")),
        }
        incidents::qualify_verdict(&mut page, games);
        let mut figures = Vec::new();
        for (index, average) in overall.players.iter().enumerate() {
            let figure = |what: &str, mean, spell: fn(f64) -> String, games: usize| {
                let basis = format!("mean over {}", counted(games, "game"));
                Figure::of_estimate(format!("{}{what}", letter(index)), mean, spell, &basis)
            };
            let (opposed, alone) = (overall.games_with_opponents, overall.games_alone);
            figures.extend(average.wins().map(|it| figure(" wins", it, percent, opposed)));
            figures.extend(average.reward().map(|it| figure("'s reward alone", it, reward, alone)));
        }
        figures.extend(Figure::of_usage(run.iter().map(|it| it.usage)));
        page.add(Block::figures(figures));
        page.add(games.first().map(players));
        page.add(Block::section("Matches that ended early", [self.incident_table()]));
        page.add(Block::section("Win rates, with 95% intervals", [self.table(|it| it > 1)]));
        page.add(Block::section("Mean rewards, with 95% intervals", [self.table(|it| it == 1)]));
        let waiting = Vec::from_iter(games.iter().filter(|it| it.seats == 0).map(|it| &*it.game));
        page.add(Block::section("Not begun", [Block::note(waiting.join(", "))]));
        page.add(games.iter().any(|it| !it.corrections.is_empty()).then(|| Block::note(CORRECTED)));
        let paper = Block::table(overall.paper.iter().map(|it| {
            let (wins, alone) =
                (Cell::estimate(it.wins(), percent), Cell::estimate(it.reward(), reward));
            [("Player", Cell::from(&it.player)), ("Win rate", wins), ("Reward alone", alone)]
        }));
        if !paper.is_empty() {
            page.add(Block::section("In the paper", [paper, Block::note(CAVEAT)]));
        }
        page.add(run.as_ref().map(About::block));
        page
    }
}

impl TournamentView {
    /// Takes each game's result with its address.
    pub fn new(games: impl Iterator<Item = (GameResult, String)>, about: Option<&About>) -> Self {
        let (games, addresses): (Vec<_>, _) = games.unzip();
        Self { overall: Overall::of(&games), games, addresses, run: about.cloned() }
    }

    fn verdict(&self) -> String {
        let whole: Vec<_> = self.games.iter().filter(|it| it.stopped.is_none()).collect();
        let leads = |player: usize, game: &GameResult| {
            let value = |it| measure(it).map(|it| it.value);
            let own = value(&game.players[player]);
            game.players.iter().filter(|it| value(it) >= own).count() == 1
        };
        let games = counted(whole.len(), "finished game");
        let counts = (0..self.overall.players.len()).map(|player| {
            let ahead = whole.iter().filter(|it| leads(player, it)).count();
            format!("{} is ahead in {ahead}", letter(player))
        });
        match self.overall.players.len() {
            1 => format!("Player A has results for {games}."),
            _ => format!("Of {games}, {}.", counts.collect::<Vec<_>>().join(", ")),
        }
    }

    fn incident_table(&self) -> Block {
        Block::table(self.games.iter().zip(&self.addresses).filter_map(|(result, address)| {
            let (first, failed) = (result.incidents.first()?, incidents::number(result));
            let share = |_| format!("{} of {}", count(failed), count(result.matches));
            Some([
                ("Game", Cell::from(address).link(address)),
                ("Matches", Cell::number(failed as f64, share).tone(Tone::Bad)),
                ("Causes", incidents::causes(std::slice::from_ref(result)).into()),
                ("First", incidents::link(address, first, format!("match {}", first.number))),
                ("Its reason", gist(&first.played.reason).into()),
            ])
        }))
    }

    /// The games whose number of seats `has_seats` accepts.
    fn table(&self, has_seats: fn(u32) -> bool) -> Block {
        let games = self.games.iter().zip(&self.addresses).filter(|(it, _)| has_seats(it.seats));
        Block::table(games.map(|(result, address)| {
            let mark = if result.corrections.is_empty() { "" } else { " *" };
            let open = if result.stopped.is_some() { " (unfinished)" } else { "" };
            let name = Cell::from(format!("{address}{mark}{open}")).link(address);
            let mut row =
                vec![("Game".into(), name), ("Matches".into(), Cell::count(result.matches))];
            row.extend(result.players.iter().enumerate().map(|(index, it)| match result.seats {
                1 => (letter(index), reward_cell(result, it)),
                _ => (letter(index), rate_cell(measure(it))),
            }));
            let policy = paper_figures(&result.game).and_then(|it| it.policy_reward);
            row.push(("Paper's policy".into(), policy.map(|it| Cell::number(it, reward)).into()));
            row
        }))
    }
}
