//! Generated moves and players. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use roundpen_model::Reply;

use crate::reading::{find_listed, read_move, spelled_for};
use crate::{PlayerSpec, folder_of};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "```python\n", "```\n", "\n", " ", "    ", "return ", "h1(b)", "...", "#", "{", "}", "(", ")", "[", "]",
    "\"", "'", "\\", ":", "<move>", "</move>", "<action>", "\\boxed{", "Move:", "**", "`", ".", "é", "İ", "♞",
];

fn soup() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..30).prop_map(|parts| parts.concat())
}

fn reply(text: String) -> Reply {
    Reply { text, ..Reply::default() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_move_is_a_part_of_its_reply_and_the_last_tagged_one_wins(
        text in soup(), action in "\\[[a-z0-9♞][a-z0-9 ,]{0,6}\\]",
    ) {
        if let Ok(answer) = reply(text.clone()).answer() {
            let read = read_move(&answer);
            prop_assert!(answer.text.contains(&read) || !answer.blocks.is_empty());
            let bare = |action: &str| action.replace(['[', ']'], "");
            prop_assert_eq!(bare(&spelled_for(&read, &text, "")), bare(&read));
        }
        if let Ok(answer) = reply(format!("{text}\n<move>{action}</move>")).answer() {
            prop_assert_eq!(read_move(&answer), action);
        }
    }

    #[test]
    fn a_listed_move_stands_for_itself(list in vec("\\[?[aAb1 ,-]{0,3}\\]?", 1..9)) {
        prop_assert!(list.iter().all(|action| find_listed(&list, action) == Some(action)));
    }

    #[test]
    fn a_player_prints_as_it_was_written_and_takes_one_aid(
        text in "(human|openai:|cmd:|replay:|h\\.py|\\+verifier=|\\+filter=|[ é+=:/m]){0,5}",
    ) {
        if let Ok(player) = text.parse::<PlayerSpec>() {
            prop_assert_eq!(&player.to_string(), &text);
            let aids = text.matches("+verifier=").count() + text.matches("+filter=").count();
            prop_assert_eq!(aids, usize::from(player.model().and(player.harness()).is_some()));
        }
    }

    #[test]
    fn any_games_folder_is_one_name_within_the_run(game in "(textarena:)?[./\\\\ a棋\0-]{0,120}(\\.py)?") {
        let folder = folder_of(&game);
        prop_assert!((1..=200).contains(&folder.len()));
        prop_assert!(!folder.contains(['/', '\0']) && !folder.starts_with(['.', '-']));
    }
}
