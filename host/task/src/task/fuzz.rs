//! Generated task files. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more.

use std::time::Instant;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::compose::Compose;
use super::config::Config;
use super::content::without_canary;
use super::ignored::Ignored;
use super::interpolation::Scope;
use super::recipe::{HostSupport, Step, copied};
use super::tree::{Entry, Tree};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "agent.timeout_sec", "agent.user", "agent.network_mode", "verifier.timeout_sec",
    "environment.cpus", "environment.memory", "environment.memory_mb", "environment.storage",
    "environment.network_mode", "environment.allow_internet", "environment.workdir",
    "environment.docker_image", "environment.build_timeout_sec", "environment.env.A", "other",
];
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "0", "1", "-1", "0.5", "1e308", "inf", "nan", "4294967296", "false", "[]", "''", "'2'", "'2G'",
    "'-1G'", "'nanG'", "'1e99G'", "'ß'", "'/é'", "'-x'", "'no-network'", "'public'", "'${A:-b}'",
];
const KEYWORDS: &[&str] = &["RUN", "run", "COPY", "ENV", "WORKDIR", "CMD", "USER", "FROM", "#"];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "d", "d/", "./d/e", ".", "..", "/", "/é", "*", "A=1", "A=\"b c\"", "\"", "$A", "--from=x",
    "&&", ";", "apt-get", "[", "<<EOF", "\0",
];

fn tree(dockerfile: &str) -> Tree {
    let file = |text: &str| Entry::File { content: text.into(), executable: false };
    let entries = [
        ("Dockerfile", file(dockerfile)),
        ("a", file("")),
        ("a.b", file("")),
        ("d", Entry::Folder),
        ("d-e", file("")),
        ("d/e", file("")),
    ];
    let mut tree = Tree(entries.map(|(path, entry)| (path.into(), entry)).into());
    tree.clean_scripts();
    tree
}

/// The steps under bubblewrap in words, if there can be any.
fn steps(dockerfile: &str) -> Option<Vec<String>> {
    let (config, tree) = (Config::parse("metadata.roundpen.programs = []").ok()?, tree(dockerfile));
    let host_support = HostSupport::of(&config, &tree, &[]).ok()?;
    let describe = |step: &Step| match step {
        Step::Workdir(path) => format!("in {path}"),
        Step::Env(pairs) => format!("set {pairs:?}"),
        Step::Run(command) => format!("run {command}"),
        Step::Copy { source, target } => {
            let names = Vec::from_iter(copied(&tree, source).into_iter().map(|it| it.0));
            let wanted: &[_] = match &**source {
                "" => &["Dockerfile", "a", "a.b", "d", "d-e", "d/e"],
                "a" => &["a"],
                _ => &["e"],
            };
            assert_eq!(names, wanted);
            format!("copy {source} to {target}")
        }
    };
    Some(host_support.recipe().ok()?.steps.iter().map(describe).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn settings_are_refused_or_safe_to_hand_to_an_engine(
        given in btree_map(select(KEYS), select(VALUES), 0..3),
    ) {
        let text = String::from_iter(given.iter().map(|(key, value)| format!("{key} = {value}\n")));
        let Ok(config) = Config::parse(&text) else { return Ok(()) };
        for time in [config.build_timeout, config.agent.timeout, config.verifier.timeout] {
            prop_assert!(Instant::now().checked_add(time).is_some());
        }
        for megabytes in [config.memory_mb, config.storage_mb].into_iter().flatten() {
            prop_assert!(megabytes > 0 && megabytes.checked_mul(1 << 20).is_some());
        }
        prop_assert!(config.cpus.is_none_or(|cpus| cpus.is_finite() && cpus > 0.0));
        prop_assert!(config.image.is_none_or(|image| !image.starts_with('-')));
        prop_assert!(config.workdir.is_none_or(|path| path.starts_with('/')));
        prop_assert!(!(config.network && text.contains("environment.network_mode = 'no-network'")));
    }

    #[test]
    fn a_dockerfile_means_the_same_however_it_is_laid_out_and_saved(
        lines in vec((select(KEYWORDS), vec(select(WORDS), 0..3)), 0..3),
    ) {
        let written = |gap: &str, end: &str| {
            let line = |(keyword, words): &(&str, Vec<&str>)| {
                let gap = if *keyword == "#" { " " } else { gap };
                format!("{keyword}{gap}{}{end}", words.join(" "))
            };
            format!("FROM x{end}{}", String::from_iter(lines.iter().map(line)))
        };
        let plain = steps(&written(" ", "\n"));
        prop_assert_eq!(&steps(&format!("\u{feff}{}", written("\t", " \r\n\r\n  # Why.\r\n"))), &plain);
        if lines.iter().all(|(_, words)| !words.is_empty()) {
            prop_assert_eq!(&steps(&written(" \\\n# Why.\n  ", "\n")), &plain);
        }
        // A build would take the quotes off a path, and fill in its variables.
        let is_path = |step: &&String| step.starts_with("in ") || step.starts_with("copy ");
        prop_assert!(!plain.iter().flatten().filter(is_path).any(|it| it.contains(['"', '$'])));
    }

    #[test]
    fn no_compose_file_that_is_accepted_has_more_than_its_network(
        lines in vec("( {2}| {4})(main:|db:|network_mode: (none|host)|privileged: true|[&*{-]a)", 0..4),
    ) {
        let text = format!("services:\n{}", lines.join("\n"));
        let mut config = Config::parse("").unwrap();
        let compose = Compose::parse(String::new(), text.clone());
        if compose.and_then(|it| it.apply(&mut config, false)).is_ok() {
            // Further in, `db:` is a key with no value, which asks for nothing.
            prop_assert!(!["\n  db:", "host", "privileged"].iter().any(|word| text.contains(word)));
            prop_assert_eq!(config.network, !text.contains("none"));
        }
    }

    #[test]
    fn a_compose_value_with_its_dollars_doubled_is_plain_text(text in "[$é{}:?aA1_-]{0,8}") {
        let scope = Scope::of(&Config::default());
        // Whatever the text means as a template, reading it must not panic.
        scope.text(&text);
        prop_assert_eq!(scope.text(&text.replace('$', "$$")), Some(text));
    }

    #[test]
    fn only_the_start_of_an_instruction_is_ever_dropped(text in "(# |<!--|-->|CANARY|İ|a| |\n){0,12}") {
        let kept = without_canary(&text);
        let dropped = text.strip_suffix(&kept).unwrap();
        prop_assert!(dropped.lines().all(|it| it.trim().is_empty() || it.contains("CANARY")));
    }

    #[test]
    fn a_rule_and_then_its_negation_ignore_nothing(
        rule in "[ab/*?\\[\\]^\\\\é]{1,6}", path in "[abé]{1,2}(/[abé]{1,2}){0,2}", is_folder: bool,
    ) {
        let mut ignored = Ignored::default();
        if ignored.add("tests", &format!("{rule}\n!{rule}")).is_ok() {
            let path = format!("tests/{path}");
            prop_assert!(!ignored.has(&path, || is_folder));
        }
    }
}
