//! The rules, with no text.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub const FACES: usize = 6;

/// A claim that at least `quantity` of all the dice show `face`. A round opens with both at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bid {
    pub quantity: usize,
    pub face: usize,
}

pub enum BadBid {
    NoSuchFace,
    TooManyDice,
    NoRaise,
}

/// How a call turned out.
pub struct Showdown {
    pub caller: usize,
    pub bid: Bid,
    pub showing: usize,
    pub loser: usize,
}

#[derive(Clone)]
pub struct Table {
    /// Each player's dice.
    pub hands: Vec<Vec<u8>>,
    pub to_move: usize,
    pub bid: Bid,
    bidder: usize,
    /// Who has no dice, in the order in which they went out.
    out: Vec<usize>,
    rng: Xoshiro256PlusPlus,
}

impl Table {
    pub fn new(players: usize, dice_each: usize, seed: u64) -> Self {
        let mut table = Self {
            hands: vec![vec![0; dice_each]; players],
            to_move: 0,
            bid: Bid::default(),
            bidder: 0,
            out: Vec::new(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        table.roll();
        table
    }

    pub fn dice_in_play(&self) -> usize {
        self.hands.iter().map(Vec::len).sum()
    }

    pub fn check(&self, bid: Bid) -> Result<(), BadBid> {
        if !(1..=FACES).contains(&bid.face) {
            Err(BadBid::NoSuchFace)
        } else if bid.quantity > self.dice_in_play() {
            Err(BadBid::TooManyDice)
        } else if bid.quantity < self.bid.quantity || bid.face < self.bid.face || bid == self.bid {
            Err(BadBid::NoRaise)
        } else {
            Ok(())
        }
    }

    pub fn raise(&mut self, checked: Bid) {
        (self.bid, self.bidder) = (checked, self.to_move);
        self.pass_turn();
    }

    pub fn can_call(&self) -> bool {
        self.bid.quantity > 0
    }

    /// Settles the standing bid and starts the next round.
    pub fn call(&mut self) -> Showdown {
        let (caller, bid) = (self.to_move, std::mem::take(&mut self.bid));
        let showing =
            self.hands.iter().flatten().filter(|die| usize::from(**die) == bid.face).count();
        let loser = if showing < bid.quantity { self.bidder } else { caller };
        self.hands[loser].pop();
        if self.hands[loser].is_empty() {
            self.out.push(loser);
        }
        self.roll();
        self.pass_turn();
        Showdown { caller, bid, showing, loser }
    }

    /// Once only one player has dice: even steps from -1 for the first one out to 1 for that one.
    pub fn rewards(&self) -> Option<Vec<f64>> {
        let top_rank = self.hands.len() - 1;
        (self.out.len() == top_rank).then(|| {
            let mut rewards = vec![1.0; self.hands.len()];
            for (rank, player) in self.out.iter().enumerate() {
                rewards[*player] = 2.0 * rank as f64 / top_rank as f64 - 1.0;
            }
            rewards
        })
    }

    fn roll(&mut self) {
        for die in self.hands.iter_mut().flatten() {
            *die = self.rng.random_range(1..=FACES as u8);
        }
    }

    fn pass_turn(&mut self) {
        let mut seats = (self.to_move + 1..self.hands.len()).chain(0..=self.to_move);
        self.to_move = seats.find(|seat| !self.hands[*seat].is_empty()).expect("someone has dice");
    }
}
