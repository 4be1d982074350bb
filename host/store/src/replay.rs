//! A model that gives the replies of an earlier run.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Mutex;

use roundpen_model::{
    Backend, Ledger, Model, ModelError, ModelSpec, ReplayedKey, Reply, Request, Settings,
    conversation_of,
};
use sha2::{Digest, Sha256};

use crate::{Call, SeedKey, export};

/// As [`Model::open`], for replays too.
pub fn open_model(
    spec: &ModelSpec,
    settings: &Settings,
    ledger: &Ledger,
) -> Result<Model, ModelError> {
    let ModelSpec::Replay(path) = spec else { return Model::open(spec, settings, ledger) };
    let lines = export::read(path).map_err(|error| ModelError::Refused(error.to_string()))?;
    let seed_key = lines.iter().find_map(|line| line.seed_key.clone());
    let calls = lines.into_iter().map(|line| line.call).collect();
    Ok(Model::with(spec.to_string(), Replay::of(calls, seed_key), settings, ledger))
}

struct Replay {
    seed_key: ReplayedKey,
    scopes: HashSet<String>,
    unused: Mutex<Unused>,
}

#[derive(Default)]
struct Unused {
    /// Exports that were joined can have a key more than once.
    by_key: HashMap<String, VecDeque<Reply>>,
    /// Keys in their recorded order, for a purpose within one scope or within all.
    queues: HashMap<(String, Option<String>), VecDeque<String>>,
}

/// The game or the task, with which a key begins.
fn scope_of(key: &str) -> String {
    key.split_once('/').map_or("", |(scope, _)| scope).into()
}

/// The reply in a numbered turn makes sense only at its own place in a conversation.
fn is_turn(key: &str) -> bool {
    conversation_of(key).is_some()
}

impl Replay {
    fn of(calls: Vec<Call>, seed_key: Option<SeedKey>) -> Self {
        // Replies cannot know their own hash, so it serves a recording that has no key.
        let replies = calls.iter().map(|call| &call.reply.text);
        let hash = || hex::encode(replies.fold(Sha256::new(), Digest::chain_update).finalize());
        let seed_key = ReplayedKey {
            is_recorded: seed_key.is_some(),
            key: seed_key.map_or_else(hash, |it| it.0),
        };
        let scopes = calls.iter().map(|call| scope_of(&call.request.key)).collect();
        let mut unused = Unused::default();
        for Call { request: Request { key, purpose, .. }, reply, .. } in calls {
            for scope in [None, Some(scope_of(&key))].into_iter().filter(|_| !is_turn(&key)) {
                unused.queues.entry((purpose.clone(), scope)).or_default().push_back(key.clone());
            }
            unused.by_key.entry(key).or_default().push_back(reply);
        }
        Self { seed_key, scopes, unused: Mutex::new(unused) }
    }

    /// The reply under the key, or else the next unused one of the purpose. A game that has replies
    /// of its own takes none of another's.
    fn take(&self, key: &str, purpose: &str) -> Option<Reply> {
        let Unused { by_key, queues } = &mut *self.unused.lock().expect("no holder panics");
        let mut take = |key: &str| by_key.get_mut(key)?.pop_front();
        let own = take(key);
        if own.is_some() || is_turn(key) {
            return own;
        }
        let scope = self.scopes.get(&scope_of(key)).cloned();
        let queue = queues.get_mut(&(purpose.into(), scope))?;
        std::iter::from_fn(|| queue.pop_front()).find_map(|key| take(&key))
    }
}

impl Backend for Replay {
    fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        let reply = self.take(&request.key, &request.purpose);
        reply.ok_or(ModelError::Spent("the replay has no more replies".into()))
    }

    fn answered_before(&self, key: &str, purpose: &str) {
        self.take(key, purpose);
    }

    fn replayed_key(&self) -> Option<&ReplayedKey> {
        Some(&self.seed_key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each reply is its call's key.
    fn replay(purpose: &str, keys: &[&str]) -> impl Fn(&str) -> Option<String> {
        let call = |key: &&str| Call {
            model: "scripted".into(),
            seconds: 0.0,
            request: Request::new(*key, purpose, ""),
            reply: Reply { text: (*key).into(), ..Reply::default() },
            continues: None,
        };
        let replay = Replay::of(keys.iter().map(call).collect(), None);
        move |key| replay.take(key, purpose).map(|reply| reply.text)
    }

    #[test]
    fn a_trial_gets_no_reply_but_its_own() {
        let take = replay("agent", &["a/0#1", "a/1#1", "b/0#1"]);
        assert_eq!(["a/0#1", "a/0#2", "c/0#1"].map(&take), [Some("a/0#1".into()), None, None]);
        assert_eq!(take("a/1#1").unwrap(), "a/1#1");
    }

    #[test]
    fn a_game_gets_anothers_replies_only_if_none_were_recorded_for_it() {
        let take = replay("critic", &["a/2", "a/3", "b/2", "b/3"]);
        let taken = ["a/3", "a/4", "a/5", "c/1", "b/3"].map(|key| take(key).unwrap_or_default());
        assert_eq!(taken, ["a/3", "a/2", "", "b/2", "b/3"]);
    }
}
