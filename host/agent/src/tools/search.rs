//! Finding a task's files, and text in them.

use glob::{MatchOptions, Pattern};
use roundpen_runtime::clip;

use super::workspace::operand;
use super::{MAX_OUTPUT_BYTES, ToolError, Workspace};

const MAX_LISTING_BYTES: usize = 4 << 20;
const MAX_LINE_BYTES: usize = 500;
const EXISTS: &str = r#"[ -e "$1" ] || { printf '%s does not exist\n' "$1"; exit 1; }"#;
/// Finds the names that match `$2`. It skips the kernel's file systems, whose files may never end.
const FIND: &str = r#"top=; [ "$1" -ef / ] && top=${1%/}
find -H "$1" \( -path "$top/proc" -o -path "$top/sys" -o -path "$top/dev" \) -prune -o -name "$2""#;

impl Workspace<'_> {
    pub(super) fn ls(&mut self, path: &str) -> Result<String, ToolError> {
        let listing = self.script(r#"ls -1Ap "$1""#, &[&operand(path)], "", MAX_OUTPUT_BYTES)?.text;
        Ok(if listing.is_empty() { "(an empty directory)".into() } else { listing })
    }

    pub(super) fn glob(&mut self, folder: &str, pattern: &str) -> Result<String, ToolError> {
        // The search starts at the pattern's last directory without a wildcard.
        let plain = pattern.find(['*', '?', '[']).unwrap_or(pattern.len());
        let (start, pattern) = pattern.split_at(pattern[..plain].rfind('/').map_or(0, |at| at + 1));
        let root = match start.starts_with('/') {
            true => start.into(),
            false => format!("{}/{start}", operand(folder).trim_end_matches('/')),
        };
        let wanted =
            Pattern::new(pattern).map_err(|error| format!("the pattern is wrong: {error}"))?;
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let listing = self.find(&root, pattern, "! -type d -print", "")?;
        let is_wanted = |path: &&str| {
            path.strip_prefix(&root).is_some_and(|rest| wanted.matches_with(rest, options))
        };
        let mut paths: Vec<_> = listing.lines().filter(is_wanted).collect();
        paths.sort_unstable();
        Ok(shown(&paths, &listing))
    }

    pub(super) fn grep(
        &mut self,
        folder: &str,
        text: &str,
        names: Option<&str>,
    ) -> Result<String, ToolError> {
        let action = r#"-type f -exec grep -nHIF -e "$3" {} +"#;
        let names = names.filter(|it| !it.is_empty()).unwrap_or("*");
        let listing = self.find(&operand(folder), names, action, text)?;
        // Directories list their files in no fixed order, which would break a replay.
        let mut lines: Vec<_> = listing.lines().collect();
        lines.sort_by_key(|line| line.split(':').next());
        Ok(shown(&lines, &listing))
    }

    fn find(
        &mut self,
        root: &str,
        pattern: &str,
        action: &str,
        text: &str,
    ) -> Result<String, ToolError> {
        let name = pattern.rsplit('/').next().unwrap_or(pattern);
        let script = format!("{EXISTS}\n{FIND} {action} 2>/dev/null | head -c {MAX_LISTING_BYTES}");
        Ok(self.script(&script, &[root, name, text], "", MAX_LISTING_BYTES)?.text)
    }
}

fn shown(lines: &[&str], listing: &str) -> String {
    let mut shown = String::new();
    let mut lines = lines.iter();
    while shown.len() < MAX_OUTPUT_BYTES - MAX_LINE_BYTES
        && let Some(line) = lines.next()
    {
        shown += &format!("{}\n", clip(line.trim_start_matches("./"), MAX_LINE_BYTES));
    }
    if lines.len() > 0 || listing.len() >= MAX_LISTING_BYTES {
        shown += "[The search was cut short: narrow it.]";
    }
    if shown.is_empty() { "(no matches)".into() } else { shown }
}
