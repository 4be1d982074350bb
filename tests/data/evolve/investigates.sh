#!/bin/sh
# As scripted.sh, but its proposer lists the failures and reads one. Its edit is the file `edit`, with
# the name of the file that the agent read there in place of FILE. Its agent uses the tool `peek`.
prompt=$(cat)
result=${prompt##*<tool_result>?}
call() { printf '<tool_call>{"name": "%s", "arguments": {"%s": "%s"}}</tool_call>' "$@"; }

case $ROUNDPEN_CALL_KEY:$prompt in
r1-p1:*) call list kind failures ;;
r1-p1#2:*) call read name "${result%%:*}" ;;
r1-p1#3:*) sed "s/FILE/$(echo "$result" | sed -n 's/.*\[call\].* cat \([a-z]*\).*/\1/p')/" edit ;;
*'#1:'*'"name":"peek"'*) call peek lines 5 ;;
*'#2:'*'"name":"peek"'*) call execute command "echo $(echo "$result" | head -n 1) > habits" ;;
*) printf %s "$prompt" | sh data/evolve/scripted.sh ;;
esac
