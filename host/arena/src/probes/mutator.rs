//! Makes up actions to ask a checker about: those of other states, near misses, and junk.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Rng;
use super::corpus::{Corpus, value_at};
use super::dictionary::Dictionary;
use crate::candidates::Candidate;
use crate::syntax::{JUNK, Kind, MAX_ACTION_BYTES, Part, form, kinds, parts, splice};

/// Makes the candidates for one state.
pub(super) struct Mutator<'a> {
    rules: &'a str,
    observation: &'a str,
    dictionary: OnceCell<Dictionary>,
}

impl<'a> Mutator<'a> {
    pub fn new(rules: &'a str, observation: &'a str) -> Self {
        Self { rules, observation, dictionary: OnceCell::new() }
    }

    pub fn dictionary(&self) -> &Dictionary {
        self.dictionary.get_or_init(|| Dictionary::new(self.rules, self.observation))
    }

    pub fn bytes_read(&self) -> usize {
        self.dictionary.get().map_or(0, Dictionary::bytes)
    }

    /// A candidate of any kind. Most are near one of the `anchors`, which seem to be legal here.
    pub fn any(&self, anchors: &[String], corpus: &Corpus, rng: &mut Rng) -> Candidate {
        let anchor = anchors.choose(rng).filter(|it| it.len() <= MAX_ACTION_BYTES);
        let made = match (rng.random_range(0..100), anchor) {
            (0..55, Some(anchor)) => {
                self.mutate(anchor, corpus, rng).map(|it| Candidate { is_near: true, ..it })
            }
            (55..60, Some(anchor)) => crossover(anchor, corpus, rng),
            (60..64, Some(anchor)) => mangle(anchor, corpus, rng),
            (64..66, _) => None,
            (66..70, _) => corpus.examples.choose(rng).map(Candidate::well_formed),
            (70..73, _) => corpus.examples.choose(rng).and_then(|it| self.mutate(it, corpus, rng)),
            (73..75, _) => self.shown(corpus, rng),
            (75..82, _) => corpus
                .representatives
                .choose(rng)
                .and_then(|&id| self.mutate(&corpus.actions[id].text, corpus, rng)),
            (82..86, _) => seen(corpus, rng).and_then(|it| self.mutate(it, corpus, rng)),
            _ => seen(corpus, rng).or(corpus.examples.choose(rng)).map(Candidate::well_formed),
        };
        made.unwrap_or_else(|| Candidate::junk(*JUNK.choose(rng).expect("not empty")))
    }

    /// Something that the observation has in brackets, which may be a drawing or a name.
    fn shown(&self, corpus: &Corpus, rng: &mut Rng) -> Option<Candidate> {
        let action = self.dictionary().shown.choose(rng)?;
        let parts = parts(action);
        let word = parts.iter().find(|part| part.kind == Kind::Word);
        let well_formed = corpus.form(form(action, &parts)).is_some()
            || word.is_some() && !corpus.has_trait(kinds(&parts));
        let borrowed = word.map(|word| word.span.clone());
        Some(Candidate { action: action.clone(), well_formed, borrowed, is_near: false })
    }

