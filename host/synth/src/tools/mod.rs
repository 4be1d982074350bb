//! The sandbox as the refiner's tools.
//!
//! A result depends only on the calls before it, so a resumed conversation sends the same requests.
//! It holds only what the draft's own seat saw, and no seed.

mod analysis;
mod inspect;
mod play;
mod ranking;
mod recording;
mod tune;

use roundpen_arena::{Executor, FUEL_PER_SECOND, Failure, Game, HostError, Mode, Plan, clip};
use roundpen_edit::{Answer, Block, EditError};
use roundpen_model::{Arguments, Tool};
use serde_json::json;

use crate::prompts::{Problem, render};
use crate::tree::Parent;
use crate::{Origin, SeedResult, draft, league};
use recording::Recording;

/// The name of the node's own code among the drafts.
pub(crate) const CURRENT: &str = "current";
const CONVERSATION_FUEL: u64 = 400 * FUEL_PER_SECOND;
const MAX_RESULT_BYTES: usize = 16_000;
const MAX_NAME_BYTES: usize = 40;

/// How the search plays its candidates, for the tools to do likewise.
pub(crate) struct Practice {
    pub plan: Plan,
    pub opponents: Vec<league::Opponent>,
}

/// Why a tool gave no result.
pub(crate) enum ToolError {
    /// The call is at fault, and the model is told this.
    Refused(String),
    Host(HostError),
}

impl From<String> for ToolError {
    fn from(why: String) -> Self {
        Self::Refused(why)
    }
}

impl From<HostError> for ToolError {
    fn from(error: HostError) -> Self {
        Self::Host(error)
    }
}

/// Code that the model has named, with its episodes.
struct Draft {
    name: String,
    code: String,
    episodes: Vec<Recording>,
    /// The score of its latest play, if it has played.
    score: Option<f64>,
}

/// The drafts and recordings of one conversation.
pub(crate) struct Workbench<'a> {
    executor: &'a Executor,
    game: &'a Game,
    problem: Problem<'a>,
    practice: Practice,
    is_stub: bool,
    /// The first is [`CURRENT`].
    drafts: Vec<Draft>,
    /// Those that the model has been shown, which it knows by their numbers from 1.
    failures: Vec<Failure>,
    fuel_left: u64,
}

impl<'a> Workbench<'a> {
    pub fn new(
        executor: &'a Executor,
        game: &'a Game,
        problem: Problem<'a>,
        practice: Practice,
        parent: &Parent,
        failures: Vec<Failure>,
    ) -> Self {
        let is_stub = parent.node.origin == Origin::Stub;
        let (drafts, fuel_left) = (vec![], CONVERSATION_FUEL);
        let mut bench =
            Self { executor, game, problem, practice, is_stub, drafts, failures, fuel_left };
        bench.define(CURRENT, parent.node.code.clone());
        bench
    }

    pub fn tools(&self) -> Vec<Tool> {
        let context = json!({
            "is_policy": self.is_policy(),
            "language": self.problem.config.language,
            "opponents": Vec::from_iter(self.practice.opponents.iter().map(|it| it.title())),
        "usual": Vec::from_iter(self.usual_opponents().into_iter().map(|it| self.name_of(it))),
        });
        serde_json::from_str(&render("tools/list", context)).expect("the template gives JSON")
    }

    /// Runs a call of one of [`Self::tools`].
    pub fn call(&mut self, tool: &str, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        if self.fuel_left == 0 {
            return Err("this conversation has spent its computing time: answer now"
                .to_owned()
                .into());
        }
        let result = match tool {
            "play" => self.play(arguments),
            "tune" => self.tune(arguments),
            "python" => self.analyse(arguments),
            "read" => self.read(arguments),
            _ => self.try_actions(arguments),
        };
        Ok(clip(result?.trim_end(), MAX_RESULT_BYTES).into())
    }

    pub fn seconds_left(&self) -> u64 {
        self.fuel_left / FUEL_PER_SECOND
    }

    /// The code of the draft with this name.
    pub fn code(&self, name: &str) -> Option<&str> {
        self.find(name).ok().map(|draft| &*self.drafts[draft].code)
    }

    /// The best draft that the model has played, and among equals the latest.
    pub fn best_draft(&self) -> Option<&str> {
        if !self.is_policy() {
            let played = self.drafts[1..].iter().filter_map(|it| Some((it.score?, &*it.code)));
            return played.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, code)| code);
        }
        let results = |draft: &Draft| {
            Vec::from_iter(draft.episodes.iter().map(|it| SeedResult::of(&it.episode)))
        };
        let played = Vec::from_iter(self.drafts[1..].iter().map(results));
        let usual = Vec::from_iter(self.usual_opponents().into_iter().map(|it| self.name_of(it)));
        let range = [self.problem.game.min_reward, self.problem.game.max_reward];
        ranking::best(played, &usual, range).map(|at| &*self.drafts[1 + at].code)
    }

    /// The file that an answer makes of the draft `base`, which must exist.
    pub fn edit(&self, base: &str, answer: &Answer) -> Result<String, EditError> {
        let (config, parent) = (self.problem.config, self.code(base).expect("the draft exists"));
        let is_stub = self.is_stub && base == CURRENT;
        draft::target(parent, is_stub, config.language, config.plan.mode).apply(answer)
    }

    /// As [`Self::edit`], for a tool's argument, whose code needs no fence.
    fn edit_with(&self, base: &str, code: &str) -> Result<String, String> {
        self.find(base)?;
        let text = code.replace("\r\n", "\n");
        let answer = Answer::read(&text).filter(|it| !it.blocks.is_empty()).unwrap_or_else(|| {
            Answer { blocks: vec![Block::new(self.problem.config.language, text.clone())], text }
        });
        self.edit(base, &answer).map_err(|why| match why {
            EditError::NoCode => {
                format!("`code` is no whole file, and changes nothing in `{base}`")
            }
            why => format!("{why} (the file was `{base}`)"),
        })
    }

    /// Gives a name to some code. Other code of that name is forgotten, with its episodes.
    fn define(&mut self, name: &str, code: String) -> usize {
        self.drafts.retain(|draft| draft.name != name || draft.code == code);
        self.find(name).unwrap_or_else(|_| {
            self.drafts.push(Draft { name: name.into(), code, episodes: vec![], score: None });
            self.drafts.len() - 1
        })
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        self.drafts.iter().position(|draft| draft.name == name).ok_or_else(|| {
            let names = Vec::from_iter(self.drafts.iter().map(|draft| &*draft.name)).join(", ");
            format!("there is no draft {:?}, only {names}", clip(name, MAX_NAME_BYTES))
        })
    }

    fn is_policy(&self) -> bool {
        self.practice.plan.mode == Mode::Policy
    }

    fn charge(&mut self, fuel: u64) {
        self.fuel_left = self.fuel_left.saturating_sub(fuel);
    }
}

/// A name that the model may give to new code.
fn new_name(name: &str) -> Result<&str, String> {
    if name == CURRENT {
        Err(format!("`{CURRENT}` cannot change: give the new draft another name"))
    } else if name.is_empty() || name.len() > MAX_NAME_BYTES || !name.chars().all(is_in_name) {
        Err(format!(
            "a name has 1 to {MAX_NAME_BYTES} letters, digits, dots, dashes or underscores"
        ))
    } else {
        Ok(name)
    }
}

pub(crate) fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}
