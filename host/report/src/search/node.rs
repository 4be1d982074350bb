//! One candidate of a search, and the iteration that made it or failed to.

use std::time::Duration;

use roundpen_arena::{Mode, Report};
use roundpen_store::{Call, Run};
use roundpen_synth::{BaselineResult, Conclusion, Evaluation, LastAttempt, Node, Notes, Origin};
use serde::Serialize;

use super::headline;
use super::tree::{StoredTree, TreeIteration, TreeNode, attempt_cell, node_link};
use crate::address::address;
use crate::calls::{exchange, later_turns, turns};
use crate::error::Result;
use crate::evaluation;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{FRESH_SEEDS, OWN_SEEDS, UNSEEN_SEEDS};
use crate::words::{challenge, difference, origin_in_words, score};

/// A diff that takes longer than this is finished coarsely: it is longer, but still correct.
const DIFF_TIME: Duration = Duration::from_millis(200);
const FLAWLESS: &str = "In the search it made no illegal move or error.";

#[derive(Serialize)]
#[serde(tag = "view", rename = "node")]
pub(super) struct NodeView {
    game: String,
    #[serde(skip)]
    game_address: String,
    #[serde(flatten)]
    node: TreeNode,
    is_best: bool,
    #[serde(skip)]
    is_last: bool,
    parent_score: Option<f64>,
    children: Vec<u32>,
    code: String,
    #[serde(skip)]
    file: String,
    /// A unified diff from the parent's code to this node's.
    diff: Option<String>,
    evaluation: Evaluation,
    /// The best node's last test, on seeds that the search never saw.
    test: Option<Report>,
    held: Option<bool>,
    #[serde(skip)]
    conclusion: Option<Conclusion>,
    #[serde(skip)]
    baselines: Vec<BaselineResult>,
    #[serde(skip)]
    last_attempt: Option<LastAttempt>,
    #[serde(flatten)]
    calls: Calls,
}

#[derive(Serialize)]
#[serde(tag = "view", rename = "iteration")]
pub(super) struct IterationView {
    game: String,
    #[serde(skip)]
    game_address: String,
    #[serde(flatten)]
    iteration: TreeIteration,
    #[serde(flatten)]
    calls: Calls,
}

#[derive(Default, Serialize)]
struct Calls {
    critic: Option<Call>,
    refiner: Option<Call>,
    /// The refiner's later turns. Each request holds the results of the tool calls before it.
    turns: Vec<Call>,
    notes: Option<Notes>,
}

impl NodeView {
    pub(super) fn read(run: &Run, tree: &StoredTree, number: u32) -> Result<Self> {
        let node = tree.nodes[number as usize].clone();
        let Node { code, .. } = run.require(&tree.scope, number)?;
        let parent = node.parent.map(|it| run.require::<Node>(&tree.scope, it)).transpose()?;
        let calls = parent.as_ref().map(|_| Calls::read(run, tree, node.iteration)).transpose()?;
        let children = tree.nodes.iter().filter(|it| it.parent == Some(number));
        let end = tree.conclusion.as_ref().filter(|it| it.best == number);
        let is_best = tree.best == Some(number);
        Ok(Self {
            game: tree.game.clone(),
            game_address: tree.address.clone(),
            node,
            test: if end.is_some() { tree.test(run)? } else { None },
            held: end.map(|it| it.held),
            conclusion: end.cloned(),
            baselines: if end.is_some() { tree.baselines(run)? } else { Vec::new() },
            last_attempt: if is_best { tree.last_attempt(run)? } else { None },
            is_best,
            is_last: number as usize + 1 == tree.nodes.len(),
            parent_score: parent.as_ref().map(|it| it.score),
            children: children.map(|it| it.number).collect(),
            diff: parent.map(|parent| diff(&parent.code, &code)),
            code,
            file: tree.file.clone(),
            evaluation: run.require(&tree.scope, number)?,
            calls: calls.unwrap_or_default(),
        })
    }

    fn conclude(&self, page: &mut Page) {
        let (flaw, mode) = (self.evaluation.complaint(), self.evaluation.report.mode);
        let (tone, in_the_search) = match &flaw {
            _ if self.node.origin == Origin::Stub => (Tone::Bad, "The stub has no code yet."),
            Some(flaw) => (Tone::Bad, flaw.as_str()),
            // Only its reward tells whether a policy is any good.
            None if mode == Mode::Policy => (Tone::Plain, FLAWLESS),
            None => (Tone::Good, FLAWLESS),
        };
        if let Some((end, test)) = self.conclusion.as_ref().zip(self.test.as_ref()) {
            let result = headline::result(end, test, &self.baselines);
            let verdict = format!("The best node. {result} {in_the_search}");
            page.conclude(headline::tone(end, test), verdict);
            page.explanation = headline::meaning(mode).into();
        } else {
            let best = if self.is_best { "The best node so far. " } else { "" };
            page.conclude(tone, format!("{best}{in_the_search}"));
        }
    }
}

