//! Who a policy plays: nobody, one opponent, or a league of baselines and earlier champions.

use std::cmp::Ordering;
use std::sync::Arc;

use roundpen_arena::{
    Baseline, Concurrency, End, Episode, FUEL_PER_SECOND, Game, Harness, HostError, Openings, Plan,
    PlayerFactory, Policy, Referee, Sample, Series,
};

use crate::BaselineResult;

/// The strengths of `mcts` in a league, as far as the game can afford them.
const SIMULATIONS: [u32; 3] = [10, 100, 1000];
/// The most that one episode against `mcts` is expected to cost.
const AFFORDABLE: u64 = 6 * FUEL_PER_SECOND;
/// Episodes in a round against the latest champion, which tell most about a strong candidate.
const AGAINST_THE_CHAMPION: u64 = 16;
/// The same against the strongest baseline and each given opponent. The rest get one in each seat.
const AGAINST_THE_STRONG: u64 = 4;
/// The same against each baseline in the last test.
const IN_THE_TEST: u64 = 20;

/// A player with the name that reports give it.
pub(crate) type Named = (String, Arc<dyn PlayerFactory>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A league's fixed member, against which strength is reported.
    Baseline,
    /// Any other opponent that the user gave, or nobody in a game for one.
    Given,
    /// The node with this number, which was the best once.
    Champion(u32),
}

impl Role {
    /// Whether it stays the same through a search.
    pub fn is_fixed(self) -> bool {
        !matches!(self, Self::Champion(_))
    }
}

#[derive(Clone)]
pub(crate) struct Opponent {
    /// None outside a league.
    pub name: Option<String>,
    pub player: Option<Arc<dyn PlayerFactory>>,
    pub role: Role,
    /// What takes the place of `--openings auto`.
    pub openings: Option<Openings>,
    /// Whether the search chose it, so that its forfeits are no policy's doing.
    pub is_built_in: bool,
    /// Its episodes in a round, before they are rounded up to as many in each seat.
    episodes: u64,
}

impl Opponent {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("the opponent")
    }

    /// Whether it is one of those whom a league plays most.
    pub fn is_strong(&self) -> bool {
        self.episodes > 1
    }
}

#[derive(Clone)]
pub(crate) struct League {
    /// The fixed ones, then the champions from the first to the latest.
    opponents: Vec<Opponent>,
    seats: u64,
    is_open: bool,
}

impl League {
    /// A league with the `given` players in it, unless there is just one, or the game is for one.
    pub fn new(game: &Game, plan: &Plan, mut given: Vec<Named>) -> Result<Self, HostError> {
        let seats = u64::from(game.description().players);
        if seats == 1 || given.len() == 1 {
            let (player, role) = (given.pop().map(|it| it.1), Role::Given);
            let only = Opponent {
                name: None,
                player,
                role,
                openings: None,
                is_built_in: false,
                episodes: 1,
            };
            return Ok(Self { opponents: vec![only], seats, is_open: false });
        }
        let member = |(name, player): Named, episodes| {
            let role = if player.is_clairvoyant() { Role::Given } else { Role::Baseline };
            let openings = Some(Openings::Always);
            Opponent {
                name: Some(name),
                player: Some(player),
                role,
                openings,
                is_built_in: false,
                episodes,
            }
        };
        let mut opponents = Vec::new();
        for baseline in baselines(game, plan.steps)? {
            // They differ from episode to episode by themselves, so all runs meet them alike.
            let openings = Some(Openings::Never);
            opponents.push(Opponent { openings, is_built_in: true, ..member(baseline, 1) });
        }
        opponents.last_mut().into_iter().for_each(|it| it.episodes = AGAINST_THE_STRONG);
        for named in given {
            if opponents.iter().all(|it| it.name.as_ref() != Some(&named.0)) {
                opponents.push(member(named, AGAINST_THE_STRONG));
            }
        }
        Ok(Self { opponents, seats, is_open: true })
    }

    /// Whether champions join it.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Returns whether it joined.
    pub fn add_champion(&mut self, number: u32, harness: &Harness, plan: &Plan) -> bool {
        if self.is_open {
            let earlier = self.opponents.iter_mut().filter(|it| !it.role.is_fixed());
            earlier.for_each(|it| it.episodes = 1);
            self.opponents.push(Opponent {
                name: Some(format!("node {number}")),
                player: Some(Arc::new(Policy { harness: harness.clone(), limits: plan.limits })),
                role: Role::Champion(number),
                // Two policies that draw no random numbers would repeat one game.
                openings: Some(Openings::Always),
                is_built_in: false,
                episodes: AGAINST_THE_CHAMPION,
            });
        }
        self.is_open
    }

    /// Those whom a refiner's tools can play: none asks a model.
    pub fn for_practice(&self) -> impl Iterator<Item = Opponent> {
        let computes = |it: &Arc<dyn PlayerFactory>| it.concurrency() == Concurrency::Computes;
        self.opponents.iter().filter(move |it| it.player.as_ref().is_some_and(computes)).cloned()
    }

    pub fn lineup(&self) -> Lineup {
        Lineup { opponents: self.opponents.clone(), seats: self.seats }
    }

    /// The baselines alone, in equal shares, if there are any.
    pub fn test_lineup(&self) -> Lineup {
        let with_role = |role| self.opponents.iter().filter(move |it| it.role == role).cloned();
        let baselines =
            with_role(Role::Baseline).map(|it| Opponent { episodes: IN_THE_TEST, ..it });
        let mut opponents = Vec::from_iter(baselines);
        if opponents.is_empty() {
            opponents.extend(with_role(Role::Given));
        }
        Lineup { opponents, seats: self.seats }
    }
}

