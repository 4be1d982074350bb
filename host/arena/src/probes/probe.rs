//! One probe: the checker's verdict on an action, held against the game's.

use std::cell::OnceCell;

use rand::RngExt;
use roundpen_sandbox::{Error, Fault, FaultKind};

use super::budget::Work;
use super::coverage::{Feature, FeatureSet};
use super::landmarks::Rarity;
use super::prices;
use super::syntax::meaning;
use super::variation::{Candidate, cases};
use super::{Halt, Prober};
use crate::candidates::NONSENSE;
use crate::place::recorded_reason;
use crate::verdict::{Judge, lists};
use crate::{Blame, FailureKind, Outcome, Turn};

/// One state being probed.
pub(super) struct Site<'a> {
    pub turn: &'a Turn,
    /// The game's list, or nothing.
    pub listed: Vec<String>,
    meanings: OnceCell<FeatureSet>,
    /// The filter's list, in a survey in filter mode.
    pub filtered: Option<Vec<String>>,
    pub proposal: Option<String>,
    /// The legal actions that the checker has been judged on.
    pub legal: Vec<String>,
    pub takes_any_text: Option<bool>,
    /// Whether the game took an action that the checker refused, and was free to refuse.
    pub accepts_other_spelling: bool,
    pub probes_left: usize,
    pub wrong: u32,
}

impl<'a> Site<'a> {
    pub fn new(turn: &'a Turn, listed: Vec<String>) -> Self {
        Self {
            turn,
            listed,
            meanings: OnceCell::new(),
            filtered: None,
            proposal: None,
            legal: Vec::new(),
            takes_any_text: None,
            accepts_other_spelling: false,
            probes_left: usize::MAX,
            wrong: 0,
        }
    }

    pub fn has_list(&self) -> bool {
        !self.listed.is_empty()
    }

    fn lists_in_any_spelling(&self, action: &str) -> bool {
        let meanings =
            self.meanings.get_or_init(|| self.listed.iter().map(|it| meaning(it)).collect());
        meanings.contains(&meaning(action))
    }
}

/// What the checker said.
pub(super) struct Answer {
    pub candidate: Candidate,
    pub accepted: bool,
    pub fuel: u64,
}

