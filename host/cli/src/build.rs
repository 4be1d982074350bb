//! `roundpen build`

use bytesize::ByteSize;
use roundpen_api::{BuildOptions, Frontend, Written};
use roundpen_build::{Built, World};
use roundpen_report::summary;
use serde_json::json;

use crate::{Status, terminal};

pub fn run(args: &BuildOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let Written { built, bytes, report } = match args.run(frontend)? {
        Ok(written) => written,
        Err(fault) => return crate::unfit(args.json, "file", &args.source, &fault),
    };
    let Built { world, functions, .. } = &built;
    let moves = functions.iter().any(|&name| name == "propose_action" || name == "policy");
    if *world == World::Harness && !moves {
        let source = args.source.display();
        terminal::note(&format!("{source} cannot move, until it has propose_action or policy."));
    }
    let (file, provenance) = (args.out.to_string_lossy(), &built.component.provenance);
    let data = json!({
        "file": file,
        "bytes": bytes,
        "world": world,
        "functions": functions,
        "provenance": provenance,
        "report": report,
        "fault": null,
    });
    let title = format!("{file}: {world} from {}, {}", provenance.source, ByteSize(bytes as u64));
    terminal::print_either(args.json, &data, |_| summary::build(&title, report.as_ref()))?;
    Ok(if report.is_some_and(|it| it.falls_short()) { Status::FellShort } else { Status::Held })
}
