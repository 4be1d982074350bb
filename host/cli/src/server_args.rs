//! The flags that say where a request goes and what it holds. Either may hold a key, so they are
//! checked after clap, whose errors quote the value.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};
use roundpen_model::{Provider, Secret};

use crate::values::pair;

#[derive(Default)]
pub struct ServerArgs {
    pub base_url: Option<Secret>,
    pub base_urls: Vec<(Provider, Secret)>,
    pub options: Vec<(String, String)>,
}

#[derive(Args)]
struct Unchecked {
    /// The server's address, such as http://localhost:8000/v1 with openai:NAME. With models of
    /// several providers, say whose it is, as in openai=http://localhost:8000/v1; may be repeated
    #[arg(long, value_name = "[PROVIDER=]URL")]
    base_url: Vec<String>,
    /// Such as temperature=0.2, max_tokens=8000 or reasoning_effort=low; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    model_option: Vec<String>,
}

impl Unchecked {
    fn check(&self) -> Result<ServerArgs, String> {
        let mut checked = ServerArgs::default();
        for text in &self.base_url {
            match text.split_once('=').filter(|(name, _)| is_word(name)) {
                Some((name, url)) => {
                    let provider = name.parse().map_err(|why| format!("in --base-url, {why}"))?;
                    if checked.base_urls.iter().any(|(it, _)| *it == provider) {
                        return Err(format!("--base-url names two servers for {provider}"));
                    }
                    checked.base_urls.push((provider, url.into()));
                }
                None if self.base_url.len() == 1 => checked.base_url = Some(text.into()),
                None => return Err("write each of several as --base-url PROVIDER=URL".into()),
            }
        }
        for text in &self.model_option {
            let option = pair(text).ok().filter(|(name, _)| is_word(name));
            checked.options.push(option.ok_or("in --model-option, expected KEY=VALUE")?);
        }
        Ok(checked)
    }
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
}

impl FromArgMatches for ServerArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let checked = Unchecked::from_arg_matches(matches)?.check();
        checked.map_err(|why| Error::raw(ErrorKind::ValueValidation, why))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl Args for ServerArgs {
    fn augment_args(command: Command) -> Command {
        Unchecked::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Unchecked::augment_args_for_update(command)
    }
}
