//! Which kind of player a loaded one puts into a seat.

use roundpen_arena::{AnyPlayer, Concurrency, PlayerFactory};

use crate::model_player::ModelPlayer;
use crate::person::Person;
use crate::{LoadedPlayer, PlayerSpec};

impl PlayerFactory for LoadedPlayer {
    fn new_player(&self) -> Box<dyn AnyPlayer + '_> {
        match (&self.given, &self.model, &self.console, &self.code) {
            (Some(given), ..) => given.new_player(),
            (_, Some(model), ..) => Box::new(ModelPlayer::new(self, model)),
            (.., Some(console), _) => Box::new(Person::new(self, console.as_ref())),
            (.., Some(code)) => code.new_player(),
            _ => unreachable!("a player is opened with its model"),
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.spec.concurrency()
    }

    fn is_person(&self) -> bool {
        self.spec == PlayerSpec::Human
    }

    fn is_clairvoyant(&self) -> bool {
        self.given.as_ref().is_some_and(|it| it.is_clairvoyant())
    }
}
