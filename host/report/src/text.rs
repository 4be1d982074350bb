//! A page as plain text.

use roundpen_arena::Transcript;

use crate::page::{Block, Branch, Cell, Layout, Page, Syntax, Turn};
use crate::words::{aligned, counted};

/// What a brief page shows of a table or a tree, of a quotation, and of a cell.
const ROWS: usize = 30;
const LINES: usize = 40;
const CELL_CHARS: usize = 200;
const WIDTH: usize = 110;
const LONG_CELL: usize = 40;
const DEEPEST_INDENT: usize = 24;
/// Begins each line from a model, a game or a task, so that it cannot pass for Roundpen's own.
const QUOTED: &str = "│ ";

impl Page {
    /// Unless it is `full`, long parts are cut short and folded ones are only named.
    ///
    /// It quotes models, games and tasks as they are: escape it before a terminal gets it.
    pub fn text(&self, full: bool) -> String {
        let Writer { mut lines, left_out, example, .. } = self.write(full);
        lines.extend((example.is_some() || !left_out.is_empty()).then(String::new));
        if !left_out.is_empty() {
            lines.push(one_line(&format!("--full adds: {}.", left_out.join("; "))));
        }
        lines.extend(
            example.map(|it| one_line(&format!("To look closer, name a part, such as `{it}`."))),
        );
        lines.join("\n")
    }

    /// The full text, without the hints on how to use `roundpen show`.
    pub(crate) fn summary(&self) -> String {
        self.write(true).lines.join("\n").trim_start_matches('\n').into()
    }

    fn write(&self, full: bool) -> Writer<'_> {
        let mut writer = Writer { full, lines: Vec::new(), left_out: Vec::new(), example: None };
        let heading = [self.title.as_str(), &self.subtitle].into_iter().filter(|it| !it.is_empty());
        writer.lines.push(one_line(&heading.collect::<Vec<_>>().join(": ")));
        if !self.verdict.is_empty() {
            writer.labelled(0, "", &self.verdict.text);
        }
        if !self.explanation.is_empty() {
            writer.labelled(0, "", &self.explanation);
        }
        self.blocks.iter().for_each(|block| writer.block(0, block));
        writer
    }
}

struct Writer<'a> {
    full: bool,
    lines: Vec<String>,
    /// The titles of the folded sections.
    left_out: Vec<&'a str>,
    /// The first address in a table.
    example: Option<&'a str>,
}

impl<'a> Writer<'a> {
    fn block(&mut self, depth: usize, block: &'a Block) {
        match block {
            Block::Section { title, layout: Layout::Folded, .. } | Block::Source { title, .. }
                if !self.full =>
            {
                self.left_out.extend((!self.left_out.contains(&&**title)).then_some(&**title));
            }
            // Charts are not drawn in text, where a table has the same numbers.
            Block::Section { blocks, .. } if matches!(blocks[..], [Block::Chart(_)]) => {}
            Block::Chart(_) => {}
            Block::Section { title, blocks, .. } => {
                self.heading(depth, title);
                blocks.iter().for_each(|block| self.block(depth + 1, block));
            }
            Block::Source { title, text, .. } => {
                self.heading(depth, title);
                self.quote(depth + 1, "", Syntax::Prose, text.trim_end());
            }
            Block::Note { text } => self.labelled(depth, "", text),
            Block::Figures { figures } => {
                let rows = Vec::from_iter(figures.iter().map(|it| {
                    let seeds = it.seeds.map(|it| format!(" ({it})")).unwrap_or_default();
                    vec![one_line(&it.label), one_line(&it.value), one_line(&it.note) + &seeds]
                }));
                aligned(&rows).lines().for_each(|line| self.line(depth.max(1), line));
            }
            Block::Facts { facts } => {
                let width = facts.iter().map(|(it, _)| it.chars().count()).max().unwrap_or(0);
                for (label, cell) in facts {
                    let label = format!("{:1$}   ", one_line(label), width.min(40));
                    self.labelled(depth.max(1), &label, &spelled(cell));
                }
            }
            Block::Table { columns, rows } => self.table(depth, columns, rows),
            Block::Quote { label, syntax, text } => self.quote(depth, label, *syntax, text),
            Block::Tree { branches } => self.tree(depth, branches),
            Block::Replay { transcript, turns } => self.replay(depth, transcript, turns),
        }
    }

    fn heading(&mut self, depth: usize, title: &str) {
        self.lines.extend((depth == 0).then(String::new));
        self.labelled(depth, "", title);
    }

