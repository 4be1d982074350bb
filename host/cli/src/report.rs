//! `roundpen report`

use std::path::PathBuf;

use bytesize::ByteSize;
use roundpen_report::words::counted;
use roundpen_report::{Html, RunReport};
use serde_json::json;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    roundpen report runs/othello -o othello.html    # then open the file in a browser")]
pub struct Args {
    /// A run's folder. The run may still be going on
    run: PathBuf,
    /// The file to write [default: RUN/report.html]
    #[arg(short, long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// To keep the file to this size, the pages that matter least are left out
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Html::ROOM))]
    max_size: ByteSize,
    /// Say what was written as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let html = RunReport::open(&args.run)?.html(args.max_size.as_u64())?;
    let file = args.out.clone().unwrap_or_else(|| args.run.join("report.html"));
    html.write(&file)?;
    let (file, bytes) = (file.to_string_lossy(), html.text.len() as u64);
    let Html { pages, left_out, .. } = html;
    let written = json!({ "file": file, "bytes": bytes, "pages": pages, "left_out": left_out });
    let text = format!("Wrote {file}: {}, {}.", counted(pages as u64, "page"), ByteSize(bytes));
    terminal::print_either(args.json, &written, |_| text)?;
    if left_out > 0 {
        let pages = counted(left_out as u64, "more page");
        terminal::note(&format!("{pages} did not fit. Raise --max-size, or use `roundpen show`."));
    }
    Ok(Status::Held)
}
