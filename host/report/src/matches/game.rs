//! The matches on one game.

use roundpen_arena::{Estimate, MatchEnd};
use roundpen_model::Usage;
use roundpen_play::{GameResult, MatchRecord, Standing};
use roundpen_store::Run;
use serde::Serialize;

use super::episode::outcome;
use super::{Game, estimate, reward_scale};
use crate::Page;
use crate::error::Result;
use crate::page::{Block, Cell, Figure, Tone};
use crate::report::{About, address, spending};
use crate::words::{count, counted, letter, percent, reward};

const INTERVALS: &str = "Brackets and bars are 95% intervals, which rest on the distinct matches.";

#[derive(Serialize)]
pub struct GameView {
    /// Its `match_details` are the listed matches.
    #[serde(flatten)]
    result: GameResult,
    #[serde(skip)]
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<About>,
}

impl GameView {
    pub(super) fn read(run: &Run, game: &Game, about: Option<&About>) -> Result<Self> {
        let records = game.listed.iter().map(|&number| {
            let mut record: MatchRecord = run.require(&game.result.game, number)?;
            (record.played.transcript, record.deliberations) = (None, Vec::new());
            Ok(record)
        });
        let match_details = Some(records.collect::<Result<_>>()?);
        let result = GameResult { match_details, ..game.result.clone() };
        Ok(Self { result, address: game.address.clone(), run: about.cloned() })
    }

    pub(crate) fn page(&self) -> Page {
        let result = &self.result;
        let mut page = Page::new(&result.game, counted(result.matches, "match"));
        match &result.stopped {
            Some(why) => {
                page.conclude(Tone::Open, format!("Not finished: {why}. {}", verdict(result)))
            }
            None => page.conclude(Tone::Plain, verdict(result)),
        }
        let mut figures: Vec<_> = result.players.iter().enumerate().filter_map(figure).collect();
        let (capped, void) = (count(result.capped), count(result.void));
        let mut note = format!("{capped} cut off by --steps, {void} void");
        if result.varied_openings > 0 {
            note += &format!(", {} from random openings", count(result.varied_openings));
        }
        figures.push(Figure::new("Matches", count(result.matches), note));
        let mut usage = Usage::default();
        result.players.iter().for_each(|it| usage += it.conduct.usage);
        page.add(Block::figures(figures.into_iter().chain(spending(usage))));
        page.add(players(result));
        page.add(Block::section("Results", [self.standings(), Block::note(INTERVALS)]));
        page.add(Block::section("Conduct", [self.conduct()]));
        page.add(Block::section("Matches", self.matches()));
        page.add(self.run.as_ref().map(About::block));
        page
    }

    fn standings(&self) -> Block {
        let rows = self.result.players.iter().enumerate().map(|(index, it)| {
            let mut row = vec![letter(index).into(), Cell::count(it.matches)];
            row.push(it.distinct_matches.map(Cell::count).unwrap_or_default());
            row.extend(it.outcomes.map_or(Default::default(), |it| {
                let [wins, draws, losses] = [it.wins, it.draws, it.losses].map(Cell::count);
                [wins, draws, losses, estimate(it.win_rate, percent, [0.0, 1.0])]
            }));
            row.push(estimate(it.mean_reward, reward, reward_scale(&self.result)));
            row
        });
        Block::table(
            &[
                "Player",
                "Matches",
                "Distinct",
                "Wins",
                "Draws",
                "Losses",
                "Win rate",
                "Mean reward",
            ],
            rows,
        )
    }

