//! Monte Carlo tree search: UCT with random playouts, which also proves wins and losses.
//!
//! A copy of a game holds its dice, so each action leads to one state, and the tree has no chance
//! nodes. Every player is taken to want the most for itself.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use roundpen_sandbox::Error;

use crate::game_facts::ActionSource;
use crate::rewindable::RewindableTable;
use crate::{Choice, Env, Game, Outcome, Turn, catch_fault, play_episode};

/// The weight of exploration, for rewards that are scaled to run from 0 to 1.
const EXPLORATION: f64 = 1.0;
/// A playout that is longer ends as an episode does at `--steps`.
const PLAYOUT_STEPS: u64 = 1000;
const ROOT: usize = 0;

/// One for each player.
type Rewards = Vec<f64>;

#[derive(Default)]
struct Node {
    /// What leads here from the parent, and who plays it.
    action: String,
    mover: usize,
    visits: u32,
    /// The visits that gave the mover a reward, and their sum.
    rewarded: u32,
    total: f64,
    /// None until a simulation has gone beyond this node.
    untried: Option<Vec<String>>,
    children: Vec<usize>,
    /// How the episode ends from here with best play, once that is known.
    proven: Option<Rewards>,
}

pub(super) struct Search<'a> {
    game: &'a Game,
    actions: &'a ActionSource,
    env: &'a mut RewindableTable,
    rng: &'a mut Xoshiro256PlusPlus,
    nodes: Vec<Node>,
    /// The nodes of the current simulation, from the root down.
    path: Vec<usize>,
    /// The lowest and highest reward so far. They set the scale, which the declared range cannot:
    /// it may be infinite, or far wider than what is at stake.
    seen: [f64; 2],
}

impl<'a> Search<'a> {
    pub fn new(
        game: &'a Game,
        actions: &'a ActionSource,
        env: &'a mut RewindableTable,
        rng: &'a mut Xoshiro256PlusPlus,
    ) -> Self {
        let (nodes, seen) = (vec![Node::default()], [f64::INFINITY, f64::NEG_INFINITY]);
        Self { game, actions, env, rng, nodes, path: Vec::new(), seen }
    }

    /// None if no legal action was found. It leaves the table at the state of `turn`.
    pub fn best_action(mut self, turn: &Turn, simulations: u32) -> Result<Option<String>, Error> {
        let mut choices = self.choices(turn)?;
        if choices.len() == 1 && self.env.legal_actions()?.is_some() {
            return Ok(choices.pop());
        }
        self.nodes[ROOT].untried = Some(choices);
        self.env.mark()?;
        while self.nodes[ROOT].visits < simulations && self.nodes[ROOT].proven.is_none() {
            // A state in which the game fails is one to keep away from, and no end of the search.
            match catch_fault(self.simulate(turn))? {
                Ok(Simulation::Rejected) => {}
                Ok(Simulation::Ended(rewards)) => self.back_up(rewards),
                Err(_) => self.back_up(None),
            }
            self.env.rewind()?;
        }
        Ok(self.best_child().map(|best| std::mem::take(&mut self.nodes[best].action)))
    }

    /// What may be legal now, in random order.
    fn choices(&mut self, turn: &Turn) -> Result<Vec<String>, Error> {
        Ok(match self.env.legal_actions()?.filter(|list| !list.is_empty()) {
            Some(mut list) => {
                list.shuffle(self.rng);
                list
            }
            None => self.actions.candidates(turn, self.rng),
        })
    }

    /// Goes down to a node with an untried action, adds that, and plays on at random.
    fn simulate(&mut self, root_turn: &Turn) -> Result<Simulation, Error> {
        self.path.clear();
        let (mut at, mut reached) = (ROOT, None);
        loop {
            self.path.push(at);
            let turn = reached.as_ref().unwrap_or(root_turn);
            if self.nodes[at].untried.is_none() {
                self.nodes[at].untried = Some(self.choices(turn)?);
            }
            if let Some(action) = self.nodes[at].untried.as_mut().and_then(Vec::pop) {
                return self.expand(at, turn.player, action);
            }
            let Some(child) = self.select(at) else { return Ok(Simulation::Ended(None)) };
            if let Some(rewards) = self.nodes[child].proven.clone() {
                self.path.push(child);
                return Ok(Simulation::Ended(Some(rewards)));
            }
            match self.env.step(&self.nodes[child].action)? {
                Outcome::Next(next) => (at, reached) = (child, Some(next)),
                _ => return Ok(Simulation::Ended(None)),
            }
        }
    }

    fn expand(&mut self, parent: usize, mover: u32, action: String) -> Result<Simulation, Error> {
        let (proven, next) = match self.env.step(&action)? {
            Outcome::Illegal(_) => return Ok(Simulation::Rejected),
            Outcome::Over(ending) => (Some(ending.rewards), None),
            Outcome::Next(turn) => (None, Some(turn)),
        };
        let child = self.nodes.len();
        let mover = mover as usize;
        self.nodes.push(Node { action, mover, proven: proven.clone(), ..Node::default() });
        self.nodes[parent].children.push(child);
        self.path.push(child);
        Ok(Simulation::Ended(match next {
            Some(turn) => self.play_out(turn)?,
            None => proven,
        }))
    }

