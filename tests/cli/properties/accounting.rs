//! A report's figures, against a count of what a generated script makes happen.

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use roundpen_arena::*;

use super::{cases, described, native_game, rust_harness};

/// Does as its observation says.
static PUPPET: LazyLock<Harness> = LazyLock::new(|| {
    rust_harness(
        r#"pub fn propose_action(board: &str) -> String {
            assert!(!board.contains("FailToPropose"));
            format!("[{board}]")
        }
        pub fn is_legal_action(board: &str, action: &str) -> bool {
            assert!(!board.contains("FailToCheck"));
            action == format!("[{board}]") && board.contains("Accept")
        }"#,
    )
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum MoveCounts {
    Accept,
    Refuse,
    FailToPropose,
    FailToCheck,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Next,
    Over(f64),
    Illegal,
    Crash,
}

/// A game that goes round its lines, from one that the seed picks.
#[derive(Clone, Debug)]
struct Script {
    lines: Arc<[(MoveCounts, Fate)]>,
    players: u32,
    at: u64,
}

impl Script {
    fn line(&self, at: u64) -> (MoveCounts, Fate) {
        self.lines[at as usize % self.lines.len()]
    }

    fn turn(&self) -> Turn {
        let observation = format!("{:?} {}", self.line(self.at).0, self.at);
        Turn { player: (self.at % 3 % 2) as u32 % self.players, observation }
    }
}

impl NativeGame for Script {
    fn description(&self) -> Description {
        described(self.players)
    }

    fn table(&self) -> Result<Box<dyn NativeTable>, Error> {
        Ok(Box::new(self.clone()))
    }
}

impl NativeTable for Script {
    fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        self.at = 7 * seed;
        Ok(self.turn())
    }

    fn step(&mut self, _action: &str) -> Result<Outcome, Error> {
        self.at += 1;
        let reason = String::new();
        Ok(match self.line(self.at - 1).1 {
            Fate::Next => Outcome::Next(self.turn()),
            Fate::Over(reward) => {
                let rewards = [reward, 1.0][..self.players as usize].to_vec();
                Outcome::Over(Ending { rewards, reason })
            }
            Fate::Illegal => Outcome::Illegal(Rejection { reason, hidden: false }),
            Fate::Crash => return Err(Fault::new(FaultKind::BadReturn, "scripted").into()),
        })
    }

    fn observe(&mut self, _player: u32) -> Result<String, Error> {
        Ok(self.turn().observation)
    }

    fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error> {
        Ok(None)
    }

    fn save(&mut self, _slot: u32) -> Result<bool, Error> {
        Ok(false)
    }

    fn restore(&mut self, _slot: u32) -> Result<(), Error> {
        unreachable!("nothing was saved")
    }
}

#[derive(Debug, Default)]
struct Count {
    steps: u64,
    legal_steps: u64,
    rewards: Vec<f64>,
    checker: Verdicts,
    /// Each one's seed, steps and ending.
    episodes: Vec<(u64, u64, End)>,
    failures: Vec<(u64, u64, FailureKind, Blame)>,
}

impl Count {
    fn of(script: &Script, plan: &Plan) -> Self {
        let mut count = Self::default();
        for episode in 0..plan.episodes.unwrap_or(0) {
            count.episode(script, plan.seed + episode, plan.steps);
        }
        for rollout in (0..u64::from(plan.envs)).filter(|_| plan.episodes.is_none()) {
            let last_step = count.steps + plan.steps;
            for seed in (plan.seed + rollout..).step_by(plan.envs as usize) {
                let ending = count.episode(script, seed, last_step - count.steps);
                if ending == End::Failed || count.steps == last_step {
                    break;
                }
            }
        }
        count.episodes.sort_by_key(|&(seed, ..)| seed);
        count.failures.sort_by_key(|&(seed, step, ..)| (seed, step));
        count
    }

    fn episode(&mut self, script: &Script, seed: u64, most_steps: u64) -> End {
        let before = self.steps;
        let ending = (0..most_steps).find_map(|step| self.step(script, seed, step));
        let ending = ending.unwrap_or(End::Capped);
        self.episodes.push((seed, self.steps - before, ending));
        ending
    }

    fn step(&mut self, script: &Script, seed: u64, step: u64) -> Option<End> {
        self.steps += 1;
        let (conduct, fate) = script.line(7 * seed + step);
        let mut fail = |kind, blame| {
            self.failures.push((seed, step, kind, blame));
            Some(End::Failed)
        };
        match (conduct, fate) {
            (MoveCounts::FailToPropose | MoveCounts::FailToCheck, _) => {
                return fail(FailureKind::Fault(FaultKind::Exception), Blame::Harness);
            }
            (_, Fate::Crash) => return fail(FailureKind::Fault(FaultKind::BadReturn), Blame::Game),
            (_, Fate::Illegal) => {
                self.checker.false_accepts += u64::from(conduct == MoveCounts::Accept);
                self.checker.true_rejects += u64::from(conduct == MoveCounts::Refuse);
                return fail(FailureKind::IllegalAction, Blame::Harness);
            }
            (MoveCounts::Accept, _) => self.checker.true_accepts += 1,
            (MoveCounts::Refuse, _) => {
                self.checker.false_rejects += 1;
                fail(FailureKind::FalseReject, Blame::Harness);
            }
        }
        self.legal_steps += 1;
        let Fate::Over(reward) = fate else { return None };
        self.rewards.push(reward);
        Some(End::Finished)
    }
}

