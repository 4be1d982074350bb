//! What the probes say of checkers whose mistakes are known.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use roundpen_arena::*;

use super::{cases, described, native_game, rust_harness};

/// Its observation lists the legal numbers, and then those that it is to accept.
static BELIEVER: LazyLock<Harness> = LazyLock::new(|| {
    rust_harness(
        r#"pub fn propose_action(board: &str) -> String {
            board.split_whitespace().next().unwrap().into()
        }
        pub fn legal_actions(board: &str) -> Vec<String> {
            board.lines().next().unwrap().split(' ').map(String::from).collect()
        }
        pub fn is_legal_action(board: &str, action: &str) -> bool {
            board.lines().nth(1).unwrap().split(' ').any(|it| it == action)
        }"#,
    )
});

/// The legal numbers from 0 to 7 depend on all that has been played.
#[derive(Clone, Debug)]
struct Numbers {
    players: u32,
    length: u64,
    /// The numbers that the checker is told wrongly about, a bit each.
    lies: u8,
    lists: bool,
    copies: bool,
    /// A hash of the seed and the actions, and how many those are.
    state: (u64, u64),
    saved: [(u64, u64); 2],
    steps_taken: Arc<AtomicU64>,
}

impl Numbers {
    fn new(players: u32, length: u64, lies: u8, lists: bool, copies: bool) -> Self {
        let (state, saved, steps_taken) = Default::default();
        Self { players, length, lies, lists, copies, state, saved, steps_taken }
    }

    fn legal(&self, flipped: u8) -> Vec<String> {
        let bits = ((self.state.0 >> 40) as u8 | 1 << (self.state.0 % 8)) ^ flipped;
        (0..8).filter(|number| bits >> number & 1 == 1).map(|it| format!("[{it}]")).collect()
    }

    fn turn(&self) -> Turn {
        let [legal, believed] = [0, self.lies].map(|flipped| self.legal(flipped).join(" "));
        let observation = format!("{legal}\n{believed} end\n{:?}", self.state);
        Turn { player: self.state.1 as u32 % self.players, observation }
    }

    fn report(&self, plan: &Plan) -> Report {
        evaluate(&BELIEVER, &native_game(self.clone()), plan, &|_| {}).unwrap()
    }
}

fn mixed(hash: u64, number: u64) -> u64 {
    (hash.rotate_left(17) ^ (number + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl NativeGame for Numbers {
    fn description(&self) -> Description {
        described(self.players)
    }

    fn table(&self) -> Result<Box<dyn NativeTable>, Error> {
        Ok(Box::new(self.clone()))
    }
}

impl NativeTable for Numbers {
    fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        self.state = (mixed(0, seed), 0);
        Ok(self.turn())
    }

    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.steps_taken.fetch_add(1, Relaxed);
        let reason = String::new();
        let Some(index) = self.legal(0).iter().position(|legal| legal == action) else {
            return Ok(Outcome::Illegal(Rejection { reason, hidden: false }));
        };
        self.state = (mixed(self.state.0, index as u64), self.state.1 + 1);
        if self.state.1 < self.length {
            return Ok(Outcome::Next(self.turn()));
        }
        let rewards = vec![(self.state.0 % 2) as f64; self.players as usize];
        Ok(Outcome::Over(Ending { rewards, reason }))
    }

    fn observe(&mut self, _player: u32) -> Result<String, Error> {
        Ok(self.turn().observation)
    }

    fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error> {
        Ok(self.lists.then(|| self.legal(0)))
    }

    fn save(&mut self, slot: u32) -> Result<bool, Error> {
        self.saved[slot as usize] = self.state;
        Ok(self.copies)
    }

    fn restore(&mut self, slot: u32) -> Result<(), Error> {
        self.state = self.saved[slot as usize];
        Ok(())
    }
}

prop_compose! {
    fn games()(players in 1..4_u32, length in 1..12_u64, lies: u8, lists: bool, copies: bool) -> Numbers {
        Numbers::new(players, length, lies, lists, copies)
    }
}

prop_compose! {
    fn plans()(
        mode in prop_oneof![Just(Mode::Verifier), Just(Mode::Filter)],
        envs in 1..5_u32,
        steps in 1..40_u64,
        episodes in prop::option::of(1..8_u64),
        seed in 0..1000_u64,
        probes in 1..120_u64,
    ) -> Plan {
        let probes = Some(probes);
        Plan { mode, envs, steps, episodes, seed, probes, details: true, ..Plan::default() }
    }
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn an_exact_checker_gets_all_its_probes_and_no_blame(game in games(), plan in plans()) {
        let report = Numbers { lies: 0, ..game }.report(&plan);
        prop_assert_eq!(Some(report.checker.probes), plan.probes);
        prop_assert_eq!((report.score, report.failures), (Some(1.0), vec![]));
    }

    #[test]
    fn every_wrong_verdict_is_listed_and_was_wrong(game in games(), plan in plans()) {
        let report = game.report(&plan);
        for failure in &report.failures {
            let (board, action) = (failure.observation.as_ref().unwrap(), failure.action.as_ref().unwrap());
            let names = |line| board.lines().nth(line).unwrap().split(' ').any(|it| it == action);
            let accepted = failure.kind == FailureKind::FalseAccept;
            prop_assert!(accepted || failure.kind == FailureKind::FalseReject);
            prop_assert_eq!((names(0), names(1)), (!accepted, accepted), "{:?}", failure);
        }
        let wrong = |verdicts: Verdicts| (verdicts.false_accepts + verdicts.false_rejects) as usize;
        prop_assert_eq!(report.failures.len(), wrong(report.checker));
        prop_assert_eq!(report.failures.iter().filter(|it| it.probe).count(), wrong(report.probed));
        prop_assert_eq!(report.score == Some(1.0), report.failures.is_empty());
    }

    #[test]
    fn probes_change_no_scored_episode(game in games(), plan in plans(), by_default: bool) {
        let with = game.report(&Plan { probes: plan.probes.filter(|_| !by_default), ..plan.clone() });
        let without = game.report(&Plan { probes: Some(0), ..plan });
        prop_assert!(with.checker.probes > 0);
        prop_assert!(with.failures.iter().filter(|it| !it.probe).eq(&without.failures));
        let scored = |it: Report| (it.steps, it.legal_steps, it.fuel, it.episode_details);
        prop_assert_eq!(scored(with), scored(without));
    }

    #[test]
    fn a_game_that_cannot_copy_itself_gets_the_same_probes(game in games(), plan in plans()) {
        let [copied, replayed] = [true, false]
            .map(|copies| Report { seconds: 0.0, ..Numbers { copies, ..game.clone() }.report(&plan) });
        prop_assert_eq!(copied, replayed);
    }
}

#[test]
fn the_steps_of_default_probes_grow_no_faster_than_an_episode() {
    for copies in [true, false] {
        let [short, long] = [500, 2500].map(|steps| {
            let game = Numbers::new(2, steps, 0, true, copies);
            game.report(&Plan { envs: 1, steps, ..Plan::default() });
            game.steps_taken.load(Relaxed)
        });
        assert!(long < 8 * short, "{short} steps, and {long} for five times the length");
    }
}
