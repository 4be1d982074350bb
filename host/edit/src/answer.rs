//! Finds the blocks in a reply: what stands in fences, and patches that stand in none.

use std::sync::LazyLock;

use regex::Regex;
use roundpen_compile::Language;

use crate::grammar::{Grammar, regex};
use crate::patch;

/// How much of a reply is parsed, in all, to tell which marks stand in strings and comments.
const MAX_PROBED_BYTES: usize = 2 << 20;

/// Models glue a fence to prose or to a tag such as `<code>`, where Markdown sees none.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:([ \t]*)(`{3,}|~{3,})([^`]*)|()[^`]*(?:`[^`]+)*(```)(\w+)\s*)$"));

/// A whole reply, without its reasoning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// With Unix line ends.
    pub text: String,
    /// The blocks in it.
    pub blocks: Vec<Block>,
}

/// What one fence holds, or a patch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The first word of its tag, in lower case, or nothing.
    pub language: String,
    /// The text within.
    pub text: String,
    pub(crate) is_patch: bool,
    /// Whether nothing but the end of the reply ends it.
    pub(crate) ends_reply: bool,
}

impl Block {
    /// A block as if it had stood in a fence for this language.
    pub fn new(language: Language, text: String) -> Self {
        Self { language: language.name().into(), text, ..Self::default() }
    }

    /// The text without its margin, or a language tag that slipped onto its first line.
    pub fn code(&self) -> String {
        let is_tag = |line: &str| line.trim_start_matches("```").parse::<Language>().is_ok();
        let text =
            self.text.split_once('\n').filter(|it| is_tag(it.0)).map_or(&*self.text, |it| it.1);
        let margin = text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min();
        text.split_inclusive('\n')
            .map(|line| line.get(margin.unwrap_or(0)..).filter(|it| !it.is_empty()).unwrap_or("\n"))
            .collect()
    }

    pub(crate) fn is_in(&self, language: Language) -> bool {
        [language.name(), language.extension()].iter().any(|tag| self.language.starts_with(tag))
    }

    /// Whether the text ends in a string or comment of a language that it may be in.
    fn ends_in_literal(&self, line: &str, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(self.text.len() + line.len() + 100) else {
            return false;
        };
        let code = format!("{}{line}", self.text);
        *budget = left;
        Language::EDITABLE.into_iter().any(|language| {
            let grammar = Grammar::of(language);
            let begins_item = |it: regex::Captures<'_>| {
                it.get_match().start() == 0 || it.iter().flatten().count() > 1
            };
            let looks_like_it = || {
                code.starts_with(grammar.line_comment)
                    || grammar.head.captures_iter(&code).any(begins_item)
            };
            (self.is_in(language) || self.language.is_empty() && looks_like_it())
                && grammar.ends_in_literal(&code)
        })
    }
}

impl Answer {
    /// Reads a text with Unix line ends. `None` if it ends inside a fence, and so was cut off.
    pub fn read(text: &str) -> Option<Self> {
        let lines = Vec::from_iter(text.trim_end().lines());
        let (mut rest, mut budget) = (&lines[..], MAX_PROBED_BYTES);
        let (mut blocks, mut prose, mut is_cut_off) = (Vec::new(), Block::default(), false);
        while let [line, after @ ..] = rest {
            let opening = OPENING.captures(line);
            // Code may stand in no fence, and have fences and diffs in its strings.
            if opening.is_none() && !patch::begins(rest) || prose.ends_in_literal("", &mut budget) {
                prose.text.extend([line, "\n"]);
                rest = after;
                continue;
            }
            // One closing fence too many begins nothing.
            if *rest == ["```"] && !blocks.is_empty() && prose.text.trim().is_empty() {
                break;
            }
            let (block, len) = if let Some(opening) = opening {
                let (block, len, is_unfinished) = fenced(after, opening.extract().1, &mut budget)?;
                // An unfinished block was only a draft if the model went on to write a function.
                is_cut_off = is_unfinished || is_cut_off && !has_function(&block.text);
                (block, len + 1)
            } else {
                let len = patch::unfenced_len(rest);
                let (text, ends_reply) = (rest[..len].join("\n"), len == rest.len());
                (Block { text, is_patch: true, ends_reply, ..Block::default() }, len)
            };
            blocks.push(block);
            (rest, prose) = (&rest[len..], Block::default());
        }
        (!is_cut_off).then(|| Self { text: text.into(), blocks })
    }
}

/// The block after an opening fence, the lines that it takes, and whether it may be unfinished.
///
/// A fence in a string or a comment closes nothing. If no other follows, the first of those does,
/// and then the code has a string that never ends: a mistake, or the reply was cut off in it.
fn fenced(
    lines: &[&str],
    [margin, mark, tag]: [&str; 3],
    budget: &mut usize,
) -> Option<(Block, usize, bool)> {
    let word = tag.split(|c: char| !c.is_alphanumeric()).find(|it| !it.is_empty());
    let language = word.unwrap_or("").to_lowercase();
    let is_patch = ["diff", "patch", "udiff"].contains(&&*language);
    let mut block = Block { language, is_patch, ..Block::default() };
    let (mut fallback, mut in_search) = (None, false);
    for (at, line) in lines.iter().enumerate() {
        let line = &line[indentation(line).min(margin.len())..];
        let begins_patch =
            || patch::begins(&[line, lines.get(at + 1).map_or("", |it| it.trim_start())]);
        block.is_patch = block.is_patch || begins_patch() && !block.ends_in_literal("", budget);
        in_search = block.is_patch
            && (line.starts_with(patch::SEARCH) || in_search && !line.starts_with(patch::REPLACE));
        let before = line.trim_end().strip_suffix(mark).map(|it| it.trim_end_matches(&mark[..1]));
        let is_closing = |before: &&str| match before.trim() {
            _ if block.is_patch => !in_search && !before.starts_with([' ', '+', '-']),
            "" => before.len() < 4,
            code => mark.starts_with('`') && !code.contains("```"),
        };
        if let Some(before) = before.filter(is_closing) {
            // A fence that is glued to the last word of a comment is no part of the comment.
            let is_glued = before.ends_with(|c: char| c.is_alphanumeric() || c == '.');
            let last_line =
                if before.trim().is_empty() { String::new() } else { format!("{before}\n") };
            if block.is_patch
                || !block.ends_in_literal(if is_glued { &last_line } else { before }, budget)
            {
                block.text += &last_line;
                return Some((block, at + 1, false));
            }
            fallback.get_or_insert_with(|| (block.text.clone() + &last_line, at + 1));
        }
        block.text.extend([line, "\n"]);
    }
    let (text, len) = fallback?;
    let last = text.trim_end().lines().last().unwrap_or("");
    let ends_like_code = last == "}" || last.trim_start().starts_with("return ");
    // It is a mistake if the reply's only fence left comes where code could end.
    let is_unfinished = !ends_like_code || block.text.matches("```").count() > 1;
    // Reading the same lines again for each such block would take quadratic time.
    *budget = budget.saturating_sub(block.text.len());
    Some((Block { text, is_patch, ..block }, len, is_unfinished))
}

fn has_function(code: &str) -> bool {
    let heads = Language::EDITABLE.map(|it| Grammar::of(it).head.captures_iter(code));
    heads.into_iter().flatten().any(|head| head.get(1).is_some())
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
