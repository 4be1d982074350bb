//! One game's search.

use std::cmp::Ordering;

use roundpen_arena::{Blame, Failure, Mode, PaperFigures, Report, corrections, paper_figures};
use roundpen_model::Usage;
use roundpen_store::Run;
use roundpen_synth::{
    BaselineResult, Conclusion, Evaluation, LastAttempt, Node, Origin, PortCheck,
};
use serde::Serialize;

use super::headline;
use super::pictures::{self, IterationRow};
use super::scores::Scores;
use super::tree::{StoredTree, TreeIteration, TreeNode, attempt_cell, node_link};
use crate::about::About;
use crate::address::address;
use crate::error::Result;
use crate::evaluation;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{OWN_SEEDS, UNSEEN_SEEDS};
use crate::words::{challenge, count, counted, origin_in_words, reward, score};

const UNFINISHED: &str = "Not finished: the search is still running, or was stopped.";
const STUB: &str = "it is the stub, which has no code yet";

#[derive(Serialize)]
#[serde(tag = "view", rename = "search")]
pub(super) struct SearchView {
    game: String,
    #[serde(skip)]
    address: String,
    mode: Mode,
    conclusion: Option<Conclusion>,
    best: Option<u32>,
    /// The best node on seeds that the search never saw, once it has ended.
    test: Option<Report>,
    baselines: Vec<BaselineResult>,
    shortfall: Option<String>,
    last_attempt: Option<LastAttempt>,
    #[serde(skip)]
    failures_of_attempt: Vec<Failure>,
    /// The best node's, or the last attempt's if the best is the stub.
    code: Option<String>,
    #[serde(skip)]
    file: String,
    usage: Usage,
    paper: Option<PaperFigures>,
    corrections: Vec<&'static str>,
    nodes: Vec<NodeRow>,
    iterations: Vec<IterationRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<About>,
}

#[derive(Serialize)]
struct NodeRow {
    #[serde(flatten)]
    node: TreeNode,
    #[serde(flatten)]
    scores: Scores,
    complaint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<PortCheck>,
}

impl SearchView {
    pub(super) fn read(
        run: &Run,
        tree: &StoredTree,
        mode: Mode,
        about: Option<&About>,
    ) -> Result<Self> {
        let scope = &tree.scope;
        let nodes = tree.nodes.iter().map(|node| {
            let evaluation: Evaluation = run.require(scope, node.number)?;
            let is_stub = node.origin == Origin::Stub && evaluation.report.blames(Blame::Harness);
            let complaint = if is_stub { Some(STUB.into()) } else { evaluation.complaint() };
            let scores = Scores::of(&evaluation.report);
            Ok(NodeRow { node: node.clone(), scores, complaint, port: evaluation.port })
        });
        let mut so_far = Usage::default();
        let iterations = tree.iterations.values().map(|iteration| {
            so_far += run.spent(&format!("{scope}/{}/", iteration.number))?;
            Ok(IterationRow { iteration: iteration.clone(), tokens_so_far: so_far.tokens() })
        });
        let (test, last_attempt) = (tree.test(run)?, tree.last_attempt(run)?);
        let attempted = last_attempt.as_ref().and_then(|it| it.node);
        let attempt = attempted.map(|it| run.require::<Evaluation>(scope, it)).transpose()?;
        let shown = attempted.or(tree.best).map(|it| run.require::<Node>(scope, it)).transpose()?;
        Ok(Self {
            game: tree.game.clone(),
            address: tree.address.clone(),
            mode,
            conclusion: tree.conclusion.clone(),
            best: tree.best,
            shortfall: tree.shortfall(run, test.as_ref())?,
            test,
            last_attempt,
            failures_of_attempt: attempt.iter().flat_map(Evaluation::failures).cloned().collect(),
            code: shown.filter(|it| it.origin != Origin::Stub).map(|it| it.code),
            file: tree.file.clone(),
            baselines: tree.baselines(run)?,
            usage: run.spent(&format!("{scope}/"))?,
            paper: paper_figures(&tree.game),
            corrections: corrections(&tree.game),
            nodes: nodes.collect::<Result<_>>()?,
            iterations: iterations.collect::<Result<_>>()?,
            run: about.cloned(),
        })
    }

    fn figures(&self, best: &NodeRow) -> Vec<Figure> {
        let mut figures = self.test.as_ref().map_or_else(
            || vec![Figure::new("Best score", score(best.node.score), "out of 1").on(OWN_SEEDS)],
            |test| evaluation::figures_on(test, UNSEEN_SEEDS).collect(),
        );
        let over = self.iterations.iter().filter(|it| it.iteration.is_over()).count();
        let nodes = format!("{} in the tree", counted(self.nodes.len(), "node"));
        figures.push(Figure::new("Iterations", count(over), nodes));
        figures.extend(Figure::of_usage([self.usage]));
        figures
    }