impl Prober<'_> {
    pub(super) fn spot_probe(
        &mut self,
        site: &mut Site<'_>,
        candidate: Candidate,
    ) -> Result<(), Halt> {
        self.budget.charge(prices::CANDIDATE);
        self.budget.count_spot_probe();
        let answer = self.ask(site.turn, candidate)?;
        self.book(Work::Spot);
        self.judge(site, &answer)
    }

    pub(super) fn ask(&mut self, turn: &Turn, candidate: Candidate) -> Result<Answer, Halt> {
        self.seats.take(turn).map_err(|error| self.harness_failed(turn, None, error))?;
        self.budget.count_question(&turn.observation);
        let player = self.seats.player(turn);
        let before = player.fuel().total;
        let verdict = player.is_legal_action(&turn.observation, &candidate.action);
        let fuel = player.fuel().total - before;
        let accepted =
            verdict.map_err(|error| self.harness_failed(turn, Some(&candidate.action), error))?;
        let feature = Feature(3).and(accepted.into()).and_roughly(fuel);
        if candidate.well_formed && self.coverage.see(feature) == 0 {
            self.landmarks.add(Rarity::Fuel, feature, self.trial.played().len(), candidate.clone());
        }
        Ok(Answer { candidate, accepted, fuel })
    }

    pub(super) fn ask_for_list(&mut self, turn: &Turn) -> Result<Vec<String>, Halt> {
        let list = self
            .seats
            .take(turn)
            .and_then(|()| self.seats.player(turn).legal_actions(&turn.observation));
        list.map_err(|error| self.harness_failed(turn, None, error))
    }

    /// Ends the rollout's probes: code that has crashed or looped would only do so again.
    fn harness_failed(&mut self, turn: &Turn, action: Option<&str>, error: Error) -> Halt {
        let Fault { kind, message } = match error {
            Error::Guest(fault) => fault,
            Error::Host(error) => return Halt::Host(error),
        };
        if self.seats.budget_is_spent() && self.budget.is_by_fuel() {
            self.evidence.ran_out = true;
            return Halt::Rollout;
        }
        if let Some(action) = action {
            let is_costly = matches!(kind, FaultKind::OutOfFuel | FaultKind::Timeout);
            let fair = self.audit_state(turn).and_then(|()| match is_costly {
                true => Ok(()),
                false => self.require_fairness(turn, action, None),
            });
            let legal = match fair.and_then(|()| self.is_taken(turn, action)) {
                Ok(legal) => legal,
                Err(halt) => return halt,
            };
            self.count_probe();
            // Or a checker that crashes in place of refusing would look nearly perfect.
            self.tally.probed.count(!legal, legal);
        }
        self.evidence.faults += 1;
        let failure = self.place(Some(turn), action).failure(
            FailureKind::Fault(kind),
            Blame::Harness,
            message,
        );
        self.tally.failure(self.with_trail(failure), true);
        Halt::Rollout
    }

    /// Whether the lists and the checker are at odds over an action.
    pub(super) fn is_disputed(&self, site: &Site<'_>, answer: &Answer) -> bool {
        let Answer { candidate: Candidate { action, well_formed, .. }, accepted, .. } = answer;
        let by_game = match accepted {
            true => !self.repertoire.is_listed(&site.listed, action),
            false => *well_formed && site.lists_in_any_spelling(action),
        };
        site.has_list() && by_game
            || site.filtered.as_ref().is_some_and(|list| {
                lists(list, action, *accepted) != *accepted && (*well_formed || !accepted)
            })
    }

    /// Settles an answer by the game's list where the two agree, and else by a trial.
    pub(super) fn judge(&mut self, site: &mut Site<'_>, answer: &Answer) -> Result<(), Halt> {
        let Answer { candidate, accepted, .. } = answer;
        self.budget
            .charge(site.filtered.as_ref().map_or(0, |it| it.len() as u64) * prices::BYTE_READ * 4);
        if !site.has_list() || self.is_disputed(site, answer) {
            let respellings = self.coverage.count(respelling(&candidate.action));
            if respellings < 2 || self.rng.random_ratio(1, respellings) {
                self.book(Work::Ask);
                self.try_on_game(site, answer)?;
                self.book(Work::Trial);
            }
        } else if *accepted || candidate.well_formed {
            self.count_probe();
            site.probes_left -= 1;
            self.count(site, answer, *accepted, site.filtered.as_ref().map(|_| *accepted));
        }
        Ok(())
    }

    /// Returns whether the game gave a new kind of reason.
    pub(super) fn try_on_game(
        &mut self,
        site: &mut Site<'_>,
        answer: &Answer,
    ) -> Result<bool, Halt> {
        let (turn, Answer { candidate, accepted, .. }) = (site.turn, answer);
        let action = candidate.action.as_str();
        let outcome = self.attempt(turn, action)?;
        match &outcome {
            Some(Outcome::Illegal(it)) if *accepted && !it.hidden => {
                self.audit_verdict(turn, action, false)?
            }
            Some(Outcome::Next(_) | Outcome::Over(_)) if !accepted => {
                self.audit_verdict(turn, action, true)?
            }
            _ => {}
        }
        let (rejection, is_news) = match outcome {
            Some(Outcome::Illegal(it)) if !it.hidden => {
                (Some(recorded_reason(&it.reason)), self.note_reason(&it.reason, candidate))
            }
            Some(Outcome::Next(_) | Outcome::Over(_)) if self.is_well_formed(site, answer) => {
                (None, false)
            }
            _ => {
                self.count_probe();
                site.probes_left -= 1;
                return Ok(false);
            }
        };
        let legal = rejection.is_none();
        let in_list = site.filtered.as_ref().map(|list| lists(list, action, legal));
        let is_wrong = *accepted != legal || in_list == Some(!legal);
        let counts = !is_wrong || self.stands(site, answer, legal)?;
        self.count_probe();
        site.probes_left -= 1;
        if !counts {
            return Ok(false);
        }
        self.count(site, answer, legal, in_list);
        if is_wrong {
            site.wrong += 1;
            self.evidence.faults += 1;
            self.budget.count_wrong_verdict();
            self.list_if_wrong(turn, answer, Judge::Checker.fault(*accepted, rejection.as_deref()));
            let by_list = in_list.and_then(|it| Judge::List.fault(it, rejection.as_deref()));
            self.list_if_wrong(turn, answer, by_list);
        }
        // A word from prose may be one that the game ignores, unless the checker knows it too.
        if legal
            && !site.has_list()
            && site.takes_any_text != Some(true)
            && candidate.borrowed.is_none()
            && let Some(place) = self.repertoire.add(action)
        {
            self.note_legal(place, false);
        }
        Ok(is_news)
    }

    /// For an action that the game has taken.
    fn is_well_formed(&mut self, site: &mut Site<'_>, answer: &Answer) -> bool {
        let Candidate { action, well_formed, .. } = &answer.candidate;
        if action == NONSENSE {
            site.takes_any_text = Some(true);
        }
        // What a game takes but does not list is another spelling, such as e1h1 for castling.
        let well_formed = *well_formed && (!site.has_list() || site.lists_in_any_spelling(action));
        if site.has_list() && !self.repertoire.is_listed(&site.listed, action) {
            self.coverage.see(respelling(action));
        }
        well_formed
    }

    /// Whether a verdict that differs from the game's can be held against the harness.
    fn stands(&mut self, site: &mut Site<'_>, answer: &Answer, legal: bool) -> Result<bool, Halt> {
        let (turn, action) = (site.turn, answer.candidate.action.as_str());
        if answer.accepted == legal {
            // It is the filter's list that is contradicted.
            self.audit_verdict(turn, action, legal)?;
        }
        if legal {
            // As when a player must pass. Acceptance then says nothing about an action.
            if site.takes_any_text.is_none() {
                site.takes_any_text = Some(self.is_taken(turn, NONSENSE)?);
            }
            if site.takes_any_text == Some(true)
                || self.is_other_spelling(site, &answer.candidate)?
            {
                return Ok(false);
            }
        }
        self.require_fairness(turn, action, Some(answer.accepted))?;
        Ok(true)
    }

    /// Whether the game reads less than the whole of a borrowed word, or the checker takes that
    /// word in another case.
    fn is_other_spelling(
        &mut self,
        site: &mut Site<'_>,
        candidate: &Candidate,
    ) -> Result<bool, Halt> {
        let (turn, action) = (site.turn, &candidate.action);
        let Some(span) = candidate.borrowed.clone() else { return Ok(false) };
        if self.repertoire.has(action) || self.repertoire.examples.contains(action) {
            return Ok(false);
        }
        let word = &action[span.clone()];
        let with = |word: &str| [&action[..span.start], word, &action[span.end..]].concat();
        for other in cases(word).iter().filter(|it| *it != word) {
            if self.ask(turn, Candidate::junk(with(other)))?.accepted {
                return Ok(true);
            }
        }
        for longer in [format!("{word}qzx"), format!("qzx{word}")] {
            if self.is_taken(turn, &with(&longer))? {
                site.accepts_other_spelling = true;
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn is_taken(&mut self, turn: &Turn, action: &str) -> Result<bool, Halt> {
        Ok(matches!(self.attempt(turn, action)?, Some(Outcome::Next(_) | Outcome::Over(_))))
    }

    fn note_reason(&mut self, reason: &str, candidate: &Candidate) -> bool {
        // Some games spell out their actions only when they refuse one.
        if candidate.action == NONSENSE && !reason.contains(NONSENSE) {
            self.repertoire.add_examples(reason);
        }
        let feature = Feature::of_reason(reason, &candidate.action).and(4);
        let seen = self.coverage.see(feature);
        if seen < 3 && candidate.well_formed {
            self.landmarks.add(
                Rarity::Reason,
                feature,
                self.trial.played().len(),
                candidate.clone(),
            );
        }
        if seen == 0 {
            self.budget.count_news();
        }
        seen == 0
    }

    fn count_probe(&mut self) {
        self.budget.count_probe();
        self.tally.checker.probes += 1;
        self.tally.probed.probes += 1;
    }

    fn count(&mut self, site: &mut Site<'_>, answer: &Answer, legal: bool, in_list: Option<bool>) {
        self.tally.checker.count(answer.accepted, legal);
        self.tally.probed.count(answer.accepted, legal);
        if let Some(in_list) = in_list {
            self.tally.list.probes += 1;
            self.tally.list.count(in_list, legal);
        }
        match legal {
            true => site.legal.push(answer.candidate.action.clone()),
            false => self.evidence.rejections += 1,
        }
    }

    fn list_if_wrong(
        &mut self,
        turn: &Turn,
        answer: &Answer,
        wrong: Option<(FailureKind, String)>,
    ) {
        let Some((kind, mut message)) = wrong else { return };
        if self.strayed_at.is_some() {
            message += "\nSome earlier moves of this episode were made for the harness.";
        }
        let mut place = self.place(Some(turn), Some(&answer.candidate.action));
        place.checker_accepted = Some(answer.accepted);
        let failure = self.with_trail(place.failure(kind, Blame::Harness, message));
        self.tally.wrong_verdict(self.plan, || failure);
    }
}

fn respelling(action: &str) -> Feature {
    Feature::of(action).and(5)
}
