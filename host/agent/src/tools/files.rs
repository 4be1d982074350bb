//! Reading and writing a task's files.

use roundpen_hooks::Skill;
use roundpen_model::Arguments;
use roundpen_runtime::clip;

use super::workspace::operand;
use super::{MAX_OUTPUT_BYTES, ToolError, Workspace};
use crate::BatchError;

const DEFAULT_LINES: u32 = 500;
const MAX_LINE_BYTES: usize = 2000;
const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_MEMORY_BYTES: usize = 64 << 10;

/// Only a regular file is opened, since a pipe or a device may never end.
const READ: &str = r#"[ -e "$1" ] || { printf '%s does not exist\n' "$1"; exit 1; }
[ -f "$1" ] || { printf '%s is not a regular file\n' "$1"; exit 1; }
true <"$1" || exit
tail -n "+$2" "$1" 2>/dev/null | head -n "$3" 2>/dev/null | head -c "$4""#;

/// Writes in place, so that a file keeps its mode, its owner and its links.
const WRITE: &str = r#"[ ! -e "$1" ] || [ -f "$1" ] || { printf '%s is not a regular file\n' "$1"; exit 1; }
mkdir -p "${1%/*}/" && cat >"$1""#;

impl Workspace<'_> {
    /// The text of each source that exists in the task, within one limit for all.
    pub fn memory<'s>(
        &mut self,
        sources: &'s [String],
    ) -> Result<Vec<(&'s str, String)>, BatchError> {
        let (mut memory, mut room) = (Vec::new(), MAX_MEMORY_BYTES);
        for source in sources {
            match self.read(source, 0, u32::MAX) {
                Ok((text, _)) if room > 0 && !text.trim().is_empty() => {
                    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                    memory.push((&**source, clip(&text, room).into_owned()));
                    room = room.saturating_sub(text.len());
                }
                Err(ToolError::Lost(error)) => return Err(error),
                _ => {}
            }
        }
        Ok(memory)
    }

    pub(super) fn read_file(
        &mut self,
        given: &Arguments<'_>,
        skills: &[Skill],
    ) -> Result<String, ToolError> {
        let path = given.text("file_path")?;
        if let Some(skill) =
            skills.iter().find(|it| path == format!("/skills/{}/SKILL.md", it.name))
        {
            return Ok(skill.body.clone());
        }
        let offset = given.count("offset")?.unwrap_or(0);
        let limit = given.count("limit")?.filter(|it| *it > 0).unwrap_or(DEFAULT_LINES);
        let (text, _) = self.read(path, offset, limit.saturating_add(1))?;
        let mut shown = String::new();
        for (index, line) in (0..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let skipped = u64::from(offset) + index;
            if index == u64::from(limit) || shown.len() > MAX_OUTPUT_BYTES - MAX_LINE_BYTES {
                return Ok(shown + &format!("[There is more: read on with offset {skipped}.]"));
            }
            shown += &format!("{}\t{}\n", skipped + 1, clip(line, MAX_LINE_BYTES));
        }
        match offset {
            _ if text.len() >= MAX_FILE_BYTES => Ok(shown + "[The rest is too long to read.]"),
            _ if !shown.is_empty() => Ok(shown),
            0 => Ok("(an empty file)".into()),
            _ => Err(format!("{path} has no more than {offset} lines").into()),
        }
    }

    pub(super) fn write_file(&mut self, path: &str, content: &str) -> Result<String, ToolError> {
        self.script(WRITE, &[&operand(path)], content, MAX_OUTPUT_BYTES)?;
        Ok(format!("Wrote {} bytes to {path}", content.len()))
    }

    pub(super) fn edit_file(&mut self, given: &Arguments<'_>) -> Result<String, ToolError> {
        let (path, all) = (given.text("file_path")?, given.flag("replace_all")?);
        let [mut old, mut new] =
            [given.text("old_string")?, given.text("new_string")?].map(String::from);
        if old.is_empty() {
            return Err("old_string is empty; write_file creates a file".into());
        }
        let (text, binary) = self.read(path, 0, u32::MAX)?;
        if text.len() > MAX_FILE_BYTES || binary {
            let most = MAX_FILE_BYTES >> 20;
            return Err(format!("{path} is not UTF-8 text of up to {most} MiB; use execute").into());
        }
        // `read_file` shows no carriage returns, so the model writes none.
        if text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count() {
            [old, new] = [old, new].map(|it| it.replace("\r\n", "\n").replace('\n', "\r\n"));
        }
        match text.matches(&old).count() {
            0 => Err(format!("old_string is not in {path}").into()),
            count @ 2.. if !all => Err(format!(
                "old_string is in {path} {count} times; lengthen it, or set replace_all"
            )
            .into()),
            count if count.saturating_mul(new.len()) > MAX_FILE_BYTES => {
                Err(format!("the edit would make {path} too large").into())
            }
            count => {
                self.write_file(path, &text.replace(&old, &new))?;
                Ok(format!("Replaced {count} in {path}"))
            }
        }
    }

    /// Some lines of a file, and whether they had bytes that are no text.
    fn read(&mut self, path: &str, skipped: u32, lines: u32) -> Result<(String, bool), ToolError> {
        let counts = [skipped.saturating_add(1), lines, MAX_FILE_BYTES as u32 + 1];
        let [first, lines, bytes] = counts.map(|count| count.to_string());
        let output =
            self.script(READ, &[&operand(path), &first, &lines, &bytes], "", MAX_FILE_BYTES + 1)?;
        Ok((output.text, output.binary))
    }
}
