//! One game's nodes and iterations, in memory and in the run.

use std::collections::HashSet;

use rand::Rng;
use roundpen_store::{Run, StoreError};

use crate::{Conclusion, Evaluation, FinalTest, Iteration, Node, Origin, Strength, sampler};

/// A node that is being refined.
pub(crate) struct Parent {
    pub node: Node,
    pub evaluation: Evaluation,
}

pub(crate) struct Tree<'a> {
    run: &'a Run,
    scope: &'a str,
    pub nodes: Vec<Node>,
    /// Iteration 1 is the first.
    iterations: Vec<Iteration>,
}

impl<'a> Tree<'a> {
    pub fn load(run: &'a Run, scope: &'a str) -> Result<Self, StoreError> {
        let nodes = run.all(scope)?.into_iter().map(|(_, node)| node).collect();
        let iterations = run.all(scope)?.into_iter().map(|(_, iteration)| iteration).collect();
        Ok(Self { run, scope, nodes, iterations })
    }

    /// The last node that beat the best before it. The tree must have its root.
    pub fn best(&self) -> (u32, &Node) {
        let best = (0..).zip(&self.nodes).reduce(|a, b| if b.1.beats(a.1) { b } else { a });
        best.expect("the tree has its root")
    }

    pub fn find(&self, code: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.code.trim() == code.trim())
    }

    pub fn evaluation(&self, node: u32) -> Result<Evaluation, StoreError> {
        self.run.require(self.scope, node)
    }

    /// All that is needed to refine a node away from the tree.
    pub fn parent(&self, number: u32) -> Result<Parent, StoreError> {
        let (node, evaluation) = (self.nodes[number as usize].clone(), self.evaluation(number)?);
        Ok(Parent { node, evaluation })
    }

    /// The number of the node that was refined into one of this origin.
    pub fn parent_of(&self, origin: &Origin) -> Option<u32> {
        let Origin::Iteration(number) = *origin else { return None };
        Some(self.iterations[number as usize - 1].parent)
    }

    pub fn begun(&self) -> u32 {
        self.iterations.len() as u32
    }

    /// The number and parent of each iteration that has neither made a node nor been wasted.
    pub fn open(&self) -> Vec<(u32, u32)> {
        let fruitful: HashSet<_> = self.nodes.iter().filter_map(made_by).collect();
        let unwasted = (1..).zip(&self.iterations).filter(|(_, it)| it.wasted.is_none());
        unwasted
            .map(|(number, it)| (number, it.parent))
            .filter(|it| !fruitful.contains(&it.0))
            .collect()
    }

    /// Samples a parent for the next iteration, and returns its number.
    pub fn begin(&mut self, rng: &mut impl Rng) -> Result<u32, StoreError> {
        // Iterations in flight count too, so that parallel ones spread over the tree.
        let mut refinements = vec![0; self.nodes.len()];
        self.iterations.iter().for_each(|it| refinements[it.parent as usize] += 1);
        let parent = sampler::choose(&self.nodes, self.best().0 as usize, &refinements, rng) as u32;
        let iteration = Iteration { parent, wasted: None };
        self.run.put(self.scope, self.begun() + 1, &iteration)?;
        self.iterations.push(iteration);
        Ok(parent)
    }

    pub fn waste(&mut self, number: u32, why: &str) -> Result<(), StoreError> {
        let iteration = &mut self.iterations[number as usize - 1];
        iteration.wasted = Some(why.into());
        self.run.put(self.scope, number, iteration)
    }

    pub fn add(&mut self, node: Node, evaluation: &Evaluation) -> Result<(), StoreError> {
        let number = self.nodes.len() as u32;
        // The node is written last. After a kill in between, a resume evaluates it again.
        self.run.put(self.scope, number, evaluation)?;
        self.run.put(self.scope, number, &node)?;
        self.nodes.push(node);
        Ok(())
    }

    /// Gives every node a new score, and forgets what followed from the old ones.
    pub fn replace(&mut self, scored: Vec<(Node, Evaluation)>) -> Result<(), StoreError> {
        self.run.atomically(|transaction| {
            for (number, (node, evaluation)) in (0..).zip(&scored) {
                transaction.put(self.scope, number, evaluation)?;
                transaction.put(self.scope, number, node)?;
            }
            transaction.clear::<FinalTest>(self.scope)?;
            transaction.clear::<Strength>(self.scope)?;
            transaction.clear::<Conclusion>(self.scope)
        })?;
        self.nodes = scored.into_iter().map(|(node, _)| node).collect();
        Ok(())
    }
}

fn made_by(node: &Node) -> Option<u32> {
    if let Origin::Iteration(number) = node.origin { Some(number) } else { None }
}
