//! The source of 0.1.0.wasm, which that release built. Never build that file again.

pub fn policy(board: &str) -> String {
    board.rsplit("Board:").next().unwrap().matches(char::is_numeric).next().unwrap().into()
}
