//! The tool `python`: the model's own code, run over the recorded episodes.

use roundpen_arena::{
    FUEL_PER_SECOND, HostError, Language, Limits, Player, Source, catch_fault, in_parallel,
};
use roundpen_model::Arguments;
use serde_json::{Map, Value, json};

use super::{ToolError, Workbench};
use crate::prompts::render;

const DRIVER: &str = include_str!("analysis.py");
const FUEL: u64 = 15 * FUEL_PER_SECOND;
const MEMORY: u64 = 1 << 30;
const PRINTED_BYTES: u64 = 10_000;
/// The most text of episodes, and the most fuel for replaying them, in one call.
const DATA_BYTES: usize = 24 << 20;
const REPLAY_FUEL: u64 = 30 * FUEL_PER_SECOND;
const REPLAYED_AT_ONCE: usize = 8;

impl Workbench<'_> {
    pub(super) fn analyse(&mut self, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        let code = arguments.text("code")?;
        // Code that names some drafts is spared the episodes of the others.
        let is_named =
            |name: &str| ['"', '\''].iter().any(|q| code.contains(&format!("{q}{name}{q}")));
        let takes_all =
            ["in runs:", "in runs ", "runs.", "(runs"].iter().any(|it| code.contains(it))
                || !self.drafts.iter().any(|draft| is_named(&draft.name));
        let wanted = Vec::from_iter((0..self.drafts.len()).filter(|&draft| {
            code.contains("runs") && (takes_all || is_named(&self.drafts[draft].name))
        }));
        let (mut runs, mut cut) = (Map::new(), Vec::new());
        for &draft in &wanted {
            let episodes = self.episodes_as_data(draft, wanted.len())?;
            let own = &self.drafts[draft];
            if episodes.len() < own.episodes.len() {
                cut.push((own.name.clone(), episodes.len()));
            }
            runs.insert(own.name.clone(), episodes.into());
        }
        let sources =
            Map::from_iter(self.drafts.iter().map(|it| (it.name.clone(), json!(it.code))));
        let job = json!({ "code": code, "runs": runs, "sources": sources }).to_string();

        // A source's imports decide which interpreter it gets.
        let imports = if code.contains("numpy") { "import numpy\n" } else { "" };
        let source = Source::new("analysis.py", Language::Python, format!("{DRIVER}{imports}"));
        let harness = catch_fault(self.executor.harness(&source))?.map_err(|it| it.to_string())?;
        let limits =
            Limits { fuel: FUEL, memory: MEMORY, output: PRINTED_BYTES, ..Limits::default() };
        let mut player = Player::new(&harness, limits);
        let ran = catch_fault(player.start(0, 0).and_then(|()| player.policy(&job)))?;
        self.charge(player.fuel().total);
        let printed = player.printed();
        let context = json!({
            "fault": ran.err().map(|fault| fault.to_string()),
            "is_clipped": printed.len() as u64 >= PRINTED_BYTES,
            "printed": printed,
            "cut": cut,
        });
        Ok(render("tools/analysed", context))
    }

    /// A draft's first episodes, as many as fit into one of `shares` equal parts of the limits.
    fn episodes_as_data(&mut self, draft: usize, shares: usize) -> Result<Vec<Value>, HostError> {
        let (mut data, mut bytes, mut fuel) = (Vec::new(), 0, 0);
        for chunk in self.drafts[draft].episodes.chunks(REPLAYED_AT_ONCE) {
            let (game, threads) = (self.game, self.practice.plan.threads);
            let replay = |at: u64| chunk[at as usize].replay(game);
            let replays = in_parallel(game, threads, 0..chunk.len() as u64, replay)?;
            for (recording, replayed) in chunk.iter().zip(replays) {
                let mut episode = json!(recording.outcome());
                episode["number"] = data.len().into();
                episode["frames"] = json!(replayed.transcript);
                (bytes, fuel) = (bytes + episode.to_string().len(), fuel + replayed.fuel);
                data.extend((bytes <= DATA_BYTES / shares).then_some(episode));
            }
            if bytes > DATA_BYTES / shares || fuel > REPLAY_FUEL / shares as u64 {
                break;
            }
        }
        self.charge(fuel);
        Ok(data)
    }
}
