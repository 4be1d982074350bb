//! The searches for several games, beside the paper's figures.

use roundpen_arena::{Estimate, Mode, PaperFigures, Report, Verdicts, corrections, paper_figures};
use roundpen_model::Usage;
use roundpen_play::folder_of;
use roundpen_store::Run;
use roundpen_synth::{Conclusion, Synthesis};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::headline;
use super::scores::Scores;
use super::tree::{StoredTree, node_link};
use crate::about::About;
use crate::error::Result;
use crate::evaluation::error_cell;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{CORRECTED, UNSEEN_SEEDS, count, counted, held, reward, score, word};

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
    shortfall: Option<String>,
    #[serde(skip)]
    tone: Option<Tone>,
    /// None in the command's own summary, which has no links.
    #[serde(skip)]
    best: Option<u32>,
    iterations: u32,
    /// On the search's own seeds.
    best_score: Option<f64>,
    /// This and the verdicts come from the test on unseen seeds, once the search has ended.
    #[serde(flatten)]
    scores: Scores,
    checker: Option<Verdicts>,
    list: Option<Verdicts>,
    usage: Usage,
    paper: Option<PaperFigures>,
    corrections: Vec<&'static str>,
}

/// Our mean and the paper's over the same games: the reward of policies, or else the iterations.
struct Means {
    games: usize,
    here: Estimate,
    paper: f64,
}

impl Serialize for Means {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        let Self { games, here: Estimate { value, interval }, paper } = self;
        json!({ "games": games, "here": value, "interval": interval, "paper": paper }).serialize(to)
    }
}

impl SweepView {
    pub fn new(mode: Mode, games: Vec<SweepRow>, about: Option<&About>) -> Self {
        let ends = || games.iter().filter_map(|it| it.conclusion.as_ref());
        let (held, finished) = (ends().filter(|it| it.held).count(), ends().count());
        let (here, paper): (Vec<_>, Vec<_>) = games.iter().filter_map(|it| it.pair(mode)).unzip();
        let paper = paper.iter().sum::<f64>() / paper.len() as f64;
        let means =
            Estimate::mean(&here).map(|mean| Means { games: here.len(), here: mean, paper });
        Self { mode, held, finished, means, games, run: about.cloned() }
    }
}

impl ToPage for SweepView {
    fn page(&self) -> Page {
        let &Self { mode, held, finished, .. } = self;
        let all = self.games.len();
        let mut page = Page::new(format!("{all} games"), format!("search for a {mode} for each"));
        let verdict = format!("{held} of {all} harnesses held on unseen seeds.");
        let is_success = self.games.iter().all(|it| it.tone == Some(Tone::Good));
        page.explanation = headline::meaning(mode).into();
        match all - finished {
            0 if held == all && !is_success => page.conclude(Tone::Plain, verdict),
            0 => page.conclude(Tone::of(is_success), verdict),
            open => page
                .conclude(Tone::Open, format!("Not finished, with {open} to go. So far {verdict}")),
        }
        let note = format!("of {} finished", counted(finished, "search"));
        let mut figures = vec![Figure::new("Held", count(held), note).on(UNSEEN_SEEDS)];
        figures.extend(self.means.as_ref().map(|means| {
            let (label, spell, which): (_, fn(f64) -> String, _) = match mode {
                Mode::Policy => ("Mean reward", reward, ""),
                _ => ("Mean iterations", |it| format!("{it:.1}"), " that held"),
            };
            let (paper, games) = (spell(means.paper), counted(means.games, "game"));
            let note = format!("the paper has {paper}, over the same {games}{which}");
            let seeds = (mode == Mode::Policy).then_some(UNSEEN_SEEDS);
            Figure { seeds, ..Figure::of_estimate(label, means.here, spell, &note) }
        }));
        figures.extend(Figure::of_usage(self.games.iter().map(|it| it.usage)));
        page.add(Block::figures(figures));
        page.add(Block::facts([("Model", self.run.as_ref().map(About::model_names).into())]));
        let mut blocks = vec![Block::table(self.games.iter().map(|it| it.cells(mode)))];
        blocks.extend(self.games.iter().any(|it| it.paper.is_some()).then(|| Block::note(PAPER)));
        let any_corrected = self.games.iter().any(|it| !it.corrections.is_empty());
        blocks.extend(any_corrected.then(|| Block::note(CORRECTED)));
        page.add(Block::section(format!("Games, on {UNSEEN_SEEDS}"), blocks));
        let shortfalls = Block::table(self.games.iter().filter_map(|it| {
            let name = Cell::from(&it.address).link(&it.address);
            Some([("Game", name), ("Why", it.shortfall.as_ref()?.into())])
        }));
        // The command has printed each game's reason already.
        page.add(self.run.as_ref().map(|_| Block::section("Fell short", [shortfalls])));
        page.add(self.run.as_ref().map(About::block));
        page
    }
}

