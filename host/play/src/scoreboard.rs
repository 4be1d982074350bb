//! Adds matches up.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use roundpen_arena::{
    Estimate, Fingerprint, Match, MatchEnd, Openings, RewardRange, RewardSample, corrections,
};
use roundpen_store::{Run, StoreError};

use crate::cross_table::{CrossTable, ratings};
use crate::results::{Clairvoyants, StoredRange};
use crate::{Deliberation, GameResult, MatchRecord, MoveCounts, Outcomes, Standing};

const INCIDENTS_LISTED: usize = 10;

#[derive(Default)]
pub(super) struct Scoreboard {
    matches: u64,
    capped: u64,
    void: u64,
    varied_openings: u64,
    rows: Vec<Row>,
    incidents: Vec<MatchRecord>,
    details: Option<Vec<MatchRecord>>,
    cross_table: CrossTable,
    /// The schedule's number of lineups.
    lineups: u32,
    /// The first matches by their numbers, with who played, to tell whether any players repeat a game.
    first: BTreeMap<u32, (Vec<usize>, Fingerprint)>,
}

#[derive(Clone, Default)]
struct Row {
    wins: u64,
    draws: u64,
    losses: u64,
    rewards: RewardSample,
    distinct: HashSet<Fingerprint>,
    conduct: MoveCounts,
}

impl Scoreboard {
    pub fn new(players: usize, lineups: u32, details: bool) -> Self {
        let (rows, details) = (vec![Row::default(); players], details.then(Vec::new));
        Self { rows, details, lineups, ..Self::default() }
    }

    pub fn needs_openings(&self) -> bool {
        let by_group = self.first.values().cloned().into_group_map();
        by_group.iter().any(|(group, first)| Openings::are_needed(first, group.len() as u32))
    }

    pub fn count(&mut self, mut record: MatchRecord) {
        let ending = record.played.ending;
        self.matches += 1;
        self.capped += u64::from(ending == MatchEnd::Capped);
        self.void += u64::from(ending == MatchEnd::Void);
        self.varied_openings += u64::from(!record.played.opening.is_empty());
        let fingerprint = record.played.fingerprint();
        if record.number < Openings::CHECKS[1] * self.lineups {
            let group = record.lineup.iter().copied().sorted().collect();
            self.first.insert(record.number, (group, fingerprint.in_seat(record.lineup[0])));
        }
        if record.lineup.len() < self.rows.len() {
            self.cross_table.count(&record, fingerprint);
        }
        for (seat, &player) in record.lineup.iter().enumerate() {
            let row = &mut self.rows[player];
            row.count(&record.played, fingerprint, seat);
            record.deliberations.get(seat).into_iter().flatten().for_each(|it| row.note(it));
        }
        (record.played.transcript, record.deliberations) = (None, Vec::new());
        let went_wrong = !matches!(ending, MatchEnd::Finished | MatchEnd::Capped);
        if went_wrong && self.incidents.len() < INCIDENTS_LISTED {
            self.incidents.push(record.clone());
        }
        if let Some(details) = &mut self.details {
            details.push(record);
        }
    }

    pub fn add(&mut self, other: Self) {
        self.matches += other.matches;
        self.capped += other.capped;
        self.void += other.void;
        self.varied_openings += other.varied_openings;
        self.first.extend(other.first);
        self.cross_table.add(other.cross_table);
        self.rows.iter_mut().zip(other.rows).for_each(|(row, other)| row.add(other));
        self.incidents.extend(other.incidents);
        self.incidents.sort_by_key(|record| record.number);
        self.incidents.truncate(INCIDENTS_LISTED);
        if let Some(details) = &mut self.details {
            details.extend(other.details.into_iter().flatten());
        }
    }

    /// The result of the matches counted, as if no others had been scheduled.
    ///
    /// `players` has each one's name, and whether it is clairvoyant.
    pub fn into_result(
        mut self,
        game: &str,
        seats: u32,
        players: impl Iterator<Item = (String, bool)>,
        range: RewardRange,
    ) -> GameResult {
        self.details.iter_mut().for_each(|details| details.sort_by_key(|record| record.number));
        let rows = self.rows.into_iter().zip(players);
        let players =
            rows.map(|(row, player)| row.into_standing(player, seats, range)).collect_vec();
        let cross_table = self.cross_table.into_pairings();
        let ratings = (!cross_table.is_empty()).then(|| ratings(&players, &cross_table, seats));
        GameResult {
            game: game.into(),
            seats,
            corrections: corrections(game).into_iter().map(String::from).collect(),
            scheduled: self.matches as u32,
            matches: self.matches,
            capped: self.capped,
            void: self.void,
            varied_openings: self.varied_openings,
            seconds: 0.0,
            players,
            ratings: ratings.flatten().unwrap_or_default(),
            cross_table,
            incidents: self.incidents,
            match_details: self.details,
            stopped: None,
        }
    }
}