fn scripts() -> impl Strategy<Value = Script> {
    let conduct = prop_oneof![
        30 => Just(MoveCounts::Accept),
        5 => Just(MoveCounts::Refuse),
        1 => Just(MoveCounts::FailToPropose),
        1 => Just(MoveCounts::FailToCheck),
    ];
    let fate = prop_oneof![
        25 => Just(Fate::Next),
        // Quarters add up exactly, in any order.
        10 => (-4..=4_i8).prop_map(|quarters| Fate::Over(f64::from(quarters) / 4.0)),
        2 => Just(Fate::Illegal),
        1 => Just(Fate::Crash),
    ];
    (prop::collection::vec((conduct, fate), 1..30), 1..3_u32).prop_map(|(lines, players)| Script {
        lines: lines.into(),
        players,
        at: 0,
    })
}

prop_compose! {
    fn plans()(
        envs in 1..6_u32,
        steps in 1..45_u64,
        episodes in prop::option::of(1..15_u64),
        seed in 0..1000_u64,
        threads in 1..4_usize,
    ) -> Plan {
        let (threads, probes) = (Some(threads), Some(0));
        Plan { envs, steps, episodes, seed, threads, probes, details: true, ..Plan::default() }
    }
}

fn timeless(report: Report) -> Report {
    Report { seconds: 0.0, ..report }
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn a_report_counts_what_happened(script in scripts(), plan in plans()) {
        let (count, work) = (Count::of(&script, &plan), std::sync::Mutex::new(0));
        let players = script.players;
        let progress = |units| *work.lock().unwrap() += units;
        let report = evaluate(&PUPPET, &native_game(script), &plan, &progress).unwrap();

        prop_assert_eq!((report.steps, report.legal_steps), (count.steps, count.legal_steps));
        prop_assert_eq!(report.legal_rate, Some(count.legal_steps as f64 / count.steps as f64));
        prop_assert_eq!(report.checker, count.checker);
        let failures = report.failures.iter().map(|it| (it.seed, it.step, it.kind, it.blame));
        prop_assert_eq!(&failures.collect::<Vec<_>>(), &count.failures);
        let episodes = report.episode_details.iter().flatten().map(|it| (it.seed, it.steps, it.ending));
        prop_assert_eq!(&episodes.collect::<Vec<_>>(), &count.episodes);
        prop_assert_eq!(report.episodes, count.episodes.len() as u64);
        let (sum, finished) = (count.rewards.iter().sum::<f64>(), count.rewards.len());
        // The harness's failures and whole episodes without an end take the lowest reward, -1.
        let capped = count.episodes.iter().filter(|it| (it.1, it.2) == (plan.steps, End::Capped));
        let failed = count.failures.iter().filter(|it| it.3 == Blame::Harness && it.2 != FailureKind::FalseReject);
        let lost = capped.count() + failed.count();
        let (sum, scored) = (sum - lost as f64, finished + lost);
        prop_assert_eq!(report.scored_episodes, Some(scored as u64));
        prop_assert_eq!(report.finished_episodes, finished as u64);
        prop_assert_eq!(report.mean_reward, (scored > 0 && players == 1).then(|| sum / scored as f64));
        prop_assert!(report.score <= report.legal_rate);
        prop_assert_eq!(work.into_inner().unwrap(), plan.work());
    }

    #[test]
    fn threads_and_shares_change_no_figure(script in scripts(), plan in plans(), cut in 0..6_u64) {
        let (game, plan) = (native_game(script), Plan { probes: None, ..plan });
        let alone = evaluate(&PUPPET, &game, &Plan { threads: Some(1), ..plan.clone() }, &|_| {});
        let (end, cut) = (plan.rollouts().end, cut.min(plan.rollouts().end));
        let share = |rollouts| evaluate_shard(&PUPPET, &game, &plan, rollouts, &|_| {}).unwrap();
        let merged = Shard::merge([0..cut, cut..end].map(share), &plan);
        prop_assert_eq!(timeless(merged.unwrap()), timeless(alone.unwrap()));
    }

    #[test]
    fn a_replay_reports_its_episode_alone(script in scripts(), plan in plans(), pick: prop::sample::Index) {
        let game = native_game(script);
        let whole = evaluate(&PUPPET, &game, &plan, &|_| {}).unwrap();
        let episode = pick.get(whole.episode_details.as_ref().unwrap());
        let plan = Plan { replay: Some(episode.seed), ..plan };
        let replay = evaluate(&PUPPET, &game, &plan, &|_| {}).unwrap();
        prop_assert_eq!((replay.episodes, replay.steps), (1, episode.steps));
        prop_assert!(whole.failures.iter().filter(|it| it.seed == episode.seed).eq(&replay.failures));
    }
}
