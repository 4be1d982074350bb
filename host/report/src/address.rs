//! The addresses of a report's parts, such as `Othello-v0 node 3`.

use std::collections::HashMap;

/// The other addresses that `roundpen show` takes for a page, so that the browser takes them too.
#[derive(Default)]
pub(crate) struct Aliases {
    /// For a page's address, those that stand for it, such as `best`.
    pub whole: HashMap<String, Vec<String>>,
    /// An address that begins with the first may stand for one that begins with the second.
    pub starts: Vec<[String; 2]>,
}

impl Aliases {
    pub fn add(&mut self, alias: String, address: String) {
        if alias != address {
            self.whole.entry(address).or_default().push(alias);
        }
    }

    /// Lets each of `others` take the place of `noun`, in the game at this address.
    pub fn add_noun(&mut self, game: &str, noun: &str, others: &[&str]) {
        let start = |noun: &str| start_of(game) + &start_of(noun);
        self.starts.extend(others.iter().map(|other| [start(other), start(noun)]));
    }

    /// Lets each of a game's names take the place of its address.
    pub fn add_game(&mut self, game: &str, names: &[&str]) {
        for &name in names.iter().filter(|&&it| it != game) {
            self.add(name.into(), game.into());
            self.starts.push([start_of(name), start_of(game)]);
        }
    }
}

/// How the addresses under a game or a noun begin.
pub(crate) fn start_of(word: &str) -> String {
    if word.is_empty() { String::new() } else { format!("{word} ") }
}

/// The number in `NOUN 3`, for any of the nouns. An empty noun stands for the number alone.
pub(crate) fn numbered(address: &str, nouns: &[&str]) -> Option<u32> {
    nouns.iter().find_map(|noun| address.strip_prefix(noun)?.trim_start().parse().ok())
}

/// What follows a game's name in an address. In a run of one game, the name may be left out.
pub(crate) fn within<'a>(address: &'a str, names: &[&str], is_only: bool) -> Option<&'a str> {
    let after = |name: &&str| match address.strip_prefix(*name)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    };
    names.iter().find_map(after).or(is_only.then_some(address))
}

/// The address of something in a game, whose own address is empty in a run of one game.
pub(crate) fn address(game: &str, noun: &str, number: u32) -> String {
    format!("{}{noun} {number}", start_of(game))
}
