//! One game's search.

use std::cmp::Ordering;

use roundpen_arena::{Mode, PaperFigures, Report, corrections, paper_figures};
use roundpen_model::Usage;
use roundpen_store::Run;
use roundpen_synth::{BaselineResult, Conclusion, Evaluation, PortCheck};
use serde::Serialize;

use super::pictures::{self, IterationRow};
use super::scores::Scores;
use super::tree::{StoredTree, TreeIteration, TreeNode, node_link};
use crate::about::About;
use crate::address::address;
use crate::error::Result;
use crate::evaluation;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{challenge, count, counted, origin_in_words, reward, score, search_verdict};

const UNFINISHED: &str = "Not finished: the search is still running, or was stopped.";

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
            let (scores, complaint) = (Scores::of(&evaluation.report), evaluation.complaint());
            Ok(NodeRow { node: node.clone(), scores, complaint, port: evaluation.port })
        });
        let mut so_far = Usage::default();
        let iterations = tree.iterations.values().map(|iteration| {
            so_far += run.spent(&format!("{scope}/{}/", iteration.number))?;
            Ok(IterationRow { iteration: iteration.clone(), tokens_so_far: so_far.tokens() })
        });
        Ok(Self {
            game: tree.game.clone(),
            address: tree.address.clone(),
            mode,
            conclusion: tree.conclusion.clone(),
            best: tree.best,
            test: tree.test(run)?,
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
            || vec![Figure::new("Best score", score(best.node.score), "on the search's own seeds")],
            evaluation::figures,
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
            Some((end, test)) => page.conclude(Tone::of(end.held), search_verdict(end, test)),
            None => page.conclude(Tone::Open, UNFINISHED),
        }
        page.add(Block::figures(self.figures(best)));
        let (origin, score) = (origin_in_words(&best.node.origin), score(best.node.score));
        let source = format!("from {origin}, with a score of {score} in the search");
        page.add(Block::facts([
            ("Best", Cell::list([node_link(&self.address, best.node.number), source.into()])),
            ("Its flaw", best.complaint.as_ref().into()),
            ("Model", self.run.as_ref().map(About::model_names).into()),
            ("The paper", self.in_the_paper().into()),
        ]));
        page.add(self.test.as_ref().map(evaluation::caveats));
        page.add(evaluation::strength(&self.baselines));
        page.add(super::port::port(best.port.as_ref()));
        let nodes: Vec<_> = self.nodes.iter().map(|row| &row.node).collect();
        page.add(Block::half("Score", [pictures::chart(&self.address, &nodes, &self.iterations)]));
        page.add(Block::half("Search tree", [pictures::tree(&self.address, &nodes)]));
        page.add(Block::section("Nodes, on the search's own seeds", [self.node_table()]));
        page.add(Block::section("Iterations that added no node", [self.iterations_without_node()]));
        if let Some(test) = &self.test {
            page.add(evaluation::failures("Failures on unseen seeds", &test.failures));
            page.add(Block::folded("Episodes on unseen seeds", [evaluation::episodes(test)]));
        }
        page.add(self.run.as_ref().map(About::block));
        page
    }
}
