//! Liar's Dice, for 2 to 15 players who each see only their own dice.

mod action;
mod table;
#[cfg(test)]
mod tests;
mod view;

use action::Action;
use roundpen_guest::{Description, Ending, Game, Options, Rejection, spell_action};
use table::{BadBid, Bid, FACES, Table};
use view::{RULES, View};

/// The dice and the bidding, and the text that tells of them.
#[derive(Clone)]
pub struct LiarsDice {
    dice_each: usize,
    table: Table,
    view: View,
}

impl LiarsDice {
    fn raise(&mut self, bid: Bid) -> Result<(), Rejection> {
        self.table.check(bid).map_err(|fault| Rejection::new(self.explain(fault)))?;
        self.view.add_bid(self.table.to_move, bid);
        self.table.raise(bid);
        Ok(())
    }

    fn explain(&self, fault: BadBid) -> String {
        let Bid { quantity, face } = self.table.bid;
        match fault {
            BadBid::NoSuchFace => format!("the second number is a face, from 1 to {FACES}"),
            BadBid::TooManyDice => format!("only {} dice are in play", self.table.dice_in_play()),
            BadBid::NoRaise => format!(
                "the last bid is {quantity} of face {face}; raise either number and lower neither"
            ),
        }
    }

    fn call(&mut self) -> Result<Option<Ending>, Rejection> {
        if !self.table.can_call() {
            return Err(Rejection::new("nobody has bid 1 or more in this round, so you must bid"));
        }
        let showdown = self.table.call();
        self.view.start_round(&self.table, Some(&showdown));
        Ok(self
            .table
            .rewards()
            .map(|rewards| Ending::new(rewards, "only one player has dice left")))
    }
}

impl Game for LiarsDice {
    fn new(options: &mut Options) -> Result<Self, String> {
        let players = options.get_within("players", 2, 2..=15)?;
        let dice_each = options.get_within("num_dice", 5, 1..=50)?;
        let mut game =
            Self { dice_each, table: Table::new(players, dice_each, 0), view: View::default() };
        game.view.start_round(&game.table, None);
        Ok(game)
    }

    fn describe(&self) -> Description {
        Description::contest("liars-dice", RULES, self.table.hands.len() as u32)
    }

    fn reset(&mut self, seed: u64) {
        self.table = Table::new(self.table.hands.len(), self.dice_each, seed);
        self.view.start_round(&self.table, None);
    }

    fn player(&self) -> u32 {
        self.table.to_move as u32
    }

    fn observe(&self, player: u32) -> String {
        self.view.seen_by(player as usize, &self.table.hands[player as usize])
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        match action::named_action(action) {
            Some(Action::Call) => self.call(),
            Some(Action::Bid(bid)) => self.raise(bid).map(|()| None),
            None => Err(Rejection::new(
                "an action is [Call] or [Bid: quantity, face], such as [Bid: 3, 4]",
            )),
        }
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let bids = (0..=self.table.dice_in_play())
            .flat_map(|quantity| (1..=FACES).map(move |face| Bid { quantity, face }))
            .filter(|bid| self.table.check(*bid).is_ok())
            .map(|Bid { quantity, face }| spell_action("[Bid: ", [quantity, face], ", "));
        Some(bids.chain(self.table.can_call().then(|| "[Call]".into())).collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(LiarsDice);
