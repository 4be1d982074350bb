//! Makes one harness of a round's accepted edits.

use std::cmp::Reverse;

use roundpen_agent::BatchError;
use roundpen_edit::combine;
use roundpen_runtime::{HostError, catch_fault};

use crate::evolver::{Entry, Evolver};
use crate::version::Version;
use crate::{Candidate, Decision, RejectionReason, edit};

impl Evolver<'_> {
    /// Decides the entries that passed the gate, and returns the next harness if there is one.
    pub fn promote(
        &self,
        round: u32,
        parent: &Version,
        entries: &mut Vec<Entry>,
    ) -> Result<Option<Version>, BatchError> {
        let mut accepted: Vec<_> = entries
            .iter_mut()
            .filter_map(|it| Some((it.version.take()?, &mut it.candidate)))
            .collect();
        accepted.sort_by_key(|(_, candidate)| Reverse(candidate.gain()));
        let Some((best, best_gain)) = accepted.first().map(|it| (it.0.clone(), it.1.gain())) else {
            return Ok(None);
        };
        let mut merge = self.merge(round, parent, accepted.iter().map(|(version, _)| version))?;
        if let Some(merge) = &mut merge {
            self.judge_merge(round, parent, merge, (&best.id, best_gain))?;
        }
        let winner = merge.as_mut().and_then(|merge| merge.version.take()).unwrap_or(best);
        let parts = merge.as_ref().map_or(&[][..], |merge| &merge.candidate.merges);
        for (_, candidate) in accepted {
            let (decision, sequel) = match parts.contains(&candidate.id) {
                _ if candidate.id == winner.id => (Decision::Promoted, String::new()),
                true if !parts.contains(&winner.id) => (Decision::Merged, String::new()),
                true => (Decision::Superseded, "its merge failed".into()),
                false => (Decision::Superseded, format!("it does not fit with {}", winner.id)),
            };
            candidate.decision = decision;
            if !sequel.is_empty() {
                candidate.reason += &format!(", but {sequel}");
                candidate.feedback += &format!(", but {sequel}");
            }
        }
        entries.extend(merge);
        Ok(Some(winner))
    }

    /// Joins to the first edit each later one that fits, if any does.
    fn merge<'v>(
        &self,
        round: u32,
        parent: &Version,
        mut edits: impl Iterator<Item = &'v Version>,
    ) -> Result<Option<Entry>, HostError> {
        let id = format!("r{round}-merged");
        let Some(mut merged) = edits.next().cloned() else { return Ok(None) };
        let mut parts = vec![merged.id.clone()];
        for edit in edits {
            let surface = parent.differences(edit)[0];
            if parent.differences(&merged).contains(&surface) {
                continue;
            }
            let source =
                combine(&merged.source, &parent.source, &edit.source, self.config.language);
            // Two edits may each bring a helper of the same name.
            if let Ok(both) = catch_fault(Version::load(self.compiler, self.config, &id, &source))?
                && merged.differences(&both) == [surface]
                && both.value(surface) == edit.value(surface)
            {
                parts.push(edit.id.clone());
                merged = both;
            }
        }
        let candidate = Candidate {
            id,
            parent: Some(parent.id.clone()),
            merges: parts,
            surfaces: parent.differences(&merged).into_iter().map(Into::into).collect(),
            source: Some(merged.source.clone()),
            diff: edit::diff(&parent.source, &merged.source),
            fingerprint: Some(merged.fingerprint()),
            ..Candidate::default()
        };
        Ok((candidate.merges.len() > 1).then_some(Entry { candidate, version: Some(merged) }))
    }

    fn judge_merge(
        &self,
        round: u32,
        parent: &Version,
        merge: &mut Entry,
        (best, best_gain): (&str, i64),
    ) -> Result<(), BatchError> {
        if !self.method.validates_merges {
            merge.candidate.reason = "each of its edits passed, and --paper asks no more".into();
            merge.candidate.feedback = "it became the harness".into();
        } else {
            self.validate(round, parent, std::slice::from_mut(merge))?;
            if merge.version.take_if(|_| merge.candidate.gain() < best_gain).is_some() {
                let why = format!("it passed fewer trials than {best} alone");
                merge.candidate.reject(RejectionReason::WorseThanItsPart, why);
            }
        }
        if merge.version.is_some() {
            merge.candidate.decision = Decision::Promoted;
        }
        Ok(())
    }
}