    /// The action with other values in the same form.
    pub fn mutate(&self, action: &str, corpus: &Corpus, rng: &mut Rng) -> Option<Candidate> {
        let old = parts(action);
        let form = form(action, &old);
        let ordered: Vec<_> = (0..old.len()).filter(|&index| old[index].is_ordered()).collect();
        if ordered.is_empty() || ordered.len() < old.len() && rng.random_bool(0.15) {
            return self.reword(action, &old, corpus, rng);
        }
        let range = |index: usize| match corpus.form(form).and_then(|it| it.ranges.get(index)) {
            Some(range) => (*range.start(), *range.end()),
            None => (0, old[index].value),
        };
        let near_range = |index: usize, rng: &mut Rng| {
            let ((low, high), margin) = (range(index), i64::from(rng.random_bool(0.3)));
            rng.random_range((low - margin).max(0)..=high + margin)
        };
        let nudge = |rng: &mut Rng| {
            *[-1, -1, -1, 1, 1, 1, -2, -2, 2, 2, -3, 3].choose(rng).expect("not empty")
        };

        let mut new = old.clone();
        let one = *ordered.choose(rng)?;
        let other = ordered.iter().copied().filter(|&it| it != one).choose(rng).unwrap_or(one);
        let alike = |it: &usize| *it != one && old[*it].kind == old[one].kind;
        let twin = ordered.iter().copied().filter(alike).choose(rng);
        let (first_half, second_half) = ordered.split_at(ordered.len() / 2);
        match (rng.random_range(0..100), twin) {
            (0..10, Some(twin)) => {
                // Two values change together, so that their sum or their difference stays.
                let by = if rng.random() { nudge(rng) } else { -old[one].value };
                new[one].value += by;
                new[twin].value += if rng.random_bool(0.7) { -by } else { by };
            }
            (10..14, Some(twin)) => {
                (new[one].value, new[twin].value) = (old[twin].value, old[one].value)
            }
            (14..18, Some(twin)) => new[one].value = old[twin].value,
            (18..24, _) => [one, other].into_iter().for_each(|it| new[it].value += nudge(rng)),
            (24..40, _) if !first_half.is_empty() => {
                // The first half is taken for a square to move from, and the second gets near it.
                let by = rng.random_range(1..=2);
                for (&from, &to) in first_half.iter().zip(second_half) {
                    let base = if old[from].kind == old[to].kind { from } else { to };
                    new[to].value = old[base].value + by * rng.random_range(-1..=1);
                }
            }
            (40..48, _) => second_half.iter().for_each(|&it| new[it].value = near_range(it, rng)),
            (48..54, _) => ordered.iter().for_each(|&it| new[it].value = near_range(it, rng)),
            (54..64, _) => new[one].value = near_range(one, rng),
            (64..74, _) => {
                let (low, high) = range(one);
                let far = *[9, 10, 99, 2 * old[one].value].choose(rng)?;
                new[one].value =
                    *[0, low - 1, low, high, high + 1, high + 1, high + 2, far].choose(rng)?;
            }
            (74..78, _) => new[one].value = self.dictionary().instead_of(&old[one], rng)?.0.value,
            (78..81, Some(_)) if old[one].kind == Kind::Number => {
                // One number takes the sum of all.
                for other in ordered.iter().copied().filter(alike) {
                    new[one].value += std::mem::take(&mut new[other].value);
                }
            }
            _ => new[one].value += nudge(rng),
        }

        // Most games read a minus sign as punctuation.
        let mut well_formed = new.iter().all(|part| part.kind != Kind::Number || part.value >= 0);
        // A game may take one name given twice, as in `[A A]`, only because nobody thought of it.
        let is_name = |part: &&Part| {
            part.kind != Kind::Number && part.is_ordered() && !touches_digit(action, part)
        };
        let names = |parts: &[Part]| {
            parts.iter().filter(is_name).map(|it| it.value).collect::<BTreeSet<_>>()
        };
        well_formed &= names(&new).len() >= names(&old).len();
        for (index, part) in new.iter_mut().enumerate() {
            if matches!(part.kind, Kind::Lower | Kind::Upper) && part.value != old[index].value {
                part.value = part.value.rem_euclid(26);
                // A letter that is no coordinate and was never seen may be short for a word.
                well_formed &= touches_digit(action, part)
                    || corpus.has_trait(value_at(form, index, part.value))
                    || self.dictionary().has(part);
            }
        }
        Some(Candidate { well_formed, ..Candidate::well_formed(spell(action, &new)) })
    }

