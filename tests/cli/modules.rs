//! No files of a crate import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::support::repository;

/// The folders under `host/` that keep this rule.
const CRATES: [&str; 14] = [
    "agent", "arena", "build", "cli", "edit", "evolve", "hooks", "play", "report", "runtime",
    "serve", "store", "synth", "task",
];

#[test]
fn no_files_import_each_other_in_a_circle() {
    for name in CRATES {
        let circle = Crate::read(&repository(&format!("host/{name}/src"))).in_circles();
        assert!(circle.is_empty(), "in host/{name}, these import each other: {circle:?}");
    }
}

#[test]
fn a_circle_is_found_through_a_re_export_and_a_re_export_alone_is_none() {
    let scratch =
        crate::support::Scratch::with("src/lib.rs", "pub use a::A; pub use b::c::{C as D};");
    scratch.write("src/a.rs", "use crate::{D, b::{self}};");
    scratch.write("src/b/mod.rs", "pub mod c;");
    scratch.write("src/b/c.rs", "// use crate::A;");
    assert_eq!(Crate::read(&scratch.path("src")).in_circles(), [""; 0]);
    scratch.write("src/b/c.rs", "fn c() { super::super::A::new() }");
    assert_eq!(Crate::read(&scratch.path("src")).in_circles(), ["crate::a", "crate::b::c"]);
}

/// The files of a crate, each named by its module's path, such as `crate::page::block`.
#[derive(Default)]
struct Crate {
    /// The paths that each file imports, or spells out from `crate` or `super`.
    imports: BTreeMap<String, Vec<String>>,
    /// For each name that a `pub use` gives, the module of that line and the path in it.
    re_exports: BTreeMap<String, (String, String)>,
}

impl Crate {
    fn read(folder: &Path) -> Self {
        let mut it = Self::default();
        it.add_folder(folder, "crate");
        assert!(it.imports.len() > 1, "{} has no modules", folder.display());
        it
    }

    fn add_folder(&mut self, folder: &Path, parent: &str) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let module = match path.file_stem().unwrap().to_str().unwrap() {
                "lib" | "mod" => parent.into(),
                stem => format!("{parent}::{stem}"),
            };
            if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension().is_some_and(|it| it == "rs") {
                self.add_file(module, &std::fs::read_to_string(path).unwrap());
            }
        }
    }

    fn add_file(&mut self, module: String, source: &str) {
        let comments_and_tests = Regex::new(r"//.*|#\[cfg\(test\)\]\s*mod \w+ \{(?s:.*)").unwrap();
        let paths = r"(pub(?:\(\w+\))? )?\buse ([\w\s:,{}*]+);|\b(?:crate|super)(?:::\w+)+";
        let mut imports = Vec::new();
        for found in
            Regex::new(paths).unwrap().captures_iter(&comments_and_tests.replace_all(source, ""))
        {
            for item in expand(found.get(2).map_or(&found[0], |tree| tree.as_str())) {
                let path = item.split(" as ").next().unwrap().to_owned();
                if found.get(1).is_some() {
                    let name = item.rsplit([':', ' ']).next().unwrap();
                    self.re_exports.insert(format!("{module}::{name}"), (module.clone(), path));
                } else {
                    imports.push(path);
                }
            }
        }
        self.imports.insert(module, imports);
    }

    /// The file that defines what `path` names in `module`. For another crate's item it is `module`.
    fn resolve(&self, module: &str, path: &str) -> String {
        let mut file = module.to_owned();
        for segment in path.split("::") {
            let inner = format!("{file}::{segment}");
            file = match (segment, self.re_exports.get(&inner)) {
                ("crate", _) => "crate".into(),
                ("super", _) => file.rsplit_once("::").unwrap().0.into(),
                _ if self.imports.contains_key(&inner) => inner,
                (_, Some((module, path))) => self.resolve(module, path),
                _ => break,
            };
        }
        file
    }

    /// The files from which imports lead back to themselves.
    fn in_circles(&self) -> Vec<String> {
        let imported_by = |file: &str| {
            let files = self.imports[file].iter().map(|path| self.resolve(file, path));
            Vec::from_iter(files.filter(|it| it != file))
        };
        let leads_back = |start: &&String| {
            let (mut reached, mut waiting) = (BTreeSet::new(), imported_by(start));
            while let Some(file) = waiting.pop() {
                if reached.insert(file.clone()) {
                    waiting.extend(imported_by(&file));
                }
            }
            reached.contains(*start)
        };
        self.imports.keys().filter(leads_back).cloned().collect()
    }
}

/// The paths in a `use` tree: `a::{b, c::{d}}` has `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', ',', '}']).map(str::trim) {
        match piece.trim_end_matches([',', '}']).trim() {
            "" => {}
            opening if opening.ends_with('{') => prefixes.push(opening.trim_end_matches('{')),
            leaf => paths.push(prefixes.concat() + leaf),
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}
