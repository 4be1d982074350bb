//! Reads lists of tasks as people save them: from an editor, a spreadsheet, `ls` or a script.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use roundpen_runtime::HostError;

const MAX_BYTES: u64 = 4 << 20;
const HEADINGS: [&str; 6] = ["task", "tasks", "name", "task_name", "task_id", "id"];

/// The names of the tasks that there are.
pub(crate) type Names<'a> = BTreeSet<&'a str>;

/// A file's text, in UTF-8 or in what its byte-order mark says.
pub(crate) fn read(path: &Path) -> Result<String, HostError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| HostError::because(format!("cannot read {}", path.display()), error))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(HostError::new(format!(
            "{} is larger than the limit of 4 MiB",
            path.display()
        )));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Each line's cells, without comments, bullets, quotes, empty lines or a heading.
pub(crate) fn rows<'a>(text: &'a str, tasks: &Names<'_>) -> Vec<Vec<&'a str>> {
    let cells = |line: &'a str| {
        let line = line.split(" #").next().unwrap_or(line).trim();
        let line = line.strip_prefix("- ").unwrap_or(line);
        let bare = |c: char| c.is_whitespace() || "\"'[]".contains(c);
        let cells = line.split([',', ';', '\t']).map(|cell| cell.trim_matches(bare));
        // A space parts two names, unless it is within one.
        let is_name = |cell: &str| task_named(cell, tasks).is_some() || cell.contains('/');
        let words = cells.flat_map(|cell| match is_name(cell) {
            true => vec![cell],
            false => cell.split_whitespace().collect(),
        });
        words.collect::<Vec<_>>()
    };
    // Excel may begin with a line that names its separator.
    let is_note = |line: &str| line.trim_start().starts_with('#') || line.starts_with("sep=");
    let lines = text.split(['\n', '\r']).filter(|line| !is_note(line));
    let mut rows: Vec<_> = lines.map(cells).filter(|row| !row.is_empty()).collect();
    let is_heading = |row: &Vec<&str>| {
        row.iter().take(2).any(|cell| HEADINGS.contains(&cell.to_lowercase().as_str()))
            && row.iter().all(|cell| task_named(cell, tasks).is_none())
    };
    if rows.first().is_some_and(is_heading) {
        rows.remove(0);
    }
    rows
}

/// The task that a name or the path of its folder stands for.
pub(crate) fn task_named<'a>(cell: &str, tasks: &Names<'a>) -> Option<&'a str> {
    let path = cell.replace('\\', "/");
    let name = || tasks.get(Path::new(&path).file_name()?.to_str()?);
    tasks.get(cell).or_else(name).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let tasks = Names::from(["a", "b c", "d"]);
        for text in [
            "a\nb c\nd",
            "Task\r\n\"a\"\r\n\r\n\"b c\"\r\nd,\r\n",
            "a, b c,d",
            "[\n  \"a\",\n  \"b c\",\n  \"d\"\n]\n",
            "# mine\n- a  # slow\n- b c\n- d\n",
            "./my tasks/a/\r/x/b c\r.\\tasks\\d\r",
        ] {
            let cells = rows(text, &tasks).concat();
            let named: Vec<_> = cells.iter().map(|cell| task_named(cell, &tasks)).collect();
            assert_eq!(named, ["a", "b c", "d"].map(Some), "{text}");
        }
        assert_eq!(rows("a d", &tasks), [["a", "d"]]);
    }
}
