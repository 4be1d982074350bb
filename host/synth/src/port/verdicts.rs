//! Whether a checker's port gives its original's verdicts.
//!
//! Both are probed, since probes follow the branches of the code that they test. Then each is asked
//! what either was asked.

use std::collections::HashSet;
use std::iter::zip;

use roundpen_arena::{
    Blame, Failure, Fault, Game, Harness, HostError, Plan, Question, Report, Series, Turn, answer,
    same_action,
};

use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Candidate, Original, PortCheck, is_failed_play};
use crate::evidence::gist;
use crate::excerpt::quoted;

const ACTIONS_NAMED: usize = 3;
/// The most that chance may explain of a port's surplus of failures, if that is to count.
const SIGNIFICANCE: f64 = 0.01;

/// An evaluation that keeps what its probes asked. `--probes 0` would leave nothing to compare.
pub fn probed(harness: &Harness, game: &Game, plan: &Plan, seed: u64) -> Result<Series, HostError> {
    let probes = plan.probes.filter(|it| *it > 0);
    Series::play(harness, game, &Plan { seed, probes, questions: true, ..plan.clone() })
}

impl Original<'_> {
    /// Returns why the port is not accepted, if it is not.
    pub(super) fn compare_verdicts(
        &self,
        port: &Harness,
        Candidate { evaluation, fresh_seed, plan: budgeted, .. }: Candidate<'_>,
        plan: &Plan,
        check: &mut PortCheck,
    ) -> Result<Option<String>, HostError> {
        let asked_in = |series: &Series, report: &Report| {
            let failed = report.failures.iter().filter_map(question_of);
            Vec::from_iter(failed.chain(series.questions().to_vec()))
        };
        let originals = self.own[0].clone().into_report(plan);
        let failed =
            evaluation.failures().chain(&evaluation.report.failures).filter_map(question_of);
        let own = [failed.collect(), asked_in(&self.own[0], &originals)].concat();
        self.compare_answers(port, plan, &own, check)?;
        // The model is shown differences on the search's own seeds, and could learn those by heart.
        let mut reports = [vec![evaluation.report.clone()], vec![originals]];
        for ((harness, plan), reports) in
            zip([(port, budgeted), (&self.harness, plan)], &mut reports)
        {
            if check.differing == 0 {
                let fresh = probed(harness, self.game, plan, fresh_seed)?;
                let report = fresh.clone().into_report(plan);
                self.compare_answers(port, plan, &asked_in(&fresh, &report), check)?;
                reports.push(report);
            }
        }
        Ok(match (check.differing, check.compared) {
            (_, 0) => Some("the original gave no verdict to compare the port's with".into()),
            (0, _) => commoner_failure(&reports).map(fails_more_often),
            (some, all) => {
                Some(format!("the port differs from the original in {some} of {all} answers"))
            }
        })
    }

    /// Where the original fails it has no answer, and the port is free.
    fn compare_answers(
        &self,
        port: &Harness,
        plan: &Plan,
        questions: &[Question],
        check: &mut PortCheck,
    ) -> Result<(), HostError> {
        let wanted = answer(&self.harness, self.game, plan, questions)?;
        let given = answer(port, self.game, plan, questions)?;
        for (question, (wanted, given)) in questions.iter().zip(wanted.into_iter().zip(given)) {
            let board = &question.turn.observation;
            let verdicts = wanted.verdicts.into_iter().zip(given.verdicts);
            for (action, verdicts) in question.actions.iter().zip(verdicts) {
                let (Ok(wanted), given) = verdicts else { continue };
                check.compared += 1;
                if given != Ok(wanted) {
                    check.differing += 1;
                    let says =
                        |accepts| if accepts { "accepts it" } else { "refuses it" }.to_owned();
                    let call = format!("is_legal_action(board, {})", quoted(action));
                    check.note(board, call, [says(wanted), given.map_or_else(failed, says)]);
                }
            }
            let (Some(Ok(wanted)), Some(given)) = (wanted.list, given.list) else { continue };
            let words = match given {
                Ok(given) => how_lists_differ(&wanted, &given),
                Err(fault) => Some(["gives a list".into(), failed(fault)]),
            };
            if words.is_none() || self.always_lists(&wanted, question, plan)? {
                check.compared += 1;
                check.differing += u64::from(words.is_some());
                words
                    .into_iter()
                    .for_each(|it| check.note(board, "legal_actions(board)".into(), it));
            }
        }
        Ok(())
    }

    /// A filter may list a random sample of very many actions, which no port can repeat.
    fn always_lists(
        &self,
        list: &[String],
        question: &Question,
        plan: &Plan,
    ) -> Result<bool, HostError> {
        let again = Question { seed: !question.seed, turn: question.turn.clone(), actions: vec![] };
        let again = answer(&self.harness, self.game, plan, &[again])?.remove(0).list;
        Ok(matches!(again, Some(Ok(again)) if how_lists_differ(list, &again).is_none()))
    }
}

/// A crash or an illegal action of a kind that the port has clearly more often for its steps, or
/// that the original never has. The port's reports come first.
fn commoner_failure(reports: &[Vec<Report>; 2]) -> Option<&Failure> {
    let [port, original] = reports.each_ref().map(|reports| {
        let failures = reports.iter().flat_map(|it| &it.failures);
        Vec::from_iter(failures.filter(|it| is_failed_play(it)))
    });
    let steps =
        reports.each_ref().map(|it| it.iter().map(|it| it.steps).sum::<u64>().max(1) as f64);
    port.iter().copied().find(|failure| {
        let [own, others] = [&port, &original]
            .map(|all| all.iter().filter(|it| it.kind == failure.kind).count() as u64);
        // At equal rates, each failure falls to the port with the chance of its share of the steps.
        let split = Binomial::new(steps[0] / (steps[0] + steps[1]), own + others);
        others == 0 || split.is_ok_and(|it| it.sf(own - 1) <= SIGNIFICANCE)
    })
}

fn fails_more_often(failure: &Failure) -> String {
    format!(
        "the port fails more often than the original: {}: {}",
        failure.kind,
        gist(&failure.message)
    )
}

fn question_of(failure: &Failure) -> Option<Question> {
    let turn = Turn { player: failure.player?, observation: failure.observation.clone()? };
    let actions = vec![failure.action.clone().filter(|_| failure.blame == Blame::Harness)?];
    Some(Question { seed: failure.seed, turn, actions })
}

fn failed(fault: Fault) -> String {
    format!("fails with {}: {}", fault.kind, gist(&fault.message))
}

/// What each list has that the other lacks, in words. Order and spelling do not count.
fn how_lists_differ(first: &[String], second: &[String]) -> Option<[String; 2]> {
    let extra = [(first, second), (second, first)].map(|(own, other)| {
        let exact = HashSet::<&String>::from_iter(other);
        let lacks =
            |it: &&String| !exact.contains(it) && !other.iter().any(|to| same_action(it, to));
        Vec::from_iter(own.iter().filter(lacks).take(ACTIONS_NAMED).map(|it| quoted(it)))
    });
    let words = |own: &[String], other: &[String]| match own {
        [] => format!("leaves out {}", other.join(", ")),
        own => format!("lists {}", own.join(", ")),
    };
    let [first, second] = &extra;
    (first.len() + second.len() > 0).then(|| [words(first, second), words(second, first)])
}
