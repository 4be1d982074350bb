//! Packs the sources that set-up builds on the user's machine, so that the binary needs no checkout.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const BUNDLES: [(&str, &[&str]); 3] = [
    ("rust-sdk", &["wit", "guest-sdk/rust"]),
    ("python-sdk", &["wit", "guest-sdk/python"]),
    ("textarena-adapter", &["games/textarena"]),
];
const SOURCES: [&str; 7] = ["wit", "rs", "toml", "lock", "py", "tsv", "json"];

fn main() -> io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let root = Path::new("../..");
    for (name, folders) in BUNDLES {
        let mut archive = tar::Builder::new(File::create(out.join(name).with_extension("tar"))?);
        // A bundle's hash keys the cache, so it must not depend on times or owners.
        archive.mode(tar::HeaderMode::Deterministic);
        for folder in folders.iter().map(|folder| root.join(folder)) {
            println!("cargo::rerun-if-changed={}", folder.display());
            let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
            for entry in entries.filter_entry(|entry| entry.file_name() != "target") {
                let path = entry?.into_path();
                if path.extension().is_some_and(|end| SOURCES.iter().any(|known| end == *known)) {
                    let name = path.strip_prefix(root).expect("the walk started there");
                    archive.append_path_with_name(&path, name)?;
                }
            }
        }
        archive.finish()?;
    }
    Ok(())
}