    fn in_the_paper(&self) -> Option<String> {
        let figure = match self.mode {
            Mode::Policy => format!("a mean reward of {}", reward(self.paper?.policy_reward?)),
            _ => format!("{} for a verifier", counted(self.paper?.iterations, "iteration")),
        };
        let caveat = match self.corrections.is_empty() {
            true => "",
            false => " and without Roundpen's corrections to this game",
        };
        Some(format!("{figure}, with Gemini-2.5-Flash{caveat}"))
    }

    /// The best nodes come first, because `roundpen show` cuts a long table short.
    fn node_table(&self) -> Block {
        let mut nodes: Vec<_> = self.nodes.iter().collect();
        let worth = |NodeRow { node, .. }: &NodeRow| match node.challenge {
            Some(challenge) if node.score > 0.0 => (2, challenge.rating),
            _ => (1, node.score),
        };
        let rank = |it: &NodeRow| (self.best == Some(it.node.number), worth(it));
        nodes.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(Ordering::Equal));
        Block::table(nodes.into_iter().map(|row| {
            let node = [
                ("Node", self.link("node", row.node.number)),
                ("Parent", row.node.parent.map_or("-".into(), |it| self.link("node", it))),
                ("Iteration", Cell::count(row.node.iteration)),
                ("Score", Cell::number(row.node.score, score)),
            ];
            let flaw = ("Flaw", row.complaint.as_ref().into());
            let verdict = ("Verdict", row.node.challenge.as_ref().and_then(challenge).into());
            node.into_iter().chain(row.scores.cells(self.mode)).chain([verdict, flaw])
        }))
    }

    fn iterations_without_node(&self) -> Block {
        let rows = self.iterations.iter().map(|it| &it.iteration).filter(|it| it.node.is_none());
        Block::table(rows.map(|TreeIteration { number, parent, wasted, .. }| {
            [
                ("Iteration", self.link("iteration", *number)),
                ("Parent", self.link("node", *parent)),
                ("Why", wasted.as_deref().unwrap_or("it is not over").into()),
            ]
        }))
    }

    fn link(&self, noun: &str, number: u32) -> Cell {
        Cell::index(number, address(&self.address, noun, number))
    }
}

impl ToPage for SearchView {
    fn page(&self) -> Page {
        let mut page = Page::new(&self.game, format!("search for a {}", self.mode));
        let Some(best) = self.best.map(|it| &self.nodes[it as usize]) else {
            page.conclude(Tone::Open, "This search has not begun.");
            return page;
        };
        match self.conclusion.as_ref().zip(self.test.as_ref()) {
            Some((end, test)) => headline::conclude(&mut page, end, test, &self.baselines),
            None => page.conclude(Tone::Open, UNFINISHED),
        }
        page.add(Block::figures(self.figures(best)));
        let (origin, score) = (origin_in_words(&best.node.origin), score(best.node.score));
        let source = format!("from {origin}, with a score of {score} on {OWN_SEEDS}");
        let attempt = self.last_attempt.as_ref();
        let flaw = self.shortfall.as_ref().or(best.complaint.as_ref());
        page.add(Block::facts([
            ("Best", Cell::list([node_link(&self.address, best.node.number), source.into()])),
            ("Its flaw", flaw.filter(|_| attempt.is_none()).into()),
            ("Last attempt", attempt.map(|it| attempt_cell(&self.address, it)).into()),
            ("Model", self.run.as_ref().map(About::model_names).into()),
            ("The paper", self.in_the_paper().into()),
        ]));
        page.add(self.test.as_ref().map(evaluation::caveats));
        let whose = if attempt.is_some() { "the last attempt" } else { "the best harness" };
        let title = format!("Source of {whose}");
        page.add(self.code.as_ref().map(|code| Block::source(title, &self.file, code)));
        page.add(evaluation::failures("Failures of the last attempt", &self.failures_of_attempt));
        page.add(evaluation::strength(&self.baselines));
        page.add(super::port::port(best.port.as_ref()));
        let nodes: Vec<_> = self.nodes.iter().map(|row| &row.node).collect();
        let chart = pictures::chart(&self.address, &nodes, &self.iterations);
        page.add(Block::half(format!("Score, on {OWN_SEEDS}"), [chart]));
        page.add(Block::half("Search tree", [pictures::tree(&self.address, &nodes)]));
        page.add(Block::section(format!("Nodes, on {OWN_SEEDS}"), [self.node_table()]));
        page.add(Block::section("Iterations that added no node", [self.iterations_without_node()]));
        if let Some(test) = &self.test {
            let is_stub = best.node.origin == Origin::Stub;
            let failures = test.failures.iter().filter(|it| !is_stub || it.blame == Blame::Game);
            page.add(evaluation::failures("Failures on unseen seeds", failures));
            page.add(Block::folded("Episodes on unseen seeds", [evaluation::episodes(test)]));
        }
        page.add(self.run.as_ref().map(About::block));
        page
    }
}
