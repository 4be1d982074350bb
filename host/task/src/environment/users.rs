//! Running commands as a user other than root, as the engine's own `exec --user` would.

use super::channel::Context;
use crate::TaskError;
use crate::error::Result;

/// `user` is a name or an id, with `:GROUP` or without. `passwd` is the image's /etc/passwd.
pub fn become_user(context: &mut Context, user: &str, passwd: &str, set_home: bool) -> Result<()> {
    let (name, group) = user.split_once(':').map_or((user, None), |(it, group)| (it, Some(group)));
    let mut accounts = passwd.lines().map(|line| Vec::from_iter(line.split(':')));
    let account = accounts.find(|it| it.len() > 5 && (it[0] == name || it[2] == name));
    let (own_group, home) = match account {
        Some(fields) => (fields[3], fields[5]),
        None if name.parse::<u32>().is_ok() => ("0", "/"),
        None => return Err(TaskError::Broken(format!("its image has no user `{name}`"))),
    };
    if set_home {
        context.variables.insert(0, format!("HOME={home}"));
    }
    // Of the programs that change user, only this one is in coreutils.
    let userspec = format!("--userspec={name}:{}", group.unwrap_or(own_group));
    context.launcher = ["chroot", &userspec, "--skip-chdir", "/"].map(String::from).into();
    Ok(())
}