impl ToPage for NodeView {
    fn page(&self) -> Page {
        let Self { node, evaluation, game_address: game, .. } = self;
        let subtitle = format!("{}, from {}", self.game, origin_in_words(&node.origin));
        let mut page = Page::new(format!("Node {}", node.number), subtitle);
        page.place_under(game);
        page.previous = node.number.checked_sub(1).map(|it| address(game, "node", it));
        page.next = (!self.is_last).then(|| address(game, "node", node.number + 1));
        self.conclude(&mut page);
        let note = self.parent_score.map(|it| format!("its parent has {}", score(it)));
        let own =
            Figure::new("Score", score(node.score), note.unwrap_or("it has no parent".into()));
        let others = evaluation::figures_on(&evaluation.report, OWN_SEEDS);
        page.add(Block::figures([own.on(OWN_SEEDS)].into_iter().chain(others)));
        let gain = evaluation.from_parent.map(|it| format!("{} on {OWN_SEEDS}", difference(it)));
        page.add(Block::facts([
            ("Parent", Cell::list(node.parent.map(|it| node_link(game, it)))),
            ("Gain on its parent", gain.into()),
            ("Verdict", node.challenge.as_ref().and_then(challenge).into()),
            ("Children", Cell::list(self.children.iter().map(|&it| node_link(game, it)))),
            ("Last attempt", self.last_attempt.as_ref().map(|it| attempt_cell(game, it)).into()),
        ]));
        page.add(Block::source("Source", &self.file, &self.code));
        let fresh = evaluation.unseen.iter();
        let fresh = fresh.map(|it| Block::figures(evaluation::figures_on(it, FRESH_SEEDS)));
        page.add(Block::section("On fresh seeds, which no other node gets", fresh));
        if let Some(test) = &self.test {
            let figures = Block::figures(evaluation::figures_on(test, UNSEEN_SEEDS));
            page.add(Block::section("On unseen seeds", [figures]));
            page.add(evaluation::failures("Failures on unseen seeds", &test.failures));
        }
        page.add(self.calls.critique());
        page.add(Block::section("Diff from its parent", self.diff.as_deref().map(Block::diff)));
        page.add(evaluation::failures("Failing steps", evaluation.failures()));
        let episodes = evaluation::episodes(&evaluation.report);
        page.add(Block::folded(format!("Episodes on {OWN_SEEDS}"), [episodes]));
        page.add(evaluation.tour.as_ref().map(evaluation::sample_episode));
        self.calls.add_to(&mut page);
        page
    }
}

impl IterationView {
    pub(super) fn read(run: &Run, tree: &StoredTree, number: u32) -> Result<Self> {
        Ok(Self {
            game: tree.game.clone(),
            game_address: tree.address.clone(),
            iteration: tree.iterations[&number].clone(),
            calls: Calls::read(run, tree, number)?,
        })
    }
}

impl ToPage for IterationView {
    fn page(&self) -> Page {
        let TreeIteration { number, parent, wasted, .. } = &self.iteration;
        let mut page = Page::new(format!("Iteration {number}"), &self.game);
        page.place_under(&self.game_address);
        match wasted {
            Some(why) => page.conclude(Tone::Bad, format!("It added no node: {why}.")),
            None => page.conclude(Tone::Open, "It is not over, or the search ended before it."),
        }
        page.add(Block::facts([("Refines", node_link(&self.game_address, *parent))]));
        page.add(self.calls.critique());
        let last = self.calls.turns.last().or(self.calls.refiner.as_ref());
        let reply = last.map(|call| Block::quote("", &call.reply.text));
        page.add(Block::section("The refiner's reply", reply));
        self.calls.add_to(&mut page);
        page
    }
}

impl Calls {
    fn read(run: &Run, tree: &StoredTree, iteration: u32) -> Result<Self> {
        let key = |purpose: &str| format!("{}/{iteration}/{purpose}", tree.scope);
        Ok(Self {
            critic: run.call(&key("critic"))?,
            refiner: run.call(&key("refiner"))?,
            turns: later_turns(run, &key("refiner"))?,
            notes: run.get(&tree.scope, iteration)?,
        })
    }

    fn critique(&self) -> Block {
        let answer = self.critic.as_ref().and_then(|call| call.reply.answer().ok());
        Block::section("Critique of the parent", answer.map(|it| Block::quote("", &it.text)))
    }

    fn add_to(&self, page: &mut Page) {
        let notes = self.notes.iter().map(|it| Block::quote("", &it.findings));
        page.add(Block::section("The refiner's notes", notes));
        if !self.turns.is_empty() {
            let calls = Vec::from_iter(self.refiner.iter().chain(&self.turns));
            page.add(Block::section("The refiner's turns", turns(&calls)));
        }
        page.add(self.critic.as_ref().map(|call| exchange("The critic", call, usize::MAX)));
        page.add(self.refiner.as_ref().map(|call| exchange("The refiner", call, usize::MAX)));
    }
}

fn diff(parent: &str, child: &str) -> String {
    let mut differ = similar::TextDiff::configure();
    differ.timeout(DIFF_TIME);
    differ.diff_lines(parent, child).unified_diff().missing_newline_hint(false).to_string()
}
