//! What one iteration hands on to later ones: the model's notes, and what its attempt came to.

use roundpen_arena::clip;
use roundpen_store::{Run, StoreError, records};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Evaluation, Iteration, Node, Origin};

/// A prompt lists the latest attempts, and shows a few of the changes to its own node as diffs.
const ATTEMPTS_SHOWN: u32 = 8;
const DIFFS_SHOWN: usize = 3;
const MAX_DIFF_BYTES: usize = 1500;
const MAX_NOTES_BYTES: usize = 6000;
const MAX_SUMMARY_BYTES: usize = 500;

/// What the model said in the [`Iteration`] with the same number, beside its code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// All that it wants later conversations to know. If it wrote none, those that it was given.
    pub findings: String,
    /// The first words of its answer, which say what it changed.
    pub summary: String,
}

records!(Notes = "notes");

impl Notes {
    /// Takes the findings out of a reply, and returns the rest of it.
    pub(crate) fn take_from(&mut self, reply: &str) -> String {
        let starts_a_line = |&(at, _): &(usize, &str)| at == 0 || reply[..at].ends_with('\n');
        let Some((start, tag)) = reply.rmatch_indices("<notes>").find(starts_a_line) else {
            return reply.into();
        };
        let Some((findings, after)) = reply[start + tag.len()..].split_once("</notes>") else {
            return reply.into();
        };
        self.findings = clip(findings.trim(), MAX_NOTES_BYTES).into();
        format!("{}{after}", &reply[..start])
    }

    pub(crate) fn summarize(&mut self, answer: &str) {
        let marks = ["```", "<<<<<<<", "@@", "ANSWER:", "def ", "import ", "from ", "use ", "pub "];
        let prose = answer.lines().take_while(|line| !marks.iter().any(|it| line.starts_with(it)));
        let words = Vec::from_iter(prose.flat_map(str::split_whitespace)).join(" ");
        self.summary = clip(&words, MAX_SUMMARY_BYTES).into();
    }
}

/// The search before one iteration.
pub(crate) struct History {
    /// The number of the node that the iteration refines.
    pub node: u32,
    /// The number and code of the node that this one was made from, unless that is the stub.
    pub ancestor: Option<(u32, String)>,
    pub findings: String,
    /// The latest iterations that are over, oldest first.
    pub attempts: Vec<Value>,
}

impl History {
    pub fn read(run: &Run, scope: &str, iteration: u32, own: &Node) -> Result<Self, StoreError> {
        let parent_in = |number| run.require(scope, number).map(|it: Iteration| it.parent);
        let mut history = Self {
            node: parent_in(iteration)?,
            ancestor: None,
            findings: String::new(),
            attempts: Vec::new(),
        };
        if let Origin::Iteration(number) = own.origin {
            let Node { origin, code, .. } = run.require(scope, parent_in(number)?)?;
            history.ancestor = Some((parent_in(number)?, code)).filter(|_| origin != Origin::Stub);
        }
        let mut latest = run.numbers::<Notes>(scope)?;
        latest.retain(|&number| number < iteration);
        if let Some(&number) = latest.last() {
            history.findings = run.require::<Notes>(scope, number)?.findings;
        }
        let recent = run.numbers::<Node>(scope)?.into_iter().rev().take(ATTEMPTS_SHOWN as usize);
        let recent = recent.map(|number| Ok((number, run.require(scope, number)?)));
        let recent = recent.collect::<Result<Vec<(u32, Node)>, StoreError>>()?;
        let mut diffs = 0;
        for number in (iteration.saturating_sub(ATTEMPTS_SHOWN).max(1)..iteration).rev() {
            let Iteration { parent, wasted } = run.require(scope, number)?;
            let summary = run.get::<Notes>(scope, number)?.unwrap_or_default().summary;
            let mut attempt = json!({ "parent": parent, "wasted": wasted, "summary": summary });
            match recent.iter().find(|(_, node)| node.origin == Origin::Iteration(number)) {
                Some((child, node)) => {
                    let evaluation: Evaluation = run.require(scope, *child)?;
                    let has_diff =
                        parent == history.node && own.origin != Origin::Stub && diffs < DIFFS_SHOWN;
                    diffs += usize::from(has_diff);
                    attempt["node"] = json!({
                        "number": child,
                        "score": node.score,
                    "became_best": node.challenge.map(|it| it.verdict.replaces_the_best()),
                        "from_parent": evaluation.from_parent,
                        "complaint": evaluation.own_complaint(),
                        "diff": has_diff.then(|| diff(&own.code, &node.code)),
                    });
                }
                None if wasted.is_none() => continue,
                None => attempt["node"] = Value::Null,
            }
            history.attempts.insert(0, attempt);
        }
        Ok(history)
    }
}

fn diff(parent: &str, child: &str) -> String {
    let differ = similar::TextDiff::from_lines(parent, child);
    let text = differ.unified_diff().context_radius(0).missing_newline_hint(false).to_string();
    clip(&text, MAX_DIFF_BYTES).into()
}
