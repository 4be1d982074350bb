//! A report as one HTML file, which needs nothing else and can reach nothing else.
//!
//! The run's text is in it only as base64, so no markup in it is ever parsed.

mod archive;

use std::path::Path;
use std::{fs, io};

use archive::Archive;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::Environment;
use minijinja::value::Serde;
use roundpen_store::replace_file;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::error::{ReportError, Result};
use crate::report::RunReport;

const TEMPLATE: &str = include_str!("../../web/report.html");
const STYLE: &str = concat!(
    include_str!("../../web/theme.css"),
    include_str!("../../web/page.css"),
    include_str!("../../web/blocks.css"),
    include_str!("../../web/table.css"),
    include_str!("../../web/replay.css"),
    include_str!("../../web/pictures.css"),
);
/// The scripts are joined into one, so they share a scope and need no imports.
const SCRIPT: &str = concat!(
    include_str!("../../web/dom.js"),
    include_str!("../../web/archive.js"),
    include_str!("../../web/table.js"),
    include_str!("../../web/picture.js"),
    include_str!("../../web/chart.js"),
    include_str!("../../web/tree.js"),
    include_str!("../../web/replay.js"),
    include_str!("../../web/source.js"),
    include_str!("../../web/blocks.js"),
    include_str!("../../web/main.js"),
);

/// A whole report.
#[derive(Debug)]
pub struct Html {
    /// The document.
    pub text: String,
    /// The pages in it, with the overview.
    pub pages: usize,
    /// The pages that did not fit.
    pub left_out: usize,
}

impl Html {
    /// The default for `room` in [`RunReport::html`].
    pub const ROOM: u64 = 32 << 20;

    /// Writes the file. Only an HTML file is replaced, so that a mistyped path destroys no harness.
    pub fn write(&self, file: &Path) -> Result<()> {
        let write = || {
            let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            if extension == "html" || extension == "htm" {
                // If the path is a symbolic link, the link is replaced and its target is kept.
                replace_file(file, self.text.as_bytes())
            } else if fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() > 0) {
                Err(io::Error::other("it exists, and its name does not end in .html"))
            } else {
                fs::write(file, &self.text)
            }
        };
        let file = file.display().to_string();
        write().map_err(|error| ReportError::Write { file, why: cause(&error) })
    }
}

/// Why a write failed, without the system's own message, which would name a temporary file.
fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::Other => error.to_string(),
        kind => kind.to_string(),
    }
}

impl RunReport {
    /// The overview, and as many other pages as fit in a file of `room` bytes.
    pub fn html(&self, room: u64) -> Result<Html> {
        let addresses = self.addresses()?;
        let folder = std::path::absolute(self.folder()).unwrap_or(self.folder().into());
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let room = usize::try_from(room).unwrap_or(usize::MAX).saturating_sub(document(&[]).len());
        let mut archive = Archive::new(&name, self.aliases(), &self.view("")?.page(), room);
        for address in &addresses {
            if !archive.add(address, &self.view(address)?.page()) {
                break;
            }
        }
        let (parts, pages) = archive.finish(addresses.len() + 1);
        Ok(Html { text: document(&parts), pages, left_out: addresses.len() + 1 - pages })
    }
}

fn document(parts: &[String]) -> String {
    let [style, script] = [STYLE, SCRIPT].map(compact);
    let hash = |text: &str| format!("'sha256-{}'", STANDARD.encode(Sha256::digest(text)));
    let context = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "style": style, "style_hash": hash(&style),
        "script": script, "script_hash": hash(&script),
        "parts": parts,
    });
    Environment::new().render_str(TEMPLATE, Serde(context)).expect("the template is built in")
}

/// Drops indentation and one-line comments, which would take a small report's room for pages.
fn compact(code: &str) -> String {
    let is_comment =
        |line: &str| line.starts_with("//") || line.starts_with("/*") && line.ends_with("*/");
    let lines = code.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line));
    Vec::from_iter(lines).join("\n")
}
