//! A search's progress on standard error: a line for each candidate, and a spinner below.

use std::cell::RefCell;

use indicatif::{HumanCount, ProgressBar};
use roundpen_model::Ledger;
use roundpen_report::words;
use roundpen_synth::{Origin, Progress};

use crate::terminal;

pub struct Live {
    ledger: Ledger,
    spinner: ProgressBar,
    game: RefCell<String>,
}

impl Live {
    pub fn new(ledger: &Ledger) -> Self {
        Self { ledger: ledger.clone(), spinner: terminal::spinner(), game: RefCell::default() }
    }

    pub fn show(&self, progress: Progress<'_>) {
        match progress {
            Progress::Asking => self.spinner.set_message("waiting for the model"),
            Progress::Evaluating => self.spinner.set_message("evaluating"),
            Progress::Judged { game, origin, score, best, complaint } => {
                if self.game.replace(game.into()) != game {
                    terminal::note(game);
                }
                if *origin == Origin::Stub {
                    return;
                }
                let label = words::origin_in_words(origin);
                let (score, best) = (score.map_or("none".into(), words::score), words::score(best));
                let tokens = HumanCount(self.ledger.spent().tokens());
                let complaint = complaint.map(|text| format!("; {text}")).unwrap_or_default();
                terminal::note(&format!(
                    "  {label}: score {score}, best {best}, {tokens} tokens{complaint}"
                ));
            }
            Progress::Done(_) => {}
        }
    }

    /// Keeps the spinner out of what `print` writes.
    pub fn around<T>(&self, print: impl FnOnce() -> T) -> T {
        self.spinner.suspend(print)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}
