# shellcheck shell=bash
# The image that the examples are built on, made without an image registry. It holds the packages
# that their Dockerfiles ask for, and no sources of others, so that builds need no network.
# Sets $target, $work, $base and $sudo.
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
work=${ROUNDPEN_CONTAINERS:-$target/containers}
base=docker.io/library/debian:bookworm-slim
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
mkdir -p "$work"

# needs PACKAGE PROGRAM
needs() {
  PATH=$PATH:/usr/sbin command -v "$2" >/dev/null || { echo "needs $2: apt install $1" >&2 && exit 2; }
}

# Prints the path of the image's archive, which is made once for all engines and clones.
base_archive() (
  set -e
  packages=gcc,git,libc6-dev,make,procps,python3
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/roundpen-images
  archive=$folder/bookworm-$(echo $packages | cksum | cut -d' ' -f1).tar
  mkdir -p "$folder"
  exec 9>"$folder/lock"
  flock 9
  if [ ! -e "$archive" ]; then
    needs debootstrap debootstrap
    # The tree is kept in memory, where dpkg waits for no disk. Its mounts end with the namespace.
    mkdir -p "$folder/tree"
    # shellcheck disable=SC2016
    $sudo unshare --mount bash -ec 'mount -t tmpfs -o mode=755 tmpfs "$1"
      debootstrap --variant=minbase --include="$2" bookworm "$1"
      cd "$1"
      : >etc/apt/sources.list
      rm -rf var/cache/apt/archives/*.deb var/lib/apt/lists/* usr/share/{doc,info,locale,man}/*
      tar --one-file-system -cf "$3" .' - "$folder/tree" $packages "$archive.part" \
      >"$folder/log" 2>&1 || { tail "$folder/log" >&2 && exit 1; }
    mv "$archive.part" "$archive"
  fi
  echo "$archive"
)
