# A scripted model, whose replies hold markup and escape sequences. It proves plumbing only.
# Its refiner writes harness.py with a flaw, then nothing, then a lesser flaw, then none.
here=$(dirname "$0")
cat >/dev/null
printf '</script><img src=x onerror=alert(1)>\033]0;owned\007\n'
harness() { printf '```python\n%s\n```\n' "$(sed "s/^LAST_MOVE.*/LAST_MOVE = $1/" "$here/harness.py")"; }
case $ROUNDPEN_CALL_KEY in
*/critic) echo 'The scripted critic finds it lacking.' ;;
*/1/refiner) harness 1 ;;
*/2/refiner) echo 'No code.' ;;
*/3/refiner) harness 4 ;;
*/refiner) harness 9 ;;
*'#1') printf '%s' '<tool_call>{"name": "execute", "arguments": {"command": "printf \"</script><b>\\033[31m\""}}</tool_call>' ;;
*) echo '<move>[go]</move>' ;;
esac