    fn conduct(&self) -> Block {
        let rows = self.result.players.iter().enumerate().map(|(index, standing)| {
            let it = &standing.conduct;
            let mut row = vec![letter(index).into()];
            row.extend([it.moves, it.illegal_moves, it.faults].map(Cell::count));
            let of_a_model = [it.retries, it.fallbacks, it.harness_faults, it.usage.tokens()];
            row.extend(
                of_a_model.map(|n| if it.usage.calls > 0 { Cell::count(n) } else { "".into() }),
            );
            row.push(it.harness_fault.as_deref().unwrap_or_default().into());
            row
        });
        let columns = [
            "Player",
            "Moves",
            "Illegal moves",
            "Failed to move",
            "Retries",
            "Moves by its harness",
            "Harness faults",
            "Tokens",
            "One such fault",
        ];
        Block::table(&columns, rows)
    }

    fn matches(&self) -> Vec<Block> {
        let records = self.result.match_details.as_deref().unwrap_or_default();
        let rows = records.iter().map(|record| {
            let (number, played) = (record.number, &record.played);
            let seats: Vec<_> = record.lineup.iter().map(|&it| letter(it)).collect();
            let ending = Cell::from(played.ending.to_string());
            let went_well = matches!(played.ending, MatchEnd::Finished | MatchEnd::Capped);
            vec![
                Cell::index(number, address(&self.address, "match", number)),
                Cell::number(played.seed as f64, |_| played.seed.to_string()),
                seats.join(", ").into(),
                outcome(record).into(),
                Cell::count(played.turns.iter().sum::<u64>()),
                if went_well { ending } else { ending.tone(Tone::Bad) },
                played.reason.as_str().into(),
            ]
        });
        let columns = ["Match", "Seed", "Seats", "Result", "Moves", "End", "Reason"];
        let unlisted = self.result.matches.saturating_sub(records.len() as u64);
        let note = format!(
            "The run has {}, which `roundpen show` can open.",
            counted(unlisted, "more match")
        );
        [Block::table(&columns, rows)]
            .into_iter()
            .chain((unlisted > 0).then(|| Block::note(note)))
            .collect()
    }
}

pub(super) fn players(result: &GameResult) -> Block {
    let players = result.players.iter().enumerate();
    let facts =
        players.map(|(index, it)| (format!("Player {}", letter(index)), it.player.as_str().into()));
    Block::Facts { facts: facts.collect() }
}

/// What a player is ranked by: its share of wins, or alone its mean reward.
pub(super) fn measure(standing: &Standing) -> Option<Estimate> {
    standing.outcomes.map_or(standing.mean_reward, |it| it.win_rate)
}

fn figure((index, standing): (usize, &Standing)) -> Option<Figure> {
    let (name, mean, matches) =
        (letter(index), measure(standing)?, counted(standing.matches, "match"));
    Some(match standing.outcomes {
        Some(it) => {
            let basis = format!("{} of {matches}", count(it.wins));
            Figure::of_estimate(format!("{name} wins"), mean, percent, &basis)
        }
        None => {
            let basis = format!("over {matches}");
            Figure::of_estimate(format!("{name}'s mean reward"), mean, reward, &basis)
        }
    })
}

fn verdict(result: &GameResult) -> String {
    let measured = result.players.iter().enumerate();
    let mut ranked: Vec<_> =
        measured.filter_map(|(index, it)| Some((index, measure(it)?))).collect();
    ranked.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
    let Some(&(leader, first)) = ranked.first() else { return "No match has a result.".into() };
    let (name, standing) = (letter(leader), &result.players[leader]);
    let feat = match standing.outcomes {
        Some(it) => format!("won {} of {}", count(it.wins), counted(standing.matches, "match")),
        None => format!("has a mean reward of {}", reward(first.value)),
    };
    let Some(&(runner_up, second)) = ranked.get(1) else { return format!("Player {name} {feat}.") };
    let other = letter(runner_up);
    match first.interval.zip(second.interval) {
        _ if first.value == second.value => {
            format!("Players {name} and {other} are level: each {feat}.")
        }
        Some(([low, _], [_, high])) if low > high => {
            format!("Player {name} leads, clear of {other}'s interval: it {feat}.")
        }
        _ => format!("Player {name} {feat}, but its interval is not clear of {other}'s."),
    }
}
