//! The keys in a command line.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::recognize::{SCHEME, is_likely_a_setting, names_a_key, pattern, replace_shaped};
use super::{Kind, MASK, fingerprint, is_hidden};

const MOST_PASSES: usize = 16;

type Found = Vec<(String, Kind)>;

/// A word of the shell, with its quotes.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+"#));
/// `NAME=` or `NAME: `, up to where its value begins.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r#"(?<name>[\w.-]+)["']?(?:=|(?<colon>:)\s*(?:{SCHEME})?)"#))
});
static USER_IN_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"://([^/\s]+)@"));

/// The line with its keys hidden, which are added to `keys`. Other words keep their spelling.
///
/// Hiding one key can bare the name of another. A stored line must not change when it is hidden
/// again, so this goes on until it stands still.
pub(super) fn hide(line: &str, keys: &mut Found) -> String {
    let next = |line: &String| Some(hide_once(line, keys)).filter(|shown| shown != line);
    let passes = std::iter::successors(Some(line.to_owned()), next);
    passes.take(MOST_PASSES).last().expect("the line itself is the first")
}

fn hide_once(line: &str, keys: &mut Found) -> String {
    let (mut previous, mut key_is_due) = (String::new(), false);
    let hide_next = |raw: &Captures<'_>| {
        let raw = &raw[0];
        let unquoted = shlex::split(raw).and_then(|words| <[_; 1]>::try_from(words).ok());
        let [word] = unquoted.unwrap_or_else(|| [raw.to_owned()]);
        let found_before = keys.len();
        let connects = matches!(&*word.to_lowercase(), "=" | "bearer" | "basic" | "token");
        let shown = if key_is_due && !connects && !word.starts_with("--") {
            take(&previous, &word, keys)
        } else if word != raw && is_a_line(&word, &previous) {
            hide_once(&word, keys)
        } else {
            hide_in_word(&word, &previous, keys)
        };
        key_is_due = key_is_due && connects || announces_a_key(&word, &previous);
        previous = word;
        if keys.len() == found_before { raw.to_owned() } else { quoted(shown) }
    };
    WORD.replace_all(line, hide_next).into()
}

/// Whether the next word is a key, as it is after `--api-key`, `api_key`, `api_key:` or `Bearer`.
fn announces_a_key(word: &str, previous: &str) -> bool {
    let is_name = |text: &str| !text.contains(['=', ' ', '/']) && names_a_key(text);
    word.starts_with('-') && is_name(word)
        || word.strip_suffix(':').and_then(|it| it.rsplit(['{', ',']).next()).is_some_and(is_name)
        || word == "=" && is_name(previous)
        || matches!(word, "Bearer" | "api_key" | "api-key")
}

/// Whether a quoted word has words of its own, as the script of `sh -c` has. Elsewhere
/// `'PASSWORD=a b'` is one key.
fn is_a_line(word: &str, previous: &str) -> bool {
    let is_script = previous.starts_with('-') && previous.ends_with(['c', 'S']);
    let label = LABEL.captures(word).filter(|it| word.starts_with(&it[0]));
    needs_quotes(word) && (is_script || !label.is_some_and(|it| names_a_key(&it["name"])))
}

fn hide_in_word(word: &str, previous: &str, keys: &mut Found) -> String {
    let is_login = matches!(previous, "-u" | "--user") || word.starts_with("--user=");
    if let Some((user, password)) = word.split_once(':').filter(|_| is_login) {
        return format!("{user}:{}", take("", password, keys));
    }
    let word = USER_IN_URL.replace_all(word, |it: &Captures<'_>| {
        let password = it[1].split_once(':').map(|it| it.1).filter(|it| !it.is_empty());
        format!("://{}@", take("", password.unwrap_or(&it[1]), keys))
    });
    replace_shaped(&hide_labelled(&word, keys), |key| take("", key, keys))
}

