//! Many probes in one state. Asking the checker is cheap, so it is asked about far more actions
//! than the game is given.

use rand::seq::{IndexedRandom, SliceRandom};

use super::budget::Work;
use super::mutator::Mutator;
use super::prices;
use super::priority::take_first;
use super::probe::{State, Verdict};
use super::{Abort, Prober};
use crate::Mode;
use crate::candidates::Candidate;
use crate::coverage::{Feature, FeatureSet};
use crate::syntax::{Kind, NONSENSE, kinds, parts, same_action};

/// Of a longer list, a survey takes a sample.
const LONGEST_LIST: usize = 256;
const FEWEST_MUTATIONS: usize = 24;
const MOST_MUTATIONS: usize = 160;
/// After this many repeats in a row, a state has no more actions to offer.
const REPEATS: usize = 10;
/// The fewest actions to try on the game in a state, or its copy would not pay.
const FEWEST_ATTEMPTS: usize = 4;
/// More wrong verdicts in one state would only repeat these.
const WRONG_IN_A_STATE: u32 = 3;
/// Among this many last lines of an observation, an unseen one counts as new coverage.
const LINES_READ: usize = 24;

impl Prober<'_> {
    pub(super) fn survey(
        &mut self,
        state: &mut State<'_>,
        focus: Option<&Candidate>,
    ) -> Result<(), Abort> {
        self.budget.surveys += 1;
        state.probes_left = self.budget.probes_in_survey();
        for line in state.turn.observation.lines().rev().take(LINES_READ) {
            if self.coverage.see(Feature::of(line).and(1)) == 0 {
                self.budget.since_new_coverage = 0;
            }
        }
        if self.plan.mode == Mode::Filter {
            state.filtered = Some(self.ask_for_list(state.turn)?);
            state.printed_by_list = self.seats.printed(state.turn);
        }
        if self.evidence.rejections == 0 {
            let verdict = self.ask(state.turn, Candidate::junk(NONSENSE))?;
            self.book(Work::Ask);
            self.try_on_game(state, &verdict)?;
            self.book(Work::Attempt);
        }
        let mutator = Mutator::new(self.rules, &state.turn.observation);
        let verdicts = self.ask_widely(state, focus, &mutator)?;
        self.budget.charge(mutator.bytes_read() as u64 * prices::BYTE_READ);
        self.judge_all(state, verdicts)?;
        self.weigh_evidence(state, &mutator);
        Ok(())
    }

    /// Asks about the game's list, the harness's, and mutations of whatever seems legal.
    fn ask_widely(
        &mut self,
        state: &State<'_>,
        focus: Option<&Candidate>,
        mutator: &Mutator<'_>,
    ) -> Result<Vec<Verdict>, Abort> {
        let sample = LONGEST_LIST.min(state.probes_left.div_ceil(2));
        let lists = [&state.listed[..], state.filtered.as_deref().unwrap_or_default()];
        let mut anchors: Vec<String> = Vec::new();
        lists.iter().for_each(|list| anchors.extend(list.sample(&mut self.rng, sample).cloned()));
        anchors.extend(state.proposal.clone());
        let given = anchors.iter().map(Candidate::well_formed).chain(focus.cloned());
        let mut given = given.collect::<Vec<_>>().into_iter();
        // What lies near a checkpoint's action gets as much as a third of the mutations.
        let focus = focus.filter(|it| it.well_formed && it.borrowed.is_none());
        let copies = anchors.len() / 2;
        anchors.extend(focus.iter().flat_map(|it| vec![it.action.clone(); copies]));

        let fewest = match state.has_list() {
            true => state.listed.len().clamp(FEWEST_MUTATIONS, MOST_MUTATIONS).min(sample),
            false => FEWEST_MUTATIONS,
        };
        let (mut verdicts, mut asked) = (Vec::new(), FeatureSet::default());
        let (mut made, mut repeats) = (0, 0);
        while repeats < REPEATS && !self.is_done() {
            let wants_more = made < fewest
                || made < MOST_MUTATIONS
                    && !state.has_list()
                    && self.budget.allows_more_questions();
            let (candidate, is_made) = match given.next() {
                Some(candidate) => (candidate, false),
                None if wants_more => (mutator.any(&anchors, &self.corpus, &mut self.rng), true),
                None => break,
            };
            self.budget.charge(if is_made { prices::CANDIDATE } else { prices::LISTED_ACTION });
            if !asked.insert(Feature::of(&candidate.action)) {
                repeats += usize::from(is_made);
                continue;
            }
            (made, repeats) = (made + usize::from(is_made), 0);
            let verdict = self.ask(state.turn, candidate)?;
            let Candidate { action, well_formed, borrowed, .. } = &verdict.candidate;
            if is_made
                && verdict.accepted
                && *well_formed
                && borrowed.is_none()
                && !state.has_list()
            {
                anchors.push(action.clone());
            }
            verdicts.push(verdict);
            self.book(Work::Ask);
        }
        Ok(verdicts)
    }

    fn judge_all(
        &mut self,
        state: &mut State<'_>,
        mut verdicts: Vec<Verdict>,
    ) -> Result<(), Abort> {
        verdicts.shuffle(&mut self.rng);
        let most_fuel = verdicts.iter().map(|it| it.fuel).max().unwrap_or(0);
        let wants_attempts = !state.has_list() || self.budget.allows_more_attempts(true);
        // The refused actions and the accepted ones, which are tried on the game in turn.
        let mut queues = [Vec::new(), Vec::new()];
        for verdict in verdicts {
            if self.has_had_enough(state) {
                return Ok(());
            }
            // With a list the verdict is settled, and an attempt can add only the game's reason.
            let can_wait = (!state.has_list() || wants_attempts && !verdict.accepted)
                && !self.is_disputed(state, &verdict);
            if can_wait {
                let queue = &mut queues[usize::from(verdict.accepted)];
                queue.push(self.weigh(verdict, state.turn.player, most_fuel));
                self.budget.charge(prices::CANDIDATE);
            } else {
                self.judge(state, &verdict)?;
            }
        }
        self.book(Work::Ask);

        let fewest = if state.has_list() { 0 } else { FEWEST_ATTEMPTS };
        for attempt in 0_usize.. {
            let is_due = attempt < fewest || self.budget.allows_more_attempts(state.has_list());
            let accepted = usize::from(
                queues[0].is_empty() || attempt.is_multiple_of(2) && !queues[1].is_empty(),
            );
            self.budget.charge(queues[accepted].len() as u64 * prices::WEIGHING);
            if !is_due || self.has_had_enough(state) {
                break;
            }
            let Some(next) = take_first(&mut queues[accepted], &self.coverage) else { break };
            // Features that drew a new reason from the game stay untried, to keep their priority.
            if !self.try_on_game(state, &next.verdict)? {
                next.mark_tried(&mut self.coverage);
            }
            self.book(Work::Attempt);
        }
        for queued in &queues[0] {
            if state.has_list() && !self.has_had_enough(state) {
                self.judge(state, &queued.verdict)?;
            }
        }
        Ok(())
    }

    fn has_had_enough(&self, state: &State<'_>) -> bool {
        state.probes_left == 0 || state.wrong >= WRONG_IN_A_STATE || self.is_done()
    }

    /// Counts the state by whether a checker had a choice of legal actions in it.
    fn weigh_evidence(&mut self, state: &State<'_>, mutator: &Mutator<'_>) {
        // With a list the proposal was judged like any action. Without, it is taken to be legal.
        let mut legal = state.proposal.iter().filter(|_| !state.has_list()).chain(&state.legal);
        let first = legal.next();
        let is_like_the_examples = |action: &str| {
            self.corpus.examples.iter().all(|it| kinds(&parts(it)) == kinds(&parts(action)))
        };
        let count = if state.takes_any_text == Some(true) {
            &mut self.evidence.free
        } else if first.is_some_and(|first| legal.any(|other| !same_action(first, other))) {
            &mut self.evidence.choices
        } else if state.listed.len() == 1 {
            &mut self.evidence.forced
        } else if state.has_list() || state.accepts_other_spelling {
            &mut self.evidence.unexplored
        } else if first.is_none_or(|only| is_simple(only, mutator) && is_like_the_examples(only)) {
            self.evidence.seemed_forced += u64::from(first.is_some());
            return;
        } else {
            &mut self.evidence.unexplored
        };
        *count += 1;
    }
}

/// Whether mutation would have found any other legal action: this has one part, or a word and one
/// more, and these are small numbers or stand in the game's text.
fn is_simple(action: &str, mutator: &Mutator<'_>) -> bool {
    let parts = parts(action);
    (parts.len() <= 1 || parts.len() == 2 && parts[0].kind == Kind::Word)
        && parts.iter().all(|it| it.is_ordered() && it.value < 100 || mutator.dictionary().has(it))
}
