# scripted.sh, except that its first $1 calls kill the bubblewrap that their own Roundpen started.
echo >>calls
[ "$(wc -l <calls)" -le "$1" ] || exec sh data/agents/scripted.sh
for status in $(grep -ls "^PPid:.$PPID\$" /proc/[0-9]*/status); do
  process=${status%/status}
  if grep -qas -e --unshare "$process/cmdline"; then kill -9 "${process#/proc/}"; fi
done
cat hang
