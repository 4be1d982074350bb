use std::cell::RefCell;
const NODES: i64 = 10_000_000;
const ITERS: usize = 100_000;
const BOOK: &str = ":3 30:3 31:1 32:5 33:3 3333:3 3330:3 3331:3 3332:3 3030:3 3031:3 3032:3 3033:3 3034:3 3035:3 3036:3 3110:1 3111:3 3112:1 3113:1 3114:1 3115:5 3116:1 3250:3 3251:3 3252:5 3253:3 3254:3 3255:6 3256:5 333330:4 333331:1 333332:2 333333:2 311411:3 0:3 1:2 2:3 3:3 230:3 231:3 232:2 233:3 234:3 235:3 236:3 120:2 121:1 122:2 123:3 124:2 125:2 126:2 030:3 031:5 032:3 033:3 034:4 035:3 036:3 330:3 331:2 332:1 333:3 33333:3";

const BOT: u64 = 0x40810204081;
const ALL: u64 = BOT * 63;
const ODD: u64 = BOT * 21;
const ORDER: [usize; 7] = [3, 2, 4, 1, 5, 0, 6];
const BITS: u32 = 23;
thread_local! { static TT: RefCell<Vec<u64>> = RefCell::new(vec![0; 1 << BITS]); }
#[inline(always)]
fn col(c: usize) -> u64 { 63u64 << (7 * c) }
#[inline(always)]
fn threats(p: u64, m: u64) -> u64 {
 let f = |d: u32| ((p << d) & (p << (2 * d)) & ((p << (3 * d)) | (p >> d))) | ((p >> d) & (p >> (2 * d)) & ((p >> (3 * d)) | (p << d)));
 (((p << 1) & (p << 2) & (p << 3)) | f(6) | f(7) | f(8)) & (ALL ^ m)
}
#[inline(always)]
fn line(p: u64, d: u32) -> u64 { let x = p & (p >> d); x & (x >> (2 * d)) }
#[inline(always)]
fn safe(p: u64, m: u64) -> u64 {
 let mut s = (m + BOT) & ALL;
 let t = threats(p ^ m, m);
 let f = s & t;
 if f != 0 { if f & (f - 1) != 0 { return 0; } s = f; }
 s & !(t >> 1)
}
fn mirror(k: u64) -> u64 { let mut r = 0; for c in 0..7 { r |= ((k >> (7 * c)) & 127) << (7 * (6 - c)); } r }
#[inline(always)]
fn slot(p: u64, m: u64) -> (u64, usize) {
 let mut k = p + m;
 if m.count_ones() < 13 { k = k.min(mirror(k)); }
 (k, (k.wrapping_mul(0x9E3779B97F4A7C15) >> (64 - BITS)) as usize & !1)
}
// Upper bound for the first player (to move) if the second just follows up.
#[inline(always)]
fn follow(p: u64, m: u64) -> i32 {
 let a = p | (ODD & !m) | ((m + BOT) & ALL);
 if line(a, 6) | line(a, 8) | line(a, 1) != 0 { return 1; }
 let b = ALL ^ a;
 let (ha, hb) = (line(a, 7), line(b, 7));
 if ha & !((hb << 1) | (hb << 3)) != 0 { return 1; }
 if hb | line(b, 6) | line(b, 8) != 0 { -1 } else { 0 }
}
// Is the mover's value >= t (0 or 1)? The mover has no immediate win.
fn solve(tt: &mut [u64], left: &mut i64, p: u64, m: u64, t: i32) -> Option<bool> {
 let n = m.count_ones();
 if n == 42 { return Some(t <= 0); }
 let s = safe(p, m);
 if s == 0 { return Some(false); }
 if n >= 40 { return Some(t <= 0); }
 if n & 1 == 0 && follow(p, m) < t { return Some(false); }
 *left -= 1;
 if *left < 0 { return None; }
 if s & (s - 1) == 0 { return solve(tt, left, p ^ m, m | s, 1 - t).map(|x| !x); }
 let mut mv = [(0i32, 0u64); 7];
 let mut len = 0;
 if n & 1 == 1 {
  let mut r = s;
  while r != 0 { let b = r & r.wrapping_neg(); r ^= b; if follow(p ^ m, m | b) < 1 - t { return Some(true); } }
 }
 let (k, i) = slot(p, m);
 let (mut lo, mut hi) = (-1, 1);
 let mut at = 2;
 for j in 0..2 { let e = tt[i + j]; if e >> 10 == k && e != 0 { lo = (e & 3) as i32 - 1; hi = ((e >> 2) & 3) as i32 - 1; at = j; } }
 if lo >= t { return Some(true); }
 if hi < t { return Some(false); }
 let ot = threats(p ^ m, m);
 let good = if n & 1 == 0 { ODD } else { ALL ^ ODD };
 for c in ORDER {
  let b = s & col(c);
  if b == 0 { continue; }
  let th = threats(p | b, m | b);
  let next = ((m | b) + BOT) & ALL;
  if (th & next).count_ones() > 1 || th & next & (th >> 1) != 0 { return Some(true); }
  let u = th & !(ot << 1);
  let sc = (u.count_ones() * 4 + (u & good & !next).count_ones() * 3) as i32 + [0, 1, 2, 3, 2, 1, 0][c];
  let mut j = len;
  while j > 0 && mv[j - 1].0 < sc { mv[j] = mv[j - 1]; j -= 1; }
  mv[j] = (sc, b);
  len += 1;
 }
 let start = *left;
 let mut res = false;
 for j in 0..len { if !solve(tt, left, p ^ m, m | mv[j].1, 1 - t)? { res = true; break; } }
 if res { lo = t } else { hi = t - 1 }
 let work = 64 - ((start - *left) as u64).leading_zeros() as u64;
 if at == 2 { at = if (tt[i] >> 4) & 63 <= (tt[i + 1] >> 4) & 63 { 0 } else { 1 }; }
 tt[i + at] = k << 10 | work << 4 | ((hi + 1) as u64) << 2 | (lo + 1) as u64;
 Some(res)
}
fn rollout(mut p: u64, mut m: u64, r: &mut u64) -> f32 {
 let mut v = 1.0;
 loop {
  if m == ALL { return 0.5; }
  let mut s = safe(p, m);
  if s == 0 { return 1.0 - v; }
  *r ^= *r << 13; *r ^= *r >> 7; *r ^= *r << 17;
  // Mostly keep own threats alive.
  let keep = s & !(threats(p, m) >> 1);
  if keep != 0 && *r & 15 != 0 { s = keep; }
  for _ in 0..((*r >> 32) * s.count_ones() as u64) >> 32 { s &= s - 1; }
  p ^= m; m |= s & s.wrapping_neg(); v = 1.0 - v;
 }
}
struct Node { b: u64, n: f32, w: f32, first: usize, len: usize }
fn visit(t: &mut Vec<Node>, i: usize, p: u64, m: u64, r: &mut u64) -> f32 {
 if t[i].n >= 2.0 && t[i].first == 0 {
  let s = safe(p, m);
  t[i].first = t.len();
  for c in ORDER { if s & col(c) != 0 { t.push(Node { b: s & col(c), n: 0.0, w: 0.0, first: 0, len: 0 }); t[i].len += 1; } }
 }
 let v = if t[i].len == 0 { rollout(p, m, r) } else {
  let l = t[i].n.ln() * 0.5;
  let (mut best, mut bs) = (0, -1.0);
  for j in t[i].first..t[i].first + t[i].len {
   let x = &t[j];
   let s = if x.n == 0.0 { 99.0 } else { x.w / x.n + (l / x.n).sqrt() };
   if s > bs { bs = s; best = j; }
  }
  let b = t[best].b;
  1.0 - visit(t, best, p ^ m, m | b, r)
 };
 t[i].n += 1.0; t[i].w += 1.0 - v;
 v
}
fn rank(p: u64, m: u64, iters: usize) -> Vec<u64> {
 let mut t = vec![Node { b: 0, n: 2.0, w: 0.0, first: 0, len: 0 }];
 let mut r = rand::random::<u64>() | 1;
 for _ in 0..iters { visit(&mut t, 0, p, m, &mut r); }
 let mut v: Vec<&Node> = t[1..1 + t[0].len].iter().collect();
 v.sort_by(|a, b| b.n.total_cmp(&a.n));
 v.iter().map(|x| x.b).collect()
}
fn position(s: &str) -> (u64, u64) {
 let (mut p, mut m) = (0, 0);
 for c in s.bytes() { p ^= m; m |= (m + BOT) & col((c - b'0') as usize); }
 (p, m)
}
fn choose(p: u64, m: u64) -> u64 {
 let clock = std::time::Instant::now();
 let legal = (m + BOT) & ALL;
 let w = threats(p, m) & legal;
 if w != 0 { return w; }
 let s = safe(p, m);
 if s == 0 { let f = threats(p ^ m, m) & legal; return if f != 0 { f } else { legal }; }
 if s & (s - 1) == 0 { return s; }
 for e in BOOK.split_whitespace() {
  let (h, c) = e.split_once(':').unwrap();
  let c: usize = c.parse().unwrap();
  let q = position(h);
  if q == (p, m) { return legal & col(c); }
  if q == (mirror(p), mirror(m)) { return legal & col(6 - c); }
 }
 let order = rank(p, m, if m.count_ones() < 10 { ITERS } else { ITERS / 5 });
 TT.with_borrow_mut(|tt| {
  // Look for a proven win, then for a proven draw, in slices that favour the likeliest moves.
  let mut open = Vec::new();
  let mut maybe_win = Vec::new();
  for (t, limit) in [(0, 1800), (1, 2300)] {
   open = order.clone();
   let mut step = 0;
   while !open.is_empty() && clock.elapsed().as_millis() < limit && step < 60 {
    let i = [0, 0, 0, 1, 0, 1, 2, 0, 1, 0, 2, 3][step % 12] % open.len();
    let mut left = NODES / 10;
    match solve(tt, &mut left, p ^ m, m | open[i], t) {
     Some(false) => return open[i],
     Some(true) => { open.remove(i); }
     None => step += 1,
    }
   }
   if t == 0 { maybe_win = open.clone(); }
  }
  *open.iter().find(|b| maybe_win.contains(b)).or(open.first()).unwrap_or(&order[0])
 })
}

pub fn policy(board: &str) -> String {
 let rows: Vec<Vec<&str>> = board.lines().rev().map(|l| l.split_whitespace().collect::<Vec<_>>()).filter(|r| r.len() == 7 && r.iter().all(|c| matches!(*c, "." | "X" | "O"))).take(6).collect();
 assert_eq!(rows.len(), 6);
 let (mut x, mut m) = (0u64, 0u64);
 for r in 0..6 { for c in 0..7 { let b = 1u64 << (7 * c + r); if rows[r][c] != "." { m |= b; } if rows[r][c] == "X" { x |= b; } } }
 let p = if m.count_ones() % 2 == 0 { x } else { x ^ m };
 format!("[col {}]", choose(p, m).trailing_zeros() / 7)
}
