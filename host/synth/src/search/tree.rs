//! One game's nodes and iterations, in memory and in the run.

use std::collections::{BTreeMap, HashMap};

use rand::Rng;
use roundpen_store::{Run, StoreError};

use super::{Conclusion, Evaluation, Iteration, Node, Origin, Test, sampler};

const CHILDREN_SHOWN: usize = 5;

/// A node that is being refined.
pub(super) struct Parent {
    pub node: Node,
    pub evaluation: Evaluation,
    /// Of its latest children.
    pub earlier_scores: Vec<f64>,
}

pub(super) struct Tree<'a> {
    run: &'a Run,
    scope: &'a str,
    nodes: Vec<Node>,
    refinements: Vec<u32>,
    children: Vec<Vec<u32>>,
    by_code: HashMap<String, u32>,
    best: u32,
    begun: u32,
    /// The parent of each iteration that is not over.
    open: BTreeMap<u32, u32>,
}

impl<'a> Tree<'a> {
    pub fn load(run: &'a Run, scope: &'a str) -> Result<Self, StoreError> {
        let iterations = run.all::<Iteration>(scope)?;
        let unwasted = iterations.iter().filter(|(_, it)| it.wasted.is_none());
        let mut tree = Self {
            run,
            scope,
            nodes: Vec::new(),
            refinements: Vec::new(),
            children: Vec::new(),
            by_code: HashMap::new(),
            best: 0,
            begun: iterations.len() as u32,
            open: unwasted.map(|(number, it)| (*number, it.parent)).collect(),
        };
        run.all(scope)?.into_iter().for_each(|(_, node)| tree.insert(node));
        iterations.iter().for_each(|(_, it)| tree.refinements[it.parent as usize] += 1);
        Ok(tree)
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The first of those with the highest score. The tree must have its root.
    pub fn best(&self) -> (u32, &Node) {
        (self.best, &self.nodes[self.best as usize])
    }

    pub fn find(&self, code: &str) -> Option<u32> {
        self.by_code.get(code.trim()).copied()
    }

    pub fn evaluation(&self, node: u32) -> Result<Evaluation, StoreError> {
        self.run.require(self.scope, node)
    }

    /// All that is needed to refine a node away from the tree.
    pub fn parent(&self, number: u32) -> Result<Parent, StoreError> {
        let children = &self.children[number as usize];
        let latest = &children[children.len().saturating_sub(CHILDREN_SHOWN)..];
        Ok(Parent {
            node: self.nodes[number as usize].clone(),
            evaluation: self.evaluation(number)?,
            earlier_scores: latest.iter().map(|child| self.nodes[*child as usize].score).collect(),
        })
    }

    pub fn begun(&self) -> u32 {
        self.begun
    }

    pub fn finished(&self) -> u32 {
        self.begun - self.open.len() as u32
    }

    /// The number and parent of each iteration that is not over.
    pub fn open(&self) -> Vec<(u32, u32)> {
        self.open.clone().into_iter().collect()
    }

    /// Samples a parent for the next iteration, and returns its number.
    pub fn begin(&mut self, dice: &mut impl Rng) -> Result<u32, StoreError> {
        let scores = self.nodes.iter().map(|node| node.score);
        let parent = sampler::pick(scores.zip(self.refinements.iter().copied()), dice) as u32;
        self.run.put(self.scope, self.begun + 1, &Iteration { parent, wasted: None })?;
        self.begun += 1;
        // At once, so that iterations in flight spread over the tree.
        self.refinements[parent as usize] += 1;
        self.open.insert(self.begun, parent);
        Ok(parent)
    }

    pub fn waste(&mut self, iteration: u32, why: &str) -> Result<(), StoreError> {
        let parent = self.open.remove(&iteration).expect("it has begun");
        self.run.put(self.scope, iteration, &Iteration { parent, wasted: Some(why.into()) })
    }

    pub fn add(&mut self, node: Node, evaluation: &Evaluation) -> Result<(), StoreError> {
        let number = self.nodes.len() as u32;
        // The node goes last. Without it, a resumed run writes the evaluation again.
        self.run.put(self.scope, number, evaluation)?;
        self.run.put(self.scope, number, &node)?;
        self.insert(node);
        Ok(())
    }

    /// Gives every node a new score, and forgets what followed from the old ones.
    pub fn replace(&mut self, scored: &[(Node, Evaluation)]) -> Result<(), StoreError> {
        self.run.atomically(|batch| {
            for (number, (node, evaluation)) in (0..).zip(scored) {
                batch.put(self.scope, number, evaluation)?;
                batch.put(self.scope, number, node)?;
            }
            batch.clear::<Test>(self.scope)?;
            batch.clear::<Conclusion>(self.scope)
        })?;
        *self = Self::load(self.run, self.scope)?;
        Ok(())
    }

    fn insert(&mut self, node: Node) {
        let number = self.nodes.len() as u32;
        if number > 0 && node.beats(self.best().1) {
            self.best = number;
        }
        if let Origin::Iteration(iteration) = node.origin
            && let Some(parent) = self.open.remove(&iteration)
        {
            self.children[parent as usize].push(number);
        }
        self.by_code.insert(node.code.trim().to_owned(), number);
        self.nodes.push(node);
        self.refinements.push(0);
        self.children.push(Vec::new());
    }
}
