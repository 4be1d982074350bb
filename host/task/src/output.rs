//! What a command printed, in bounded memory.

use std::collections::VecDeque;

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The exit status as a shell gives it: 128 + N after signal N, so 137 after a timeout.
    pub status: i32,
    /// It ran out of time, and was killed with every process that it had started.
    pub timed_out: bool,
    /// Standard output and error, in the order written. Past the limit, a note replaces the middle.
    pub text: String,
    /// The middle was left out.
    pub truncated: bool,
    /// `text` has U+FFFD in place of NUL bytes or of bytes that are not UTF-8.
    pub binary: bool,
}

impl Output {
    /// The output of a command that ran elsewhere and printed `size` bytes. `kept` is all of
    /// them, or else the first `limit / 2` and the last, `limit` in all.
    pub fn of_ends(status: i32, timed_out: bool, kept: &[u8], size: usize, limit: usize) -> Self {
        let mut excerpt = Excerpt::new(limit);
        excerpt.push(kept);
        excerpt.left_out += size.saturating_sub(kept.len());
        excerpt.output(status, timed_out)
    }

    /// Whether it ended in time with status 0.
    pub fn succeeded(&self) -> bool {
        self.status == 0 && !self.timed_out
    }

    /// The ending and the text, for an error message.
    pub(crate) fn summary(&self) -> String {
        let ending =
            if self.timed_out { "out of time".into() } else { format!("status {}", self.status) };
        format!("({ending}) {}", self.text.trim()).trim_end().into()
    }
}

/// The head and tail of a stream.
pub struct Excerpt {
    limit: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: usize,
}

impl Excerpt {
    pub fn new(limit: usize) -> Self {
        Self { limit, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(self.limit / 2 - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = (self.head.len() + self.tail.len()).saturating_sub(self.limit);
        self.tail.drain(..excess);
        self.left_out += excess;
    }

    pub fn output(&self, status: i32, timed_out: bool) -> Output {
        let mut bytes = self.head.clone();
        let mut cut_from_tail = 0;
        if self.left_out > 0 {
            // A character that is cut in two is no sign of binary output.
            let broken = std::str::from_utf8(&bytes).err().filter(|it| it.error_len().is_none());
            bytes.truncate(broken.map_or(bytes.len(), |it| it.valid_up_to()));
            cut_from_tail = self.tail.iter().take(3).take_while(|&&it| it & 0xc0 == 0x80).count();
            let left_out = self.left_out + self.head.len() - bytes.len() + cut_from_tail;
            bytes.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        bytes.extend(self.tail.range(cut_from_tail..));
        let text = String::from_utf8_lossy(&bytes).replace('\0', "\u{fffd}");
        let binary = text.as_bytes() != bytes;
        Output { status, timed_out, text, truncated: self.left_out > 0, binary }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(bytes: &[u8], limit: usize) -> Output {
        let mut excerpt = Excerpt::new(limit);
        bytes.chunks(3).for_each(|chunk| excerpt.push(chunk));
        excerpt.output(0, false)
    }

    #[test]
    fn output_at_the_limit_is_whole() {
        assert_eq!(excerpt("aéééb".as_bytes(), 8).text, "aéééb");
    }

    #[test]
    fn a_cut_falls_between_characters() {
        let output = excerpt("éééééé".as_bytes(), 6);
        assert_eq!((output.text.as_str(), output.binary), ("é\n[8 bytes left out]\né", false));
    }
}
