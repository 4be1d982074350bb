//! Runs of `roundpen synth`.

mod evaluation;
mod game;
mod means;
mod node;
mod pictures;
mod sweep;
mod tree;

pub use game::SearchView;
pub use means::Means;
pub use node::{IterationView, NodeView};
use roundpen_arena::Mode;
use roundpen_store::Run;
use serde::Deserialize;
use serde_json::Value;
pub use sweep::SweepView;
use tree::Tree;

use crate::View;
use crate::error::Result;
use crate::report::{About, Contents, numbered, within};

pub(crate) struct Searches {
    mode: Mode,
    trees: Vec<Tree>,
}

impl Searches {
    pub fn read(run: &Run, settings: &Value) -> Result<Self> {
        let games: Vec<_> = settings["--game"].as_object().into_iter().flatten().collect();
        let mode = Mode::deserialize(&settings["--mode"]).unwrap_or_default();
        let trees = games.iter().map(|(scope, game)| {
            Tree::read(run, scope, game["source"].as_str().unwrap_or(scope), games.len() == 1)
        });
        Ok(Self { mode, trees: trees.collect::<Result<_>>()? })
    }

    fn in_tree(&self, run: &Run, tree: &Tree, address: &str) -> Result<Option<View>> {
        let node = |number| NodeView::read(run, tree, number).map(|it| View::Node(it.into()));
        if address.is_empty() {
            let view = SearchView::read(run, tree, self.mode, None)?;
            return Ok(Some(View::Search(view.into())));
        }
        if let Some(number) = numbered(address, &["iteration"]) {
            return match tree.iterations.get(&number).map(|it| it.node) {
                Some(Some(number)) => node(number).map(Some),
                Some(None) => {
                    Ok(Some(View::Iteration(IterationView::read(run, tree, number)?.into())))
                }
                None => Ok(None),
            };
        }
        let number = if address == "best" { tree.best } else { numbered(address, &["node", ""]) };
        number.filter(|&it| (it as usize) < tree.nodes.len()).map(node).transpose()
    }
}

impl Contents for Searches {
    fn addresses(&self, _: &Run) -> Result<Vec<String>> {
        let games = self.trees.iter().map(|tree| tree.address.clone());
        let mut addresses: Vec<_> = games.filter(|it| !it.is_empty()).collect();
        for leads in [true, false] {
            for tree in &self.trees {
                let nodes = tree.nodes.iter().rev().filter(|node| node.leads_to_best == leads);
                addresses.extend(nodes.map(|node| tree.node_address(node.number)));
            }
        }
        for tree in &self.trees {
            let barren = tree.iterations.values().filter(|it| it.node.is_none());
            addresses.extend(barren.map(|it| tree.iteration_address(it.number)));
        }
        Ok(addresses)
    }

    fn overview(&self, run: &Run, about: &About) -> Result<View> {
        Ok(match &self.trees[..] {
            [tree] if tree.nodes.is_empty() => View::Empty { run: about.clone() },
            [tree] => View::Search(SearchView::read(run, tree, self.mode, Some(about))?.into()),
            trees => View::Sweep(SweepView::read(run, trees, self.mode, about)?.into()),
        })
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let found = self.trees.iter().find_map(|tree| {
            Some((tree, within(address, &[&tree.scope, &tree.game], self.trees.len() == 1)?))
        });
        found.map_or(Ok(None), |(tree, rest)| self.in_tree(run, tree, rest))
    }
}
