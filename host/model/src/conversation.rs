//! The one loop in which a model is asked, its tool calls are run, and its prompt is made to fit.

use crate::{Arguments, Message, Model, ModelError, Reply, Request, ToolCall, Unusable, context};

const BEFORE_STATUS: &str = "\n\n";

/// Stores calls by key, so that each is paid for once. `E` is the caller's error.
pub trait Recorder<E> {
    /// The stored reply, or else the model's. `previous` is the conversation's last request.
    /// A stored reply may come with the request that it answered, which then replaces `request`.
    fn ask(
        &self,
        model: &Model,
        request: &mut Request,
        previous: Option<&Request>,
    ) -> Result<Result<Reply, ModelError>, E>;
}

/// The caller's side of a [`Conversation`]. An error from any method ends the conversation.
pub trait Tools<E> {
    /// Runs one call, and returns what the model is told. `arguments` is an error if the call fits
    /// no offered tool. A subagent can be run in `conversation`, and then shares its turns.
    fn call(
        &mut self,
        call: &ToolCall,
        arguments: Result<Arguments<'_>, String>,
        conversation: &mut Conversation<'_, E>,
    ) -> Result<String, E>;

    /// One paragraph that is added to the latest message before each turn but the first. It stays
    /// there, since providers discard reasoning that follows a changed message.
    fn status(&mut self, _turns: u32) -> Result<Option<String>, E> {
        Ok(None)
    }

    /// A note that only the next request shows, given the turns taken so far.
    fn before_turn(&mut self, _turns: u32) -> Result<String, E> {
        Ok(String::new())
    }

    /// Sees each reply, and the note that it followed.
    fn after_turn(&mut self, _note: &str, _reply: &Reply) {}

    /// What to tell the model after an empty or cut-off reply. By default that reply is the last.
    fn correct(&mut self, _why: Unusable) -> Option<String> {
        None
    }

    /// What to tell the model about a whole reply with no tool call. By default that is the last.
    fn object(&mut self, _reply: &Reply) -> Option<String> {
        None
    }
}

/// A model's turns on one problem. The first call has its request's key, such as `KEY` or `KEY#1`,
/// and later ones `KEY#2` and so on.
pub struct Conversation<'a, E> {
    model: &'a Model,
    recorder: Option<&'a dyn Recorder<E>>,
    /// The most bytes in a request. It falls whenever the provider finds one too long.
    context_bytes: usize,
    turns: u32,
    previous: Option<Request>,
}

impl<'a, E: From<ModelError>> Conversation<'a, E> {
    /// A conversation whose requests may be as long as the provider allows.
    pub fn new(model: &'a Model, recorder: Option<&'a impl Recorder<E>>) -> Self {
        let recorder = recorder.map(|it| it as &dyn Recorder<E>);
        Self { model, recorder, context_bytes: usize::MAX, turns: 0, previous: None }
    }

    /// Keeps each request within this many tokens.
    pub fn within(self, tokens: u32) -> Self {
        Self { context_bytes: (tokens as usize).saturating_mul(context::BYTES_PER_TOKEN), ..self }
    }

    /// The replies so far.
    pub fn turns(&self) -> u32 {
        self.turns
    }

    /// Takes one turn, and runs no tools. `openings` are ever shorter forms of the first request,
    /// at least one. Each is made only if the one before was too long.
    pub fn ask(mut self, mut openings: impl Iterator<Item = Request>) -> Result<Reply, E> {
        self.turn(&mut openings.next().expect("there is an opening"), openings, "")
    }

    /// As [`Self::ask`], but goes on until a reply calls no tool, and returns that reply.
    /// `None` if the conversation has had `max_turns` before then.
    pub fn run(
        &mut self,
        mut openings: impl Iterator<Item = Request>,
        tools: &mut impl Tools<E>,
        max_turns: u32,
    ) -> Result<Option<Reply>, E> {
        let mut request = openings.next().expect("there is an opening");
        let mut shorter = Some(openings);
        while self.turns < max_turns {
            if let [_, .., Message::User { text } | Message::Tool { text, .. }] =
                &mut request.messages[..]
                && let Some(status) = tools.status(self.turns)?
            {
                text.extend([BEFORE_STATUS, status.trim()]);
            }
            let note = tools.before_turn(self.turns)?;
            let reply = self.turn(&mut request, shorter.take().into_iter().flatten(), &note)?;
            tools.after_turn(&note, &reply);
            if reply.truncated || reply.tool_calls.is_empty() {
                let objection = match reply.answer() {
                    // The reply is not kept: providers refuse an empty message or half a tool call.
                    Err(why) => tools.correct(why),
                    Ok(_) => {
                        request.messages.push(Message::Assistant(reply.clone()));
                        tools.object(&reply)
                    }
                };
                match objection {
                    Some(text) => request.messages.push(Message::User { text }),
                    None => return Ok(Some(reply)),
                }
                continue;
            }
            request.messages.push(Message::Assistant(reply.clone()));
            for call in reply.tool_calls {
                let text = tools.call(&call, Arguments::of(&call, &request.tools), self)?;
                request.messages.push(Message::Tool { call: call.id, text });
            }
        }
        Ok(None)
    }

    /// Shrinks the request until the model takes it, and fails with `TooLong` if it cannot.
    fn turn(
        &mut self,
        request: &mut Request,
        mut shorter: impl Iterator<Item = Request>,
        note: &str,
    ) -> Result<Reply, E> {
        let (mut limit, mut why) = (self.context_bytes, "the prompt is too long".to_owned());
        loop {
            let messages = request.messages.len();
            if !context::fit(request, limit.saturating_sub(note.len())) {
                // Dropped turns take their reasoning along, which the size leaves out.
                if request.messages.len() == messages {
                    *request = shorter.next().ok_or_else(|| ModelError::TooLong(why.clone()))?;
                }
                limit = self.context_bytes;
                continue;
            }
            if let Some(Request { key, .. }) = &self.previous {
                request.key = format!("{}#{}", conversation_of(key).unwrap_or(key), self.turns + 1);
            }
            // The note goes last, so that all before it stays as the provider cached it.
            let mut sent = request.clone();
            sent.messages.extend((!note.is_empty()).then(|| Message::User { text: note.into() }));
            let answered = match self.recorder {
                Some(recorder) => recorder.ask(self.model, &mut sent, self.previous.as_ref())?,
                None => self.model.ask(&sent),
            };
            match answered {
                Ok(reply) => {
                    // The conversation goes on from the opening that a stored reply answered.
                    request.messages[0].clone_from(&sent.messages[0]);
                    request.tools.clone_from(&sent.tools);
                    (self.context_bytes, self.previous) = (limit, Some(sent));
                    self.turns += 1;
                    return Ok(reply);
                }
                Err(ModelError::TooLong(refusal)) => {
                    let size = context::size(&sent);
                    (limit, why) = (size - size.div_ceil(8), refusal);
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}

/// `KEY`, if this is the key `KEY#N` of a numbered turn.
pub fn conversation_of(key: &str) -> Option<&str> {
    key.rsplit_once('#').filter(|(_, turn)| turn.parse::<u32>().is_ok()).map(|(stem, _)| stem)
}

/// The [status](Tools::status) that this request of a later turn ended with.
pub fn status_in(request: &Request) -> Option<&str> {
    let (Message::User { text } | Message::Tool { text, .. }) = request.messages.last()? else {
        return None;
    };
    text.rsplit_once(BEFORE_STATUS).map(|(_, status)| status)
}
