//! Adds to a task's instruction what the task offers: its skills and its MCP servers.

use std::time::Duration;

use roundpen_runtime::clip;
use roundpen_task::TaskError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Shell, prompts};

const MAX_SKILLS: usize = 100;
/// How much of a skill is read for its front matter. YAML's parser is slow on long, nested text.
const HEAD_BYTES: usize = 8 << 10;
const MAX_FIELD_BYTES: usize = 1 << 10;
const TIMEOUT: Duration = Duration::from_secs(60);
const LIST: &str = r#"export LC_ALL=C
for file in "$1"/*/SKILL.md; do [ ! -f "$file" ] || printf '%s\n' "$file"; done"#;

/// What the agent is told of beside its instruction.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Briefing {
    /// A folder in the task with a `SKILL.md` in each of its folders.
    pub skills_dir: Option<String>,
    /// The agent has no client for them, and can reach them only by its commands.
    pub mcp_servers: Vec<McpServer>,
}

/// An MCP server, in Harbor's terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct McpServer {
    name: String,
    transport: String,
    /// Its URL, or the command line that starts it.
    address: String,
}

#[derive(Default, Deserialize)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
}

impl Briefing {
    /// The instruction as it is, unless the task offers something.
    pub fn text(&self, instruction: &str, shell: Shell<'_>) -> Result<String, TaskError> {
        let skills = self.skills_dir.as_ref().map(|folder| skills(shell, folder)).transpose()?;
        let skills = skills.unwrap_or_default();
        if skills.is_empty() && self.mcp_servers.is_empty() {
            return Ok(instruction.into());
        }
        let (instruction, servers) = (instruction.trim_end(), &self.mcp_servers);
        let context = json!({ "instruction": instruction, "skills": skills, "servers": servers });
        Ok(prompts::render("briefing.md", context))
    }
}

fn skills(shell: Shell<'_>, folder: &str) -> Result<Vec<serde_json::Value>, TaskError> {
    let run = |script: &str, path: &str| {
        let Ok(path) = shlex::try_quote(path) else { return Ok(String::new()) };
        let output = shell(&format!("set -- {path}\n{script}"), &[], TIMEOUT, 1 << 20)?;
        Ok::<_, TaskError>(if output.succeeded() { output.text } else { String::new() })
    };
    let describe = |path: &str| {
        let found = front_matter(&run(&format!("head -c {HEAD_BYTES} <\"$1\""), path)?);
        let FrontMatter { name, description } = found.unwrap_or_default();
        let name = name.as_deref().or(path.rsplit('/').nth(1));
        let [name, description] = [name, description.as_deref()].map(|text| {
            let words = Vec::from_iter(text.unwrap_or_default().split_whitespace());
            clip(&words.join(" "), MAX_FIELD_BYTES).into_owned()
        });
        Ok(json!({ "name": name, "description": description, "path": path }))
    };
    run(LIST, folder.trim_end_matches('/'))?.lines().take(MAX_SKILLS).map(describe).collect()
}

fn front_matter(text: &str) -> Option<FrontMatter> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    serde_yaml_ng::from_str(text.strip_prefix("---\n")?.split_once("\n---")?.0).ok()
}
