//! The actions that have been legal somewhere, and what they show of the game's syntax.

use std::ops::RangeInclusive;

use super::coverage::{Feature, FeatureMap, FeatureSet};
use super::syntax::{Kind, Part, Shape, form, kinds, parts, shape};
use crate::candidates::{MAX_ACTION_BYTES, examples};

const MAX_ACTIONS: usize = 50_000;
const MAX_EXAMPLES: usize = 200;

pub(super) struct Known {
    pub text: String,
    pub feature: Feature,
    pub shape: Feature,
    /// Whether the rules show it.
    pub is_example: bool,
    /// Whether it had a rare effect when it last became legal.
    pub is_unusual: bool,
    /// How often it has become legal, and how often a walk has played it.
    pub sightings: u32,
    pub plays: u32,
    /// How often a spot probe has asked about it, while illegal and while legal.
    pub questions: [u32; 2],
    /// The number of the last list that had it, and of the last whose forerunner had it.
    listed_in: u64,
    listed_before: u64,
}

/// What the legal actions of one form have in common.
pub(super) struct Form {
    /// For each part, the values that it has had.
    pub ranges: Vec<RangeInclusive<i64>>,
    pub reach: u64,
}

#[derive(Default)]
pub(super) struct Repertoire {
    pub actions: Vec<Known>,
    /// The actions that the rules show, legal or not.
    pub examples: Vec<String>,
    /// One action of each form and first word, so that rare ones are varied as often as others.
    pub specimens: Vec<usize>,
    places: FeatureMap<usize>,
    forms: FeatureMap<Form>,
    /// Shapes, kinds of parts, and values in their places.
    traits: FeatureSet,
    /// The words of legal actions and of examples, alone and with their forms.
    words: FeatureSet,
    lists: u64,
}

impl Repertoire {
    pub fn new(rules: &str) -> Self {
        let mut repertoire = Self::default();
        repertoire.add_examples(rules);
        repertoire
    }

    pub fn add_examples(&mut self, text: &str) {
        for example in examples(text) {
            if self.examples.len() < MAX_EXAMPLES && !self.examples.contains(&example) {
                let parts = parts(&example);
                self.add_words(form(&example, &parts), &parts);
                self.examples.push(example);
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.actions.len() >= MAX_ACTIONS
    }

    /// Returns its place, unless it is too long to be anything but prose.
    pub fn add(&mut self, action: &str) -> Option<usize> {
        if action.len() > MAX_ACTION_BYTES {
            return None;
        }
        let feature = Feature::of(action);
        if let Some(&place) = self.places.get(&feature) {
            return Some(place);
        }
        let (place, parts) = (self.actions.len(), parts(action));
        let form = form(action, &parts);
        let shape = shape(form, &parts);
        self.learn(place, form, shape, &parts);
        self.places.insert(feature, place);
        self.actions.push(Known {
            text: action.to_owned(),
            feature,
            shape: shape.directed,
            is_example: self.examples.iter().any(|example| example == action),
            is_unusual: false,
            sightings: 0,
            plays: 0,
            questions: [0; 2],
            listed_in: 0,
            listed_before: 0,
        });
        Some(place)
    }

    fn learn(&mut self, place: usize, form: Feature, shape: Shape, parts: &[Part]) {
        let known = self.forms.entry(form).or_insert_with(|| Form {
            ranges: parts.iter().map(|part| part.value..=part.value).collect(),
            reach: 0,
        });
        known.reach = known.reach.max(shape.reach);
        for (index, (range, part)) in known.ranges.iter_mut().zip(parts).enumerate() {
            *range = part.value.min(*range.start())..=part.value.max(*range.end());
            self.traits.insert(value_in_place(form, index, part.value));
        }
        self.traits.extend([shape.undirected, kinds(parts)]);
        let verb = parts.iter().find(|part| part.kind == Kind::Word).map_or(0, |it| it.value);
        if self.traits.insert(value_in_place(form, usize::MAX, verb)) {
            self.specimens.push(place);
        }
        self.add_words(form, parts);
    }

    fn add_words(&mut self, form: Feature, parts: &[Part]) {
        for word in parts.iter().filter(|part| part.kind == Kind::Word) {
            self.words.extend([Feature(word.value as u64), form.and(word.value as u64)]);
        }
    }

    /// Takes in the game's list. `last` has the places of the same player's last list, and gets
    /// this one's. Returns the actions that have become legal, and those that no longer are.
    pub fn add_list(&mut self, list: &[String], last: &mut Vec<usize>) -> [Vec<usize>; 2] {
        self.lists += 1;
        let now = self.lists;
        last.iter().for_each(|&place| self.actions[place].listed_before = now);
        let places: Vec<_> = list.iter().filter_map(|action| self.add(action)).collect();
        places.iter().for_each(|&place| self.actions[place].listed_in = now);
        let gained = places.iter().copied().filter(|&it| self.actions[it].listed_before != now);
        let gained = gained.collect();
        let mut lost = std::mem::replace(last, places);
        lost.retain(|&place| self.actions[place].listed_in != now);
        [gained, lost]
    }

    /// Whether `list`, which was the last to be taken in, has this very spelling.
    pub fn is_listed(&self, list: &[String], action: &str) -> bool {
        match self.places.get(&Feature::of(action)) {
            Some(&place) => self.actions[place].listed_in == self.lists,
            None => action.len() > MAX_ACTION_BYTES && list.iter().any(|listed| listed == action),
        }
    }

    pub fn has(&self, action: &str) -> bool {
        self.places.contains_key(&Feature::of(action))
    }

    pub fn form(&self, form: Feature) -> Option<&Form> {
        self.forms.get(&form)
    }

    pub fn has_trait(&self, feature: Feature) -> bool {
        self.traits.contains(&feature)
    }

    /// As `fold` is in `[fold 5]`, if the game has only shown `[fold]` and `[bet 5]`.
    pub fn is_out_of_place(&self, word: &Part, form: Feature) -> bool {
        self.words.contains(&Feature(word.value as u64))
            && !self.words.contains(&form.and(word.value as u64))
    }
}

pub(super) fn value_in_place(form: Feature, index: usize, value: i64) -> Feature {
    form.and(index as u64).and(value as u64)
}
