//! An Othello harness in the manner of a model's: regular expressions, collections and a search,
//! with no thought for speed. The large source of bench/rust_source.py.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::LazyLock;

use rand::seq::IndexedRandom;
use regex::Regex;

static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(\d+)\|((?:[.BW]\|)+)\s*$"));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"playing (Black|White)"));
static MOVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[\s*(\d+)\s*[, ]\s*(\d+)\s*\]"));

const DEPTH: u32 = 3;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Disc {
    Black,
    White,
}

impl Disc {
    fn other(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Square(i32, i32);

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.0, self.1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Position {
    rows: Vec<Vec<Option<Disc>>>,
    to_move: Disc,
}

impl Position {
    fn read(board: &str) -> Result<Self, String> {
        let mut rows = Vec::new();
        for found in ROW.captures_iter(board) {
            let number: usize = found[1].parse().map_err(|error| format!("{error:?}"))?;
            let cells = found[2].split_terminator('|').map(|cell| match cell {
                "B" => Some(Disc::Black),
                "W" => Some(Disc::White),
                _ => None,
            });
            // A later board replaces an earlier one.
            rows.truncate(number);
            rows.push(cells.collect());
        }
        let colour = COLOUR.captures(board).ok_or("the observation names no colour")?;
        let to_move = if colour[1].to_lowercase() == "black" { Disc::Black } else { Disc::White };
        Ok(Self { rows, to_move })
    }

    fn at(&self, Square(row, column): Square) -> Option<Option<Disc>> {
        self.rows.get(usize::try_from(row).ok()?)?.get(usize::try_from(column).ok()?).copied()
    }

    fn squares(&self) -> impl Iterator<Item = Square> {
        let size = self.rows.len() as i32;
        (0..size).flat_map(move |row| (0..size).map(move |column| Square(row, column)))
    }

    fn turned_by(&self, square: Square) -> Vec<Square> {
        let mut turned = Vec::new();
        if self.at(square) != Some(None) {
            return turned;
        }
        for (down, right) in (-1..=1).flat_map(|down| (-1..=1).map(move |right| (down, right))) {
            let along = |distance| Square(square.0 + down * distance, square.1 + right * distance);
            let is_theirs = |it: &Square| self.at(*it) == Some(Some(self.to_move.other()));
            let line: Vec<_> = (1..).map(along).take_while(is_theirs).collect();
            if self.at(along(line.len() as i32 + 1)) == Some(Some(self.to_move)) {
                turned.extend(line);
            }
        }
        turned
    }

    fn moves(&self) -> BTreeSet<Square> {
        self.squares().filter(|square| !self.turned_by(*square).is_empty()).collect()
    }

    fn passed(&self) -> Self {
        Self { rows: self.rows.clone(), to_move: self.to_move.other() }
    }

    fn after(&self, square: Square) -> Self {
        let mut next = self.passed();
        for Square(row, column) in self.turned_by(square).into_iter().chain([square]) {
            next.rows[row as usize][column as usize] = Some(self.to_move);
        }
        next
    }

    fn weight(&self, Square(row, column): Square) -> f64 {
        let from_edge = |at: i32| at.min(self.rows.len() as i32 - 1 - at);
        match (from_edge(row), from_edge(column)) {
            (0, 0) => 25.0,
            (0..=1, 0..=1) => -6.0,
            (0, _) | (_, 0) => 3.0,
            _ => 1.0,
        }
    }

    fn value(&self) -> f64 {
        let worth = |square| {
            let sign = if self.at(square)?? == self.to_move { 1.0 } else { -1.0 };
            Some(sign * self.weight(square))
        };
        let mobility = self.moves().len() as f64 - self.passed().moves().len() as f64;
        self.squares().filter_map(worth).sum::<f64>() + 2.0 * mobility
    }
}

#[derive(Default)]
struct Search {
    leaves: HashMap<Position, f64>,
}

impl Search {
    fn value(&mut self, position: &Position, depth: u32, mut least: f64, most: f64) -> f64 {
        let mut moves: Vec<_> = position.moves().into_iter().collect();
        if depth == 0 || moves.is_empty() {
            return *self.leaves.entry(position.clone()).or_insert_with(|| position.value());
        }
        moves.sort_by(|a, b| position.weight(*b).total_cmp(&position.weight(*a)));
        for square in moves {
            least = least.max(-self.value(&position.after(square), depth - 1, -most, -least));
            if least >= most {
                break;
            }
        }
        least
    }
}

pub fn legal_actions(board: &str) -> Vec<String> {
    Position::read(board).expect("there is a board").moves().iter().map(Square::to_string).collect()
}

pub fn propose_action(board: &str) -> String {
    legal_actions(board).choose(&mut rand::rng()).cloned().unwrap_or_else(|| "[pass]".into())
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    let named = MOVE.captures(action);
    let square = named.and_then(|it| Some(Square(it[1].parse().ok()?, it[2].parse().ok()?)));
    square.is_some_and(|square| legal_actions(board).contains(&square.to_string()))
}

pub fn policy(board: &str) -> String {
    let (position, mut search) =
        (Position::read(board).expect("there is a board"), Search::default());
    let valued = position.moves().into_iter().map(|square| {
        (-search.value(&position.after(square), DEPTH - 1, f64::MIN, f64::MAX), square)
    });
    valued.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("[pass]".into(), |(_, best)| best.to_string())
}
