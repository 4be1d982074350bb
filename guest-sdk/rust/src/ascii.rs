/// Bytes that a game has drawn, as text. In the sandbox this costs a fraction of `str::from_utf8`.
///
/// ```
/// assert_eq!(roundpen_guest::ascii(b"| X | O |"), "| X | O |");
/// ```
///
/// # Panics
///
/// If any of the bytes is not ASCII.
#[inline]
pub fn ascii(bytes: &[u8]) -> &str {
    let high_bits = |block: &[u8; 32]| {
        let words = block.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
        words.fold(0, |all, word| all | word) & u64::from_le_bytes([0x80; 8])
    };
    let is_ascii = match bytes.last_chunk() {
        Some(last) => {
            bytes.as_chunks().0.iter().fold(high_bits(last), |all, it| all | high_bits(it)) == 0
        }
        None => bytes.is_ascii(),
    };
    assert!(is_ascii, "the text is not ASCII");
    // SAFETY: ASCII is UTF-8.
    unsafe { str::from_utf8_unchecked(bytes) }
}
