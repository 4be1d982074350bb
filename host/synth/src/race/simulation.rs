//! How often a race replaces the best, with rewards drawn from known distributions.
//!
//! `cargo test --lib race::simulation -- --nocapture` prints the table in docs/papers.md.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::*;

const CANDIDATES: u64 = 1000;
/// An episode burns one unit of fuel.
const RACE: Race =
    Race { fewest: 20, most: 1280, fuel: 0, group: 1, range: [f64::NEG_INFINITY, f64::INFINITY] };

type Random = Xoshiro256PlusPlus;
/// The rewards of a candidate and of the best under one seed, given the candidate's true gain.
/// NaN stands for a failure.
type Rewards = fn(&mut Random, f64) -> [f64; 2];

fn noisy(rng: &mut Random, gain: f64) -> [f64; 2] {
    let mut normal = || 0.07 * rng.sample::<f64, _>(StandardNormal);
    let luck = 0.5 + normal();
    [luck + normal() + gain, luck + normal()]
}

fn wins_and_losses(rng: &mut Random, gain: f64) -> [f64; 2] {
    [0.5 + gain, 0.5].map(|chance| f64::from(rng.random_bool(chance)))
}

fn rare_losses(rng: &mut Random, gain: f64) -> [f64; 2] {
    [0.9 + gain, 0.9].map(|chance| f64::from(rng.random_bool(chance)))
}

/// The candidate is a little ahead in 19 episodes of 20, and loses it all in the other.
fn rare_disasters(rng: &mut Random, gain: f64) -> [f64; 2] {
    [if rng.random_bool(0.05) { 0.12 } else { 0.52 } + gain, 0.5]
}

struct Simulated {
    rewards: Rewards,
    gain: f64,
    side: usize,
    rng: Random,
    results: Vec<SeedResult>,
}

impl Runner for Simulated {
    fn play_to(&mut self, episodes: u64) -> Result<(), HostError> {
        for seed in self.results.len() as u64..episodes {
            let reward = Some((self.rewards)(&mut self.rng, self.gain)[self.side]);
            let (reward, failed) =
                (reward.filter(|it| !it.is_nan()), reward.is_some_and(f64::is_nan));
            self.results.push(SeedResult { seed, opponent: None, reward, failed });
        }
        Ok(())
    }

    fn results(&self) -> Vec<SeedResult> {
        self.results.clone()
    }

    fn effort(&self) -> u64 {
        self.results.len() as u64
    }

    fn repeats_itself(&self) -> bool {
        false
    }
}

fn pair(rewards: Rewards, gain: f64, seed: u64) -> [Simulated; 2] {
    let rng = Random::seed_from_u64(seed);
    [0, 1].map(|side| Simulated { rewards, gain, side, rng: rng.clone(), results: Vec::new() })
}

/// The share of candidates that replace the best. Each is fitted to the search's own seeds if its
/// gain there is `None`, and so always gets to the fresh ones.
fn replaced(rewards: Rewards, race: Race, own_gain: Option<f64>, gain: f64, count: u64) -> f64 {
    let replaces = |&number: &u64| {
        let [mut candidate, mut best] =
            own_gain.map_or(pair(noisy, 1.0, 0), |gain| pair(rewards, gain, 2 * number));
        let own = if own_gain.is_some() { race } else { RACE };
        own.run(&mut best, &[]).unwrap();
        own.run(&mut candidate, &best.results).unwrap();
        let mut fresh = pair(rewards, gain, 2 * number + 1);
        let decision = race.challenge([&candidate.results, &best.results], &mut fresh, false);
        decision.unwrap().verdict.replaces_the_best()
    };
    (0..count).filter(replaces).count() as f64 / count as f64
}

#[test]
fn a_candidate_that_is_no_better_replaces_the_best_at_most_one_time_in_twenty() {
    let cases: [(_, Rewards, &[u64]); 4] = [
        ("noisy", noisy, &[0, 20, 160]),
        ("wins and losses", wins_and_losses, &[0, 20, 160]),
        ("rare losses", rare_losses, &[0, 20, 160]),
        ("rare disasters", rare_disasters, &[640]),
    ];
    for (name, rewards, fuels) in cases {
        for &fuel in fuels {
            let share = replaced(rewards, Race { fuel, ..RACE }, None, 0.0, CANDIDATES);
            println!("{name}, fuel for {fuel} episodes, no gain: {share}");
            assert!(0.0 < share && share <= 0.05, "{name} with fuel for {fuel}: {share}");
        }
    }
}

