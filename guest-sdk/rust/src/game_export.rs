//! Puts a [`Game`] behind the `game` world.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;

pub use bindings::exports::roundpen::guest::environment;
use environment::{Description, Fault, Outcome, Settings, Turn};

use crate::{Game, Options};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "game",
        pub_export_macro: true,
        export_macro_name: "export_game_world",
        default_bindings_module: "$crate::game_export::bindings",
        runtime_path: "wit_bindgen::rt",
    });
}

/// Makes this crate a component that plays the given [`Game`].
#[macro_export]
macro_rules! export_game {
    ($game:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            type Exported = $crate::game_export::Exported<$game>;
            $crate::game_export::bindings::export_game_world!(Exported);
        };
    };
}

pub struct Exported<G>(PhantomData<G>);

struct Table<G> {
    game: G,
    slots: BTreeMap<u32, G>,
    keep_hints: bool,
}

thread_local! {
    /// A `Table<G>`. Statics cannot be generic.
    static TABLE: RefCell<Box<dyn Any>> = RefCell::new(Box::new(()));
}

impl<G: Game> Table<G> {
    fn with<R>(act: impl FnOnce(&mut Self) -> R) -> Result<R, Fault> {
        TABLE.with_borrow_mut(|table| Ok(act(table.downcast_mut().expect("configure comes first"))))
    }

    fn observe(&self, player: u32) -> String {
        let mut observation = self.game.observe(player);
        if self.keep_hints
            && player == self.game.player()
            && let Some(actions) = self.game.legal_actions()
        {
            observation += "\nLegal actions: ";
            observation += &actions.join(", ");
        }
        observation
    }

    fn turn(&self) -> Turn {
        let player = self.game.player();
        Turn { player, observation: self.observe(player) }
    }
}

impl<G: Game> environment::Guest for Exported<G> {
    fn configure(settings: Settings) -> Result<Result<Description, String>, Fault> {
        let mut options = Options::new(settings.options);
        Ok(G::new(&mut options).and_then(|game| {
            options.refuse_unknown()?;
            let description = game.describe();
            let keep_hints = settings.keep_hints;
            TABLE.set(Box::new(Table { game, slots: BTreeMap::new(), keep_hints }));
            Ok(description)
        }))
    }

    fn reset(seed: u64) -> Result<Turn, Fault> {
        Table::<G>::with(|table| {
            table.slots.clear();
            table.game.reset(seed);
            table.turn()
        })
    }

    fn step(action: String) -> Result<Outcome, Fault> {
        Table::<G>::with(|table| match table.game.step(&action) {
            Ok(None) => Outcome::Next(table.turn()),
            Ok(Some(ending)) => Outcome::Over(ending),
            Err(rejection) => Outcome::Illegal(rejection),
        })
    }

    fn observe(player: u32) -> Result<String, Fault> {
        Table::<G>::with(|table| table.observe(player))
    }

    fn legal_actions() -> Result<Option<Vec<String>>, Fault> {
        Table::<G>::with(|table| table.game.legal_actions())
    }

    fn save(slot: u32) -> Result<bool, Fault> {
        Table::<G>::with(|table| {
            table.game.copy().map(|copy| table.slots.insert(slot, copy)).is_some()
        })
    }

    fn restore(slot: u32) -> Result<(), Fault> {
        Table::<G>::with(|table| {
            table.game = table.slots[&slot].copy().expect("what was copied can be copied again");
        })
    }
}
