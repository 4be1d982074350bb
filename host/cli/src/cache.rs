//! `roundpen cache`

use bytesize::ByteSize;
use roundpen_compile::{Cache, CacheContents, CacheUsage, Cleared};
use roundpen_report::words::{aligned, counted};

use crate::{Status, terminal};

const AFTER_HELP: &str = "\
ROUNDPEN_CACHE names the folder. Past ROUNDPEN_CACHE_LIMIT (4GiB, or any size, or none) the least \
recently used entries go.

Examples:
  roundpen cache
  roundpen cache clear";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// What to do
    #[arg(value_enum, default_value_t = Action::Show)]
    action: Action,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// List what the cache holds
    Show,
    /// Remove every entry that is not in use, and nothing else in the folder
    Clear,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let cache = Cache::for_user()?;
    match args.action {
        Action::Show => terminal::print_either(args.json, &cache.contents()?, table)?,
        Action::Clear => terminal::print_either(args.json, &cache.clear()?, outcome)?,
    }
    Ok(Status::Held)
}

pub fn headline(CacheContents { cache, bytes, limit, .. }: &CacheContents) -> String {
    let limit = limit.map_or("with no limit".into(), |it| format!("of at most {}", ByteSize(it)));
    format!("{cache} holds {}, {limit}", ByteSize(*bytes))
}

fn table(contents: &CacheContents) -> String {
    if contents.shelves.is_empty() {
        return headline(contents);
    }
    let rows = contents.shelves.iter().map(|(name, usage)| vec![format!("  {name}"), size(usage)]);
    format!("{}\n{}", headline(contents), aligned(&Vec::from_iter(rows)))
}

fn outcome(Cleared { removed, in_use }: &Cleared) -> String {
    let kept = format!(" Kept {}, which a running process uses.", size(in_use));
    format!("Removed {}.{}", size(removed), if in_use.entries > 0 { &kept } else { "" })
}

fn size(usage: &CacheUsage) -> String {
    format!("{} in {}", ByteSize(usage.bytes), counted(usage.entries, "item"))
}
