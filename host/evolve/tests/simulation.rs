//! How often each gate accepts edits of a known worth, on simulated tasks.
//!
//! `cargo test --test simulation -- --nocapture` prints the table in docs/papers.md.

use std::convert::Infallible;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use roundpen_evolve::{Gate, Outcomes};

const HELD_IN: usize = 43;
const HELD_OUT: usize = 21;
/// The share of tasks that pass with a chance between 0.2 and 0.8.
const UNSTEADY: f64 = 0.3;
/// The held-out pass rates of the paper's three models under the first harness.
const BASE_RATES: [f64; 3] = [0.238, 0.405, 0.429];
const EDITS: u32 = 20_000;
const PAPER: Gate = Gate { repeats: 2, confirmations: 0 };
const DEFAULT: Gate = Gate { repeats: 2, confirmations: 2 };

/// Each task's chance to pass. Of the steady ones, as many always pass as give the base rate.
fn tasks(base_rate: f64, random: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let always = base_rate - UNSTEADY * 0.5;
    let chance = |_| match random.random::<f64>() {
        kind if kind < UNSTEADY => random.random_range(0.2..0.8),
        kind if kind < UNSTEADY + always => 1.0,
        _ => 0.0,
    };
    (0..HELD_IN + HELD_OUT).map(chance).collect()
}

/// Raises the mean by `gain`, each task's part being in proportion to its chance of failing.
fn edited(tasks: &[f64], gain: f64) -> Vec<f64> {
    let failing = tasks.iter().map(|chance| 1.0 - chance).sum::<f64>() / tasks.len() as f64;
    tasks.iter().map(|chance| chance + (1.0 - chance) * gain / failing).collect()
}

fn trials(tasks: &[f64], repeats: u32, random: &mut Xoshiro256PlusPlus) -> Outcomes {
    let mut run = |tasks: &[f64]| {
        (0..repeats).flat_map(|_| tasks).map(|&chance| random.random_bool(chance)).collect()
    };
    Outcomes { held_in: run(&tasks[..HELD_IN]), held_out: run(&tasks[HELD_IN..]) }
}

fn percent_accepted(gate: Gate, base_rate: f64, gain: f64) -> f64 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let accepted = (0..EDITS).filter(|_| {
        let before = tasks(base_rate, &mut random);
        let after = edited(&before, gain);
        let Ok(verdict) = gate.judge(|_, repeats| {
            Ok::<_, Infallible>([&before, &after].map(|tasks| trials(tasks, repeats, &mut random)))
        });
        verdict.shortfall.is_none()
    });
    100.0 * accepted.count() as f64 / f64::from(EDITS)
}

#[test]
fn the_default_gate_stops_idle_edits_and_lets_good_ones_through() {
    println!("| Base rate | Edit | `--paper` | Default |\n|---|---|---|---|");
    for base_rate in BASE_RATES {
        let [idle, _, good] = [0, 5, 10].map(|points| {
            let [paper, default] = [PAPER, DEFAULT]
                .map(|gate| percent_accepted(gate, base_rate, f64::from(points) / 100.0));
            let base_rate = 100.0 * base_rate;
            println!("| {base_rate:.1}% | +{points} points | {paper:.1}% | {default:.1}% |");
            (paper, default)
        });
        assert!(idle.0 > 25.0, "these tasks should be noisy enough to fool the paper's rule");
        assert!(idle.1 <= 5.0 && good.1 >= 75.0, "{idle:?} {good:?}");
    }
}
