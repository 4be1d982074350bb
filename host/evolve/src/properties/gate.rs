use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::{Gate, GateDecision, Outcomes, Stage};

/// Whether a task is held in, and whether it passed before and after the edit.
type Pair = (bool, bool, bool);

/// Each stage's pairs. The edit passes more often, so that many get as far as confirmation.
fn stages() -> impl Strategy<Value = [Vec<Pair>; 2]> {
    let pair = (any::<bool>(), prop::bool::weighted(0.4), prop::bool::weighted(0.65));
    prop::array::uniform2(vec(pair, 1..40))
}

/// The verdict, and the stages that were asked for.
fn judge(stages: &[Vec<Pair>; 2], confirmations: u32) -> (GateDecision, Vec<Stage>) {
    let mut asked = Vec::new();
    let Ok(verdict) = Gate { repeats: 1, confirmations }.judge(|stage, _| {
        asked.push(stage);
        let mut sides = [Outcomes::default(), Outcomes::default()];
        for &(is_held_in, before, after) in &stages[stage as usize] {
            for (side, passed) in sides.iter_mut().zip([before, after]) {
                if is_held_in { &mut side.held_in } else { &mut side.held_out }.push(passed);
            }
        }
        Ok::<_, std::convert::Infallible>(sides)
    });
    (verdict, asked)
}

fn accepts(stages: &[Vec<Pair>; 2], confirmations: u32) -> bool {
    judge(stages, confirmations).0.shortfall.is_none()
}

/// Whether neither split lost passes, and one gained.
fn gains(pairs: &[Pair]) -> bool {
    let [held_in, held_out] = [true, false].map(|split| {
        let own = pairs.iter().filter(|pair| pair.0 == split);
        own.map(|&(_, before, after)| i32::from(after) - i32::from(before)).sum::<i32>()
    });
    held_in.min(held_out) >= 0 && held_in.max(held_out) > 0
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn without_confirmation_the_gate_is_the_papers_rule(stages in stages()) {
        let (verdict, asked) = judge(&stages, 0);
        prop_assert_eq!(verdict.shortfall.is_none(), gains(&stages[0]));
        prop_assert_eq!(asked, [Stage::Validation]);
    }

    #[test]
    fn fresh_trials_are_paid_for_only_after_a_gain_and_can_only_refuse(stages in stages()) {
        let (verdict, asked) = judge(&stages, 1);
        prop_assert_eq!(asked.contains(&Stage::Confirmation), gains(&stages[0]));
        let is_unlikely = verdict.confirmation.is_some_and(|fresh| fresh.p <= 0.1);
        prop_assert_eq!(verdict.shortfall.is_none(), is_unlikely && gains(&stages.concat()));
    }

    #[test]
    fn one_more_pass_never_costs_an_edit_its_acceptance(
        mut stages in stages(), stage in 0..2usize, pair: Index, confirmations in 0..2u32,
    ) {
        let was_accepted = accepts(&stages, confirmations);
        pair.get_mut(&mut stages[stage]).2 = true;
        prop_assert!(accepts(&stages, confirmations) || !was_accepted);
    }

    #[test]
    fn an_edit_and_its_undoing_are_never_both_accepted(stages in stages(), confirmations in 0..2u32) {
        let undo = |pairs: &Vec<Pair>| pairs.iter().map(|it| (it.0, it.2, it.1)).collect();
        prop_assert!(!(accepts(&stages, confirmations) && accepts(&stages.each_ref().map(undo), confirmations)));
    }

    #[test]
    fn neither_the_order_of_pairs_nor_ties_decide(mut stages in stages(), tie: (bool, bool)) {
        let grounds = |it: GateDecision| (it.shortfall, it.reason());
        let before = grounds(judge(&stages, 1).0);
        for pairs in &mut stages {
            pairs.push((tie.0, tie.1, tie.1));
            pairs.sort();
        }
        prop_assert_eq!(grounds(judge(&stages, 1).0), before);
    }

    /// If an edit does nothing, each way to hand out the untied pairs is as likely as any other.
    #[test]
    fn at_most_a_tenth_of_idle_edits_are_confirmed(splits in vec(any::<bool>(), 1..9)) {
        let confirmed = (0..1u32 << splits.len()).filter(|wins| {
            let won = |at: usize| wins >> at & 1 == 1;
            let fresh = splits.iter().enumerate().map(|(at, &split)| (split, !won(at), won(at)));
            accepts(&[vec![(true, false, true)], fresh.collect()], 1)
        });
        prop_assert!(10 * confirmed.count() <= 1 << splits.len());
    }
}
