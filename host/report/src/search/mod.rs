//! Runs of `roundpen synth`.

mod game;
pub(crate) mod headline;
mod node;
mod pictures;
pub(crate) mod port;
mod scores;
pub(crate) mod sweep;
mod tree;

use game::SearchView;
use node::{IterationView, NodeView};
use roundpen_arena::{Language, Mode};
use roundpen_store::Run;
use serde::Deserialize;
use serde_json::Value;
use sweep::{SweepRow, SweepView};
use tree::StoredTree;

use crate::about::About;
use crate::address::{Aliases, address, numbered, start_of, within};
use crate::error::Result;
use crate::view::{Contents, View};

pub(crate) struct Searches {
    mode: Mode,
    trees: Vec<StoredTree>,
}

impl Searches {
    pub fn read(run: &Run, settings: &Value) -> Result<Self> {
        let games: Vec<_> = settings["--game"].as_object().into_iter().flatten().collect();
        let mode = Mode::deserialize(&settings["--mode"]).unwrap_or_default();
        let language = Language::deserialize(&settings["--language"]).unwrap_or_default();
        let trees = games.iter().map(|(scope, game)| {
            let source = game["source"].as_str().unwrap_or(scope);
            StoredTree::read(run, scope, source, language, games.len() == 1)
        });
        Ok(Self { mode, trees: trees.collect::<Result<_>>()? })
    }

    fn in_tree(&self, run: &Run, tree: &StoredTree, address: &str) -> Result<Option<View>> {
        let node = |number| NodeView::read(run, tree, number).map(View::new);
        if address.is_empty() {
            return Ok(Some(View::new(SearchView::read(run, tree, self.mode, None)?)));
        }
        if let Some(number) = numbered(address, &["iteration"]) {
            let view = tree.iterations.get(&number).map(|it| match it.node {
                Some(number) => node(number),
                None => IterationView::read(run, tree, number).map(View::new),
            });
            return view.transpose();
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
                addresses.extend(nodes.map(|node| address(&tree.address, "node", node.number)));
            }
        }
        for tree in &self.trees {
            let without_node = tree.iterations.values().filter(|it| it.node.is_none());
            addresses.extend(without_node.map(|it| address(&tree.address, "iteration", it.number)));
        }
        Ok(addresses)
    }

    fn overview(&self, run: &Run, about: &About) -> Result<Option<View>> {
        Ok(match &self.trees[..] {
            [tree] if tree.nodes.is_empty() => None,
            [tree] => Some(View::new(SearchView::read(run, tree, self.mode, Some(about))?)),
            trees => {
                let rows = trees.iter().map(|it| SweepRow::read(run, it)).collect::<Result<_>>()?;
                Some(View::new(SweepView::new(self.mode, rows, Some(about))))
            }
        })
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let found = self.trees.iter().find_map(|tree| {
            Some((tree, within(address, &[&tree.scope, &tree.game], self.trees.len() == 1)?))
        });
        found.map_or(Ok(None), |(tree, rest)| self.in_tree(run, tree, rest))
    }

    fn aliases(&self) -> Aliases {
        let mut aliases = Aliases::default();
        for StoredTree { address: game, scope, game: name, iterations, best, .. } in &self.trees {
            aliases.add_game(game, &[scope, name]);
            aliases.add_noun(game, "node", &[""]);
            let best = best.map(|node| (start_of(game) + "best", node));
            let made = iterations
                .values()
                .filter_map(|it| Some((address(game, "iteration", it.number), it.node?)));
            for (alias, node) in made.chain(best) {
                aliases.add(alias, address(game, "node", node));
            }
        }
        aliases
    }
}
