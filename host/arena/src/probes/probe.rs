//! One probe: the checker's verdict on an action, held against the game's.

use std::cell::OnceCell;

use rand::RngExt;
use roundpen_sandbox::Error;

use super::archive::Rarity;
use super::budget::Work;
use super::mutator::cases;
use super::{Abort, Prober, prices};
use crate::candidates::Candidate;
use crate::coverage::{Feature, FeatureSet};
use crate::location::recorded_reason;
use crate::seats::is_costly;
use crate::syntax::{NONSENSE, meaning, splice};
use crate::verdict::{Judge, lists};
use crate::{Blame, FailureKind, Outcome, Turn, catch_fault};

/// One state being probed.
pub(super) struct State<'a> {
    pub turn: &'a Turn,
    /// The game's list. Empty if it has none.
    pub listed: Vec<String>,
    /// The [`meaning`] of each listed action.
    meanings: OnceCell<FeatureSet>,
    /// The filter's list, in a survey in filter mode.
    pub filtered: Option<Vec<String>>,
    /// The end of the harness's output when it gave that list.
    pub printed_by_list: String,
    pub proposal: Option<String>,
    /// The legal actions that the checker has been judged on.
    pub legal: Vec<String>,
    pub takes_any_text: Option<bool>,
    /// Whether the game took an action that the checker refused, and was free to refuse.
    pub accepts_other_spelling: bool,
    pub probes_left: usize,
    pub wrong: u32,
}