    /// The action with one word or symbol changed for one of the game's.
    fn reword(
        &self,
        action: &str,
        old: &[Part],
        corpus: &Corpus,
        rng: &mut Rng,
    ) -> Option<Candidate> {
        let part = old.iter().filter(|part| !part.is_ordered()).choose(rng)?;
        let (new, text) = self.dictionary().instead_of(part, rng)?;
        let text = in_case_of(&action[part.span.clone()], text);
        let form = form(action, old);
        Some(Candidate {
            action: splice(action, &part.span, &text),
            well_formed: corpus.form(form).is_some() && !corpus.is_misplaced(new, form),
            borrowed: Some(part.span.start..part.span.start + text.len()),
            is_near: false,
        })
    }
}

/// An action that was legal somewhere, more likely one that rarely is.
fn seen<'k>(corpus: &'k Corpus, rng: &mut Rng) -> Option<&'k String> {
    let drawn = [corpus.actions.choose(rng)?, corpus.actions.choose(rng)?];
    let rarer = usize::from(rng.random() && drawn[1].sightings < drawn[0].sightings);
    Some(&drawn[rarer].text)
}

/// The action's numbers and letters in another form, as `[e2e4q]` comes of `[e7e8q]`.
fn crossover(action: &str, corpus: &Corpus, rng: &mut Rng) -> Option<Candidate> {
    let stock = match corpus.examples.choose(rng).filter(|_| rng.random()) {
        Some(example) => example,
        None => &corpus.actions[*corpus.representatives.choose(rng)?].text,
    };
    let mut new = parts(stock);
    let own = parts(action).into_iter().filter(Part::is_ordered);
    for (part, own) in new.iter_mut().filter(|part| part.is_ordered()).zip(own) {
        if part.kind == own.kind && (own.kind == Kind::Number || touches_digit(stock, part)) {
            part.value = own.value;
        }
    }
    Some(Candidate::well_formed(spell(stock, &new)))
}

/// The action with a part cut out or said twice.
fn mangle(action: &str, corpus: &Corpus, rng: &mut Rng) -> Option<Candidate> {
    let old = parts(action);
    let index = rng.random_range(0..old.len().max(1));
    let span = old.get(index)?.span.clone();
    let with_gap = index.checked_sub(1).map_or(span.start, |it| old[it].span.end)..span.end;
    let pieces = match rng.random_range(0..3) {
        0 => [&action[..span.start], "", &action[span.end..]],
        1 => [&action[..with_gap.start], "", &action[span.end..]],
        _ => [&action[..span.end], &action[with_gap], &action[span.end..]],
    };
    let action = pieces.concat();
    Some(Candidate { well_formed: corpus.has(&action), ..Candidate::junk(action) })
}

/// The text with the values of these parts.
fn spell(text: &str, parts: &[Part]) -> String {
    use std::fmt::Write;
    let (mut spelled, mut end) = (String::with_capacity(text.len() + 4), 0);
    for part in parts.iter().filter(|part| part.is_ordered()) {
        spelled.push_str(&text[end..part.span.start]);
        end = part.span.end;
        match part.kind {
            Kind::Lower => spelled.push(char::from(b'a' + part.value as u8)),
            Kind::Upper => spelled.push(char::from(b'A' + part.value as u8)),
            _ => {
                let width =
                    if text[part.span.clone()].starts_with('0') { part.span.len() } else { 1 };
                write!(spelled, "{:0width$}", part.value).expect("a string takes any text");
            }
        }
    }
    spelled + &text[end..]
}

/// Whether a digit stands next to the part, as with the letter of a square or a card.
fn touches_digit(text: &str, part: &Part) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    text[..part.span.start].ends_with(is_digit) || text[part.span.end..].starts_with(is_digit)
}

/// A word in lower case, capitalized, and in upper case.
pub(super) fn cases(word: &str) -> [String; 3] {
    let mut capitalized = word.to_ascii_lowercase();
    capitalized.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    [word.to_ascii_lowercase(), capitalized, word.to_ascii_uppercase()]
}

fn in_case_of(model: &str, word: &str) -> String {
    match cases(model).iter().position(|it| it == model) {
        Some(case) => std::mem::take(&mut cases(word)[case]),
        None => word.to_owned(),
    }
}
