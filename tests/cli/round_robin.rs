//! `play` with more players than seats. The models here are scripts.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::scripted::assert_has;
use crate::support::{Scratch, without_seconds};

const THREE: &str = "--game tic-tac-toe --player random mcts:100 data/false-scores/resigner.py";

fn play(scratch: &Scratch, flags: &str) -> Value {
    without_seconds(scratch.run(&format!("roundpen play {flags} --json")).report())
}

fn each<'a>(list: &'a Value, field: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().unwrap().iter().map(move |it| &it[field])
}

#[test]
fn every_pair_plays_each_of_its_seeds_from_both_seats_and_the_ratings_follow_strength() {
    let result = play(&Scratch::new(), &format!("{THREE} --matches 16 --details"));
    let mut seeds = BTreeMap::<String, Vec<u64>>::new();
    for it in result["match_details"].as_array().unwrap() {
        seeds.entry(it["lineup"].to_string()).or_default().push(it["seed"].as_u64().unwrap());
    }
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        assert_eq!(seeds[&format!("[{a},{b}]")], seeds[&format!("[{b},{a}]")]);
    }
    assert_eq!(seeds.values().flatten().collect::<BTreeSet<_>>().len(), 24);
    assert!(each(&result["players"], "matches").all(|it| it == 32));

    let ratings = &result["ratings"];
    assert!(each(ratings, "number").eq(&[json!(1), json!(0), json!(2)]), "{ratings}");
    assert_eq!(ratings[0]["player"], "mcts:100");
    assert!(each(ratings, "elo").map(|it| it.as_f64().unwrap()).sum::<f64>().abs() < 1e-6);
    assert!(ratings[0]["interval"][0].as_f64() > ratings[2]["interval"][1].as_f64(), "{ratings}");
    let wins_of_first = each(&result["cross_table"], "wins").take(2).filter_map(Value::as_u64);
    assert_eq!(result["players"][0]["wins"], wins_of_first.sum::<u64>());
}

#[test]
fn a_round_robin_resumes_with_more_matches_and_its_report_has_the_cross_table() {
    let scratch = Scratch::new();
    play(&scratch, &format!("{THREE} --matches 3 --out run --parallel 1"));
    let resumed = play(&scratch, &format!("{THREE} --matches 6 --out run --parallel 3"));
    assert_eq!(resumed, play(&scratch, &format!("{THREE} --matches 6")));
    let pair = &resumed["cross_table"][0];
    let [won, drawn, lost] = ["wins", "draws", "losses"].map(|it| &pair[it]);
    let cells = [format!("({won}-{drawn}-{lost})"), format!("({lost}-{drawn}-{won})")];
    for command in [format!("play {THREE} --matches 6 --out run"), "show run".into()] {
        let text = scratch.run(&format!("roundpen {command}")).stdout;
        assert_has(&text, &["Ratings", "Cross table", "B is rated highest", &cells[0], &cells[1]]);
    }
}

#[test]
fn a_round_robin_of_models_that_was_cut_off_pays_for_no_call_twice() {
    let model =
        "echo >> calls; sed -n '/Board:/,$p' | grep -o -m1 ' [0-8] ' | sed -n '1s/.*/[&]/p'";
    let scratch = Scratch::with("m.sh", format!("{model} | tr -d ' '"));
    let flags = "--game tic-tac-toe --player 'cmd:sh m.sh' random mcts:2 --matches 4 --out run";
    scratch.run(&format!("roundpen play {flags} --max-calls 9")).assert_refused("resumes");
    let result = play(&scratch, flags);
    let calls = std::fs::read_to_string(scratch.path("calls")).unwrap().len();
    assert!(calls > 9 && result["players"][0]["calls"] == calls, "{calls}: {result}");
    assert_eq!(result["ratings"].as_array().unwrap().len(), 3);
}

#[test]
fn one_pair_that_repeats_a_game_gives_all_pairs_openings() {
    let fixed = "data/false-scores/first_free_cell.py";
    let flags = format!("--game tic-tac-toe --player {fixed} {fixed} random --matches 20");
    let scratch = Scratch::new();
    assert_eq!(play(&scratch, &flags)["varied_openings"], 48);
    let repeated = play(&scratch, &format!("{flags} --openings never"));
    assert_eq!(repeated["cross_table"][0]["distinct_matches"], 2);
}

#[test]
fn four_players_fill_three_seats_in_every_way_and_a_clairvoyant_anchors_no_rating() {
    let game = "--game liars-dice --game-option players=3 --game-option num_dice=1";
    let result =
        play(&Scratch::new(), &format!("{game} --player random random mcts:20 random --matches 6"));
    assert!(result["matches"] == 24 && result["cross_table"].as_array().unwrap().len() == 6);
    let (seer, fair): (Vec<_>, Vec<_>) =
        result["ratings"].as_array().unwrap().iter().partition(|it| it["clairvoyant"] == true);
    assert!(seer.len() == 1 && seer[0]["elo"].as_f64() > Some(0.0), "{result}");
    assert!(fair.iter().map(|it| it["elo"].as_f64().unwrap()).sum::<f64>().abs() < 1e-6);
}