/// The opponents of one evaluation, who take turns in a fixed order.
#[derive(Clone)]
pub(crate) struct Lineup {
    pub opponents: Vec<Opponent>,
    pub seats: u64,
}

impl Lineup {
    /// The episodes of the fewest whole rounds that have at least this many.
    pub fn round(&self, at_least: u64) -> u64 {
        match self.opponents[0].name {
            Some(_) => at_least.next_multiple_of(self.turns().len() as u64 * self.seats),
            None => at_least,
        }
    }

    /// How many of the first `episodes` each opponent plays.
    pub fn shares_of(&self, episodes: u64) -> Vec<u64> {
        let turns = self.turns();
        let round = turns.len() as u64 * self.seats;
        let mut shares = vec![0; self.opponents.len()];
        for (place, opponent) in (0..).zip(turns) {
            let in_last_round = (episodes % round).saturating_sub(place * self.seats);
            shares[opponent] += episodes / round * self.seats + in_last_round.min(self.seats);
        }
        shares
    }

    /// Whether fuel measures what all of them cost.
    pub fn computes(&self) -> bool {
        let mut players = self.opponents.iter().flat_map(|it| &it.player);
        players.all(|it| it.concurrency() == Concurrency::Computes)
    }

    /// The opponent of each turn in a round. A turn is one episode in each seat.
    fn turns(&self) -> Vec<usize> {
        let turns = |index: usize| self.opponents[index].episodes.div_ceil(self.seats);
        let all = 0..self.opponents.len();
        let passes = 0..all.clone().map(turns).max().unwrap_or(0);
        passes.flat_map(|pass| all.clone().filter(move |&index| pass < turns(index))).collect()
    }
}

/// `random`, then `mcts` at rising strengths. None if the game does not reveal its actions.
fn baselines(game: &Game, steps: u64) -> Result<Vec<Named>, HostError> {
    let Ok(random) = Baseline::Random.open(game)? else { return Ok(Vec::new()) };
    let cost = cost_of_a_simulation_a_move(game, &random, steps)?;
    let mut found: Vec<Named> = vec![(Baseline::Random.to_string(), Arc::new(random))];
    let affordable =
        SIMULATIONS.into_iter().filter(|&it| cost.saturating_mul(it.into()) <= AFFORDABLE);
    for baseline in affordable.filter_map(std::num::NonZeroU32::new).map(Baseline::Mcts) {
        // Practice against a player that sees secrets would teach a policy the wrong game.
        if let Ok(player) = baseline.open(game)?
            && !player.is_clairvoyant()
        {
            found.push((baseline.to_string(), Arc::new(player)));
        }
    }
    Ok(found)
}

/// What an episode against `mcts:1` would cost, if each simulation is half a random episode.
fn cost_of_a_simulation_a_move(
    game: &Game,
    random: &dyn PlayerFactory,
    steps: u64,
) -> Result<u64, HostError> {
    const TRIALS: u64 = 3;
    let seats = game.description().players;
    let mut referee = Referee::new(game, (0..seats).map(|_| random), steps, false);
    // The first episode pays for the instances too.
    referee.play(0, false)?;
    let (before, mut moves) = (referee.effort(), 0);
    for seed in 1..=TRIALS {
        moves += referee.play(seed, false)?.turns.into_iter().skip(1).sum::<u64>();
    }
    Ok((referee.effort() - before).saturating_mul(moves) / (2 * TRIALS * TRIALS))
}

/// A policy's reward less the mean of the other seats'.
pub(crate) fn margin(episode: &Episode) -> Option<f64> {
    let (own, all) = (episode.reward()?, episode.rewards.as_ref()?);
    Some(own - (all.iter().sum::<f64>() - own) / (all.len() - 1) as f64)
}

impl BaselineResult {
    /// None if no episode was played.
    pub(crate) fn of(player: &str, series: &Series) -> Option<Self> {
        let (mut wins, mut draws, mut losses, mut points) = (0, 0, 0, Sample::default());
        for episode in series.episodes() {
            let (count, earned) = match outcome(episode) {
                Some(Ordering::Greater) => (&mut wins, 1.0),
                Some(Ordering::Equal) => (&mut draws, 0.5),
                Some(Ordering::Less) | None => (&mut losses, 0.0),
            };
            *count += 1;
            points.push(earned);
        }
        let points = points.mean(series.distinct().max(1), [0.0, 1.0])?;
        Some(Self { player: player.into(), wins, draws, losses, points })
    }
}

/// As in a match: a loss if any seat earned more, and a draw if all earned the same.
fn outcome(episode: &Episode) -> Option<Ordering> {
    let own = episode.reward().filter(|_| episode.ending == End::Finished)?;
    let against = episode.rewards.iter().flatten().filter_map(|other| own.partial_cmp(other));
    against.clone().find(|it| it.is_lt()).or(against.max())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opponents_take_turns_in_every_seat_and_share_any_number_of_episodes() {
        let (role, name) = (Role::Baseline, Some(String::new()));
        let opponent = |episodes| Opponent {
            name: name.clone(),
            player: None,
            role,
            openings: None,
            is_built_in: true,
            episodes,
        };
        let lineup = Lineup { opponents: [1, 4, 16].map(opponent).into(), seats: 2 };
        assert_eq!(lineup.round(20), 22);
        assert_eq!([5, 44].map(|it| lineup.shares_of(it)), [[2, 2, 1], [4, 8, 32]]);
        assert!((0..100).all(|it| lineup.shares_of(it).iter().sum::<u64>() == it));
    }
}
