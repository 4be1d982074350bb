//! The searches for several games, beside the paper's figures.

use roundpen_arena::{Mode, PaperFigures, Report, Verdicts, corrections, paper_figures};
use roundpen_model::Usage;
use roundpen_play::folder_of;
use roundpen_store::Run;
use roundpen_synth::{Conclusion, Synthesis};
use serde::Serialize;

use super::means::Means;
use super::rewards::Rewards;
use super::tree::StoredTree;
use super::verdict;
use crate::about::About;
use crate::error::Result;
use crate::evaluation::error_cell;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{CORRECTED, count, counted, legal_rate, reward, score, word};

const PAPER: &str = "The paper (Lou et al. 2026) used Gemini-2.5-Flash.";

#[derive(Serialize)]
#[serde(tag = "view", rename = "sweep")]
pub(crate) struct SweepView {
    mode: Mode,
    held: usize,
    finished: usize,
    means: Option<Means>,
    games: Vec<SweepRow>,
    /// None in the command's own summary.
    run: Option<About>,
}

#[derive(Serialize)]
pub(crate) struct SweepRow {
    game: String,
    #[serde(skip)]
    address: String,
    conclusion: Option<Conclusion>,
    iterations: u32,
    /// On the search's own seeds.
    best_score: Option<f64>,
    /// This and the next four come from the test on unseen seeds, once the search has ended.
    steps: Option<u64>,
    legal_rate: Option<f64>,
    checker: Option<Verdicts>,
    list: Option<Verdicts>,
    #[serde(flatten)]
    rewards: Rewards,
    usage: Usage,
    paper: Option<PaperFigures>,
    corrections: Vec<&'static str>,
}

impl SweepView {
    pub fn new(mode: Mode, games: Vec<SweepRow>, about: Option<&About>) -> Self {
        let ends = || {
            games
                .iter()
                .filter_map(|it| Some((&*it.game, it.conclusion.as_ref()?, it.rewards.mean)))
        };
        let (held, finished) = (ends().filter(|(_, end, _)| end.held).count(), ends().count());
        let means = Means::of(mode, ends());
        Self { mode, held, finished, means, games, run: about.cloned() }
    }
}

impl ToPage for SweepView {
    fn page(&self) -> Page {
        let &Self { mode, held, finished, .. } = self;
        let all = self.games.len();
        let mut page = Page::new(format!("{all} games"), format!("search for a {mode} for each"));
        let verdict = format!("{held} of {all} harnesses held on unseen seeds.");
        match all - finished {
            0 => page.conclude(Tone::of(held == all), verdict),
            open => page
                .conclude(Tone::Open, format!("Not finished, with {open} to go. So far {verdict}")),
        }
        let note = format!("of {} finished", counted(finished, "search"));
        let mut figures = vec![Figure::new("Held", count(held), note)];
        figures.extend(self.means.as_ref().map(|means| {
            let (label, spell, which): (_, fn(f64) -> String, _) = match mode {
                Mode::Policy => ("Mean reward", reward, ""),
                _ => ("Mean iterations", |it| format!("{it:.1}"), " that held"),
            };
            let (paper, games) = (spell(means.paper), counted(means.games, "game"));
            let note = format!("the paper has {paper}, over the same {games}{which}");
            Figure::of_estimate(label, means.here, spell, &note)
        }));
        figures.extend(Figure::of_usage(self.games.iter().map(|it| it.usage)));
        page.add(Block::figures(figures));
        page.add(Block::facts([("Model", self.run.as_ref().map(About::model_names).into())]));
        let mut blocks = vec![Block::table(self.games.iter().map(|it| it.cells(mode)))];
        blocks.extend(self.games.iter().any(|it| it.paper.is_some()).then(|| Block::note(PAPER)));
        let any_corrected = self.games.iter().any(|it| !it.corrections.is_empty());
        blocks.extend(any_corrected.then(|| Block::note(CORRECTED)));
        page.add(Block::section("Games", blocks));
        page.add(self.run.as_ref().map(About::block));
        page
    }
}

impl SweepRow {
    pub fn of(Synthesis { game, conclusion, test, usage, .. }: &Synthesis) -> Self {
        Self::new(game, folder_of(game), Some(conclusion.clone()), Some(test), *usage)
    }

    pub(super) fn read(run: &Run, tree: &StoredTree) -> Result<Self> {
        let (test, usage) = (tree.test(run)?, run.spent(&format!("{}/", tree.scope))?);
        let (address, conclusion) = (tree.address.clone(), tree.conclusion.clone());
        let best = tree.best.filter(|_| !tree.awaits_scores);
        Ok(Self {
            iterations: tree.iterations_over(),
            best_score: best.map(|it| tree.nodes[it as usize].score),
            ..Self::new(&tree.game, address, conclusion, test.as_ref(), usage)
        })
    }

    fn new(
        game: &str,
        address: String,
        conclusion: Option<Conclusion>,
        test: Option<&Report>,
        usage: Usage,
    ) -> Self {
        Self {
            game: game.into(),
            address,
            iterations: conclusion.as_ref().map_or(0, |it| it.iterations),
            conclusion,
            best_score: None,
            steps: test.map(|it| it.steps),
            legal_rate: test.and_then(|it| it.legal_rate),
            checker: test.map(|it| it.checker),
            list: test.and_then(|it| it.list),
            rewards: Rewards::of(test),
            usage,
            paper: paper_figures(game),
            corrections: corrections(game),
        }
    }

    fn cells(&self, mode: Mode) -> [(&'static str, Cell); 14] {
        let mark = if self.corrections.is_empty() { "" } else { " *" };
        let (tone, result) = match &self.conclusion {
            Some(it) => (Tone::of(it.held), verdict::held(it.held)),
            None if self.best_score.is_some() || self.iterations > 0 => (Tone::Open, "unfinished"),
            None => (Tone::Plain, "not begun"),
        };
        let is_policy = mode == Mode::Policy;
        let paper_reward = self.paper.and_then(|it| it.policy_reward).filter(|_| is_policy);
        let paper_iterations = self.paper.filter(|_| !is_policy).map(|it| it.iterations);
        let [mean_reward, episodes] = self.rewards.cells(mode);
        [
            ("Game", Cell::from(format!("{}{mark}", self.address)).link(&self.address)),
            ("Result", Cell::from(result).tone(tone)),
            ("Legal", Cell::number(self.legal_rate, legal_rate)),
            ("Of actions", self.steps.map_or("-".into(), Cell::count)),
            ("Checker errors", error_cell(self.checker)),
            ("List errors", error_cell(self.list)),
            mean_reward,
            episodes,
            ("Paper's reward", paper_reward.map(|it| Cell::number(it, reward)).into()),
            ("Iterations", Cell::count(self.iterations)),
            ("Paper's iterations", paper_iterations.map(Cell::count).into()),
            ("Search score", self.best_score.map(|it| Cell::number(it, score)).into()),
            ("Tokens", Cell::count(self.usage.tokens())),
            ("Stop", self.conclusion.as_ref().map(|it| word(&it.stop)).into()),
        ]
    }
}
