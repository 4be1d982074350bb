// An agent harness with start-up commands and a tool. It needs --allow-harness-commands.

use std::collections::BTreeMap;

pub fn build_startup_commands() -> Vec<String> {
    vec![
        "pwd; ls -Ap | head -n 50".into(),
        "for it in python3 cc make git; do command -v $it; done; :".into(),
    ]
}

pub fn build_tools() -> Vec<Tool> {
    let parameter = |name: &str, description: &str, required| Parameter {
        name: name.into(),
        description: description.into(),
        required,
    };
    vec![Tool {
        name: "tally".into(),
        description: "Count each distinct line among the last 2000 of a file, such as a log."
            .into(),
        parameters: vec![
            parameter("path", "The file.", true),
            parameter("word", "Only the lines with this.", false),
        ],
    }]
}

pub fn build_tool_command(call: &ToolCall) -> Result<String, String> {
    let path = call.argument("path").filter(|it| !it.is_empty()).ok_or("path is empty")?;
    Ok(format!("tail -n 2000 -- {}", shell_quote(path)))
}

pub fn build_tool_output(call: &ToolCall, output: &CommandOutput) -> String {
    if output.status != 0 {
        return output.text.clone();
    }
    let (word, mut counts) = (call.argument("word").unwrap_or(""), BTreeMap::new());
    for line in output.text.lines().filter(|line| line.contains(word)) {
        *counts.entry(line).or_insert(0) += 1;
    }
    counts.iter().map(|(line, count)| format!("{count} {line}\n")).collect()
}
