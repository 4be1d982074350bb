//! Which tasks the proposer learns from, which guard the gate, and which only test the result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use roundpen_runtime::HostError;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::lists::{self, Names};

/// The tasks of a run by name, each list in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// The model sees how these went.
    pub held_in: Vec<String>,
    /// Only the gate sees these.
    pub held_out: Vec<String>,
    /// These decide nothing, and run at the end.
    pub test: Vec<String>,
}

/// A table that assigns tasks to splits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SplitTable {
    /// The paper's 43 and 21 tasks of Terminal-Evolver 2.0.
    Paper,
    /// A file with a task and its split on each line.
    File(PathBuf),
}

/// How to make a [`Split`]. A split that no table or list names is drawn from the other tasks.
///
/// A list is the path of a file of names, or else names between commas.
#[derive(Clone, Debug, PartialEq)]
pub struct SplitPlan {
    /// Names tasks for any of the splits.
    pub table: Option<SplitTable>,
    /// The list of held-in tasks.
    pub held_in: Option<String>,
    /// The list of held-out tasks.
    pub held_out: Option<String>,
    /// The list of test tasks.
    pub test: Option<String>,
    /// The share of all tasks to draw for the test.
    pub test_share: f64,
    /// The share of the others to hold out.
    pub held_out_share: f64,
    /// Decides the draw.
    pub seed: u64,
}

const PARTS: [&str; 3] = ["held-in", "held-out", "test"];
/// How many unknown names an error spells out.
const NAMES_SHOWN: usize = 5;

impl Default for SplitPlan {
    fn default() -> Self {
        let (table, held_in, held_out, test) = Default::default();
        Self { table, held_in, held_out, test, test_share: 0.0, held_out_share: 0.33, seed: 0 }
    }
}

impl SplitPlan {
    /// As [`Self::split`], but the `skipped` tasks are not drawn, and leave any split that names them.
    pub fn split_without(&self, tasks: &[&str], skipped: &[&str]) -> Result<Split, HostError> {
        let named = self.named(&tasks.iter().copied().collect())?;
        let mut known = tasks.to_vec();
        known.retain(|task| !skipped.contains(task) || named.contains_key(task));
        let mut split = self.split(&known)?;
        let Split { held_in, held_out, test } = &mut split;
        for (part, members) in PARTS.iter().zip([held_in, held_out, test]) {
            let had_any = !members.is_empty();
            members.retain(|task| !skipped.contains(&&**task));
            if had_any && members.is_empty() {
                return Err(HostError::new(format!("every task of the {part} split is skipped")));
            }
        }
        Ok(split)
    }

    /// Splits the tasks with these names.
    pub fn split(&self, tasks: &[&str]) -> Result<Split, HostError> {
        let named = self.named(&tasks.iter().copied().collect())?;
        let [mut held_in, mut held_out, mut test] = PARTS.map(|part| {
            let members = named.iter().filter(|(_, it)| **it == part);
            members.map(|(task, _)| *task).collect::<Vec<_>>()
        });
        let mut free: Vec<&str> = tasks.to_vec();
        free.retain(|task| !named.contains_key(task));
        // Tasks are ordered by a hash, since a library's shuffle may change between versions.
        free.sort_by_cached_key(|task| Sha256::digest(format!("{}/{task}", self.seed)).to_vec());
        let share = |share: f64, of: usize| ((share * of as f64).round() as usize).max(1);
        if test.is_empty() && self.test_share > 0.0 {
            let wanted = share(self.test_share, tasks.len());
            let left = free.len().checked_sub(wanted).ok_or_else(|| {
                let free = free.len();
                HostError::new(format!("the test split needs {wanted} tasks, and {free} are left"))
            })?;
            test = free.split_off(left);
        }
        if held_out.is_empty() && held_in.is_empty() && free.len() > 1 {
            let wanted = share(self.held_out_share, free.len()).min(free.len() - 1);
            held_out = free.split_off(free.len() - wanted);
        }
        for (part, members) in PARTS.iter().zip([&mut held_in, &mut held_out]) {
            if members.is_empty() {
                *members = std::mem::take(&mut free);
            }
            if members.is_empty() {
                return Err(HostError::new(format!(
                    "no task is left for the {part} split: it needs at least one of its own"
                )));
            }
        }
        let [held_in, held_out, test] = [held_in, held_out, test].map(|mut members| {
            members.sort_unstable();
            members.into_iter().map(String::from).collect()
        });
        Ok(Split { held_in, held_out, test })
    }

