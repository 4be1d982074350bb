# Stands before a page's blocks. The real command runs, with flags added that make it brief.
set -euo pipefail
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

roundpen() {
  local words=() brief=() status=0 previous=
  for word; do
    [ "$previous" = --base-url ] && words+=("$MODELS") || words+=("$word")
    previous=$word
  done
  case $1 in
    eval) brief=(--steps=50) ;;
    synth) brief=(--envs=2 --steps=200 --iterations=1 --confirm=0.2s) ;;
    play) brief=(--matches=2 --steps=6) ;;
    agent) brief=(--task=fix-free-slots) ;;
    evolve) brief=(--held-in=fix-free-slots --held-out=redact-tokens --rounds=1 --proposals=1 --repeats=1) ;;
    build) [[ " $* " == *" --game "* ]] && brief=(--episodes=2) ;;
    setup) brief=(--no-numpy) ;;
    serve) brief=("--port=$PORT") ;;
  esac
  [[ " $* " =~ \ (gemini|openai|anthropic|openrouter|ollama|azure|vertex): ]] && brief+=("--base-url=$MODELS")
  for flag in ${brief[@]+"${brief[@]}"}; do
    [[ " $* " == *" ${flag%%=*} "* ]] || words+=("$flag")
  done
  # So that the page's job is the server itself, and a signal to it is not lost on a subshell.
  [ "$1" = serve ] && exec "$ROUNDPEN" "${words[@]}"
  "$ROUNDPEN" "${words[@]}" || status=$?
  # The scripted model improves no agent, so evolve does its job and promotes nothing.
  [ $status = 0 ] || [ "$1 $status" = "evolve 1" ]
}

curl() {
  command curl --fail --silent --show-error --noproxy '*' "$@" --retry 200 --retry-delay 1
}

# The program may not be installed, and Python has the same library.
sqlite3() {
  [ "$1" = -readonly ]
  python3 -c 'import sqlite3, sys
assert sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True).execute(sys.argv[2]).fetchall()' "$2" "$3"
}
