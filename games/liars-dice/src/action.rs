//! Reading `[Call]` and `[Bid: 3, 4]`.

use roundpen_guest::{bracketed, leading_number};

use crate::table::Bid;

#[derive(Debug, PartialEq)]
pub enum Action {
    Call,
    Bid(Bid),
}

/// As in TextArena, a call anywhere in the text counts, or else the first bid.
pub fn named_action(text: &str) -> Option<Action> {
    let mut first_bid = None;
    for part in bracketed(text) {
        if part.eq_ignore_ascii_case(b"call") {
            return Some(Action::Call);
        }
        first_bid = first_bid.or_else(|| bid(part));
    }
    first_bid.map(Action::Bid)
}

fn bid(text: &[u8]) -> Option<Bid> {
    let [b'b' | b'B', b'i' | b'I', b'd' | b'D', rest @ ..] = text else { return None };
    let rest = rest.trim_ascii_start();
    let (quantity, rest) =
        leading_number(rest.strip_prefix(b":").unwrap_or(rest).trim_ascii_start())?;
    let gap = rest.iter().take_while(|byte| **byte == b',' || byte.is_ascii_whitespace()).count();
    let (face, rest) = leading_number(&rest[gap..])?;
    rest.is_empty().then_some(Bid { quantity, face })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bid_needs_neither_colon_nor_comma_nor_brackets() {
        for text in ["[Bid: 3, 4]", "[BID3 4]", "[bid : 03,,4]", "bid 3 4", "[Bid 3 4] [Bid 5 6]"] {
            assert_eq!(
                named_action(text),
                Some(Action::Bid(Bid { quantity: 3, face: 4 })),
                "{text}"
            );
        }
    }

    #[test]
    fn a_call_outranks_a_bid_before_it() {
        assert_eq!(named_action("[Bid: 3, 4], no, [CALL]"), Some(Action::Call));
    }

    #[test]
    fn other_text_names_no_action() {
        for text in ["", "[ Call]", "[Call", "[Bid: 34]", "[Bid: 3, 4 ]", "[Bid: -3, 4]", "[bié]"]
        {
            assert_eq!(named_action(text), None, "{text}");
        }
    }
}
