# shellcheck shell=sh disable=SC2154
# Prints `folder` or `file`, and then the first $most bytes of an archive of $parent$name, in
# base64. Its arguments are tar's options for a folder. For anything else it prints nothing.
exec 2>/dev/null
if [ -d "$parent$name" ]; then
  cd "$parent$name" || exit
  echo folder
  [ "$(ls -A)" ] || exit 0
  set -- "$@" .
# A link could show the verifier a file that only root can read.
elif [ -f "$parent$name" ] && [ ! -L "$parent$name" ]; then
  cd "$parent" || exit
  echo file
  set -- "./$name"
else
  exit 0
fi
command -v tar >/dev/null || exit
tar -cf - "$@" | head -c "$most" | base64