    fn table(&mut self, depth: usize, columns: &[String], rows: &'a [Vec<Cell>]) {
        let cells = rows.iter().flatten().flat_map(|cell| [cell].into_iter().chain(&cell.parts));
        self.example = self.example.or(cells.filter_map(|cell| cell.link.as_deref()).next());
        let shown = &rows[..rows.len().min(self.room(ROWS))];
        let spell = |row: &Vec<Cell>| row.iter().map(|it| self.cell(it)).collect();
        let mut table: Vec<Vec<_>> = vec![columns.iter().map(|it| one_line(it)).collect()];
        table.extend(shown.iter().map(spell));
        // Long texts at the end of rows that would not fit go on lines of their own.
        let is_long = |column: usize| table.iter().any(|row| row[column].len() > LONG_CELL);
        let is_wide = aligned(&table).lines().any(|line| line.chars().count() > WIDTH);
        let kept = (1..columns.len()).rfind(|&it| !is_wide || !is_long(it)).unwrap_or(0) + 1;
        let rests: Vec<_> = table.iter_mut().map(|row| row.split_off(kept)).collect();
        for (number, (line, rest)) in aligned(&table).split('\n').zip(&rests).enumerate() {
            self.line(depth, line);
            let texts =
                rests[0].iter().zip(rest).filter(|(_, text)| number > 0 && !text.is_empty());
            texts.for_each(|(column, text)| self.line(depth + 1, &format!("{column}: {text}")));
        }
        self.more(depth, rows.len() - shown.len(), "more row");
    }

    fn cell(&self, cell: &Cell) -> String {
        let text = one_line(&spelled(cell));
        match text.char_indices().nth(self.room(CELL_CHARS)) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    fn quote(&mut self, depth: usize, label: &str, syntax: Syntax, text: &str) {
        if !label.is_empty() {
            self.line(depth, &format!("{}:", one_line(label)));
        }
        let lines: Vec<_> = text.lines().collect();
        let hidden = lines.len().saturating_sub(self.room(LINES));
        let is_observation = matches!(syntax, Syntax::Observation);
        let (head, rest) =
            lines.split_at(if is_observation { 0 } else { (lines.len() - hidden) / 2 });
        head.iter().for_each(|line| self.line(depth, &format!("{QUOTED}{line}")));
        self.more(depth, hidden, "more line");
        rest[hidden..].iter().for_each(|line| self.line(depth, &format!("{QUOTED}{line}")));
    }

    /// Of a large tree, a brief page shows the way to the best node.
    fn tree(&mut self, depth: usize, branches: &[Branch]) {
        let is_whole = branches.len() <= self.room(ROWS);
        let mut children = vec![Vec::new(); branches.len()];
        let mut waiting = Vec::new();
        for (index, branch) in branches.iter().enumerate().rev() {
            match branch.parent {
                _ if !is_whole && !branch.leads => {}
                Some(parent) => children[parent as usize].push(index),
                None => waiting.push((index, 0)),
            }
        }
        let mut shown = 0;
        while let Some((index, level)) = waiting.pop() {
            let indent = "  ".repeat(DEEPEST_INDENT.min(level));
            let mark = if branches[index].leads { '*' } else { '-' };
            self.line(depth, &format!("{indent}{mark} {}", one_line(&branches[index].label)));
            waiting.extend(children[index].iter().map(|&child| (child, level + 1)));
            shown += 1;
        }
        self.more(depth, branches.len() - shown, "more node");
    }

    /// A brief page shows each action, and only the last observation.
    fn replay(&mut self, depth: usize, transcript: &Transcript, turns: &'a [Turn]) {
        let frames = transcript.0.iter().zip(transcript.observations()).zip(turns);
        let first = turns.len().saturating_sub(self.room(ROWS));
        self.more(depth, first, "earlier turn");
        for (index, ((frame, seen), turn)) in frames.enumerate().skip(first) {
            let separator = if frame.action.is_some() { ": " } else { "" };
            let mark = turn.mark.map(|it| format!(" ({it})")).unwrap_or_default();
            let label = format!("{}{mark}{separator}", one_line(&turn.title));
            self.labelled(depth, &label, frame.action.as_deref().unwrap_or_default());
            if self.full || index + 1 == turns.len() {
                let seen = seen.as_deref().unwrap_or("(not recorded)");
                self.quote(depth + 1, "", Syntax::Observation, seen);
            }
            turn.blocks.iter().for_each(|block| self.block(depth + 1, block));
        }
        if !self.full && turns.len() > 1 {
            self.left_out.push("Each turn's observation");
        }
    }

    fn labelled(&mut self, depth: usize, label: &str, text: &str) {
        let mut lines = text.lines();
        self.line(depth, &format!("{label}{}", lines.next().unwrap_or_default()));
        let indent = " ".repeat(label.chars().count());
        lines.for_each(|line| self.line(depth, &format!("{indent}{QUOTED}{line}")));
    }

    fn more(&mut self, depth: usize, count: usize, unit: &str) {
        if count > 0 {
            self.line(depth, &format!("… {} with --full", counted(count, unit)));
        }
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.lines.push(format!("{}{text}", "  ".repeat(depth)).trim_end_matches(' ').into());
    }

    fn room(&self, brief: usize) -> usize {
        if self.full { usize::MAX } else { brief }
    }
}

fn spelled(cell: &Cell) -> String {
    let texts = [cell].into_iter().chain(&cell.parts).map(|it| it.text.as_str());
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\t'], " ")
}
