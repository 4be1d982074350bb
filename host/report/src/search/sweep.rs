//! The searches for several games, beside the paper's figures.

use roundpen_arena::{Estimate, Mode, PaperFigures, Verdicts, corrections, paper_figures};
use roundpen_model::Usage;
use roundpen_store::Run;
use roundpen_synth::Conclusion;
use serde::Serialize;

use super::Means;
use super::evaluation::{error_cell, reward_cell};
use super::tree::Tree;
use crate::Page;
use crate::error::Result;
use crate::page::{Block, Cell, Figure, Tone};
use crate::report::{About, spending};
use crate::words::{count, counted, legal_rate, reward, score, word};

const PAPER: &str = "The paper (Lou et al. 2026) used Gemini-2.5-Flash.";
const CORRECTED: &str = "* Roundpen corrects a fault of this game, so the figures may not compare.";

#[derive(Serialize)]
pub struct SweepView {
    mode: Mode,
    held: usize,
    finished: usize,
    means: Option<Means>,
    games: Vec<Row>,
    run: About,
}

#[derive(Serialize)]
struct Row {
    game: String,
    #[serde(skip)]
    address: String,
    conclusion: Option<Conclusion>,
    iterations: u32,
    /// On the search's own seeds.
    best_score: Option<f64>,
    /// These are from unseen seeds, once the search has ended.
    steps: Option<u64>,
    legal_rate: Option<f64>,
    checker: Option<Verdicts>,
    list: Option<Verdicts>,
    mean_reward: Option<f64>,
    reward_interval: Option<[f64; 2]>,
    scored_episodes: Option<u64>,
    finished_episodes: Option<u64>,
    usage: Usage,
    paper: Option<PaperFigures>,
    corrections: Vec<&'static str>,
}

impl SweepView {
    pub(super) fn read(run: &Run, trees: &[Tree], mode: Mode, about: &About) -> Result<Self> {
        let games = trees.iter().map(|tree| Row::read(run, tree)).collect::<Result<Vec<_>>>()?;
        let ends = || games.iter().filter_map(|row| row.conclusion.as_ref());
        let results = games.iter().filter_map(|it| {
            let mean = it.mean_reward.map(|value| Estimate { value, interval: it.reward_interval });
            Some((&*it.game, it.conclusion.as_ref()?, mean))
        });
        Ok(Self {
            mode,
            held: ends().filter(|it| it.held).count(),
            finished: ends().count(),
            means: Means::of(mode, results),
            games,
            run: about.clone(),
        })
    }

    pub(crate) fn page(&self) -> Page {
        let &Self { mode, held, finished, .. } = self;
        let all = self.games.len();
        let mut page = Page::new(format!("{all} games"), format!("search for a {mode} for each"));
        let verdict = format!("{held} of {all} harnesses held on unseen seeds.");
        match all - finished {
            0 => page.conclude(Tone::of(held == all), verdict),
            open => page
                .conclude(Tone::Open, format!("Not finished, with {open} to go. So far {verdict}")),
        }
        let note = format!("of {} finished", counted(finished as u64, "search"));
        let mut figures = vec![Figure::new("Held", count(held as u64), note)];
        figures.extend(self.means.as_ref().map(|means| {
            let (label, spell, which): (_, fn(f64) -> String, _) = match mode {
                Mode::Policy => ("Mean reward", reward, ""),
                _ => ("Mean iterations", |it| format!("{it:.1}"), " that held"),
            };
            let (paper, games) = (spell(means.paper), counted(means.games as u64, "game"));
            let note = format!("the paper has {paper}, over the same {games}{which}");
            Figure::of_estimate(label, means.estimate(), spell, &note)
        }));
        figures.extend(spending(self.run.usage));
        page.add(Block::figures(figures));
        page.add(Block::facts([("Model", self.run.model_names())]));
        let columns = [
            "Game",
            "Result",
            "Legal",
            "Of actions",
            "Checker errors",
            "List errors",
            "Reward",
            "Of episodes",
            "Paper's reward",
            "Iterations",
            "Paper's iterations",
            "Search score",
            "Tokens",
            "Stop",
        ];
        let mut blocks = vec![Block::table(&columns, self.games.iter().map(|it| it.cells(mode)))];
        blocks.extend(self.games.iter().any(|it| it.paper.is_some()).then(|| Block::note(PAPER)));
        let any_corrected = self.games.iter().any(|it| !it.corrections.is_empty());
        blocks.extend(any_corrected.then(|| Block::note(CORRECTED)));
        page.add(Block::section("Games", blocks));
        page.add(self.run.block());
        page
    }
}

impl Row {
    fn read(run: &Run, tree: &Tree) -> Result<Self> {
        let test = tree.test(run)?;
        Ok(Self {
            game: tree.game.clone(),
            address: tree.address.clone(),
            conclusion: tree.conclusion.clone(),
            iterations: tree.iterations_over(),
            best_score: tree
                .best
                .filter(|_| !tree.awaits_scores)
                .map(|it| tree.nodes[it as usize].score),
            steps: test.as_ref().map(|it| it.steps),
            legal_rate: test.as_ref().and_then(|it| it.legal_rate),
            checker: test.as_ref().map(|it| it.checker),
            list: test.as_ref().and_then(|it| it.list),
            finished_episodes: test.as_ref().map(|it| it.finished_episodes),
            scored_episodes: test.as_ref().map(|it| it.scored()),
            reward_interval: test.as_ref().and_then(|it| it.reward_interval),
            mean_reward: test.and_then(|it| it.mean_reward),
            usage: run.spent(&format!("{}/", tree.scope))?,
            paper: paper_figures(&tree.game),
            corrections: corrections(&tree.game),
        })
    }

    fn cells(&self, mode: Mode) -> Vec<Cell> {
        let mark = if self.corrections.is_empty() { "" } else { " *" };
        let (tone, result) = match &self.conclusion {
            Some(it) => (Tone::of(it.held), if it.held { "held" } else { "fell short" }),
            None if self.best_score.is_some() || self.iterations > 0 => (Tone::Open, "unfinished"),
            None => (Tone::Plain, "not begun"),
        };
        let is_policy = mode == Mode::Policy;
        let paper_reward = self.paper.and_then(|it| it.policy_reward).filter(|_| is_policy);
        let paper_iterations = self.paper.filter(|_| !is_policy).map(|it| it.iterations);
        vec![
            Cell::from(format!("{}{mark}", self.address)).link(&self.address),
            Cell::from(result).tone(tone),
            Cell::number(self.legal_rate, legal_rate),
            self.steps.map_or("-".into(), Cell::count),
            error_cell(self.checker),
            error_cell(self.list),
            if is_policy {
                reward_cell(self.mean_reward, self.reward_interval)
            } else {
                Cell::default()
            },
            self.scored_episodes.filter(|_| is_policy).map(Cell::count).unwrap_or_default(),
            paper_reward.map(|it| Cell::number(it, reward)).unwrap_or_default(),
            Cell::count(self.iterations),
            paper_iterations.map(Cell::count).unwrap_or_default(),
            Cell::number(self.best_score, score),
            Cell::count(self.usage.tokens()),
            self.conclusion.as_ref().map(|it| word(&it.stop)).unwrap_or_default().into(),
        ]
    }
}
