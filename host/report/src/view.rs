use serde::Serialize;

use crate::Page;
use crate::evolution::{CandidateView, EvolutionView};
use crate::matches::{GameView, MatchView, TournamentView};
use crate::page::Tone;
use crate::report::About;
use crate::search::{IterationView, NodeView, SearchView, SweepView};
use crate::trials::{TrialView, TrialsView};

/// What a run has at one address. This is the JSON of `roundpen show`.
#[derive(Serialize)]
#[serde(tag = "view", rename_all = "kebab-case")]
pub enum View {
    /// A run that has recorded only its settings.
    Empty {
        /// Those.
        run: About,
    },
    /// A synthesis for several games.
    Sweep(Box<SweepView>),
    /// A synthesis for one game.
    Search(Box<SearchView>),
    /// One of its candidates.
    Node(Box<NodeView>),
    /// One of its iterations that added no node.
    Iteration(Box<IterationView>),
    /// A run of Self-Harness.
    Evolution(Box<EvolutionView>),
    /// One of its edits.
    Candidate(Box<CandidateView>),
    /// Matches on several games.
    Tournament(Box<TournamentView>),
    /// Matches on one game.
    Game(Box<GameView>),
    /// One of those.
    Match(Box<MatchView>),
    /// An agent's trials.
    Trials(Box<TrialsView>),
    /// One of those, or one of Self-Harness's.
    Trial(Box<TrialView>),
}

impl View {
    /// Lays it out for people.
    pub fn page(&self) -> Page {
        match self {
            Self::Empty { run } => {
                let mut page = Page::new(format!("A run of roundpen {}", run.command), "");
                page.conclude(Tone::Open, "It has recorded no results yet.");
                page.add(run.block());
                page
            }
            Self::Sweep(view) => view.page(),
            Self::Search(view) => view.page(),
            Self::Node(view) => view.page(),
            Self::Iteration(view) => view.page(),
            Self::Evolution(view) => view.page(),
            Self::Candidate(view) => view.page(),
            Self::Tournament(view) => view.page(),
            Self::Game(view) => view.page(),
            Self::Match(view) => view.page(),
            Self::Trials(view) => view.page(),
            Self::Trial(view) => view.page(),
        }
    }
}