fn hide_labelled(word: &str, keys: &mut Found) -> String {
    let (mut shown, mut rest) = (String::new(), word);
    while let Some(label) = LABEL.captures(rest) {
        let span = label.get_match().range();
        shown += &rest[..span.start];
        let (name, has_colon) = (&label["name"], label.name("colon").is_some());
        let (in_query, is_host) = (shown.ends_with(['?', '&']), shown.ends_with(['/', '@']));
        shown += &label[0];
        rest = &rest[span.end..];
        // Azure calls its key `code`.
        let is_key = (names_a_key(name) || in_query && name == "code") && !(has_colon && is_host);
        let end = match (in_query, has_colon) {
            (true, _) => rest.find('&'),
            (_, true) => rest.find([',', '}']),
            _ => None,
        };
        let (value, after) = rest.split_at(end.unwrap_or(rest.len()));
        if is_key && !value.is_empty() {
            shown += &take(name, value, keys);
            rest = after;
        }
    }
    shown + rest
}

/// What is hidden already keeps its spelling.
fn take(name: &str, value: &str, keys: &mut Found) -> String {
    if is_hidden(value.trim_matches(['\'', '"', '\\'])) {
        value.into()
    } else if is_likely_a_setting(name, value) {
        keys.push((value.into(), Kind::Possible));
        fingerprint(value)
    } else {
        keys.push((value.into(), Kind::Key));
        MASK.into()
    }
}

fn needs_quotes(word: &str) -> bool {
    word.contains(|c: char| c.is_whitespace() || matches!(c, '\'' | '"' | '\\'))
}

fn quoted(word: String) -> String {
    if needs_quotes(&word) { format!("'{}'", word.replace('\'', r"'\''")) } else { word }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hidden(line: &str) -> String {
        hide(line, &mut Vec::new())
    }

    #[test]
    fn a_key_is_hidden_wherever_a_program_takes_one() {
        for (line, shown) in [
            ("env MY_API_KEY=k3y llm -m a", "env MY_API_KEY=# llm -m a"),
            ("env HF_TOKEN_2=\"k3y\" PGPASSWORD='k3y k3y' p", "env HF_TOKEN_2=# PGPASSWORD=# p"),
            (r#"env 'PASS=k3y'"'"'k3y k3y' p"#, "env PASS=# p"),
            ("p --api-key k3y --token=k3y -v", "p --api-key # --token=# -v"),
            ("docker run --env=apiKey=k3y image", "docker run --env=apiKey=# image"),
            ("sh -c 'KEY=k3y p --secret \"k3y\" -v'", "sh -c 'KEY=# p --secret # -v'"),
            ("curl -H 'Authorization: Bearer k3y'", "curl -H 'Authorization: Bearer #'"),
            ("curl -H x-api-key:k3y -u me:k3y", "curl -H x-api-key:# -u me:#"),
            (r#"curl -d '{"api_key":"k3y","n":1}'"#, "curl -d {api_key:#,n:1}"),
            (r#"curl -d '{"n": 1, "key": "k3y"}'"#, r#"curl -d '{"n": 1, "key": #'"#),
            ("python -c 'api_key = \"k3y\" ; go()'", "python -c 'api_key = # ; go()'"),
            ("p 'http://me:k3y@auth:80/?v=1&key=k3y&n=2'", "p http://#@auth:80/?v=1&key=#&n=2"),
            ("p sk-k3y0123456789abc --fast", "p # --fast"),
            ("p -o api_key k3y --user=me:k3y", "p -o api_key # --user=me:#"),
            ("p --openai-key 0123456789k3y", "p --openai-key #"),
            ("p --key 'k3y", "p --key #"),
        ] {
            assert_eq!(hidden(line), shown.replace('#', MASK));
        }
    }

    #[test]
    fn a_line_without_a_key_stays_as_it_was_written() {
        for line in [
            "python3  'my model.py' --max-tokens 400 --tokenizer \"a b\" --eos-token end",
            "env OPENAI_API_KEY= p --no-auth model.py --use-token --fast",
            "python -u sk-learn-baseline-2.py http://localhost:8000/@cf/m?model=a # it's",
        ] {
            assert_eq!(hidden(line), line);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, ..ProptestConfig::default() })]

        #[test]
        fn hiding_again_changes_nothing(
            line in r#"(--key|-a-key|KEY|-c|-u|Bearer|://|sk-0123456789abc| | |[a=:'"\\@?&,/#é]){0,12}"#,
        ) {
            let once = hidden(&line);
            prop_assert_eq!(hidden(&once), once);
        }
    }
}
