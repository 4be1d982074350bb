//! `roundpen build`

use bytesize::ByteSize;
use roundpen_api::{BuildOptions, Frontend, Written};
use roundpen_build::{Built, World};
use serde_json::json;

use crate::{Status, terminal};

pub fn run(args: &BuildOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let written = match args.run(frontend)? {
        Ok(written) => written,
        Err(fault) => return crate::unfit(args.json, "file", &args.source, &fault),
    };
    let Built { world, functions, .. } = &written.built;
    let moves = functions.iter().any(|&name| name == "propose_action" || name == "policy");
    if *world == World::Harness && !moves {
        let source = args.source.display();
        terminal::note(&format!("{source} cannot move, until it has propose_action or policy."));
    }
    print(args, &written)?;
    let fell_short = written.report.is_some_and(|report| report.falls_short());
    Ok(if fell_short { Status::FellShort } else { Status::Held })
}

fn print(args: &BuildOptions, Written { built, bytes, report }: &Written) -> anyhow::Result<()> {
    let (file, Built { world, functions, .. }) = (args.out.to_string_lossy(), built);
    if args.json {
        return Ok(terminal::print_json(&json!({
            "file": file,
            "bytes": bytes,
            "world": world,
            "functions": functions,
            "provenance": built.provenance(),
            "report": report,
            "fault": null,
        }))?);
    }
    let source = &built.provenance().source;
    let title = format!("{file}: {world} from {source}, {}", ByteSize(*bytes as u64));
    Ok(terminal::print(&roundpen_report::summary::build(&title, report.as_ref()))?)
}
