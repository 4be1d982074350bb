//! What holds under bubblewrap in particular.

use super::*;

fn try_start(files: &[(&str, &str)]) -> Result<Environment, TaskError> {
    environments(Engine::Bubblewrap).start(&load(files).unwrap())
}

#[test]
fn nothing_of_the_host_is_seen_but_its_programs_and_those_are_read_only() {
    let environment = try_start(&[]).unwrap();
    let private = "find /home /root /tmp /mnt /opt /srv /usr/local/bin /var/* -mindepth 1";
    assert_eq!(said(&environment, private), "");
    let etc = said(&environment, "ls /etc | grep -v -e alternatives -e ld.so.cache | xargs");
    assert_eq!(etc, "group hosts passwd");
    assert!(!exec(&environment, &format!("ls '{}'", repository("").display())).succeeded());
    let mounts = said(&environment, "grep ' /usr' /proc/self/mounts | cut -d' ' -f4");
    assert!(
        mounts.lines().count() > 2 && mounts.lines().all(|it| it.starts_with("ro,")),
        "{mounts}"
    );
    assert_eq!(said(&environment, "grep -c : /proc/net/dev"), "1");
}

#[test]
fn root_inside_is_not_the_hosts_root_and_cannot_mount() {
    let environment = try_start(&[]).unwrap();
    assert_eq!(said(&environment, "id -un; stat -c %u /dev/null"), "root\n65534");
    let output = exec(&environment, "unshare --user --mount true");
    assert!(output.text.contains("unshare failed"), "{output:?}");
}

#[test]
fn an_archive_of_another_users_files_unpacks() {
    let command = "touch a && tar --owner=1000 -cf a.tar a && rm a && tar xf a.tar && ls a";
    assert_eq!(said(&try_start(&[]).unwrap(), command), "a");
}

#[test]
fn a_full_disk_can_be_freed_and_otherwise_costs_the_reward() {
    let environment = try_start(&[("task.toml", "environment.storage = '8M'")]).unwrap();
    let fill = "cat /dev/zero >fill";
    assert!(exec(&environment, fill).text.contains("No space left"));
    assert_eq!(said(&environment, "rm fill; echo freed | tee note"), "freed");
    exec(&environment, fill);
    assert_error(environment.verify(), TaskError::NoReward, "No space left");
}

#[test]
fn memory_and_processes_are_limited() {
    let environment = try_start(&[("task.toml", "environment.memory_mb = 64")]).unwrap();
    let read =
        |size: &str| exec(&environment, &format!("dd if=/dev/zero of=/dev/null bs={size} count=1"));
    assert!(read("16M").succeeded() && read("128M").text.contains("memory exhausted"));
    let output = exec(&environment, "sh -c 'for i in $(seq 600); do sleep 1000 & done'");
    assert!(output.text.to_lowercase().contains("fork"), "{output:?}");
    exec(&environment, "kill -9 -1");
    assert!(environment.verify().unwrap().passed());
}

#[test]
fn a_task_that_bubblewrap_cannot_run_is_told_why() {
    let image = try_start(&[("environment/Dockerfile", "FROM x")]);
    assert_error(image, TaskError::Setup, "[metadata.roundpen]\nprograms = [");
    let bare = ("environment/Dockerfile", "FROM ubuntu:24.04");
    let installing = ("tests/test.sh", "apt-get install -y curl");
    for files in [&[bare, installing][..], &[installing]] {
        assert_error(try_start(files), TaskError::Setup, "needs an image");
    }
    let user = try_start(&[("environment/Dockerfile", "FROM debian\nUSER app")]);
    assert_error(user, TaskError::Setup, "use Docker or Podman. It has a Dockerfile line");
    let program = try_start(&[("task.toml", "metadata.roundpen.programs = ['sh', 'no-such']")]);
    assert_error(program, TaskError::Setup, "needs no-such in /usr/bin");
    let set_up = try_start(&[
        ("task.toml", "metadata.roundpen.programs = []"),
        ("environment/Dockerfile", "FROM x\nRUN echo $((6 * 7)); exit 9"),
    ]);
    assert_error(set_up, TaskError::Broken, "(status 9) 42");
}
