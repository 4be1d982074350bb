//! Balances gymnasium:CartPole-v1, by pushing the cart the way that the pole is falling.

/// For the cart's position and speed, and the pole's angle and spin.
const WEIGHTS: [f64; 4] = [0.1, 0.5, 10.0, 2.0];

pub fn policy(board: &str) -> String {
    let numbers = board.split(['[', ']']).nth(1).expect("the observation is a list").split(',');
    let values = numbers.map(|it| it.trim().parse::<f64>().expect("it holds numbers"));
    let lean: f64 = values.zip(WEIGHTS).map(|(value, weight)| value * weight).sum();
    if lean > 0.0 { "1" } else { "0" }.into()
}
