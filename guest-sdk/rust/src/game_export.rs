//! Puts a [`Game`] behind the `game` world.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::thread::LocalKey;

pub use bindings::exports::roundpen::guest::environment;
use environment::{Description, Fault, Outcome, Settings, Turn};

use crate::{Game, Options};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "game",
        skip: ["reset", "step"],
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
            type __Table =
                ::std::cell::RefCell<::std::option::Option<$crate::game_export::Table<$game>>>;
            struct __Exported;

            impl $crate::game_export::Exported for __Exported {
                type Game = $game;

                fn table() -> &'static ::std::thread::LocalKey<__Table> {
                    ::std::thread_local!(static TABLE: __Table = const { __Table::new(None) });
                    &TABLE
                }
            }

            $crate::game_export::bindings::export_game_world!(__Exported);

            #[unsafe(export_name = "roundpen:guest/environment@0.1.0#reset")]
            extern "C" fn __reset(seed: u64) -> $crate::abi::Returned {
                $crate::game_turns::reset::<__Exported>(seed)
            }

            #[unsafe(export_name = "roundpen:guest/environment@0.1.0#step")]
            unsafe extern "C" fn __step(action: *mut u8, length: usize) -> $crate::abi::Returned {
                // SAFETY: only the host calls this.
                $crate::game_turns::step::<__Exported>(unsafe { $crate::abi::text(action, length) })
            }
        };
    };
}

/// What [`export_game!`] defines. It owns the table, since statics cannot be generic.
pub trait Exported {
    type Game: Game;

    fn table() -> &'static LocalKey<RefCell<Option<Table<Self::Game>>>>;

    #[inline]
    fn with<R>(act: impl FnOnce(&mut Table<Self::Game>) -> R) -> R {
        Self::table().with_borrow_mut(|table| act(table.as_mut().expect("configure comes first")))
    }
}

pub struct Table<G> {
    game: G,
    slots: BTreeMap<u32, G>,
    keep_hints: bool,
}

impl<G: Game> Table<G> {
    pub fn reset(&mut self, seed: u64) -> Turn {
        self.slots.clear();
        self.game.reset(seed);
        self.turn()
    }

    pub fn step(&mut self, action: &str) -> Outcome {
        match self.game.step(action) {
            Ok(None) => Outcome::Next(self.turn()),
            Ok(Some(ending)) => Outcome::Over(ending),
            Err(rejection) => Outcome::Illegal(rejection),
        }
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

impl<E: Exported> environment::Guest for E {
    fn configure(settings: Settings) -> Result<Result<Description, String>, Fault> {
        let mut options = Options::new(settings.options);
        Ok(E::Game::new(&mut options).and_then(|game| {
            options.refuse_unknown()?;
            let description = game.describe();
            let keep_hints = settings.keep_hints;
            E::table().set(Some(Table { game, slots: BTreeMap::new(), keep_hints }));
            Ok(description)
        }))
    }

    fn observe(player: u32) -> Result<String, Fault> {
        Ok(E::with(|table| table.observe(player)))
    }

    fn legal_actions() -> Result<Option<Vec<String>>, Fault> {
        Ok(E::with(|table| table.game.legal_actions()))
    }

    fn save(slot: u32) -> Result<bool, Fault> {
        E::with(|table| Ok(table.game.copy().map(|copy| table.slots.insert(slot, copy)).is_some()))
    }

    fn restore(slot: u32) -> Result<(), Fault> {
        E::with(|table| {
            table.game = table.slots[&slot].copy().expect("what was copied can be copied again");
        });
        Ok(())
    }
}
