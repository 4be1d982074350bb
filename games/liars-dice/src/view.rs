//! What the players see. The public text is written as things happen, not once for each look.

use roundpen_guest::push_number;

use crate::table::{Bid, Showdown, Table};

pub const RULES: &str = "You see only your own dice. [Bid: 3, 4] claims that at least 3 of \
everyone's dice show a 4; no face is wild. A bid must raise the quantity, the face or both, lower \
neither, and claim no more dice than are left. Or doubt a last bid of 1 or more with [Call]: if it \
holds you lose a die, or else its bidder does, and all roll again. The longer you keep any dice, \
the better you place.";

#[derive(Clone, Default)]
pub struct View {
    /// The rules, how the last round ended, and how many dice each player has.
    round: String,
    /// This round's bids, a line each.
    bids: String,
}

impl View {
    pub fn start_round(&mut self, table: &Table, last: Option<&Showdown>) {
        self.bids.clear();
        let text = &mut self.round;
        text.clear();
        text.push_str(RULES);
        text.push('\n');
        if let Some(showdown) = last {
            push_number(text, "\nLast round, Player ", showdown.caller);
            push_number(text, " called ", showdown.bid.quantity);
            push_number(text, " of face ", showdown.bid.face);
            push_number(text, ". The table had ", showdown.showing);
            push_number(text, ", so Player ", showdown.loser);
            text.push_str(" lost a die.");
        }
        text.push_str("\nDice left: ");
        for (player, hand) in table.hands.iter().enumerate() {
            if player > 0 {
                text.push_str("; ");
            }
            push_number(text, "Player ", player);
            push_number(text, ": ", hand.len());
        }
        text.push_str("\nYour dice:");
    }

    pub fn add_bid(&mut self, player: usize, bid: Bid) {
        push_number(&mut self.bids, "\nPlayer ", player);
        push_number(&mut self.bids, " bids ", bid.quantity);
        push_number(&mut self.bids, " of face ", bid.face);
        self.bids.push('.');
    }

    pub fn seen_by(&self, player: usize, hand: &[u8]) -> String {
        let mut text =
            String::with_capacity(self.round.len() + self.bids.len() + 2 * hand.len() + 48);
        push_number(&mut text, "Liar's Dice. You are Player ", player);
        text.push_str(".\n");
        text.push_str(&self.round);
        for die in hand {
            push_number(&mut text, " ", usize::from(*die));
        }
        if hand.is_empty() {
            text.push_str(" none");
        }
        text.push_str(&self.bids);
        text
    }
}