#[test]
fn luck_wins_as_rarely_where_two_seats_make_one_sample() {
    for rewards in [wins_and_losses as Rewards, rare_losses] {
        let share = replaced(rewards, Race { group: 2, ..RACE }, None, 0.0, CANDIDATES);
        assert!(0.0 < share && share <= 0.05, "{share}");
    }
}

#[test]
fn a_second_comparison_from_the_games_own_start_keeps_luck_within_one_time_in_twenty() {
    let cases: [(Rewards, _); 3] = [(noisy, 20), (wins_and_losses, 160), (rare_disasters, 640)];
    for (rewards, fuel) in cases {
        let ([mut candidate, mut best], race) = (pair(noisy, 1.0, 0), Race { fuel, ..RACE });
        [&mut candidate, &mut best].into_iter().for_each(|it| it.play_to(20).unwrap());
        let replaces = |&number: &u64| {
            let [mut fresh, mut start] = [0, 1].map(|it| pair(rewards, 0.0, 2 * number + it));
            let own = [&candidate.results[..], &best.results[..]];
            let mut decision = race.challenge(own, &mut fresh, false).unwrap();
            race.challenge_from_start(&mut decision, &mut start).unwrap();
            decision.verdict.replaces_the_best()
        };
        let share = (0..CANDIDATES).filter(replaces).count() as f64 / CANDIDATES as f64;
        println!("with a second comparison, fuel for {fuel} episodes, no gain: {share}");
        assert!(0.0 < share && share <= 0.05, "fuel for {fuel}: {share}");
    }
}

#[test]
fn a_candidate_with_the_flaw_of_the_best_seldom_passes_for_flawless() {
    fn slips(rng: &mut Random, reward: f64) -> [f64; 2] {
        [(); 2].map(|()| if rng.random_bool(0.05) { reward } else { 1.0 })
    }
    let race = Race { range: [0.0, 1.0], ..RACE };
    for (name, slip) in [("a full score", 0.0), ("a mended failure", f64::NAN)] {
        let is_flawless = |it: &Simulated| it.results.iter().all(|it| it.reward == Some(1.0));
        let replaces = |&number: &u64| {
            let [mut own, mut fresh] = [0, 1].map(|it| pair(slips, slip, 2 * number + it));
            own.iter_mut().for_each(|it| race.run(it, &[]).unwrap());
            let results = [&own[0].results[..], &own[1].results[..]];
            let mends = is_flawless(&own[0]) && !is_flawless(&own[1]);
            if slip.is_nan() {
                return race
                    .challenge(results, &mut fresh, mends)
                    .unwrap()
                    .verdict
                    .replaces_the_best();
            }
            race.confirm(results, &mut fresh[0]).unwrap();
            is_flawless(&own[0]) && is_flawless(&fresh[0])
        };
        let share = (0..CANDIDATES).filter(replaces).count() as f64 / CANDIDATES as f64;
        println!("{name}, fuel for 0 episodes, no gain: {share}");
        assert!(0.0 < share && share <= 0.05, "{name}: {share}");
    }
}

#[test]
fn a_better_candidate_usually_replaces_the_best() {
    let cases: [(_, Rewards, _, _); 4] = [
        ("noisy", noisy, 2560, 0.01),
        ("noisy", noisy, 20, 0.06),
        ("wins and losses", wins_and_losses, 160, 0.15),
        ("rare losses", rare_losses, 160, 0.07),
    ];
    for (name, rewards, fuel, gain) in cases {
        let share = replaced(rewards, Race { fuel, ..RACE }, Some(gain), gain, CANDIDATES / 5);
        println!("{name}, fuel for {fuel} episodes, a gain of {gain}: {share}");
        assert!(share >= 0.7, "{name} with fuel for {fuel}: {share}");
    }
}

#[test]
fn a_policy_plays_as_far_as_its_fuel_goes_unless_it_is_clearly_worse() {
    let played = |fuel, gain| {
        let ([mut candidate, mut best], race) = (pair(noisy, gain, 0), Race { fuel, ..RACE });
        race.run(&mut best, &[]).unwrap();
        race.run(&mut candidate, &best.results).unwrap();
        candidate.results.len()
    };
    assert_eq!([0, 39, 119, 5000].map(|fuel| played(fuel, 0.05)), [20, 20, 100, 1280]);
    assert_eq!(played(5000, -0.2), 20);
}
