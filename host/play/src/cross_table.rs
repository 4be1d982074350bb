//! How each pair of players fared in a round robin, and the ratings that follow.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use roundpen_arena::{Estimate, Fingerprint, PairResult, elo_ratings};

use crate::{MatchRecord, Pairing, Rating, Standing};

/// By the numbers of two players, the lower first.
#[derive(Default)]
pub(super) struct CrossTable(BTreeMap<[usize; 2], Encounters>);

/// Seen from the first player's side.
#[derive(Default)]
struct Encounters {
    wins: u64,
    draws: u64,
    losses: u64,
    distinct: HashSet<Fingerprint>,
}

impl CrossTable {
    pub fn count(&mut self, record: &MatchRecord, fingerprint: Fingerprint) {
        let by_player = record.lineup.iter().enumerate().sorted_by_key(|(_, player)| **player);
        for ((seat, &first), (other_seat, &second)) in by_player.tuple_combinations() {
            let Some(outcome) = record.played.compare(seat, other_seat) else { return };
            let pair = self.0.entry([first, second]).or_default();
            pair.distinct.insert(fingerprint.in_seat(seat).in_seat(other_seat));
            *match outcome {
                Ordering::Greater => &mut pair.wins,
                Ordering::Equal => &mut pair.draws,
                Ordering::Less => &mut pair.losses,
            } += 1;
        }
    }

    pub fn add(&mut self, other: Self) {
        for (players, more) in other.0 {
            let pair = self.0.entry(players).or_default();
            pair.wins += more.wins;
            pair.draws += more.draws;
            pair.losses += more.losses;
            pair.distinct.extend(more.distinct);
        }
    }

    pub fn into_pairings(self) -> Vec<Pairing> {
        let pairings = self.0.into_iter().filter_map(|(players, pair)| {
            let Encounters { wins, draws, losses, distinct } = pair;
            let (half_points, distinct_matches) = (2 * wins + draws, distinct.len() as u64);
            let points =
                Estimate::share(half_points, 2 * (wins + draws + losses), distinct_matches)?;
            Some(Pairing { players, wins, draws, losses, distinct_matches, points })
        });
        pairings.collect()
    }
}

/// Best first. None until the matches link every player to every other.
///
/// Matches against a clairvoyant player are no fair test. So wherever two or more players are
/// not clairvoyant, they are rated by their matches among themselves.
pub(super) fn ratings(
    players: &[Standing],
    pairings: &[Pairing],
    seats: u32,
) -> Option<Vec<Rating>> {
    let is_fair: Vec<_> = players.iter().map(|it| !it.clairvoyant).collect();
    let everyone: Vec<_> = (0..players.len()).collect();
    let mut elos = rate(&everyone, &is_fair, pairings, seats)?;
    if let fair @ [_, _, ..] = &is_fair.iter().positions(|it| *it).collect_vec()[..] {
        let among_themselves = rate(fair, &is_fair, pairings, seats)?;
        fair.iter().zip(among_themselves).for_each(|(&player, elo)| elos[player] = elo);
    }
    let ratings = players.iter().zip(elos).enumerate().map(|(number, (standing, elo))| {
        let (player, clairvoyant) = (standing.player.clone(), standing.clairvoyant);
        Some(Rating { player, number, elo: elo.value, interval: elo.interval?, clairvoyant })
    });
    let mut ratings: Vec<_> = ratings.collect::<Option<_>>()?;
    ratings.sort_by(|a, b| b.elo.total_cmp(&a.elo));
    Some(ratings)
}

/// The ratings of some players, from their matches with each other.
fn rate(
    members: &[usize],
    is_anchor: &[bool],
    pairings: &[Pairing],
    seats: u32,
) -> Option<Vec<Estimate>> {
    let results = pairings.iter().filter_map(|it| {
        let [first, second] = it.players.map(|player| members.binary_search(&player).ok());
        // One match compares a player with every other seat, and is still only one match to it.
        let matches = it.distinct_matches as f64 / f64::from(seats - 1);
        Some(PairResult { players: [first?, second?], share: it.points.value, matches })
    });
    let is_anchor = members.iter().map(|&it| is_anchor[it]).collect_vec();
    elo_ratings(&is_anchor, &results.collect_vec())
}
