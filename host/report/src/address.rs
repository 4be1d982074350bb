//! The addresses of a report's parts, such as `Othello-v0 node 3`.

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
    format!("{game} {noun} {number}").trim_start().into()
}
