//! Collect hooks, and the way of artifacts from the agent's environment to a separate verifier's.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Environment;
use super::channel::{Context, quote};
use crate::TaskError;
use crate::artifacts::archive::Archive;
use crate::artifacts::{Artifacts, Outcome};
use crate::error::Result;
use crate::task::artifact::Artifact;
use crate::task::tree::Entry;

/// The most that a trial's artifacts may hold together, since they are kept in memory.
const MAX_BYTES: u64 = 512 << 20;
const COPY_TIMEOUT: Duration = Duration::from_secs(600);
const HOOK_OUTPUT: usize = 1 << 10;
const PACK: &str = include_str!("pack.sh");
/// Where an archive lies until it is unpacked.
const STAGING: &str = "/.roundpen-artifact";

const EMPTY_FOLDER: &str = r#"if [ -L "$1" ] || [ ! -d "$1" ]; then rm -f "$1"; fi
mkdir -p "$1"
rm -rf "$1"/* "$1"/.[!.]* "$1"/..?*"#;

impl Environment {
    /// Runs the task's collect hooks, and gives a warning for each that failed.
    pub fn run_collect_hooks(&self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for (hook, context) in self.task.0.config.hooks.iter().zip(&self.hooks) {
            let output = self.run(context, &hook.command, &[], hook.timeout, HOOK_OUTPUT)?;
            if !output.succeeded() {
                let (command, why) = (hook.command.trim(), output.summary());
                warnings.push(format!("the collect hook `{command}` failed: {why}"));
            }
        }
        Ok(warnings)
    }

    /// Copies the task's artifacts out. Call it after the collect hooks.
    pub fn collect_artifacts(&self) -> Result<Artifacts> {
        let mut room = MAX_BYTES;
        let collect = |it: &Artifact| Ok((it.clone(), self.download(it, &mut room)?));
        self.task.0.config.artifacts.iter().map(collect).collect::<Result<_>>().map(Artifacts)
    }

    /// Puts artifacts where they were found. Call it on a separate verifier, before its tests.
    pub fn restore_artifacts(&self, artifacts: &Artifacts) -> Result<()> {
        let emptied = |folder: &str| format!("set -e -- {}\n{EMPTY_FOLDER}", quote(folder));
        self.run_as_root("empty /logs/verifier", &emptied("/logs/verifier"), &[])?;
        for (Artifact { source, .. }, outcome) in &artifacts.0 {
            let (archive, folder, clear) = match outcome {
                Outcome::Folder(files) => (files, source.as_str(), emptied(source)),
                Outcome::File(file) => {
                    (file, parent_and_name(source).0, format!("rm -rf {}", quote(source)))
                }
                Outcome::Missing | Outcome::Skipped | Outcome::Failed(_) => continue,
            };
            let folder = quote(folder);
            let mut script = format!("set -e\n{clear}\nmkdir -p {folder}\nchmod a+rwx {folder}\n");
            if !archive.0.is_empty() {
                let content = archive.tar().map_err(|why| {
                    TaskError::NoReward(format!("cannot restore {source}: {why}"))
                })?;
                let file = Entry::File { content, executable: false };
                self.upload("/", [(&STAGING[1..], &file)], "", "")?;
                script += &format!("tar -xf {STAGING} -C {folder}\nrm {STAGING}");
            }
            self.run_as_root(&format!("restore {source}"), &script, &[])?;
        }
        Ok(())
    }

    /// Checks, before any agent is paid, that artifacts can reach a separate verifier's tests.
    pub(super) fn check_separate_verifier(&self) -> Result<()> {
        let task = &self.task.0;
        if task.verifier.is_none() && !task.is_verifier {
            return Ok(());
        }
        let mut script =
            "command -v tar >/dev/null || echo 'tar, which moves artifacts'".to_owned();
        if task.is_verifier && task.tests.0.is_empty() {
            script += "\n[ -f /tests/test.sh ] || echo /tests/test.sh";
        }
        match self.run_as_root("look into its image", &script, &[])?.lines().next() {
            Some(missing) => Err(TaskError::Broken(format!("its image has no {missing}"))),
            None => Ok(()),
        }
    }

    fn download(&self, artifact: &Artifact, room: &mut u64) -> Result<Outcome> {
        if artifact.overlaps {
            return Ok(Outcome::Skipped);
        }
        let (parent, name) = parent_and_name(&artifact.source);
        let excluded = artifact.exclude.iter().map(|it| quote(&format!("--exclude={it}")));
        let script = format!(
            "parent={} name={} most={}\nset -- {}\n{PACK}",
            quote(parent),
            quote(name),
            *room + 1,
            Vec::from_iter(excluded).join(" "),
        );
        let root = Context { folder: "/".into(), ..Context::default() };
        let output = self.run(&root, &script, &[], COPY_TIMEOUT, 2 * MAX_BYTES as usize)?;
        if !output.succeeded() {
            let why =
                if output.timed_out { "it takes too long" } else { "it cannot be packed with tar" };
            return Ok(Outcome::Failed(why.into()));
        }
        let mut lines = output.text.lines();
        let Some(kind) = lines.next() else { return Ok(Outcome::Missing) };
        let mut tar = Vec::new();
        let decoded = lines.try_for_each(|line| BASE64_STANDARD.decode_vec(line, &mut tar));
        let archive = match decoded {
            Ok(()) if tar.len() as u64 > *room => Err(ErrorKind::FileTooLarge.into()),
            Ok(()) => Archive::read(&tar, room),
            Err(_) => Err(ErrorKind::InvalidData.into()),
        };
        Ok(match archive {
            Ok(files) if kind == "folder" => Outcome::Folder(files),
            // Anything else in the archive would land beside the file.
            Ok(file) if file.0.keys().eq([Path::new(name)]) => Outcome::File(file),
            Err(why) if why.kind() == ErrorKind::FileTooLarge => Outcome::Failed(format!(
                "the artifacts are over the limit of {} MiB",
                MAX_BYTES >> 20
            )),
            _ => Outcome::Failed("tar gave no archive of it".into()),
        })
    }
}

fn parent_and_name(source: &str) -> (&str, &str) {
    source.split_at(source.rfind('/').map_or(0, |slash| slash + 1))
}
