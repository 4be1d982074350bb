# shellcheck shell=bash
# Sets up a Podman of its own, with the examples' base image, and Harbor. It needs no image
# registry, and leaves the user's images and settings alone. Sets $target, $work and $harbor.
for program in podman runc debootstrap; do
  command -v $program >/dev/null || { echo "needs $program: apt install $program" >&2 && exit 2; }
done
[ "$(id -u)" = 0 ] || { echo "debootstrap needs root" >&2 && exit 2; }

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
work=${ROUNDPEN_CONTAINERS:-$target/containers}
# Podman allows only a short path here.
state=/run/roundpen-$(echo "$work" | cksum | cut -d' ' -f1)
mkdir -p "$work"

export CONTAINERS_CONF=$work/containers.conf
export CONTAINERS_STORAGE_CONF=$work/storage.conf
export CONTAINERS_REGISTRIES_CONF=$work/registries.conf
export HARBOR_TELEMETRY=0

# These work where Podman's defaults do not, as inside a small virtual machine. Only builds use the
# host's network, to install packages: the tasks run with none.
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

base=docker.io/library/debian:bookworm-slim
if ! podman image exists $base; then
  rm -rf "$work/debian"
  debootstrap --variant=minbase bookworm "$work/debian" >"$work/debootstrap.log"
  tar -C "$work/debian" --exclude='./var/cache/apt/archives/*.deb' -c . | podman import --quiet - $base >&2
  rm -rf "$work/debian"
fi

harbor=$work/harbor/bin
if [ ! -x "$harbor/harbor" ]; then
  . bench/conda.sh
  conda_create "$work/harbor" python=3.12 pip
  "$harbor/python" -m pip install --quiet harbor==0.26.0 podman-compose==1.6.0
fi