impl GameResult {
    /// The result that a run has for a game, or else the sum of its matches so far.
    ///
    /// Such a sum is `stopped`, and knows neither the schedule nor the time.
    pub fn so_far(run: &Run, game: &str, players: &[String]) -> Result<Self, StoreError> {
        let numbers = run.numbers::<MatchRecord>(game)?;
        let stored = run.get::<Self>(game, 0)?;
        if let Some(result) = stored.filter(|it| it.matches == numbers.len() as u64) {
            return Ok(result);
        }
        let (mut board, mut seats) = (Scoreboard::new(players.len(), 0, false), 0);
        for number in numbers {
            let record: MatchRecord = run.require(game, number)?;
            seats = record.lineup.len() as u32;
            board.count(record);
        }
        let range = run.get(game, 0)?.map_or_else(RewardRange::default, |StoredRange(it)| it);
        let clairvoyants =
            run.get(game, 0)?.map_or(vec![false; players.len()], |Clairvoyants(it)| it);
        let players = players.iter().cloned().zip(clairvoyants);
        let stopped = Some("the run has not finished this game".into());
        Ok(Self { stopped, ..board.into_result(game, seats, players, range) })
    }
}

impl Row {
    fn count(&mut self, played: &Match, fingerprint: Fingerprint, seat: usize) {
        let conduct = &mut self.conduct;
        conduct.moves += played.turns[seat];
        if played.offender == Some(seat as u32) {
            conduct.illegal_moves += u64::from(played.ending == MatchEnd::IllegalAction);
            conduct.hidden_illegal_moves += u64::from(played.hidden);
            conduct.faults += u64::from(played.ending == MatchEnd::Fault);
        }
        let Some(outcome) = played.outcome(seat) else { return };
        let failed = played.offender == Some(seat as u32) || played.turns.len() == 1;
        self.rewards.push(played.rewards.as_ref().map(|it| it[seat]), failed);
        self.distinct.insert(fingerprint.in_seat(seat));
        *match outcome {
            Ordering::Greater => &mut self.wins,
            Ordering::Equal => &mut self.draws,
            Ordering::Less => &mut self.losses,
        } += 1;
    }

    fn note(&mut self, deliberation: &Deliberation) {
        let conduct = &mut self.conduct;
        conduct.retries += deliberation.calls.len().saturating_sub(1) as u64;
        conduct.fallbacks += u64::from(deliberation.fell_back);
        conduct.harness_faults += deliberation.faults.len() as u64;
        if conduct.harness_fault.is_none() {
            conduct.harness_fault = deliberation.faults.first().cloned();
        }
        conduct.usage += deliberation.usage;
    }

    fn add(&mut self, other: Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.rewards.add(other.rewards);
        self.distinct.extend(other.distinct);
        let (conduct, other) = (&mut self.conduct, other.conduct);
        conduct.moves += other.moves;
        conduct.illegal_moves += other.illegal_moves;
        conduct.hidden_illegal_moves += other.hidden_illegal_moves;
        conduct.faults += other.faults;
        conduct.retries += other.retries;
        conduct.fallbacks += other.fallbacks;
        conduct.harness_faults += other.harness_faults;
        conduct.harness_fault = conduct.harness_fault.take().or(other.harness_fault);
        conduct.usage += other.usage;
    }

    fn into_standing(
        self,
        (player, clairvoyant): (String, bool),
        seats: u32,
        range: RewardRange,
    ) -> Standing {
        let Self { wins, draws, losses, rewards, distinct, conduct } = self;
        let (matches, distinct) = (wins + draws + losses, distinct.len() as u64);
        let [win_rate, draw_rate, loss_rate] =
            [wins, draws, losses].map(|it| Estimate::share(it, matches, distinct));
        let outcomes = Outcomes { wins, draws, losses, win_rate, draw_rate, loss_rate };
        Standing {
            player,
            clairvoyant,
            matches,
            distinct_matches: Some(distinct),
            outcomes: (seats > 1).then_some(outcomes),
            mean_reward: rewards.mean(distinct, range),
            unrewarded: rewards.unrewarded(distinct, range),
            conduct,
        }
    }
}
