//! One game's search.

use roundpen_arena::{Mode, PaperFigures, Report, corrections, paper_figures};
use roundpen_model::Usage;
use roundpen_store::Run;
use roundpen_synth::{Conclusion, Evaluation};
use serde::Serialize;

use super::tree::{Tree, TreeIteration, TreeNode, node_link, origin_in_words, verdict};
use super::{evaluation, pictures};
use crate::Page;
use crate::error::Result;
use crate::page::{Block, Cell, Figure, Tone};
use crate::report::{About, address, spending};
use crate::words::{count, counted, legal_rate, reward, score};

#[derive(Serialize)]
pub struct SearchView {
    game: String,
    #[serde(skip)]
    pub(super) address: String,
    mode: Mode,
    conclusion: Option<Conclusion>,
    best: Option<u32>,
    /// The best node on seeds that the search never saw, once it has ended.
    test: Option<Report>,
    usage: Usage,
    paper: Option<PaperFigures>,
    corrections: Vec<&'static str>,
    pub(super) nodes: Vec<NodeRow>,
    pub(super) iterations: Vec<IterationRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<About>,
}

#[derive(Serialize)]
pub(super) struct NodeRow {
    #[serde(flatten)]
    pub node: TreeNode,
    steps: u64,
    legal_rate: Option<f64>,
    mean_reward: Option<f64>,
    reward_interval: Option<[f64; 2]>,
    scored_episodes: u64,
    finished_episodes: u64,
    complaint: Option<String>,
}

#[derive(Serialize)]
pub(super) struct IterationRow {
    #[serde(flatten)]
    pub iteration: TreeIteration,
    /// Its own and those of all before it.
    pub tokens_so_far: u64,
}

impl SearchView {
    pub(super) fn read(run: &Run, tree: &Tree, mode: Mode, about: Option<&About>) -> Result<Self> {
        let scope = &tree.scope;
        let nodes = tree.nodes.iter().map(|node| {
            let evaluation: Evaluation = run.require(scope, node.number)?;
            let report = &evaluation.report;
            Ok(NodeRow {
                node: node.clone(),
                steps: report.steps,
                legal_rate: report.legal_rate,
                mean_reward: report.mean_reward,
                reward_interval: report.reward_interval,
                scored_episodes: report.scored(),
                finished_episodes: report.finished_episodes,
                complaint: evaluation.complaint(),
            })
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
            usage: run.spent(&format!("{scope}/"))?,
            paper: paper_figures(&tree.game),
            corrections: corrections(&tree.game),
            nodes: nodes.collect::<Result<_>>()?,
            iterations: iterations.collect::<Result<_>>()?,
            run: about.cloned(),
        })
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::new(&self.game, format!("search for a {}", self.mode));
        let Some(best) = self.best.map(|it| &self.nodes[it as usize]) else {
            page.conclude(Tone::Open, "This search has not begun.");
            return page;
        };
        let (tone, verdict) = self.conclusion.as_ref().map_or_else(
            || (Tone::Open, "Not finished: the search is still running, or was stopped.".into()),
            |conclusion| verdict(conclusion, self.test.as_ref()),
        );
        page.conclude(tone, verdict);
        page.add(Block::figures(self.figures(best)));
        let source = format!(
            "from {}, with a score of {} in the search",
            origin_in_words(&best.node.origin),
            score(best.node.score)
        );
        let doubt = self.test.as_ref().and_then(|it| it.inconclusive.as_deref());
        let forfeit = self.test.as_ref().and_then(|it| it.first_forfeit.as_deref());
        page.add(Block::facts([
            ("Best", Cell::list([node_link(&self.address, best.node.number), source.into()])),
            ("Its flaw", best.complaint.as_deref().unwrap_or_default().into()),
            ("Inconclusive", doubt.unwrap_or_default().into()),
            ("First forfeit", forfeit.unwrap_or_default().into()),
            ("Model", self.run.as_ref().map(About::model_names).unwrap_or_default()),
            ("The paper", self.in_the_paper().unwrap_or_default().into()),
        ]));
        page.add(Block::half("Score", [Block::Chart(pictures::chart(self))]));
        page.add(Block::half("Search tree", [pictures::tree(self)]));
        page.add(Block::section("Nodes, on the search's own seeds", [self.node_table()]));
        page.add(Block::section("Iterations that added no node", [self.barren_table()]));
        if let Some(test) = &self.test {
            page.add(evaluation::failures("Failures on unseen seeds", &test.failures));
            page.add(evaluation::episodes("Episodes on unseen seeds", test));
        }
        page.add(self.run.as_ref().map(About::block));
        page
    }

    fn figures(&self, best: &NodeRow) -> Vec<Figure> {
        let mut figures = self.test.as_ref().map_or_else(
            || vec![Figure::new("Best score", score(best.node.score), "on the search's own seeds")],
            evaluation::figures,
        );
        let over = self.iterations.iter().filter(|it| it.iteration.is_over()).count();
        let nodes = format!("{} in the tree", counted(self.nodes.len() as u64, "node"));
        figures.push(Figure::new("Iterations", count(over as u64), nodes));
        figures.extend(spending(self.usage));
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

    /// The best come first, since a long table is cut short.
    fn node_table(&self) -> Block {
        let mut nodes: Vec<_> = self.nodes.iter().collect();
        nodes.sort_by(|a, b| b.node.score.total_cmp(&a.node.score));
        let link = |number| Cell::index(number, address(&self.address, "node", number));
        let rows = nodes.into_iter().map(|row| {
            let is_policy = self.mode == Mode::Policy;
            vec![
                link(row.node.number),
                row.node.parent.map_or("-".into(), link),
                Cell::count(row.node.iteration),
                Cell::number(row.node.score, score),
                Cell::number(row.legal_rate, legal_rate),
                Cell::count(row.steps),
                if is_policy {
                    evaluation::reward_cell(row.mean_reward, row.reward_interval)
                } else {
                    Cell::default()
                },
                if is_policy { Cell::count(row.scored_episodes) } else { Cell::default() },
                row.complaint.as_deref().unwrap_or_default().into(),
            ]
        });
        let columns = [
            "Node",
            "Parent",
            "Iteration",
            "Score",
            "Legal",
            "Of actions",
            "Reward",
            "Of episodes",
            "Flaw",
        ];
        Block::table(&columns, rows)
    }

    fn barren_table(&self) -> Block {
        let barren = self.iterations.iter().map(|it| &it.iteration).filter(|it| it.node.is_none());
        let rows = barren.map(|TreeIteration { number, parent, wasted, .. }| {
            vec![
                Cell::index(*number, address(&self.address, "iteration", *number)),
                Cell::index(*parent, address(&self.address, "node", *parent)),
                wasted.as_deref().unwrap_or("it is not over").into(),
            ]
        });
        Block::table(&["Iteration", "Parent", "Why"], rows)
    }
}
