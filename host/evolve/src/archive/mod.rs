//! The proposer's tools: they list, search and read what the run has recorded.
//!
//! Each works on the [`Document`]s that `documents.rs` gives, and on nothing else.

mod documents;

pub(crate) use documents::Archive;
use documents::{Document, Filter};
use regex::{Regex, RegexBuilder};
use roundpen_model::{Arguments, Tool};
use roundpen_store::StoreError;

const LINES_OF_A_MATCH: usize = 3;
const AROUND_A_MATCH_BYTES: usize = 120;

pub(crate) fn tools() -> Vec<Tool> {
    serde_json::from_str(include_str!("../../prompts/tools.json")).expect("the tools parse")
}

/// Why a tool gave no result.
enum ToolError {
    /// The call is at fault, and the model is told this.
    Refused(String),
    Store(StoreError),
}

impl From<String> for ToolError {
    fn from(why: String) -> Self {
        Self::Refused(why)
    }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl Archive<'_> {
    /// An inner error is the call's fault.
    pub fn call(
        &self,
        tool: &str,
        given: &Arguments<'_>,
    ) -> Result<Result<String, String>, StoreError> {
        match self.answer(tool, given) {
            Ok(text) => Ok(Ok(text)),
            Err(ToolError::Refused(why)) => Ok(Err(why)),
            Err(ToolError::Store(error)) => Err(error),
        }
    }

    fn answer(&self, tool: &str, given: &Arguments<'_>) -> Result<String, ToolError> {
        let rows = match tool {
            "list" => self.rows(&Filter::of(given)?, |it| Some(it.heading()))?,
            "search" => {
                let pattern =
                    RegexBuilder::new(given.text("pattern")?).case_insensitive(true).build();
                let pattern = pattern.map_err(|error| format!("the pattern is wrong: {error}"))?;
                self.rows(&Filter::of(given)?, |it| matches(it, &pattern))?
            }
            _ => {
                // A hidden trial gets the same answer as one that never ran.
                let unknown = "nothing has this name; `list` gives the names".to_owned();
                let document = self.document(given.text("name")?.trim())?.ok_or(unknown)?;
                (1..).zip(document.lines()).map(|(at, line)| format!("{at}\t{line}")).collect()
            }
        };
        let unit = if tool == "read" { "lines" } else { "results" };
        Ok(page(&rows, given.count("offset")?.unwrap_or(0) as usize, unit, self.result_bytes))
    }

    fn rows(
        &self,
        filter: &Filter<'_>,
        row: impl Fn(&Document<'_>) -> Option<String>,
    ) -> Result<Vec<String>, StoreError> {
        self.documents(filter)?.filter_map(|found| found.map(|it| row(&it)).transpose()).collect()
    }
}

/// The document's heading and its first matching lines, if it has any.
fn matches(document: &Document<'_>, pattern: &Regex) -> Option<String> {
    let lines = document.lines();
    let found = (1..).zip(&lines).filter_map(|(at, line)| Some((at, line, pattern.find(line)?)));
    let found = Vec::from_iter(found);
    let shown = found.iter().take(LINES_OF_A_MATCH).map(|(at, line, found)| {
        let start = line.floor_char_boundary(found.start().saturating_sub(AROUND_A_MATCH_BYTES));
        let end = line.floor_char_boundary(found.start() + 2 * AROUND_A_MATCH_BYTES);
        format!("\n{at}\t{}", &line[start..end])
    });
    let heading = || format!("{} Matching lines: {}.", document.heading(), found.len());
    (!found.is_empty()).then(|| heading() + &String::from_iter(shown))
}

/// The rows after the first `offset`, as far as they fit in `bytes`, and at least one.
fn page(rows: &[String], offset: usize, unit: &str, bytes: usize) -> String {
    let (mut text, total) = (String::new(), rows.len());
    for (index, row) in rows.iter().enumerate().skip(offset) {
        if !text.is_empty() && text.len() + row.len() > bytes {
            return text + &format!("[In all, {unit}: {total}. Go on with offset {index}.]");
        }
        text += &format!("{row}\n");
    }
    text + &format!("[In all, {unit}: {total}.]")
}

#[cfg(test)]
mod tests {
    use super::page;

    #[test]
    fn each_page_leads_to_the_next_however_long_a_row_is() {
        let rows = ["a", "b", "a long row", "c"].map(String::from);
        let pages = [0, 2, 3, 9].map(|offset| page(&rows, offset, "lines", 4));
        let wanted = [
            "a\nb\n[In all, lines: 4. Go on with offset 2.]",
            "a long row\n[In all, lines: 4. Go on with offset 3.]",
            "c\n[In all, lines: 4.]",
            "[In all, lines: 4.]",
        ];
        assert_eq!(pages, wanted);
    }
}
