# shellcheck shell=bash
# Gives one command what Harbor's `exec` lacks: input, a time limit that keeps the output so far,
# a bound on the output that travels, and background processes that hold nothing up.
# Arguments: FOLDER SECONDS LIMIT COMMAND INPUT. The last two are base64, or - if uploaded.
folder=$1 seconds=$2 limit=$3
mkdir -p "$folder" || exit
[ "$4" = - ] || printf %s "$4" | base64 -d >"$folder/command" || exit
[ "$5" = - ] || printf %s "$5" | base64 -d >"$folder/input" || exit
exec 2>/dev/null

# Each job gets a process group. The command's text is no argument, where `pkill -f` would match it.
set -m
bash -c 'read -rd "" <&7; exec 7<&-; eval "$REPLY"' bash \
  7<"$folder/command" <"$folder/input" >"$folder/output" 2>&1 &
job=$!
echo $job >"$folder/pid"
[ ! -e "$folder/stop" ] || kill -9 -- -$job
(sleep "$seconds" && : >"$folder/late" && kill -9 -- -$job) </dev/null >/dev/null &
watch=$!
set +m
wait $job
status=$?
kill -9 -- -$watch

late=0
[ ! -e "$folder/late" ] || late=1
size=$(wc -c <"$folder/output")
echo "roundpen<$status $late ${size:=0}"
if [ "$size" -le "$limit" ]; then
  head -c "$size" "$folder/output"
else
  head -c $((limit / 2)) "$folder/output"
  tail -c $((limit - limit / 2)) "$folder/output"
fi | base64
echo ">"
rm -rf "$folder"
