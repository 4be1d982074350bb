#!/bin/sh
# A scripted stand-in for a model. It proves the plumbing of `roundpen evolve`, and nothing of quality.
#
# As the agent, it writes down the words HABIT_... that its harness shows it, for the tests to check.
# As the proposer, it gives the files in replies/, with `#TURN` after the name in later turns. If the
# file `mishap` holds a call's number and a command, that command runs in place of that call.
prompt=$(cat)
echo >> asked
if [ -f mishap ] && read -r number command < mishap && [ "$(wc -l < asked)" -ge "$number" ]; then
    eval "$command"
    exit 1
fi

case $prompt in
*"Label this failure"*"needs HABIT_A"*)
    echo 'Sure! {"cause": "Wrong output", "mechanism": "lacks a", "status": "root_cause",}' ;;
*"Label this failure"*)
    echo '{"cause": "wrong_output", "mechanism": "lacks_b", "status": "contributor"}' ;;
*"# Your proposal"*)
    reply=${prompt##*This is proposal }
    reply=${reply%% of *}
    case $prompt in
    *"Your first try"*) reply=$reply-again ;;
    *"# Earlier attempts"*) reply=$reply-later ;;
    esac
    case $ROUNDPEN_CALL_KEY in *#*) reply=$reply#${ROUNDPEN_CALL_KEY##*#} ;; esac
    cat "replies/$reply" 2> /dev/null || echo '{"surface": "none", "summary": "the script ends here"}' ;;
*"<tool_result>"*)
    echo Done. ;;
*)
    habits=$(echo "${prompt%%<tools>*} ${prompt##*Show your habits.}" | grep -o 'HABIT_[A-Z]*' | tr '\n' ' ')
    printf '<tool_call>{"name": "execute", "arguments": {"command": "echo %s > habits; [ ! -e note ] || cat note"}}</tool_call>' "$habits" ;;
esac
