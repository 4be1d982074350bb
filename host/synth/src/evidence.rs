//! Chooses the failures that are kept and shown, so that neither a run nor a prompt grows with
//! a game's history.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use rand::Rng;
use rand::seq::SliceRandom;
use roundpen_arena::{Blame, Description, Failure, FailureKind, Mode, Report, clip};

use crate::excerpt::{excerpt, quoted};
use crate::seats::is_on_opponents_turn;
use crate::{Conclusion, Evaluation, Reason, SearchEnd};

/// The paper's number of failed steps for the critic.
pub(crate) const FAILURES_SHOWN: usize = 5;
const MAX_MESSAGE_BYTES: usize = 4000;
const KEPT_OF_A_KIND: usize = 10;
const KEPT_OF_A_CRASH: usize = 2;
const REASONS_SHOWN: usize = 8;
const ENDINGS_SHOWN: usize = 4;
const ACTIONS_OF_A_REASON: usize = 6;

/// Keeps an even spread of each kind of failure, with texts that fit a prompt.
pub(crate) fn subsample(failures: &mut Vec<Failure>) {
    let mut totals = HashMap::<_, usize>::new();
    failures.iter().for_each(|failure| *totals.entry(group(failure)).or_default() += 1);
    let (mut seen, mut crashes) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    failures.retain(|failure| {
        if matches!(failure.kind, FailureKind::Fault(_)) {
            let alike = crashes.entry(failure.message.clone()).or_default();
            *alike += 1;
            if *alike > KEPT_OF_A_CRASH {
                return false;
            }
        }
        let index = seen.entry(group(failure)).or_default();
        *index += 1;
        (*index - 1) % totals[&group(failure)].div_ceil(KEPT_OF_A_KIND) == 0
    });
    *failures = failures.drain(..).map(shortened).collect();
}

pub(crate) fn shortened(failure: Failure) -> Failure {
    let observation = failure.observation.as_deref().map(excerpt);
    Failure { observation, message: clip(&failure.message, MAX_MESSAGE_BYTES).into(), ..failure }
}

/// The most common reasons for these failures.
pub(crate) fn reasons<'a>(
    failures: impl IntoIterator<Item = &'a Failure>,
    mode: Mode,
    game: &Description,
) -> Vec<Reason> {
    let of_one = |alike: Vec<&Failure>| {
        let mut seen = HashSet::new();
        let own = alike.iter().filter(|it| !is_on_opponents_turn(it, mode, game));
        let actions = own.filter_map(|it| it.action.as_deref());
        let actions = actions.filter(|it| seen.insert(*it)).take(ACTIONS_OF_A_REASON).map(quoted);
        let (kind, words) = (alike[0].kind, words_on(alike[0]));
        Reason { kind, words, count: alike.len(), actions: actions.collect() }
    };
    largest_groups(failures, |it| reason_of(it))
        .into_iter()
        .take(REASONS_SHOWN)
        .map(of_one)
        .collect()
}

/// The most common of some texts, each with the number of those that differ from it only in figures.
pub(crate) fn most_common(texts: impl Iterator<Item = String>) -> Vec<(String, usize)> {
    let groups = largest_groups(texts, |text| without_figures(text)).into_iter();
    groups.take(ENDINGS_SHOWN).map(|alike| (clip(&alike[0], 160).into(), alike.len())).collect()
}

/// At most so many failures: one for each reason before a second for any, and no two alike.
pub(crate) fn representatives<'a>(
    failures: impl Iterator<Item = &'a Failure>,
    most: usize,
) -> Vec<&'a Failure> {
    let (mut seen, mut turns) = (HashSet::new(), HashMap::<_, usize>::new());
    let is_new = |it: &&'a Failure| {
        let is_verdict = !matches!(it.kind, FailureKind::Fault(_));
        seen.insert((reason_of(it), it.action.as_ref().filter(|_| is_verdict)))
    };
    let mut distinct = Vec::from_iter(failures.filter(is_new).map(|failure| {
        let turn = turns.entry(reason_of(failure)).or_default();
        *turn += 1;
        (*turn, failure)
    }));
    distinct.sort_by_key(|(turn, _)| *turn);
    distinct.into_iter().map(|(_, failure)| failure).take(most).collect()
}

/// Groups of equal size stay in the order of their first members.
fn largest_groups<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// Messages for one reason differ in the action and the figures that they quote.
fn reason_of(failure: &Failure) -> (FailureKind, String) {
    let action = failure.action.as_deref().unwrap_or_default().trim_matches(['[', ']', ' ']);
    let words = words_on(failure);
    let words = if action.len() > 1 { words.replace(action, "") } else { words };
    (failure.kind, without_figures(&words))
}

