//! Many probes in one state. Asking the checker is cheap, so it is asked about far more actions
//! than the game is given.

use rand::seq::{IndexedRandom, SliceRandom};

use super::budget::Work;
use super::coverage::{Feature, FeatureSet};
use super::prices;
use super::priority::{Scale, take_first};
use super::probe::{Answer, Site};
use super::syntax::{Kind, kinds, parts};
use super::variation::{Candidate, Variations};
use super::{Halt, Prober};
use crate::Mode;
use crate::candidates::{NONSENSE, same_action};

/// Of a longer list, a survey takes a sample.
const LONGEST_LIST: usize = 256;
const FEWEST_VARIATIONS: usize = 24;
const MOST_VARIATIONS: usize = 160;
/// After this many repeats in a row, a state has no more actions to offer.
const REPEATS: usize = 10;
/// Fewer would not be worth the copy of the game.
const FEWEST_TRIALS: usize = 4;
/// More wrong verdicts in one state would only repeat these.
const WRONG_IN_A_STATE: u32 = 3;
/// The end of an observation, in which a line that has not been seen is news.
const LINES_READ: usize = 24;

impl Prober<'_> {
    pub(super) fn survey(
        &mut self,
        site: &mut Site<'_>,
        focus: Option<&Candidate>,
    ) -> Result<(), Halt> {
        self.budget.count_survey();
        site.probes_left = self.budget.probes_in_survey();
        for line in site.turn.observation.lines().rev().take(LINES_READ) {
            if self.coverage.see(Feature::of(line).and(1)) == 0 {
                self.budget.count_news();
            }
        }
        if self.plan.mode == Mode::Filter {
            site.filtered = Some(self.ask_for_list(site.turn)?);
        }
        if self.evidence.rejections == 0 {
            let answer = self.ask(site.turn, Candidate::junk(NONSENSE))?;
            self.book(Work::Ask);
            self.try_on_game(site, &answer)?;
            self.book(Work::Trial);
        }
        let variations = Variations::new(self.rules, &site.turn.observation);
        let answers = self.ask_widely(site, focus, &variations)?;
        self.budget.charge(variations.bytes_read() as u64 * prices::BYTE_READ);
        self.judge_all(site, answers)?;
        self.weigh_evidence(site, &variations);
        Ok(())
    }

    /// Asks about the game's list, the harness's, and variations of whatever seems legal.
    fn ask_widely(
        &mut self,
        site: &Site<'_>,
        focus: Option<&Candidate>,
        variations: &Variations<'_>,
    ) -> Result<Vec<Answer>, Halt> {
        let sample = LONGEST_LIST.min(site.probes_left.div_ceil(2));
        let lists = [&site.listed[..], site.filtered.as_deref().unwrap_or_default()];
        let mut anchors: Vec<String> = Vec::new();
        lists.iter().for_each(|list| anchors.extend(list.sample(&mut self.rng, sample).cloned()));
        anchors.extend(site.proposal.clone());
        let given = anchors.iter().map(Candidate::well_formed).chain(focus.cloned());
        let mut given = given.collect::<Vec<_>>().into_iter();
        // What lies near a landmark's action gets as much as a third of the variations.
        let focus = focus.filter(|it| it.well_formed && it.borrowed.is_none());
        anchors.extend(
            focus
                .iter()
                .flat_map(|it| vec![it.action.clone(); anchors.len() / 2])
                .collect::<Vec<_>>(),
        );

        let fewest = match site.has_list() {
            true => site.listed.len().clamp(FEWEST_VARIATIONS, MOST_VARIATIONS).min(sample),
            false => FEWEST_VARIATIONS,
        };
        let (mut answers, mut asked) = (Vec::new(), FeatureSet::default());
        let (mut made, mut repeats) = (0, 0);
        while repeats < REPEATS && !self.is_done() {
            let wants_more = made < fewest
                || made < MOST_VARIATIONS
                    && !site.has_list()
                    && self.budget.allows_more_questions();
            let (candidate, is_made) = match given.next() {
                Some(candidate) => (candidate, false),
                None if wants_more => {
                    (variations.any(&anchors, &self.repertoire, &mut self.rng), true)
                }
                None => break,
            };
            self.budget.charge(if is_made { prices::CANDIDATE } else { prices::LISTED_ACTION });
            if !asked.insert(Feature::of(&candidate.action)) {
                repeats += usize::from(is_made);
                continue;
            }
            (made, repeats) = (made + usize::from(is_made), 0);
            let answer = self.ask(site.turn, candidate)?;
            let Candidate { action, well_formed, borrowed, .. } = &answer.candidate;
            if is_made && answer.accepted && *well_formed && borrowed.is_none() && !site.has_list()
            {
                anchors.push(action.clone());
            }
            answers.push(answer);
            self.book(Work::Ask);
        }
        Ok(answers)
    }

    fn judge_all(&mut self, site: &mut Site<'_>, mut answers: Vec<Answer>) -> Result<(), Halt> {
        answers.shuffle(&mut self.rng);
        let most_fuel = answers.iter().map(|it| it.fuel).max().unwrap_or(0);
        let wants_trials = !site.has_list() || self.budget.allows_more_trials(true);
        // Refused and accepted.
        let mut queues = [Vec::new(), Vec::new()];
        for answer in answers {
            if self.has_had_enough(site) {
                return Ok(());
            }
            // A list leaves only the game's reasons to find out.
            let can_wait = (!site.has_list() || wants_trials && !answer.accepted)
                && !self.is_disputed(site, &answer);
            if can_wait {
                let (known, coverage) = (&self.repertoire, &self.coverage);
                let scale = Scale { player: site.turn.player, most_fuel, known, coverage };
                queues[usize::from(answer.accepted)].push(scale.weigh(answer, &mut self.rng));
                self.budget.charge(prices::CANDIDATE);
            } else {
                self.judge(site, &answer)?;
            }
        }
        self.book(Work::Ask);

        let fewest = if site.has_list() { 0 } else { FEWEST_TRIALS };
        for trial in 0_usize.. {
            let is_due = trial < fewest || self.budget.allows_more_trials(site.has_list());
            let accepted = usize::from(
                queues[0].is_empty() || trial.is_multiple_of(2) && !queues[1].is_empty(),
            );
            self.budget.charge(queues[accepted].len() as u64 * prices::WEIGHING);
            if !is_due || self.has_had_enough(site) {
                break;
            }
            let Some(next) = take_first(&mut queues[accepted], &self.coverage) else { break };
            // What got a new reason out of the game has more to show.
            if !self.try_on_game(site, &next.answer)? {
                next.mark_tried(&mut self.coverage);
            }
            self.book(Work::Trial);
        }
        for waiting in &queues[0] {
            if site.has_list() && !self.has_had_enough(site) {
                self.judge(site, &waiting.answer)?;
            }
        }
        Ok(())
    }

    fn has_had_enough(&self, site: &Site<'_>) -> bool {
        site.probes_left == 0 || site.wrong >= WRONG_IN_A_STATE || self.is_done()
    }

    fn weigh_evidence(&mut self, site: &Site<'_>, variations: &Variations<'_>) {
        // A list can vouch for the proposal. Else it is legal as far as the scored episodes show.
        let mut legal = site.proposal.iter().filter(|_| !site.has_list()).chain(&site.legal);
        let first = legal.next();
        let is_like_the_examples = |action: &str| {
            self.repertoire.examples.iter().all(|it| kinds(&parts(it)) == kinds(&parts(action)))
        };
        let count = if site.takes_any_text == Some(true) {
            &mut self.evidence.free
        } else if first.is_some_and(|first| legal.any(|other| !same_action(first, other))) {
            &mut self.evidence.choices
        } else if site.listed.len() == 1 {
            &mut self.evidence.forced
        } else if site.has_list() || site.accepts_other_spelling {
            &mut self.evidence.unexplored
        } else if first.is_none_or(|only| is_simple(only, variations) && is_like_the_examples(only))
        {
            self.evidence.seemed_forced += u64::from(first.is_some());
            return;
        } else {
            &mut self.evidence.unexplored
        };
        *count += 1;
    }
}

/// Whether variations would have met the action's rivals: it has one part, or a word and one
/// more, and these are small numbers or stand in the game's text.
fn is_simple(action: &str, variations: &Variations<'_>) -> bool {
    let parts = parts(action);
    (parts.len() <= 1 || parts.len() == 2 && parts[0].kind == Kind::Word)
        && parts.iter().all(|it| it.is_ordered() && it.value < 100 || variations.offers().has(it))
}
