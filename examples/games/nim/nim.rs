//! Nim with one heap. This one file is a whole game: `roundpen check nim.rs`.

use roundpen_guest::{Description, Ending, Game, Options, Rejection, find_action, numbers};

const RULES: &str = "Two players take 1, 2 or 3 stones from a heap in turn. Whoever takes the \
last stone wins. Answer with a number in brackets, such as [2].";

#[derive(Clone)]
pub struct Nim {
    fewest_stones: usize,
    stones: usize,
    player: u32,
}

impl Game for Nim {
    fn new(options: &mut Options) -> Result<Self, String> {
        let fewest_stones = options.get_within("stones", 10, 1..=1000)?;
        Ok(Self { fewest_stones, stones: 0, player: 0 })
    }

    fn describe(&self) -> Description {
        Description::contest("nim", RULES, 2)
    }

    fn reset(&mut self, seed: u64) {
        (self.stones, self.player) = (self.fewest_stones + (seed % 4) as usize, 0);
    }

    fn player(&self) -> u32 {
        self.player
    }

    fn observe(&self, _player: u32) -> String {
        format!("{RULES}\nStones: {}", self.stones)
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        let most = self.stones.min(3);
        let taken = find_action(action, numbers).filter(|[count]| (1..=most).contains(count));
        let [count] =
            taken.ok_or_else(|| Rejection::new(format!("take from 1 to {most} stones")))?;
        self.stones -= count;
        if self.stones == 0 {
            return Ok(Some(Ending::won_by(self.player, "the last stone is taken")));
        }
        self.player = 1 - self.player;
        Ok(None)
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        Some((1..=self.stones.min(3)).map(|count| format!("[{count}]")).collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(Nim);
