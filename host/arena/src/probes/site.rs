//! The probes of one state.

use rand::seq::IndexedRandom;
use roundpen_sandbox::{Fault, FaultKind};

use super::{PROBES_PER_STATE, Prober};
use crate::candidates::{Candidate, NONSENSE, same_action};
use crate::place::{Place, Stop, recorded_reason};
use crate::verdict::{Judge, lists};
use crate::{Blame, Failure, FailureKind, Mode, Outcome, Turn};

/// One state being probed.
struct Site<'a> {
    place: Place<'a>,
    turn: &'a Turn,
    /// The game's list, or nothing.
    listed: Vec<String>,
    /// The filter's list, in filter mode.
    filtered: Option<Vec<String>>,
    found_legal: Vec<(String, Outcome)>,
}

impl Prober<'_> {
    /// Returns the action to go on with.
    pub(super) fn probe_state(
        &mut self,
        place: Place<'_>,
        turn: &Turn,
    ) -> Result<Option<String>, Stop> {
        let listed = self.trial.table.legal_actions().map_err(place.blame(Blame::Game))?;
        let listed = listed.unwrap_or_default();
        if let Some(action) = listed.choose(&mut self.candidates.dice) {
            self.candidates.remember(action);
        }
        let mut site = Site { place, turn, listed, filtered: None, found_legal: Vec::new() };
        if self.plan.mode == Mode::Filter {
            let filtered = self.seats.player(turn).legal_actions(&turn.observation);
            site.filtered = Some(filtered.map_err(place.blame(Blame::Harness))?);
        }

        // Before the harness proposes: one that keeps state may count its proposal as played.
        for index in 1..PROBES_PER_STATE {
            let own = site.filtered.as_ref().filter(|_| index == 1);
            let candidate = match own.and_then(|own| own.choose(&mut self.candidates.dice)) {
                Some(action) => Candidate { action: action.clone(), well_formed: true },
                None => self.candidates.any(&site.listed),
            };
            self.probe(&mut site, candidate)?;
        }
        if self.may_stray
            && self.budget.walk_strays()
            && let Some((action, outcome)) = site.found_legal.choose(&mut self.candidates.dice)
            && self.shows_in_observation(place, action, outcome)?
        {
            self.strayed = true;
            return Ok(Some(action.clone()));
        }
        let action = self.choose(place, turn)?;
        if let Some(action) = &action {
            let near_miss = self.candidates.near(action);
            self.probe(&mut site, near_miss)?;
        }
        Ok(action)
    }

    /// Some games expect players to remember their own moves. A harness cannot be judged
    /// after such a move was made for it.
    fn shows_in_observation(
        &mut self,
        place: Place<'_>,
        action: &str,
        outcome: &Outcome,
    ) -> Result<bool, Stop> {
        const COMPARISONS: usize = 20;
        let Outcome::Next(next) = outcome else { return Ok(false) };
        if place.turn.is_some_and(|turn| turn.player != next.player) {
            return Ok(true);
        }
        // It does not show if any two moves lead to the same observation.
        let mut seen = vec![(action.to_owned(), next.clone())];
        for _ in 0..COMPARISONS {
            let other = self.candidates.near(action).action;
            if seen.iter().all(|(tried, _)| !same_action(tried, &other))
                && let Outcome::Next(turn) = self.attempt(place, &other)?
            {
                if seen.iter().any(|(_, known)| *known == turn) {
                    return Ok(false);
                }
                seen.push((other, turn));
            }
        }
        Ok(true)
    }

    fn attempt(&mut self, place: Place<'_>, action: &str) -> Result<Outcome, Stop> {
        let place = Place { action: Some(action), checker_accepted: None, ..place };
        self.trial.attempt(action).map_err(place.blame(Blame::Game))
    }

    fn probe(&mut self, site: &mut Site<'_>, candidate: Candidate) -> Result<(), Stop> {
        if self.trial.replays() {
            self.budget.allow_for_replays();
        }
        if !self.budget.take_probe() {
            return Ok(());
        }
        self.tally.checker.probes += 1;
        self.tally.probed.probes += 1;
        let Candidate { action, mut well_formed } = candidate;
        // What a game takes but does not list is another spelling, such as e1h1 for castling.
        well_formed &=
            site.listed.is_empty() || site.listed.iter().any(|it| same_action(it, &action));
        let mut place = Place { action: Some(&action), ..site.place };
        let outcome = self.attempt(place, &action)?;
        let checked = self.seats.player(site.turn).is_legal_action(&site.turn.observation, &action);
        if checked.is_err() {
            // Or a checker that crashes in place of refusing would look nearly perfect.
            let legal = !matches!(outcome, Outcome::Illegal(_));
            self.tally.probed.count(!legal, legal);
        }
        let checked = checked.map_err(place.blame(Blame::Harness))?;
        place.checker_accepted = Some(checked);
        let rejection = match &outcome {
            Outcome::Illegal(rejection) if rejection.hidden => return Ok(()),
            Outcome::Illegal(rejection) => Some(recorded_reason(&rejection.reason)),
            Outcome::Next(_) | Outcome::Over(_) if !well_formed => return Ok(()),
            Outcome::Next(_) | Outcome::Over(_) => None,
        };

        let legal = rejection.is_none();
        let in_list = site.filtered.as_ref().map(|list| lists(list, &action, legal));
        if checked != legal || in_list == Some(!legal) {
            self.require_same_state(site)?;
            // As when a player must pass. Acceptance then says nothing about an action.
            if legal && !matches!(self.attempt(place, NONSENSE)?, Outcome::Illegal(_)) {
                return Ok(());
            }
        }
        self.tally.checker.count(checked, legal);
        self.tally.probed.count(checked, legal);
        self.list_if_wrong(place, Judge::Checker.fault(checked, rejection.as_deref()));
        if let Some(in_list) = in_list {
            self.tally.list.probes += 1;
            self.tally.list.count(in_list, legal);
            self.list_if_wrong(place, Judge::List.fault(in_list, rejection.as_deref()));
        }
        if legal {
            site.found_legal.push((action, outcome));
        }
        Ok(())
    }

    /// A game whose copies or replays go astray must not get its checker blamed.
    fn require_same_state(&mut self, site: &Site<'_>) -> Result<(), Stop> {
        let Turn { player, observation } = site.turn;
        let seen = self.trial.come_back().and_then(|()| self.trial.table.observe(*player));
        if seen.map_err(site.place.blame(Blame::Game))? == *observation {
            return Ok(());
        }
        let message = "the game is in another state after an action was tried and taken back; \
            see `roundpen check`";
        Err(site.place.blame(Blame::Game)(Fault::new(FaultKind::BadReturn, message).into()))
    }

    fn list_if_wrong(&mut self, place: Place<'_>, wrong: Option<(FailureKind, String)>) {
        let Some((kind, message)) = wrong else { return };
        let note = if self.strayed {
            "\nSome earlier moves of this episode were made for the harness."
        } else {
            ""
        };
        self.tally.wrong_verdict(self.plan, || Failure {
            trail: self.trail.actions(),
            ..place.failure(kind, Blame::Harness, message + note)
        });
    }
}
