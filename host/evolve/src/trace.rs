//! A trial as a prompt quotes it, whole or in bounded space.

use roundpen_agent::{Speaker, Step, Trajectory, Trial};
use roundpen_model::Prompts;
use roundpen_runtime::clip;
use serde_json::{Value, json};

/// What the labeller and the proposers are told.
pub(crate) static PROMPTS: Prompts = Prompts::new(&[
    ("candidate.md", include_str!("../prompts/candidate.md")),
    ("label.md", include_str!("../prompts/label.md")),
    ("propose.md", include_str!("../prompts/propose.md")),
    ("trace.md", include_str!("../prompts/trace.md")),
    ("trial.md", include_str!("../prompts/trial.md")),
    ("turn.md", include_str!("../prompts/turn.md")),
    ("unusable.md", include_str!("../prompts/unusable.md")),
]);

/// However many entries there are, each that is shown keeps this much.
const LEAST_ENTRY_BYTES: usize = 240;

/// The context of `trace.md`, in about `bytes` at most.
pub(crate) fn trace(trial: &Trial, bytes: usize) -> Value {
    let mut steps = trial.trajectory.steps.iter();
    let instruction = steps.find(|step| step.source == Speaker::User).map(|it| &*it.message);
    let entries: Vec<_> = steps.flat_map(entries).collect();
    json!({
        "task": trial.task,
        "instruction": clip(instruction.unwrap_or_default(), bytes / 6),
        "steps": fitted(&entries, bytes * 2 / 3),
        "ending": clip(&ending(trial), bytes / 24),
        "verdict": clip(&verdict(trial), bytes / 8),
    })
}

/// All of a conversation, and then those of its subagents.
pub(crate) fn transcript(trajectory: &Trajectory) -> String {
    let subagents = trajectory.subagent_trajectories.iter().map(|it| {
        format!("\n[{}]\n{}", it.trajectory_id.as_deref().unwrap_or("subagent"), transcript(it))
    });
    Vec::from_iter(trajectory.steps.iter().flat_map(entries).chain(subagents)).join("\n")
}

/// Why the agent stopped working.
pub(crate) fn ending(trial: &Trial) -> String {
    match trial.fault() {
        Some(fault) => format!("its harness failed, with {fault}"),
        None => trial.end.to_string(),
    }
}

/// What the tests said.
pub(crate) fn verdict(trial: &Trial) -> String {
    match (&trial.error, trial.verifier_output.trim()) {
        (Some(why), _) => format!("They gave no reward: {why}"),
        (None, output) if trial.verifier_timed_out => format!("{output}\n(They timed out.)"),
        (None, "") => "(Nothing.)".into(),
        (None, output) => output.into(),
    }
}

fn entries(step: &Step) -> Vec<String> {
    let speaker = match step.source {
        Speaker::User => "task",
        _ if step.is_turn() => "agent",
        _ => "harness",
    };
    // A program's reply spells out its calls, which would stand here twice.
    let calls_begin = step.message.find("<tool_call>").filter(|_| step.is_turn());
    let said = step.message[..calls_begin.unwrap_or(step.message.len())].trim();
    let mut entries = Vec::from_iter((!said.is_empty()).then(|| format!("[{speaker}] {said}")));
    let mut results = step.observation.iter().flat_map(|it| &it.results);
    for call in &step.tool_calls {
        entries.push(format!("[call] {} {}", call.function_name, json!(call.arguments)));
        entries.extend(call.command().map(|command| format!("[command] {command}")));
        entries.extend(results.next().map(|it| format!("[result] {}", it.content.trim_end())));
    }
    entries
}

/// Shortens the longest entries first, and only then leaves out the middle.
fn fitted(entries: &[String], bytes: usize) -> String {
    let total = |each: usize| entries.iter().map(|it| it.len().min(each + 30) + 1).sum::<usize>();
    let mut each = bytes;
    while total(each) > bytes && each > LEAST_ENTRY_BYTES {
        each = each * 4 / 5;
    }
    let entries: Vec<_> = entries.iter().map(|entry| clip(entry, each)).collect();
    clip(&entries.join("\n"), bytes).into()
}

#[cfg(test)]
mod tests {
    use super::fitted;

    #[test]
    fn a_huge_entry_crowds_out_no_other_and_a_long_run_keeps_its_ends() {
        let text =
            fitted(&["first".into(), "é".repeat(1 << 20), "middle".into(), "x".repeat(9000)], 4000);
        assert!(text.len() <= 4000 && text.contains("\nmiddle\n"), "{text}");
        let entries: Vec<_> = (0..50_000).map(|turn| format!("turn {turn}")).collect();
        let text = fitted(&entries, 4000);
        assert!(text.len() < 4100 && text.starts_with("turn 0\n") && text.ends_with("turn 49999"));
    }
}