    fn play_out(&mut self, turn: Turn) -> Result<Option<Rewards>, Error> {
        let Self { game, actions, env, rng, .. } = self;
        let act = |env: &mut RewindableTable, _, turn: &Turn| {
            actions.pick(env, turn, rng).map(Choice::or_truncate)
        };
        let result = play_episode(*env, Ok(turn), 0..PLAYOUT_STEPS, act, |_, _| Ok(()))?;
        env.come_back()?;
        Ok(env
            .table
            .truncated_rewards(&result.termination)?
            .or_else(|| result.rewards(game.description())))
    }

    /// The child with the highest upper confidence bound.
    fn select(&self, parent: usize) -> Option<usize> {
        let parent = &self.nodes[parent];
        let log_visits = f64::from(parent.visits.max(1)).ln();
        let bound = |node: &Node| match node.proven {
            Some(_) => self.value(node),
            None => self.value(node) + EXPLORATION * (log_visits / f64::from(node.visits)).sqrt(),
        };
        let bounds = parent.children.iter().map(|&child| (bound(&self.nodes[child]), child));
        bounds.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, child)| child)
    }

    /// What a node is worth to its mover, from 0 to 1. A visit with no reward counts as 0.
    fn value(&self, node: &Node) -> f64 {
        let [least, most] = self.seen;
        let scaled = |reward| if most > least { (reward - least) / (most - least) } else { 0.5 };
        match (&node.proven, f64::from(node.rewarded)) {
            (Some(rewards), _) => scaled(rewards[node.mover]),
            (None, 0.0) => 0.0,
            (None, rewarded) => scaled(node.total / rewarded) * rewarded / f64::from(node.visits),
        }
    }

    fn back_up(&mut self, rewards: Option<Rewards>) {
        for &reward in rewards.iter().flatten() {
            self.seen = [self.seen[0].min(reward), self.seen[1].max(reward)];
        }
        let mut may_be_proven = true;
        for &at in self.path.iter().rev() {
            if may_be_proven && self.nodes[at].proven.is_none() {
                self.nodes[at].proven = self.proof(at).cloned();
                may_be_proven = self.nodes[at].proven.is_some();
            }
            let node = &mut self.nodes[at];
            node.visits += 1;
            if let Some(rewards) = &rewards {
                node.rewarded += 1;
                node.total += rewards[node.mover];
            }
        }
    }

    /// The best proven ending among a node's children, if no other child can be better.
    fn proof(&self, parent: usize) -> Option<&Rewards> {
        let Node { untried, children, .. } = &self.nodes[parent];
        let (best, reward) = self.best_proven(parent)?;
        let all_proven = untried.as_ref().is_some_and(Vec::is_empty)
            && children.iter().all(|&it| self.nodes[it].proven.is_some());
        let is_settled = all_proven || reward >= self.game.description().max_reward;
        self.nodes[best].proven.as_ref().filter(|_| is_settled)
    }

    /// The child with the best proven reward for its mover, and that reward.
    fn best_proven(&self, parent: usize) -> Option<(usize, f64)> {
        let proven = self.nodes[parent].children.iter().filter_map(|&child| {
            let node = &self.nodes[child];
            Some((child, node.proven.as_ref()?[node.mover]))
        });
        // Of equal endings, the one that took the most visits to prove is the hardest to see.
        let visits = |child: usize| self.nodes[child].visits;
        proven.max_by(|a, b| a.1.total_cmp(&b.1).then(visits(a.0).cmp(&visits(b.0))))
    }

    /// The most visited open child, unless a proven one is at least as good.
    fn best_child(&self) -> Option<usize> {
        let rank = |&child: &usize| (self.nodes[child].visits, self.value(&self.nodes[child]));
        let children = self.nodes[ROOT].children.iter().copied();
        let open = children.filter(|&it| self.nodes[it].proven.is_none());
        let open = open.max_by(|a, b| {
            let (a, b) = (rank(a), rank(b));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        });
        match (open, self.best_proven(ROOT)) {
            // An open child whose playouts all lost still has a chance, which a proven loss has not.
            (Some(open), Some((proven, reward))) => {
                let is_better = reward > self.seen[0] && rank(&proven).1 >= rank(&open).1;
                Some(if is_better || self.nodes[ROOT].proven.is_some() { proven } else { open })
            }
            (open, proven) => open.or(proven.map(|(child, _)| child)),
        }
    }
}

enum Simulation {
    /// None if the game failed, or has no reward for such an end.
    Ended(Option<Rewards>),
    /// The action to be added is illegal, so nothing was simulated.
    Rejected,
}
