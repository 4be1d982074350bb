# shellcheck shell=bash
# Sets up a Podman of its own, with the examples' base image. It needs no image registry, and leaves
# the user's images and settings alone. Sets $target and $work.
. checks/base-image.sh
needs podman podman
needs runc runc
needs iproute2 ip
[ -z "$sudo" ] || { echo "this Podman needs root" >&2 && exit 2; }

# offline COMMAND... runs in a network namespace of its own, so that no build or container reaches
# anything, and Podman's bridges end with the command.
offline() {
  unshare --net sh -ec 'ip link set lo up; exec "$@"' - "$@"
}

# Podman allows only a short path here.
state=/run/roundpen-$(echo "$work" | cksum | cut -d' ' -f1)

export CONTAINERS_CONF=$work/containers.conf
export CONTAINERS_STORAGE_CONF=$work/storage.conf
export CONTAINERS_REGISTRIES_CONF=$work/registries.conf

# These work where Podman's defaults do not, as inside a small virtual machine.
cat >"$CONTAINERS_CONF" <<CONF
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "$state/libpod"
CONF
cat >"$CONTAINERS_STORAGE_CONF" <<CONF
[storage]
driver = "overlay"
graphroot = "$work/storage"
runroot = "$state/storage"
CONF
cat >"$CONTAINERS_REGISTRIES_CONF" <<CONF
[[registry]]
location = "docker.io"
blocked = true
CONF

archive=$(base_archive)
# The archive's name is a second tag, which tells an image that was made from an older one.
if ! podman image exists "localhost/${archive##*/}"; then
  podman import --quiet "$archive" "localhost/${archive##*/}" >&2
  podman tag "localhost/${archive##*/}" "$base"
fi
