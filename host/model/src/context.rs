//! Keeps a conversation within the model's context.

use roundpen_runtime::clip;

use crate::{Message, Request};

/// A low estimate, since commands and their output split into shorter tokens than prose does.
pub(crate) const BYTES_PER_TOKEN: usize = 3;
const DROPPED: &str = "[This output was dropped to save context.]";
const FORGOTTEN: &str = "\n\n[Your earliest steps on this task were dropped to save context.]";
const LEAST_OUTPUT_BYTES: usize = 256;

/// Roughly the bytes that a request takes up.
pub(crate) fn size(request: &Request) -> usize {
    let tools =
        request.tools.iter().map(|it| it.description.len() + it.parameters.to_string().len());
    request.system.as_ref().map_or(0, String::len)
        + tools.sum::<usize>()
        + request.messages.iter().map(size_of).sum::<usize>()
}

fn size_of(message: &Message) -> usize {
    match message {
        Message::User { text } | Message::Tool { text, .. } => text.len(),
        Message::Assistant(reply) => {
            let calls = reply.tool_calls.iter().map(|it| it.arguments.to_string().len());
            reply.text.len() + calls.sum::<usize>()
        }
    }
}

/// Shortens the conversation, if it is past `limit`, and says whether it fits now.
///
/// Providers cache a request's unchanged start, so it is shortened rarely and by a third.
/// Old tool output goes first, then the oldest turns, then the middle of the latest output.
pub(crate) fn fit(request: &mut Request, limit: usize) -> bool {
    let mut size = size(request);
    if size <= limit {
        return true;
    }
    let (target, messages) = (limit / 3 * 2, &mut request.messages);
    let is_reply = |message: &Message| matches!(message, Message::Assistant(_));
    let latest = messages.iter().rposition(is_reply).unwrap_or(0);
    for message in &mut messages[..latest] {
        if let Message::Tool { text, .. } = message
            && size > target
            && text.len() > DROPPED.len()
        {
            size -= text.len() - DROPPED.len();
            *text = DROPPED.into();
        }
    }
    if size > limit && latest > 1 {
        // The first message is the task, and a reply goes together with its results.
        let mut end = 1;
        while end < latest && (size > target || !is_reply(&messages[end])) {
            size -= size_of(&messages[end]);
            end += 1;
        }
        messages.drain(1..end);
        if let Some(Message::User { text }) = messages.first_mut()
            && !text.ends_with(FORGOTTEN)
        {
            *text += FORGOTTEN;
            size += FORGOTTEN.len();
        }
    }
    for message in messages {
        if let Message::Tool { text, .. } = message
            && size > limit
            && text.len() > 2 * LEAST_OUTPUT_BYTES
        {
            let kept = text.len().saturating_sub(size - limit + LEAST_OUTPUT_BYTES);
            let short = clip(text, kept.max(LEAST_OUTPUT_BYTES)).into_owned();
            size -= text.len() - short.len();
            *text = short;
        }
    }
    size <= limit
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::Reply;

    /// Ten turns, each with a reply of 100 bytes and a result of 1000.
    fn fitted(limit: usize) -> Option<Vec<usize>> {
        let mut request = Request::new("key", "agent", "task");
        for _ in 0..10 {
            let reply = Reply { text: "r".repeat(100), ..Reply::default() };
            let result = Message::Tool { call: "1".into(), text: "o".repeat(1000) };
            request.messages.extend([Message::Assistant(reply), result]);
        }
        fit(&mut request, limit).then(|| {
            assert!(size(&request) <= limit);
            request.messages.iter().map(size_of).collect()
        })
    }

    #[test]
    fn old_output_goes_first_then_old_turns_then_part_of_the_latest_output() {
        let task = 4 + FORGOTTEN.len();
        assert_eq!(fitted(11_004).unwrap()[..3], [4, 100, 1000]);
        let dropped = fitted(11_003).unwrap();
        assert_eq!((dropped.len(), dropped[2], dropped[18]), (21, DROPPED.len(), 1000));
        assert_eq!(fitted(2000).unwrap(), [task, 100, DROPPED.len(), 100, 1000]);
        assert!(matches!(fitted(800).unwrap()[..], [_, 100, LEAST_OUTPUT_BYTES..700]));
        assert_eq!(fitted(300), None);
    }

    proptest! {
        #![proptest_config(crate::fuzz::seeded())]

        /// Providers refuse a call without its result, and a result without its call.
        #[test]
        fn a_shortened_conversation_keeps_the_task_and_its_latest_turns_whole(
            turns in vec(vec(0..900usize, 1..4), 1..12), limit in 0..9000usize,
        ) {
            let mut request = Request::new("key", "agent", "task");
            for (turn, outputs) in turns.iter().enumerate() {
                let reply = Reply { text: turn.to_string(), ..Reply::default() };
                let result = |&size| Message::Tool { call: turn.to_string(), text: "é".repeat(size) };
                request.messages.push(Message::Assistant(reply));
                request.messages.extend(outputs.iter().map(result));
            }
            let shape = |request: &Request| {
                Vec::from_iter(request.messages.iter().map(|message| match message {
                    Message::User { text } => text[..4].to_owned(),
                    Message::Assistant(reply) => format!("reply {}", reply.text),
                    Message::Tool { call, .. } => format!("result {call}"),
                }))
            };
            let before = shape(&request);
            let fits = fit(&mut request, limit);
            let after = shape(&request);
            prop_assert_eq!(fits, size(&request) <= limit);
            prop_assert!(after[0] == "task" && after[1].starts_with("reply"));
            prop_assert!(before.ends_with(&after[1..]));
        }
    }
}
