//! Search-and-replace blocks and unified diffs. They apply exactly or not at all.

use std::sync::LazyLock;

use regex::Regex;

use crate::grammar::regex;

pub(crate) const SEARCH: &str = "<<<<<<< SEARCH";
pub(crate) const REPLACE: &str = ">>>>>>> REPLACE";
const DIVIDER: &str = "=======";
/// Each hunk is searched for in the whole file.
const MAX_HUNKS: usize = 200;

static HEADER: LazyLock<Regex> = LazyLock::new(|| regex(r"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))?"));
/// A line that is added or removed, unlike a bullet of a list or a rule.
static CHANGE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:\+|-(?:[^ -]|  ))"));
static LIST_OR_RULE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:- [^ ]|-{3,}$)"));

/// One replacement of whole lines: a hunk of a diff, or a search-and-replace block.
#[derive(Default)]
pub(crate) struct Hunk {
    noun: &'static str,
    old: String,
    new: String,
    /// The line at which its header says that `old` begins.
    line: Option<usize>,
    /// Why it cannot be applied to any file.
    flaw: Option<&'static str>,
}

/// Whether a patch begins at the first of these lines.
pub(crate) fn begins(lines: &[&str]) -> bool {
    let marks = ["@@ ", SEARCH, "*** Begin Patch"];
    lines[0] == "@@" || marks.iter().any(|mark| lines[0].starts_with(mark)) || is_file_header(lines)
}

fn is_file_header(lines: &[&str]) -> bool {
    matches!(lines, [old, new, ..] if old.starts_with("--- ") && new.starts_with("+++ "))
}

/// How many of these lines belong to the patch that they begin with, where no fence tells.
pub(crate) fn unfenced_len(lines: &[&str]) -> usize {
    if lines[0].starts_with(SEARCH) {
        let end = lines.iter().position(|it| it.starts_with(REPLACE));
        return end.map_or(lines.len(), |at| at + 1);
    }
    let is_marked = |at: usize| match lines[at] {
        line if lines[at - 1].is_empty() && LIST_OR_RULE.is_match(line) => false,
        line => {
            line.is_empty()
                || line.starts_with([' ', '+', '-', '@', '\\'])
                || line.starts_with("*** ")
        }
    };
    let mut len = 1;
    while len < lines.len() {
        // Models leave out the space before a line of context, so a later change keeps it in.
        // The search stops at the next block, or it would take quadratic time.
        let mut later = (len..lines.len())
            .take_while(|&at| !begins(&lines[at..]) && !lines[at].starts_with('`'));
        let last =
            if is_marked(len) { Some(len) } else { later.find(|&at| CHANGE.is_match(lines[at])) };
        let Some(last) = last else { break };
        len = last + 1;
    }
    len
}

/// The hunks in a patch. If it `ends_reply` with no fence, it must show that it is complete.
pub(crate) fn hunks(patch: &str, ends_reply: bool) -> Vec<Hunk> {
    let lines = Vec::from_iter(patch.trim_end_matches('\n').lines());
    if lines.iter().any(|line| line.starts_with(SEARCH)) {
        let blocks = lines.split(|line| line.starts_with(SEARCH)).skip(1);
        return blocks.map(search_and_replace).collect();
    }
    let (mut hunks, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let ends = |&end: &usize| lines[end].starts_with("@@") || is_file_header(&lines[end..]);
        let body = at + if is_file_header(&lines[at..]) { 2 } else { usize::from(ends(&at)) };
        let end = (body..lines.len()).find(ends).unwrap_or(lines.len());
        let hunk = unified(lines[at], &lines[body..end], ends_reply && end == lines.len());
        hunks.extend(Some(hunk).filter(|it| it.old != it.new || it.flaw.is_some()));
        at = end;
    }
    hunks
}

fn search_and_replace(lines: &[&str]) -> Hunk {
    let end = lines.iter().position(|line| line.starts_with(REPLACE));
    let sides = lines[..end.unwrap_or(lines.len())].split(|line| line.trim_end() == DIVIDER);
    let sides = Vec::from_iter(sides.map(|side| joined(side.iter().copied())));
    let flaw = match sides.len() {
        _ if end.is_none() => Some("is cut off"),
        2 => None,
        _ => Some("needs exactly one line of ======="),
    };
    let new = sides.get(1).cloned().unwrap_or_default();
    Hunk { noun: "search block", old: sides[0].clone(), new, line: None, flaw }
}

fn unified(header: &str, body: &[&str], ends_reply: bool) -> Hunk {
    let header = HEADER.captures(header);
    let number = |group| header.as_ref()?.get(group).map_or(Some(1), |it| it.as_str().parse().ok());
    let mut hunk = Hunk { noun: "hunk", line: number(1), ..Hunk::default() };
    let len = body.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
    for line in body[..len].iter().filter(|it| !it.starts_with("\\ ") && !it.starts_with("*** ")) {
        let text = format!("{}\n", line.strip_prefix([' ', '+', '-']).unwrap_or(line));
        hunk.old += if line.starts_with('+') { "" } else { &text };
        hunk.new += if line.starts_with('-') { "" } else { &text };
    }
    // Counts are often wrong, so they matter only where nothing else marks the end.
    let is_short = match number(3) {
        Some(stated) => hunk.new.lines().count() < stated,
        None => body.last().is_none_or(|line| line.starts_with('-')),
    };
    hunk.flaw = (ends_reply && is_short).then_some("is cut off");
    hunk
}

/// Applies the hunks in turn. The error names the first that does not apply.
pub(crate) fn apply(hunks: &[Hunk], parent: &str) -> Result<String, String> {
    if hunks.len() > MAX_HUNKS {
        return Err(format!("the patch has over {MAX_HUNKS} hunks"));
    }
    // With a line end before each line, a match is always of whole lines.
    let mut text = format!("\n{}", joined(parent.lines()));
    let mut shifts = Vec::<(usize, isize)>::new();
    for (number, hunk) in (1..).zip(hunks) {
        let shifted = |line: usize, &(at, by): &(usize, isize)| {
            if line > at { line.saturating_add_signed(by) } else { line }
        };
        let line = hunk.line.map(|line| shifts.iter().fold(line, shifted));
        let at = hunk.place(&text, line).map_err(|why| {
            let mut lines = hunk.old.lines().chain(hunk.new.lines()).map(str::trim);
            let start: String =
                lines.find(|it| !it.is_empty()).unwrap_or("").chars().take(60).collect();
            format!("{} {number} of {} (`{start}`) {why}", hunk.noun, hunks.len())
        })?;
        let growth = hunk.new.lines().count() as isize - hunk.old.lines().count() as isize;
        shifts.push((text[..=at].matches('\n').count(), growth));
        text.replace_range(at + 1..at + 1 + hunk.old.len(), &hunk.new);
    }
    Ok(text.split_off(1))
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

impl Hunk {
    /// The offset of the line end before its old text.
    fn place(&self, text: &str, line: Option<usize>) -> Result<usize, &'static str> {
        let is_empty = self.old.trim().is_empty();
        self.flaw.or(is_empty.then_some("has no old text to find")).map_or(Ok(()), Err)?;
        let wanted = format!("\n{}", self.old);
        let first = text.find(&wanted).ok_or("matches no lines of the file")?;
        if !text[first + 1..].contains(&wanted) {
            return Ok(first);
        }
        let stated = line.and_then(|line| text.match_indices('\n').nth(line.checked_sub(1)?));
        let stated = stated.map(|(at, _)| at).filter(|&at| text[at..].starts_with(&wanted));
        stated.ok_or("matches more than one place in the file")
    }
}
