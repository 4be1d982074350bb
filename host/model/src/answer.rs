//! Separates a reply's answer from its reasoning.

use roundpen_edit::Answer;

use crate::Reply;

const REASONING_TAGS: [&str; 4] = ["think", "thinking", "thought", "reasoning"];

/// Why nothing may be taken from a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    /// It has no text, or only reasoning.
    #[error("the reply was empty")]
    Empty,
    /// The provider cut it off, or it ends inside its reasoning or inside a fence.
    #[error("the reply was cut off")]
    Truncated,
}

impl Reply {
    /// What the model meant as its answer.
    pub fn answer(&self) -> Result<Answer, Unusable> {
        if self.truncated {
            return Err(Unusable::Truncated);
        }
        let mut text = self.text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for tag in REASONING_TAGS {
            text = without_reasoning(&text, tag)?;
        }
        let text = text.trim_start_matches('\n').trim_end();
        if text.is_empty() {
            return Err(Unusable::Empty);
        }
        Answer::read(text).ok_or(Unusable::Truncated)
    }
}

/// A tag counts only at the edge of a line, since code may hold one in a string.
fn without_reasoning(text: &str, tag: &str) -> Result<String, Unusable> {
    let (mut kept, mut from, mut inside) = (String::new(), 0, false);
    for (at, name) in text.match_indices(&format!("{tag}>")) {
        let (before, end) = (&text[from..at], at + name.len());
        let starts_a_line = |before: &str| {
            before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n')
        };
        let ends_a_line = text[end..].trim_start_matches([' ', '\t']).chars().next();
        let ends_a_line = ends_a_line.is_none_or(|c| c == '\n');
        if let Some(before) = before.strip_suffix('<').filter(|it| !inside && starts_a_line(it)) {
            kept += before;
            (from, inside) = (end, true);
        } else if let Some(before) = before.strip_suffix("</")
            && (inside || ends_a_line || before.ends_with('\n'))
        {
            // Some servers put the opening tag into the prompt, so a closing one is enough.
            if !inside {
                kept.clear();
            }
            (from, inside) = (end, false);
        }
    }
    if inside { Err(Unusable::Truncated) } else { Ok(kept + &text[from..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fenced(text: &str) -> Result<Vec<String>, Unusable> {
        let answer = Reply { text: text.into(), ..Reply::default() }.answer()?;
        Ok(answer.blocks.iter().map(|it| format!("{}:{}", it.language, it.text)).collect())
    }

    #[test]
    fn a_block_is_found_however_it_is_wrapped() {
        for text in [
            "```python\nx = 1\n```",
            "Sure!\r\n\r\n```Python title=\"a.py\"\r\nx = 1\r\n```\r\nDone.",
            "```python\nx = 1\n```\n```",
            "```python\nx = 1\n```\n<reasoning>\nNot ```x = 0```.\n</reasoning>",
            "<think>Hm.</think>\n```python\nx = 1\n```\n<think>Yes.</think>\nDone.",
            "<think>I end with </think>, so:\n```python\nx = 0\n```\n</think>\n```python\nx = 1\n```",
            "~~~python\nx = 1\n~~~",
            "Here it is: ```python\nx = 1\n```",
            "```python\nx = 1```\nDone.",
            "<code>\n```python\nx = 1\n```\n</code>",
            "1. The fix:\n   ```python\n   x = 1\n   ```\n2. Done.",
            "<think>\n```python\nx = 0\n```\n</think>\n```python\nx = 1\n```",
            "<think>Try ```x = 0```.</think>```python\nx = 1\n```",
            "```python\nx = 0\n```\nNo.\n</think>\n\n```python\nx = 1\n```",
        ] {
            assert_eq!(fenced(text), Ok(vec!["python:x = 1\n".into()]), "{text}");
        }
    }

    #[test]
    fn tags_and_fences_in_strings_are_code() {
        let code = "a = b.split('</think>')[1]\nc = '<think>' + \"```\"\n";
        assert_eq!(fenced(&format!("```py\n{code}```")), Ok(vec![format!("py:{code}")]));
    }

    #[test]
    fn nothing_is_taken_from_a_reply_that_ends_early() {
        for text in [
            "```python\nx = 1",
            "```python\nx = 1\n```\nBetter:\n```python\nx =",
            "```python",
            "```python\nx = 1\n```\nBetter:\n```",
            "<think>\n```python\nx = 1\n```\nBut",
        ] {
            assert_eq!(fenced(text), Err(Unusable::Truncated), "{text}");
        }
        let cut = Reply { text: "```\nx = 1\n```".into(), truncated: true, ..Reply::default() };
        assert_eq!(cut.answer(), Err(Unusable::Truncated));
        for text in ["", " \n", "<think>x = 1</think>\n"] {
            assert_eq!(fenced(text), Err(Unusable::Empty), "{text}");
        }
    }
}
