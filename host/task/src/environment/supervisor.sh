# shellcheck shell=sh
# Process 1 of an environment, under bash or sh: it runs the host's requests, one a line.
#
# Nothing inside can kill or stop process 1, and all else ends when it does, which is when the
# host closes the channel. The host keeps the time of commands. leftovers.sh is loaded with it.
#
# Descriptors: 3 requests, 4 answers, 6 and 9 the ends of a command's output pipe, 7 its text,
# 8 its input. An answer is MARK<, the output, MARK>, the status and a line end.

set +eu
# Elsewhere, its kills would reach processes that are not the task's.
[ $$ = 1 ] || { echo "the engine gave it no process namespace of its own" >&2 && exit 1; }
exec 3<&0 4>&1 </dev/null >/dev/null
# shellcheck disable=SC2034 # Requests use it.
nl='
'
shell=$(command -v bash || command -v sh)
missing=
# Found once, since a task may well be to write another `cat`.
for tool in cat dd env mkfifo rm; do
  eval "$tool=\$(command -v $tool)" || missing=$tool
done
exec 2>/dev/null
trap 'interrupted=1' INT

# A command's text is not an argument, where `pkill -f` would match it and its length be limited.
if [ "$BASH_VERSION" ]; then
  # Gives each command a process group, and leaves its SIGINT in working order.
  set -m
  # Only commands are limited, and need no fork to begin: one can still kill what used them up.
  runner="ulimit $limits 2>&-; read -rd '' <&7; exec 7<&-; eval \"\$REPLY\""
else
  runner="eval \"\$($cat <&7)\" 7<&-"
fi

receive() {
  [ "$1" = 0 ] || "$dd" "bs=$1" count=1 iflag=fullblock <&3 2>/dev/null
} >"$scratch/$2"

relay() {
  "$cat" <&6 >&4 3<&- 4>&- 6<&- 7<&- 8<&- 9>&- &
  relay_pid=$!
}

# start MARK COMMAND_BYTES INPUT_BYTES FOLDER [NAME=VALUE...] [PROGRAM_THAT_CHANGES_USER...]
start() {
  mark=$1 pipe=$scratch/$1
  printf '%s<' "$mark" >&4
  if ! { receive "$2" command && receive "$3" input && "$mkfifo" -m 666 "$pipe" 2>&4; } ||
    ! command exec 5<>"$pipe" 6<"$pipe" 9>"$pipe" 5>&- 7<"$scratch/command" 8<"$scratch/input"; then
    printf '%s>lost\n' "$mark" >&4
    return
  fi
  "$rm" -f "$pipe" "$scratch/command" "$scratch/input"
  relay
  list_processes
  earlier=$processes
  (
    exec 3<&- 4>&- 6<&-
    # When memory runs out, the kernel is to kill commands before it kills this shell.
    echo 1000 >/proc/self/oom_score_adj
    cd "$4" 2>&9 || cd / || exit
    shift 4
    "$env" -- "$@" "$shell" -c "$runner" "${shell##*/}" <&8 >&9 2>&9 8<&- 9>&-
    status=$?
    pause_after_tests
    printf '%s>%s\n' "$mark" $status >&9
  ) &
  job_pid=$!
  exec 7<&- 8<&-
  [ -z "$takes_turns" ] || take_turns "$takes_turns"
}

list_processes() {
  set -- /proc/[0-9]*
  processes=" $* "
}

# Sets $parent too.
is_alive() {
  read -r stat <"/proc/$1/stat" || return
  # shellcheck disable=SC2086
  set -- ${stat##*) }
  parent=$2
  [ "$1" != Z ]
}

# The command may have killed or stopped what carries its output or reports its end.
check() {
  if is_alive "$relay_pid"; then kill -CONT "$relay_pid"; else relay; fi
  is_alive "$job_pid" && return
  wait "$job_pid"
  printf '%s>%s\n' "$mark" $? >&9
}

# Kills what is new since the command began, except the children of what was there before.
abort() {
  killed=' ' passes=0 found=1
  while [ "$found" ]; do
    found='' passes=$((passes + 1))
    # Something forks faster than it can be picked out.
    [ $passes -le 20 ] || { kill -9 -1 && break; }
    list_processes
    for process in $processes; do
      pid=${process#/proc/}
      case "$earlier/proc/$relay_pid " in *" $process "*) continue ;; esac
      case $killed in *" $pid "*) continue ;; esac
      is_alive "$pid" || continue
      case " 1$killed" in *" $parent "*) kill -9 "$pid" && killed="$killed$pid " found=1 ;; esac
    done
  done
  patience=20000
  for pid in $killed; do
    while [ $((patience -= 1)) -gt 0 ] && is_alive "$pid"; do :; done
  done
  check
}

# What the command left running can write on, to nobody.
finish() {
  kill -9 "$relay_pid"
  wait "$relay_pid"
  exec 9>&-
  "$cat" <&6 3<&- 4>&- 6<&- &
  exec 6<&-
  set -- $! $drains
  drains=
  for pid; do ! is_alive "$pid" || drains="$drains $pid"; done
  jobs
}

printf '%s<%s>%s\n' "$mark" "$mark" "$missing" >&4
while :; do
  interrupted=
  if read -r first request <&3; then
    # Anything else is the rest of an input that could not be stored.
    [ "$first" != "$key" ] || eval "$request"
  elif [ -z "$interrupted" ]; then
    exit 0
  fi
done
