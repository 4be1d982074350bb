//! The matches on one game.

use roundpen_play::{GameResult, MatchRecord, Standing};
use roundpen_store::Run;
use roundpen_synth::gist;
use serde::Serialize;

use super::standings::{StoredGame, measure, outcome, players, rate_cell, reward_cell, verdict};
use super::{incidents, round_robin};
use crate::about::About;
use crate::address::address;
use crate::error::Result;
use crate::evaluation::no_mean_reward;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{count, counted, letter, percent, reward, spent};

const INTERVALS: &str = "Brackets hold 95% intervals, which rest on the distinct matches.";

#[derive(Serialize)]
#[serde(tag = "view", rename = "game")]
pub(super) struct GameView {
    /// Its `match_details` are the listed matches.
    #[serde(flatten)]
    result: GameResult,
    #[serde(skip)]
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<About>,
}

impl GameView {
    pub fn read(run: &Run, game: &StoredGame, about: Option<&About>) -> Result<Self> {
        let records = game.listed.iter().map(|&number| {
            let mut record: MatchRecord = run.require(&game.result.game, number)?;
            (record.played.transcript, record.deliberations) = (None, Vec::new());
            Ok(record)
        });
        let match_details = Some(records.collect::<Result<_>>()?);
        let result = GameResult { match_details, ..game.result.clone() };
        Ok(Self { result, address: game.address.clone(), run: about.cloned() })
    }
}

impl ToPage for GameView {
    fn page(&self) -> Page {
        let mut page = results(&self.result);
        let records = self.result.match_details.as_deref().unwrap_or_default();
        let mut blocks = vec![match_table(&self.address, records)];
        if let unlisted @ 1.. = self.result.matches.saturating_sub(records.len() as u64) {
            let more = counted(unlisted, "more match");
            blocks
                .push(Block::note(format!("The run has {more}, which `roundpen show` can open.")));
        }
        page.add(Block::section("Matches", blocks));
        page.add(self.run.as_ref().map(About::block));
        page
    }
}

/// A game's page, without the single matches.
pub(crate) fn results(result: &GameResult) -> Page {
    let mut page = Page::new(&result.game, counted(result.matches, "match"));
    if result.matches < result.scheduled.into() {
        page.subtitle =
            format!("{} of {}", count(result.matches), counted(result.scheduled, "match"));
    }
    if result.seconds > 0.0 {
        page.subtitle += &format!(" in {:.3} s", result.seconds);
    }
    match &result.stopped {
        Some(why) => page.conclude(Tone::Open, format!("Not finished: {why}. {}", verdict(result))),
        None => page.conclude(Tone::Plain, verdict(result)),
    }
    incidents::qualify_verdict(&mut page, std::slice::from_ref(result));
    let standings = || result.players.iter().enumerate().map(|(index, it)| (letter(index), it));
    let mut figures: Vec<_> = standings().filter_map(figure).collect();
    let (capped, void) = (count(result.capped), count(result.void));
    let mut note = format!("{capped} cut off by --steps, {void} void");
    if result.varied_openings > 0 {
        note += &format!(", {} from random openings", count(result.varied_openings));
    }
    figures.push(Figure::new("Matches", count(result.matches), note));
    figures.extend(Figure::of_usage(result.players.iter().map(|it| it.conduct.usage)));
    page.add(Block::figures(figures));
    page.add(players(result));
    page.extend(round_robin::sections(result));
    let counts = Block::table(standings().map(|(name, it)| {
        [
            ("Player", name.into()),
            ("Matches", Cell::count(it.matches)),
            ("Distinct", it.distinct_matches.map(Cell::count).into()),
            ("Wins", it.outcomes.map(|it| Cell::count(it.wins)).into()),
            ("Draws", it.outcomes.map(|it| Cell::count(it.draws)).into()),
            ("Losses", it.outcomes.map(|it| Cell::count(it.losses)).into()),
            ("Mean reward", reward_cell(result, it)),
        ]
    }));
    let rates = Block::table(standings().filter_map(|(name, standing)| {
        let it = standing.outcomes?;
        let [win, draw, loss] = [it.win_rate, it.draw_rate, it.loss_rate].map(rate_cell);
        Some([("Player", name.into()), ("Win rate", win), ("Draw rate", draw), ("Loss rate", loss)])
    }));
    page.add(Block::section("Results", [counts, rates, Block::note(INTERVALS)]));
    page.add(Block::section("Moves", [Block::table(standings().map(move_counts))]));
    page
}

fn figure((name, standing): (String, &Standing)) -> Option<Figure> {
    if let Some(failures) = standing.unrewarded.filter(|_| standing.outcomes.is_none()) {
        return Some(no_mean_reward(&format!("{name}'s mean reward"), failures));
    }
    let (mean, matches) = (measure(standing)?, counted(standing.matches, "match"));
    let (label, spell, basis): (_, fn(f64) -> String, _) = match standing.outcomes {
        Some(it) => (format!("{name} wins"), percent, format!("{} of {matches}", count(it.wins))),
        None => (format!("{name}'s mean reward"), reward, format!("over {matches}")),
    };
    Some(Figure::of_estimate(label, mean, spell, &basis))
}

fn move_counts((name, standing): (String, &Standing)) -> [(&'static str, Cell); 9] {
    let it = &standing.conduct;
    let has_model = it.usage.calls > 0;
    let of_a_model = |number: u64| (has_model || number > 0).then(|| Cell::count(number)).into();
    [
        ("Player", name.into()),
        ("Moves", Cell::count(it.moves)),
        ("Illegal moves", Cell::count(it.illegal_moves)),
        ("Failed to move", Cell::count(it.faults)),
        ("Retries", of_a_model(it.retries)),
        ("Moves by its harness", of_a_model(it.fallbacks)),
        ("Harness faults", of_a_model(it.harness_faults)),
        ("One such fault", it.harness_fault.as_ref().into()),
        ("Model", has_model.then(|| spent(&it.usage)).into()),
    ]
}

/// `game` is the address of the game.
pub(crate) fn match_table(game: &str, records: &[MatchRecord]) -> Block {
    Block::table(records.iter().map(|record| {
        let (number, played) = (record.number, &record.played);
        let seats: Vec<_> = record.lineup.iter().map(|&it| letter(it)).collect();
        let offender = played.offender.map(|seat| format!(" by {}", seats[seat as usize]));
        let ending = played.ending.to_string() + &offender.unwrap_or_default();
        let ending = match incidents::last_move(record) {
            Some(_) => incidents::link(game, record, ending).tone(Tone::Bad),
            None => ending.into(),
        };
        [
            ("Match", Cell::index(number, address(game, "match", number))),
            ("Seed", Cell::plain(played.seed)),
            ("Seats", seats.join(", ").into()),
            ("Result", outcome(record).into()),
            ("Rewards", played.rewards.as_ref().map(|it| format!("{it:?}")).into()),
            ("Moves", Cell::count(played.turns.iter().sum::<u64>())),
            ("End", ending),
            ("Reason", gist(&played.reason).into()),
        ]
    }))
}
