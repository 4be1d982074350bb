//! 2048, on a square board of any size from 2 to 10.

mod action;
mod board;
mod drawing;

use std::rc::Rc;

use board::{Board, Direction, MAX_SIZE, Rank};
use drawing::MAX_RANK;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use roundpen_guest::{Description, Ending, Game, Options, Rejection};

const RULES: &str = "A move pushes every tile as far as it goes towards one wall, and must change \
the board. Two equal tiles that meet become their sum, which adds to the score and merges no \
further in that move. Then a 2 or a 4 appears on an empty cell (.). Play ends when no move is \
left. Answer with up, down, left or right in brackets, such as [Left].";

/// A board, the tile to reach, and the source of new tiles.
#[derive(Clone)]
pub struct Game2048 {
    rules: Rc<str>,
    target: Rank,
    board: Board,
    rng: Xoshiro256PlusPlus,
    over: bool,
}

impl Game2048 {
    fn ending(&self) -> Option<Ending> {
        let (highest, score) = (self.board.highest_rank(), self.board.score);
        let tile = 1u32 << highest;
        if highest >= self.target {
            return Some(Ending::new([1.0], format!("made {tile} with a score of {score}")));
        }
        self.board.is_stuck().then(|| {
            let target = f64::from(1u32 << self.target);
            // What building the target from 2s scores. The cap keeps every loss below a win.
            let full_score = target * f64::from(self.target - 1);
            let reward =
                (f64::from(tile) / target + (f64::from(score) / full_score).min(1.0)) / 2.0;
            let reason = format!("no move is left; the best tile is {tile} and the score {score}");
            Ending::new([reward], reason)
        })
    }
}

impl Game for Game2048 {
    fn new(options: &mut Options) -> Result<Self, String> {
        let size = options.get_within("board_size", 4, 2..=MAX_SIZE)?;
        let target: u32 = options.get("target_tile", 2048)?;
        // A 4 may be there from the start.
        let most = 1 << MAX_RANK;
        if !target.is_power_of_two() || !(8..=most).contains(&target) {
            return Err(format!(
                "target_tile must be a power of two from 8 to {most}, not {target}"
            ));
        }
        Ok(Self {
            rules: format!("The sliding game 2048. Make a tile of {target} to win.\n{RULES}")
                .into(),
            target: target.ilog2() as Rank,
            board: Board::empty(size),
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
            over: false,
        })
    }

    fn describe(&self) -> Description {
        Description::solo("2048", &*self.rules)
    }

    fn reset(&mut self, seed: u64) {
        self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.board = Board::empty(self.board.size);
        self.board.add_tile(&mut self.rng);
        self.board.add_tile(&mut self.rng);
        self.over = false;
    }

    fn observe(&self, _player: u32) -> String {
        drawing::draw(&self.rules, &self.board)
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        if self.over {
            return Err(Rejection::new("the game is over"));
        }
        let direction = action::parse(action).ok_or_else(|| {
            Rejection::new("an action is a direction in brackets, such as [Left]")
        })?;
        if !self.board.can_slide(direction) {
            let action = action::spell(direction);
            return Err(Rejection::new(format!("{action} would neither move nor merge a tile")));
        }
        self.board.slide(direction);
        self.board.add_tile(&mut self.rng);
        let ending = self.ending();
        self.over = ending.is_some();
        Ok(ending)
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let open =
            Direction::ALL.into_iter().filter(|way| !self.over && self.board.can_slide(*way));
        Some(open.map(|direction| action::spell(direction).into()).collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(Game2048);

#[cfg(test)]
mod tests {
    use super::*;

    fn game(size: &str, target: &str) -> Result<Game2048, String> {
        let pairs = [("board_size", size), ("target_tile", target)];
        Game2048::new(&mut Options::new(pairs.map(|(k, v)| (k.into(), v.into())).into()))
    }

    /// Plays to the end, and checks on the way that just the listed actions are accepted.
    fn reward(game: &mut Game2048, seed: u64) -> f64 {
        game.reset(seed);
        loop {
            let listed = game.legal_actions().unwrap();
            for action in Direction::ALL.map(action::spell) {
                assert_eq!(game.clone().step(action).is_ok(), listed.contains(&action.into()));
            }
            if let Some(ending) = game.step(&listed[0]).unwrap() {
                assert_eq!(game.legal_actions(), Some(vec![]));
                return ending.rewards[0];
            }
        }
    }

    #[test]
    fn making_the_target_pays_one() {
        assert_eq!(reward(&mut game("4", "16").unwrap(), 0), 1.0);
    }

    #[test]
    fn getting_stuck_pays_less_than_a_win() {
        let mut game = game("2", "64").unwrap();
        assert!((0..200).all(|seed| (0.01..=0.75).contains(&reward(&mut game, seed))));
    }

    #[test]
    fn the_seed_alone_decides_the_new_tiles() {
        let mut game = game("4", "2048").unwrap();
        let last = [7, 8, 7].map(|seed| (reward(&mut game, seed), game.observe(0)));
        assert!(last[0] == last[2] && last[0] != last[1]);
    }

    #[test]
    fn a_bad_option_is_refused_by_name() {
        for size in ["1", "11", "x"] {
            assert!(game(size, "8").err().unwrap().starts_with("board_size"));
        }
        for target in ["0", "4", "100", "262144"] {
            assert!(game("4", target).err().unwrap().starts_with("target_tile"));
        }
    }
}