/// A game's traceback quotes its source and may quote its secrets, so no model is shown it.
fn words_on(failure: &Failure) -> String {
    if failure.blame == Blame::Game {
        "the game itself broke".into()
    } else {
        gist(&failure.message)
    }
}

fn without_figures(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit() || ".-".contains(c), "")
}

fn group(failure: &Failure) -> (FailureKind, Blame) {
    (failure.kind, failure.blame)
}

impl Evaluation {
    /// The confirmation if there was one, and else the report on the search's own seeds.
    pub(crate) fn last_report(&self) -> &Report {
        self.unseen.as_ref().unwrap_or(&self.report)
    }

    /// All kept failures, those that earlier nodes had too coming first.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.repeated.iter().chain(&self.last_report().failures)
    }

    /// Failures to show, drawn so that a common kind does not crowd out a rare one.
    pub(crate) fn sample(&self, rng: &mut impl Rng) -> Vec<&Failure> {
        let mut own: Vec<_> = self.last_report().failures.iter().collect();
        own.shuffle(rng);
        let mut turns = HashMap::<_, usize>::new();
        let mut ranked: Vec<_> = (self.repeated.iter().take(2).chain(own))
            .map(|failure| {
                let turn = turns.entry(group(failure)).or_default();
                *turn += 1;
                // One failure of the game is enough to explain a short rollout.
                (
                    if failure.blame == Blame::Game && *turn > 1 { None } else { Some(*turn) },
                    failure,
                )
            })
            .filter(|(turn, _)| turn.is_some())
            .collect();
        ranked.sort_by_key(|(turn, _)| *turn);
        ranked.into_iter().map(|(_, failure)| failure).take(FAILURES_SHOWN).collect()
    }

    /// One line on a failure of the harness itself, which a model may be shown.
    pub(crate) fn own_complaint(&self) -> Option<String> {
        let failure = self.failures().find(|it| it.blame == Blame::Harness)?;
        Some(format!("{}: {}", failure.kind, gist(&failure.message)))
    }

    /// One line on the worst failure, if there is one.
    pub fn complaint(&self) -> Option<String> {
        let place = if self.unseen.is_some() { " on unseen seeds" } else { "" };
        let stall = self.stalls.then(|| "it never ends an episode".into());
        complaint(&self.repeated, self.last_report(), place)
            .or(stall)
            .or_else(|| self.port.as_ref()?.shortfall.clone())
    }
}

impl Conclusion {
    /// Whether the full score was earned in the last test too. A policy can hold without it.
    pub fn is_solved(&self, test: &Report) -> bool {
        let is_full = test.mode != Mode::Policy || test.score == Some(1.0);
        self.stop == SearchEnd::Solved && self.held && is_full
    }
}

pub(crate) fn complaint(repeated: &[Failure], report: &Report, place: &str) -> Option<String> {
    let failures = repeated.iter().chain(&report.failures);
    let failure = failures.min_by_key(|it| it.blame == Blame::Game);
    let doubt = report.inconclusive.as_ref().map(|why| format!("inconclusive{place}: {why}"));
    let forfeit = report.first_forfeit.as_deref().map(gist);
    let forfeit = forfeit.map(|why| format!("the opponent forfeited{place}: {why}"));
    match failure {
        Some(Failure { kind, blame: Blame::Harness, message, .. }) => {
            Some(format!("{kind}{place}: {}", gist(message)))
        }
        Some(Failure { kind, message, .. }) => {
            doubt.or(Some(format!("{kind} in the game{place}: {}", gist(message))))
        }
        None => forfeit.or(doubt),
    }
}

/// The line of a message that says most.
pub fn gist(message: &str) -> String {
    let mut lines = message.lines().filter(|line| !line.starts_with(char::is_whitespace));
    // A traceback has its point at the end, and anything else at the start.
    let first = lines.next().unwrap_or_default();
    let line = if first.contains("Traceback (") { lines.next().unwrap_or(first) } else { first };
    // A line that ends in a colon is shown with the indented line after it.
    let mut after = message.lines().skip_while(|it| *it != line).skip(1);
    let sequel = after.next().filter(|_| line.ends_with(':')).unwrap_or_default();
    clip(format!("{line} {}", sequel.trim()).trim_end(), 400).into()
}
