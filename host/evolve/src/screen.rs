//! Turns a reply into a candidate, and rejects what needs no trial to be rejected.

use roundpen_runtime::{HostError, catch_fault, clip};

use crate::dialogue::LastReply;
use crate::evolver::{Entry, Evolver};
use crate::fields::{field, label};
use crate::version::{MIDDLEWARE, Version};
use crate::{Audit, Candidate, Decision, RejectionReason, edit};

const NOTE_BYTES: usize = 2 << 10;

type Refusal = (RejectionReason, String);

impl Evolver<'_> {
    /// `known` are the run's candidates so far.
    pub fn screen(
        &self,
        id: String,
        reply: &LastReply,
        parent: &Version,
        known: &[&Candidate],
    ) -> Result<Entry, HostError> {
        let mut candidate = Candidate { id, parent: Some(parent.id.clone()), ..Default::default() };
        let version = match self.read(&mut candidate, reply, parent) {
            Ok(source) => {
                catch_fault(Version::load(self.compiler, self.config, &candidate.id, &source))?
                    .map_err(|fault| (RejectionReason::Fault, format!("it does not load: {fault}")))
                    .and_then(|version| self.compare(&mut candidate, version, parent, known))
            }
            Err(refusal) => Err(refusal),
        };
        let version = version.map_err(|(ground, why)| candidate.reject(ground, why)).ok();
        Ok(Entry { candidate, version })
    }

    fn read(
        &self,
        candidate: &mut Candidate,
        LastReply(reply): &LastReply,
        parent: &Version,
    ) -> Result<String, Refusal> {
        let reply = reply.as_ref().map_err(|why| (RejectionReason::Unusable, why.clone()))?;
        let answer = reply.answer().map_err(|why| (RejectionReason::Unusable, why.to_string()))?;
        let audit = candidate.audit.insert(audit(&answer.text));
        if label(&audit.surface) == "none" {
            return Err((
                RejectionReason::Declined,
                "the proposer saw no edit that could help".into(),
            ));
        }
        let source = edit::apply(&answer, &parent.source, self.config.language)
            .map_err(|why| (RejectionReason::Unusable, why))?;
        candidate.diff = edit::diff(&parent.source, &source);
        candidate.source = Some(source.clone());
        Ok(source)
    }

    fn compare(
        &self,
        candidate: &mut Candidate,
        version: Version,
        parent: &Version,
        known: &[&Candidate],
    ) -> Result<Version, Refusal> {
        let surfaces = parent.differences(&version);
        candidate.surfaces = surfaces.iter().map(|&surface| surface.into()).collect();
        if !self.method.allows_middleware && surfaces.contains(&MIDDLEWARE) {
            return Err((
                RejectionReason::NotInPaper,
                "it has middleware, which --paper rules out".into(),
            ));
        }
        if !self.method.allows_commands && !version.harness.commands().is_empty() {
            let (ground, why) = match self.config.paper {
                true => (RejectionReason::NotInPaper, "--paper rules out"),
                false => (RejectionReason::NotAllowed, "need --allow-harness-commands"),
            };
            return Err((ground, format!("it has start-up commands or tools, which {why}")));
        }
        if surfaces.len() > 1 {
            let why = format!("it changes {} surfaces: {}", surfaces.len(), surfaces.join(", "));
            return Err((RejectionReason::SeveralSurfaces, why));
        }
        let fingerprint = Some(version.fingerprint());
        if fingerprint == Some(parent.fingerprint()) {
            return Err((
                RejectionReason::NoChange,
                "it changes nothing that the agent gets".into(),
            ));
        }
        let edit_fingerprint = Some(version.fingerprint_of(surfaces[0]));
        // An edit that only gave way to another may be tried again on top of that one.
        let twin = known.iter().find(|other| {
            other.fingerprint == fingerprint
                || other.decision == Decision::Rejected
                    && other.edit_fingerprint == edit_fingerprint
        });
        if let Some(twin) = twin {
            return Err((RejectionReason::Duplicate, format!("it repeats {}", twin.id)));
        }
        (candidate.fingerprint, candidate.edit_fingerprint) = (fingerprint, edit_fingerprint);
        candidate.feedback = "it is yet to be tried".into();
        Ok(version)
    }
}

fn audit(reply: &str) -> Audit {
    let note = |names: &[&str]| {
        let text = names.iter().find_map(|name| field(reply, name)).unwrap_or_default();
        clip(&text, NOTE_BYTES).into_owned()
    };
    Audit {
        summary: note(&["summary"]),
        targeted_failure: note(&["targeted_failure", "targeted_failure_pattern"]),
        surface: note(&["surface"]),
        expected_effect: note(&["expected_effect"]),
        regression_risks: note(&["regression_risks", "regression_risk", "risks"]),
    }
}
