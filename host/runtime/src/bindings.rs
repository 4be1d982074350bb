//! The host's side of wit/.
#![allow(missing_docs, reason = "generated from the WIT, which documents what needs it")]

pub use exports::roundpen::guest::environment::{Description, Ending, Outcome, Rejection, Turn};
pub use exports::roundpen::guest::lifecycle::Functions;
pub use exports::roundpen::guest::{
    calls, catalog, commands, environment, hooks, lifecycle, preloading, rules, shortcuts, source,
    strategy,
};
pub use roundpen::guest::faults;

// Each interface is looked up by itself, so one world of all of them serves every guest.
wasmtime::component::bindgen!({
    path: "../../wit",
    inline: "
        package roundpen:host;
        world any-guest {
            include roundpen:guest/harness-interpreter@0.1.0;
            include roundpen:guest/harness-with-shortcuts@0.1.0;
            include roundpen:guest/game@0.1.0;
            export roundpen:guest/catalog@0.1.0;
        }
    ",
    world: "roundpen:host/any-guest",
    additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
});