    /// The split of each task that the table or a list names.
    fn named<'a>(&self, tasks: &Names<'a>) -> Result<BTreeMap<&'a str, &'static str>, HostError> {
        let mut named = BTreeMap::new();
        let mut assign = |origin: &str, entries: Vec<(&str, &'static str)>| {
            refuse_unknown(origin, entries.iter().map(|(cell, _)| *cell).collect(), tasks)?;
            for (cell, part) in entries {
                let task = lists::task_named(cell, tasks).expect("it is known");
                if let Some(other) = named.insert(task, part).filter(|other| *other != part) {
                    return Err(HostError::new(format!("{task} is both {other} and {part}")));
                }
            }
            Ok(())
        };
        if let Some(table) = &self.table {
            let (origin, text) = match table {
                SplitTable::Paper => {
                    ("the paper's split".into(), include_str!("paper-split.tsv").into())
                }
                SplitTable::File(path) => (path.display().to_string(), lists::read(path)?),
            };
            let rows = lists::rows(&text, tasks);
            assign(
                &origin,
                rows.iter().map(|row| entry(row, &origin, tasks)).collect::<Result<_, _>>()?,
            )?;
        }
        for (part, list) in PARTS.into_iter().zip([&self.held_in, &self.held_out, &self.test]) {
            let Some(list) = list else { continue };
            let path = Path::new(list);
            let is_name = |cell: &&str| lists::task_named(cell, tasks).is_some();
            let all_names = lists::rows(list, tasks).concat().iter().all(is_name);
            let is_file = !list.contains(',') && list.contains(['.', '/']) || path.is_file();
            let text = if is_file && !all_names { lists::read(path)? } else { list.clone() };
            let cells = lists::rows(&text, tasks).concat();
            assign(&format!("the {part} list"), cells.into_iter().map(|it| (it, part)).collect())?;
        }
        Ok(named)
    }
}

/// A task and its split, in either order. Further cells must name neither a task nor a split.
fn entry<'a>(
    row: &[&'a str],
    origin: &str,
    tasks: &Names<'_>,
) -> Result<(&'a str, &'static str), HostError> {
    let is_task = |cell: &&str| lists::task_named(cell, tasks).is_some();
    let task_first = || part_at(&row[1..]).map(|(part, rest)| (row[0], part, rest));
    let part_first = || {
        let (part, rest) = part_at(row)?;
        rest.split_first().map(|(task, rest)| (*task, part, rest))
    };
    match task_first().or_else(part_first) {
        Some((task, part, rest)) if !rest.iter().any(is_task) && part_at(rest).is_none() => {
            Ok((task, part))
        }
        _ => {
            let line = roundpen_runtime::clip(&row.join(" "), 200).into_owned();
            Err(HostError::new(format!(
                "{origin}: `{line}` is not a task and held-in, held-out or test"
            )))
        }
    }
}

/// The split that these words begin with, in one word or two, and the words after it.
fn part_at<'a, 'b>(words: &'a [&'b str]) -> Option<(&'static str, &'a [&'b str])> {
    let letters = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    (1..=2).filter_map(|count| words.split_at_checked(count)).find_map(|(name, rest)| {
        let name = letters(&name.concat());
        Some((PARTS.into_iter().find(|part| letters(part) == name)?, rest))
    })
}

fn refuse_unknown(origin: &str, mut cells: Vec<&str>, tasks: &Names<'_>) -> Result<(), HostError> {
    if cells.is_empty() {
        return Err(HostError::new(format!("{origin} names no task")));
    }
    cells.retain(|cell| lists::task_named(cell, tasks).is_none());
    let described = cells.iter().take(NAMES_SHOWN).map(|cell| {
        let cell = roundpen_runtime::clip(cell, 200);
        let distances = tasks.iter().map(|task| (strsim::osa_distance(&cell, task), task));
        match distances.min() {
            Some((..=2, task)) => format!("{cell} (did you mean {task}?)"),
            _ => cell.into_owned(),
        }
    });
    let mut names = described.collect::<Vec<_>>().join(", ");
    if cells.len() > NAMES_SHOWN {
        names += &format!(" and {} more", cells.len() - NAMES_SHOWN);
    }
    match cells.is_empty() {
        true => Ok(()),
        false => Err(HostError::new(format!("{origin} names tasks that are not there: {names}"))),
    }
}

impl Split {
    /// Each task with the name of its split.
    pub fn tasks(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let parts = PARTS.into_iter().zip([&self.held_in, &self.held_out, &self.test]);
        parts.flat_map(|(part, tasks)| tasks.iter().map(move |task| (task.as_str(), part)))
    }
}
