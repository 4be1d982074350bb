//! Reads a reply as models really write them.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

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

/// A whole reply, without its reasoning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// With Unix line ends.
    pub text: String,
    /// The fenced blocks in it.
    pub blocks: Vec<Block>,
}

/// What one fence holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The first word of its tag, in lower case, or nothing.
    pub language: String,
    /// The text within.
    pub text: String,
}

impl Answer {
    /// Whether it gives a change as a diff, in a fence or bare.
    pub fn has_diff(&self) -> bool {
        is_diff(&self.text) || self.blocks.iter().any(Block::is_diff)
    }
}

impl Block {
    /// Whether it holds a diff, whose lines would pass for code.
    pub fn is_diff(&self) -> bool {
        ["diff", "patch", "udiff"].contains(&&*self.language) || is_diff(&self.text)
    }

    /// The text without its margin, or a language tag that slipped onto its first line.
    pub fn code(&self) -> String {
        let tags = ["python\n", "rust\n", "```python\n", "```rust\n"];
        let untagged = tags.iter().find_map(|tag| self.text.strip_prefix(tag));
        let text = untagged.unwrap_or(&self.text);
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let margin = lines.map(|line| line.len() - line.trim_start_matches(' ').len()).min();
        text.split_inclusive('\n')
            .map(|line| line.get(margin.unwrap_or(0)..).filter(|it| !it.is_empty()).unwrap_or("\n"))
            .collect()
    }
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
        Ok(Answer { text: text.to_owned(), blocks: blocks(text)? })
    }
}

/// A unified diff, or a block to search and replace.
fn is_diff(text: &str) -> bool {
    let marks = ["@@ -", "@@ ... @@", "<<<<<<< SEARCH", "*** Begin Patch"];
    text.lines().any(|line| marks.iter().any(|mark| line.starts_with(mark)))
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

fn blocks(text: &str) -> Result<Vec<Block>, Unusable> {
    let text = with_fences_on_their_own_lines(text);
    let (mut blocks, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) => {
                let word = tag.split(|c: char| !c.is_alphanumeric()).find(|it| !it.is_empty());
                open = Some(Block { language: word.unwrap_or("").to_lowercase(), text: "".into() });
            }
            Event::Text(line) if let Some(block) = &mut open => block.text += &line,
            Event::End(TagEnd::CodeBlock) if let Some(block) = open.take() => {
                // Markdown closes an open fence at the end of the text.
                let source = text[range.clone()].trim_end();
                let closed = source.lines().count() > block.text.trim_end().lines().count() + 1;
                if !closed && text[range.end..].trim().is_empty() {
                    // One closing fence too many begins nothing.
                    let is_stray =
                        source == "```" && text[..range.start].trim_end().ends_with("```");
                    return if is_stray { Ok(blocks) } else { Err(Unusable::Truncated) };
                }
                blocks.push(block);
            }
            _ => {}
        }
    }
    Ok(blocks)
}

/// Models glue a fence to prose, to code or to a tag such as `<code>`, where Markdown sees none.
fn with_fences_on_their_own_lines(text: &str) -> String {
    let (mut spaced, mut inside) = (String::new(), false);
    for line in text.lines() {
        match line.split_once("```") {
            Some((before, _)) if before.trim().is_empty() => {
                spaced += if inside { "" } else { "\n" };
                spaced += line;
                inside = !inside;
            }
            Some((before, tag)) if is_bare_fence(tag, inside) && !before.ends_with('`') => {
                spaced += &format!("{before}\n{}```{tag}", if inside { "" } else { "\n" });
                inside = !inside;
            }
            _ => spaced += line,
        }
        spaced.push('\n');
    }
    spaced
}

/// Whether what follows three backticks lets them close a block, or open one.
fn is_bare_fence(tag: &str, inside: bool) -> bool {
    let tag = tag.trim_end();
    if inside { tag.is_empty() } else { !tag.is_empty() && tag.chars().all(char::is_alphanumeric) }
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
