//! The actions that have been legal somewhere, and what they show of the game's syntax.

use std::ops::RangeInclusive;

use crate::coverage::{Feature, FeatureMap, FeatureSet};
use crate::syntax::{Kind, MAX_ACTION_BYTES, Part, Shape, examples, form, kinds, parts, shape};

const MAX_ACTIONS: usize = 50_000;
const MAX_EXAMPLES: usize = 200;

#[derive(Default)]
pub(crate) struct Entry {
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
    /// How often a delta probe has asked about it, while illegal and while legal.
    pub questions: [u32; 2],
    /// The number of the last list that had it, and of the last whose previous list had it.
    listed_in: u64,
    listed_before: u64,
}

/// What the legal actions of one form have in common.
pub(crate) struct Form {
    /// For each part, the values that it has had.
    pub ranges: Vec<RangeInclusive<i64>>,
    pub reach: u64,
}

#[derive(Default)]
pub(crate) struct Corpus {
    pub actions: Vec<Entry>,
    /// The actions that the rules show, legal or not.
    pub examples: Vec<String>,
    /// One action of each form and first word, so that rare ones are varied as often as others.
    pub representatives: Vec<usize>,
    ids: FeatureMap<usize>,
    forms: FeatureMap<Form>,
    /// Shapes, kinds of parts, and values at their positions.
    traits: FeatureSet,
    /// The words of legal actions and of examples, alone and with their forms.
    words: FeatureSet,
    lists: u64,
}

impl Corpus {
    pub fn new(rules: &str) -> Self {
        let mut corpus = Self::default();
        corpus.add_examples(rules);
        corpus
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

    /// Returns its id, unless it is too long to be anything but prose.
    pub fn add(&mut self, action: &str) -> Option<usize> {
        if action.len() > MAX_ACTION_BYTES {
            return None;
        }
        let feature = Feature::of(action);
        if let Some(&id) = self.ids.get(&feature) {
            return Some(id);
        }
        let (id, parts) = (self.actions.len(), parts(action));
        let form = form(action, &parts);
        let shape = shape(form, &parts);
        self.learn(id, form, shape, &parts);
        self.ids.insert(feature, id);
        self.actions.push(Entry {
            text: action.to_owned(),
            feature,
            shape: shape.directed,
            is_example: self.examples.iter().any(|example| example == action),
            ..Entry::default()
        });
        Some(id)
    }

    fn learn(&mut self, id: usize, form: Feature, shape: Shape, parts: &[Part]) {
        let known = self.forms.entry(form).or_insert_with(|| Form {
            ranges: parts.iter().map(|part| part.value..=part.value).collect(),
            reach: 0,
        });
        known.reach = known.reach.max(shape.reach);
        for (index, (range, part)) in known.ranges.iter_mut().zip(parts).enumerate() {
            *range = part.value.min(*range.start())..=part.value.max(*range.end());
            self.traits.insert(value_at(form, index, part.value));
        }
        self.traits.extend([shape.undirected, kinds(parts)]);
        let verb = parts.iter().find(|part| part.kind == Kind::Word).map_or(0, |it| it.value);
        if self.traits.insert(value_at(form, usize::MAX, verb)) {
            self.representatives.push(id);
        }
        self.add_words(form, parts);
    }

    fn add_words(&mut self, form: Feature, parts: &[Part]) {
        for word in parts.iter().filter(|part| part.kind == Kind::Word) {
            self.words.extend([Feature(word.value as u64), form.and(word.value as u64)]);
        }
    }

    /// Takes in the game's list. `last` has the ids of the same player's last list, and gets
    /// this one's. Returns the actions that have become legal, and those that no longer are.
    pub fn add_list(&mut self, list: &[String], last: &mut Vec<usize>) -> [Vec<usize>; 2] {
        self.lists += 1;
        let now = self.lists;
        last.iter().for_each(|&id| self.actions[id].listed_before = now);
        let ids: Vec<_> = list.iter().filter_map(|action| self.add(action)).collect();
        ids.iter().for_each(|&id| self.actions[id].listed_in = now);
        let gained = ids.iter().copied().filter(|&it| self.actions[it].listed_before != now);
        let gained = gained.collect();
        let mut lost = std::mem::replace(last, ids);
        lost.retain(|&id| self.actions[id].listed_in != now);
        [gained, lost]
    }

    /// Whether `list`, which was the last to be taken in, has this very spelling.
    pub fn is_listed(&self, list: &[String], action: &str) -> bool {
        match self.ids.get(&Feature::of(action)) {
            Some(&id) => self.actions[id].listed_in == self.lists,
            None => action.len() > MAX_ACTION_BYTES && list.iter().any(|listed| listed == action),
        }
    }

    pub fn has(&self, action: &str) -> bool {
        self.ids.contains_key(&Feature::of(action))
    }

    pub fn form(&self, form: Feature) -> Option<&Form> {
        self.forms.get(&form)
    }

    pub fn has_trait(&self, feature: Feature) -> bool {
        self.traits.contains(&feature)
    }

    /// Whether a word is known only in other forms, as `fold` in `[fold 5]` is if the game has
    /// shown only `[fold]` and `[bet 5]`.
    pub fn is_misplaced(&self, word: &Part, form: Feature) -> bool {
        self.words.contains(&Feature(word.value as u64))
            && !self.words.contains(&form.and(word.value as u64))
    }
}

pub(crate) fn value_at(form: Feature, index: usize, value: i64) -> Feature {
    form.and(index as u64).and(value as u64)
}
