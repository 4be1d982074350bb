//! The two types that `rand` takes from `rand_chacha`, with the same stream of numbers.
//!
//! A harness seeds `rand::rng()` anew in each episode, and mostly draws a few numbers. That crate
//! makes four blocks at a time with SIMD that it only emulates on WebAssembly, which is a sixth
//! of a short episode. This makes one, and is compiled once instead of with each harness.

use rand_core::block::{BlockRng, BlockRngCore, CryptoBlockRng};
use rand_core::{CryptoRng, RngCore, SeedableRng};

const DOUBLE_ROUNDS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChaCha12Core {
    key: [u32; 8],
    blocks_made: u64,
}

impl BlockRngCore for ChaCha12Core {
    type Item = u32;
    type Results = [u32; 16];

    #[inline(never)]
    fn generate(&mut self, block: &mut [u32; 16]) {
        let mut start = [0; 16];
        start[..4].copy_from_slice(&words::<4>(b"expand 32-byte k"));
        start[4..12].copy_from_slice(&self.key);
        start[12..14].copy_from_slice(&words::<2>(&self.blocks_made.to_le_bytes()));
        self.blocks_made = self.blocks_made.wrapping_add(1);

        let mut state = start;
        for _ in 0..DOUBLE_ROUNDS {
            round::<0>(&mut state);
            round::<1>(&mut state);
        }
        *block = std::array::from_fn(|at| state[at].wrapping_add(start[at]));
    }
}

/// Mixes the columns of the 4×4 state, or with a `SLANT` of 1 its diagonals.
#[inline(always)]
fn round<const SLANT: usize>(state: &mut [u32; 16]) {
    quarter_round(state, 0, SLANT);
    quarter_round(state, 1, SLANT);
    quarter_round(state, 2, SLANT);
    quarter_round(state, 3, SLANT);
}

#[inline(always)]
fn quarter_round(state: &mut [u32; 16], column: usize, slant: usize) {
    let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (column + slant * row) % 4);
    for (sum, term, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
        state[sum] = state[sum].wrapping_add(state[term]);
        state[mixed] = (state[mixed] ^ state[sum]).rotate_left(turn);
    }
}

#[inline]
fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]))
}

impl SeedableRng for ChaCha12Core {
    type Seed = [u8; 32];

    #[inline]
    fn from_seed(seed: [u8; 32]) -> Self {
        Self { key: words(&seed), blocks_made: 0 }
    }
}

impl CryptoBlockRng for ChaCha12Core {}

#[derive(Clone, Debug)]
pub struct ChaCha12Rng(BlockRng<ChaCha12Core>);

impl SeedableRng for ChaCha12Rng {
    type Seed = [u8; 32];

    #[inline]
    fn from_seed(seed: [u8; 32]) -> Self {
        Self(BlockRng::from_seed(seed))
    }
}

impl RngCore for ChaCha12Rng {
    #[inline]
    fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    #[inline]
    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline]
    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }
}

impl CryptoRng for ChaCha12Rng {}

impl PartialEq for ChaCha12Rng {
    fn eq(&self, other: &Self) -> bool {
        (&self.0.core, self.0.index()) == (&other.0.core, other.0.index())
    }
}

impl Eq for ChaCha12Rng {}
