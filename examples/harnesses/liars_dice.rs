//! Bids or calls at random in `liars-dice` or in `textarena:LiarsDice-v0-train`.

use rand::Rng;
use roundpen_guest::{bracketed, spell_action};

/// TextArena refuses a longer number, as Python's `int` does.
const MOST_DIGITS: usize = 4300;

/// A quantity and a face.
type Bid = [u64; 2];

struct Round {
    /// `[0, 0]` before the first bid.
    bid: Bid,
    dice: u64,
    /// TextArena, unlike the built-in game, allows a bid of more dice than there are.
    capped: bool,
}

impl Round {
    /// A round opens with a line that ends `Player 0: 5; Player 1: 4`. My dice follow, and
    /// then lines such as `Player 0 bids 2 of face 3.`
    fn read(board: &str) -> Self {
        let my_dice = board.rfind('Y').expect("`Your` starts the line of my dice");
        let (before, after) = board.as_bytes().split_at(my_dice);
        let bid = after.iter().rposition(|byte| *byte == b'.').map(|stop| {
            let quantity = last_number(&after[..stop - " of face 3".len()]);
            [quantity, u64::from(after[stop - 1] - b'0')]
        });
        let counts = before[..my_dice - 1].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let dice = counts.split(|byte| *byte == b';').map(last_number).sum();
        Self { bid: bid.unwrap_or_default(), dice, capped: counts.starts_with(b"Dice left") }
    }

    fn can_call(&self) -> bool {
        self.bid[0] > 0
    }

    fn allows(&self, bid @ [quantity, face]: Bid) -> bool {
        let raises = quantity >= self.bid[0] && face >= self.bid[1] && bid != self.bid;
        raises && (1..=6).contains(&face) && (quantity <= self.dice || !self.capped)
    }

    /// How many bids lower neither number and fit the dice, the standing bid included.
    fn bid_count(&self) -> u64 {
        (self.dice + 1).saturating_sub(self.bid[0]) * self.faces()
    }

    fn faces(&self) -> u64 {
        7 - self.bid[1].max(1)
    }

    /// The action for one of those bids. A call takes the standing bid's place.
    fn action(&self, index: u64) -> Option<String> {
        let bid = [self.bid[0] + index / self.faces(), self.bid[1].max(1) + index % self.faces()];
        if bid == self.bid { self.can_call().then(|| "[Call]".into()) } else { Some(spell(bid)) }
    }
}

/// Stops growing at 19 digits. `saturating_mul` would need a slow 128-bit product.
fn value(digits: &[u8]) -> u64 {
    let append =
        |number: u64, digit: &u8| number.min(10_u64.pow(18)) * 10 + u64::from(digit - b'0');
    digits.iter().fold(0, append)
}

fn last_number(text: &[u8]) -> u64 {
    value(text.rsplit(|byte| !byte.is_ascii_digit()).next().unwrap_or_default())
}

/// The digits that `text` starts with, and what follows them.
fn split_digits(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (length > 0).then(|| text.split_at(length))
}

/// The digits of a bid's two numbers.
fn parse_bid(text: &[u8]) -> Option<[&[u8]; 2]> {
    let [b'b' | b'B', b'i' | b'I', b'd' | b'D', rest @ ..] = text else { return None };
    let rest = rest.trim_ascii_start();
    let (quantity, rest) =
        split_digits(rest.strip_prefix(b":").unwrap_or(rest).trim_ascii_start())?;
    let gap = rest.iter().take_while(|byte| **byte == b',' || byte.is_ascii_whitespace()).count();
    let (face, rest) = split_digits(&rest[gap..])?;
    rest.is_empty().then_some([quantity, face])
}

fn spell(bid: Bid) -> String {
    spell_action("[Bid: ", bid.map(|number| number as usize), ", ")
}

/// On TextArena this leaves out the endless bids of more dice than there are.
pub fn legal_actions(board: &str) -> Vec<String> {
    let round = Round::read(board);
    (0..round.bid_count().max(1)).filter_map(|index| round.action(index)).collect()
}

pub fn propose_action(board: &str) -> String {
    let round = Round::read(board);
    loop {
        let index = rand::rng().random_range(0..round.bid_count().max(1) as u32);
        if let Some(action) = round.action(index.into()) {
            return action;
        }
    }
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    let round = Round::read(board);
    let mut first_bid = None;
    for part in bracketed(action) {
        if part.eq_ignore_ascii_case(b"call") {
            return round.can_call();
        }
        first_bid = first_bid.or_else(|| parse_bid(part));
    }
    first_bid.is_some_and(|numbers| {
        numbers.iter().all(|digits| digits.len() <= MOST_DIGITS) && round.allows(numbers.map(value))
    })
}