impl SweepRow {
    pub fn of(Synthesis { game, conclusion, test, usage, .. }: &Synthesis) -> Self {
        Self::new(game, Some(conclusion), Some(test), *usage)
    }

    pub(super) fn read(run: &Run, tree: &StoredTree) -> Result<Self> {
        let (test, usage) = (tree.test(run)?, run.spent(&format!("{}/", tree.scope))?);
        let best = tree.best.filter(|_| !tree.awaits_scores);
        Ok(Self {
            address: tree.address.clone(),
            shortfall: tree.shortfall(run, test.as_ref())?,
            best,
            iterations: tree.iterations_over(),
            best_score: best.map(|it| tree.nodes[it as usize].score),
            ..Self::new(&tree.game, tree.conclusion.as_ref(), test.as_ref(), usage)
        })
    }

    fn new(game: &str, end: Option<&Conclusion>, test: Option<&Report>, usage: Usage) -> Self {
        Self {
            game: game.into(),
            address: folder_of(game),
            conclusion: end.cloned(),
            shortfall: None,
            tone: end.zip(test).map(|(end, test)| headline::tone(end, test)),
            best: None,
            iterations: end.map_or(0, |it| it.iterations),
            best_score: None,
            scores: test.map(Scores::of).unwrap_or_default(),
            checker: test.map(|it| it.checker),
            list: test.and_then(|it| it.list),
            usage,
            paper: paper_figures(game),
            corrections: corrections(game),
        }
    }

    /// This game's figure and the paper's, if the two compare.
    fn pair(&self, mode: Mode) -> Option<(Estimate, f64)> {
        let (end, paper) = (self.conclusion.as_ref()?, self.paper?);
        let nothing = Estimate { value: 0.0, interval: Some([0.0; 2]) };
        let iterations = Estimate { value: end.iterations.into(), interval: None };
        match mode {
            // A policy that cannot play has earned nothing.
            Mode::Policy => Some((self.scores.reward.unwrap_or(nothing), paper.policy_reward?)),
            // A search that gave up says nothing of how many iterations the game takes.
            _ => end.held.then_some((iterations, paper.iterations.into())),
        }
    }

    fn cells(&self, mode: Mode) -> Vec<(&'static str, Cell)> {
        let mark = if self.corrections.is_empty() { "" } else { " *" };
        let (tone, result) = match self.conclusion.as_ref().zip(self.tone) {
            Some((end, tone)) => (tone, held(end.held)),
            None if self.best_score.is_some() || self.iterations > 0 => (Tone::Open, "unfinished"),
            None => (Tone::Plain, "not begun"),
        };
        let is_policy = mode == Mode::Policy;
        let paper_reward = self.paper.and_then(|it| it.policy_reward).filter(|_| is_policy);
        let paper_iterations = self.paper.filter(|_| !is_policy).map(|it| it.iterations);
        let name = Cell::from(format!("{}{mark}", self.address)).link(&self.address);
        let mut cells = vec![("Game", name), ("Result", Cell::from(result).tone(tone))];
        cells.extend(self.scores.cells(mode));
        cells.extend([
            ("Paper's reward", paper_reward.map(|it| Cell::number(it, reward)).into()),
            ("Checker errors", error_cell(self.checker)),
            ("List errors", error_cell(self.list)),
            ("Iterations", Cell::count(self.iterations)),
            ("Paper's iterations", paper_iterations.map(Cell::count).into()),
            ("Best", self.best.map(|it| node_link(&self.address, it)).into()),
            ("Score on own seeds", self.best_score.map(|it| Cell::number(it, score)).into()),
            ("Tokens", Cell::count(self.usage.tokens())),
            ("Stop", self.conclusion.as_ref().map(|it| word(&it.stop)).into()),
        ]);
        cells
    }
}