impl<'a> State<'a> {
    pub fn new(turn: &'a Turn, listed: Vec<String>) -> Self {
        Self {
            turn,
            listed,
            meanings: OnceCell::new(),
            filtered: None,
            printed_by_list: String::new(),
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

/// What the checker said of a candidate, and the fuel that it burnt for that.
pub(super) struct Verdict {
    pub candidate: Candidate,
    pub accepted: bool,
    pub fuel: u64,
    /// The end of its output at that time. Many other questions may come before it is judged.
    pub printed: String,
}

impl Prober<'_> {
    pub(super) fn ask(&mut self, turn: &Turn, candidate: Candidate) -> Result<Verdict, Abort> {
        let loaded = self.seats.load(turn);
        self.blame_harness(turn, None, loaded)?;
        self.budget.count_question(&turn.observation);
        if self.plan.questions {
            self.tally.questions.add(self.plan, self.seed, turn, &candidate.action);
        }
        let player = self.seats.player(turn);
        let before = player.fuel().total;
        let verdict = player.is_legal_action(&turn.observation, &candidate.action);
        let fuel = player.fuel().total - before;
        let accepted = self.blame_harness(turn, Some(&candidate.action), verdict)?;
        let feature = Feature(3).and(accepted.into()).and_roughly(fuel);
        if candidate.well_formed && self.coverage.see(feature) == 0 {
            self.checkpoint(Rarity::Fuel, feature, candidate.clone());
        }
        Ok(Verdict { candidate, accepted, fuel, printed: self.seats.printed(turn) })
    }

    pub(super) fn ask_for_list(&mut self, turn: &Turn) -> Result<Vec<String>, Abort> {
        let loaded = self.seats.load(turn);
        let list = loaded.and_then(|()| self.seats.player(turn).legal_actions(&turn.observation));
        self.blame_harness(turn, None, list)
    }

    /// A fault in a call to the harness is its failure, and ends the rollout's probes: code that
    /// has crashed or looped would only do so again.
    fn blame_harness<T>(
        &mut self,
        turn: &Turn,
        action: Option<&str>,
        result: Result<T, Error>,
    ) -> Result<T, Abort> {
        let fault = match catch_fault(result)? {
            Ok(value) => return Ok(value),
            Err(fault) => fault,
        };
        if self.budget.is_by_fuel() {
            self.require_fuel()?;
        }
        if let Some(action) = action {
            self.audit_state(turn)?;
            if !is_costly(&fault) {
                self.require_fairness(turn, action, None)?;
            }
            let legal = self.is_accepted(turn, action)?;
            self.count_probe();
            // The crash is a wrong verdict, or crashing instead of refusing would score well.
            self.tally.probed.count(!legal, legal);
        }
        self.evidence.faults += 1;
        let failure = self.location(Some(turn), action).fault(fault, Blame::Harness);
        self.tally.failure(self.with_trail(failure), true);
        Err(Abort::Rollout)
    }

    /// Whether the lists and the checker are at odds over an action.
    pub(super) fn is_disputed(&self, state: &State<'_>, verdict: &Verdict) -> bool {
        let Verdict { candidate: Candidate { action, well_formed, .. }, accepted, .. } = verdict;
        let by_game = match accepted {
            true => !self.corpus.is_listed(&state.listed, action),
            false => *well_formed && state.lists_in_any_spelling(action),
        };
        state.has_list() && by_game
            || state.filtered.as_ref().is_some_and(|list| {
                lists(list, action, *accepted) != *accepted && (*well_formed || !accepted)
            })
    }

    /// Counts a verdict as right where the game's list agrees, and else tries it on the game.
    pub(super) fn judge(&mut self, state: &mut State<'_>, verdict: &Verdict) -> Result<(), Abort> {
        let Verdict { candidate, accepted, .. } = verdict;
        self.budget.charge(
            state.filtered.as_ref().map_or(0, |it| it.len() as u64) * prices::BYTE_READ * 4,
        );
        if !state.has_list() || self.is_disputed(state, verdict) {
            let respellings = self.coverage.count(respelling(&candidate.action));
            if respellings < 2 || self.rng.random_ratio(1, respellings) {
                self.book(Work::Ask);
                self.try_on_game(state, verdict)?;
                self.book(Work::Attempt);
            }
        } else if *accepted || candidate.well_formed {
            self.count_probe_in(state);
            self.count(state, verdict, *accepted, state.filtered.as_ref().map(|_| *accepted));
        }
        Ok(())
    }

    /// Compares a verdict with the game's own. Returns whether the game gave a new kind of reason.
    pub(super) fn try_on_game(
        &mut self,
        state: &mut State<'_>,
        verdict: &Verdict,
    ) -> Result<bool, Abort> {
        let (turn, Verdict { candidate, accepted, .. }) = (state.turn, verdict);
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
        let (rejection, is_new_reason) = match outcome {
            Some(Outcome::Illegal(it)) if !it.hidden => {
                (Some(recorded_reason(&it.reason)), self.note_reason(&it.reason, candidate))
            }
            Some(Outcome::Next(_) | Outcome::Over(_)) if self.is_well_formed(state, verdict) => {
                (None, false)
            }
            _ => {
                self.count_probe_in(state);
                return Ok(false);
            }
        };
        let legal = rejection.is_none();
        let in_list = state.filtered.as_ref().map(|list| lists(list, action, legal));
        let is_wrong = *accepted != legal || in_list == Some(!legal);
        let counts = !is_wrong || self.is_to_blame(state, verdict, legal)?;
        self.count_probe_in(state);
        if !counts {
            return Ok(false);
        }
        self.count(state, verdict, legal, in_list);
        if is_wrong {
            state.wrong += 1;
            self.evidence.faults += 1;
            self.budget.count_wrong_verdict();
            self.list_if_wrong(
                turn,
                verdict,
                Judge::Checker.fault(*accepted, rejection.as_deref()),
                &verdict.printed,
            );
            let by_list = in_list.and_then(|it| Judge::List.fault(it, rejection.as_deref()));
            self.list_if_wrong(turn, verdict, by_list, &state.printed_by_list);
        }
        // An action with a word from prose stays out of the corpus: the game may have ignored it.
        if legal
            && !state.has_list()
            && state.takes_any_text != Some(true)
            && candidate.borrowed.is_none()
            && let Some(id) = self.corpus.add(action)
        {
            self.note_legal(id, false);
        }
        Ok(is_new_reason)
    }

    /// Whether a checker must accept this spelling of an action that the game has accepted.
    fn is_well_formed(&mut self, state: &mut State<'_>, verdict: &Verdict) -> bool {
        let Candidate { action, well_formed, .. } = &verdict.candidate;
        if action == NONSENSE {
            state.takes_any_text = Some(true);
        }
        // What a game takes but does not list is another spelling, such as e1h1 for castling.
        let well_formed =
            *well_formed && (!state.has_list() || state.lists_in_any_spelling(action));
        if state.has_list() && !self.corpus.is_listed(&state.listed, action) {
            self.coverage.see(respelling(action));
        }
        // A near miss of -1 is -0, which JSON allows and nobody writes.
        well_formed && action.split(['[', ']', ',', ' ']).all(|word| word != "-0")
    }

    /// Whether a verdict that differs from the game's can be held against the harness.
    fn is_to_blame(
        &mut self,
        state: &mut State<'_>,
        verdict: &Verdict,
        legal: bool,
    ) -> Result<bool, Abort> {
        let (turn, action) = (state.turn, verdict.candidate.action.as_str());
        if verdict.accepted == legal {
            // It is the filter's list that is contradicted.
            self.audit_verdict(turn, action, legal)?;
        }
        if legal {
            // Where the game takes any text, as when a player must pass, acceptance proves nothing.
            if state.takes_any_text.is_none() {
                state.takes_any_text = Some(self.is_accepted(turn, NONSENSE)?);
            }
            if state.takes_any_text == Some(true)
                || self.is_other_spelling(state, &verdict.candidate)?
            {
                return Ok(false);
            }
        }
        self.require_fairness(turn, action, Some(verdict.accepted))?;
        Ok(true)
    }

    /// Whether the game reads less than the whole of a borrowed word, or the checker takes that
    /// word in another case.
    fn is_other_spelling(
        &mut self,
        state: &mut State<'_>,
        candidate: &Candidate,
    ) -> Result<bool, Abort> {
        let (turn, action) = (state.turn, &candidate.action);
        let Some(span) = candidate.borrowed.clone() else { return Ok(false) };
        if self.corpus.has(action) || self.corpus.examples.contains(action) {
            return Ok(false);
        }
        let word = &action[span.clone()];
        let with = |word: &str| splice(action, &span, word);
        for other in cases(word).iter().filter(|it| *it != word) {
            if self.ask(turn, Candidate::junk(with(other)))?.accepted {
                return Ok(true);
            }
        }
        for longer in [format!("{word}qzx"), format!("qzx{word}")] {
            if self.is_accepted(turn, &with(&longer))? {
                state.accepts_other_spelling = true;
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn is_accepted(&mut self, turn: &Turn, action: &str) -> Result<bool, Abort> {
        Ok(matches!(self.attempt(turn, action)?, Some(Outcome::Next(_) | Outcome::Over(_))))
    }

    fn note_reason(&mut self, reason: &str, candidate: &Candidate) -> bool {
        // Some games spell out their actions only when they refuse one.
        if candidate.action == NONSENSE && !reason.contains(NONSENSE) {
            self.corpus.add_examples(reason);
        }
        let feature = Feature::of_reason(reason, &candidate.action).and(4);
        let seen = self.coverage.see(feature);
        if seen < 3 && candidate.well_formed {
            self.checkpoint(Rarity::Reason, feature, candidate.clone());
        }
        if seen == 0 {
            self.budget.since_new_coverage = 0;
        }
        seen == 0
    }

    fn count_probe(&mut self) {
        self.budget.probes += 1;
        self.tally.checker.probes += 1;
        self.tally.probed.probes += 1;
    }

    fn count_probe_in(&mut self, state: &mut State<'_>) {
        self.count_probe();
        state.probes_left -= 1;
    }

    fn count(
        &mut self,
        state: &mut State<'_>,
        verdict: &Verdict,
        legal: bool,
        in_list: Option<bool>,
    ) {
        self.tally.checker.count(verdict.accepted, legal);
        self.tally.probed.count(verdict.accepted, legal);
        if let Some(in_list) = in_list {
            self.tally.list.probes += 1;
            self.tally.list.count(in_list, legal);
        }
        match legal {
            true => state.legal.push(verdict.candidate.action.clone()),
            false => self.evidence.rejections += 1,
        }
    }

    fn list_if_wrong(
        &mut self,
        turn: &Turn,
        verdict: &Verdict,
        wrong: Option<(FailureKind, String)>,
        printed: &str,
    ) {
        let Some((kind, mut message)) = wrong else { return };
        if self.off_policy_from.is_some() {
            message += "\nSome earlier moves of this episode were made for the harness.";
        }
        let mut location = self.location(Some(turn), Some(&verdict.candidate.action));
        location.checker_accepted = Some(verdict.accepted);
        let failure =
            self.with_trail(location.failure(kind, Blame::Harness, message).quoting(printed));
        self.tally.wrong_verdict(self.plan, || failure);
    }
}

/// Counts how often the game has accepted an action that it does not list in that spelling.
fn respelling(action: &str) -> Feature {
    Feature::of(action).and(5)
}
