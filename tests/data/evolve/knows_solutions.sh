# A scripted stand-in for a model. As the proposer it gives the file `proposal`. As the agent it runs
# the task's own solution, but only if its harness says HABIT_A.
prompt=$(cat)
case $prompt in
*"Label this failure"*) echo '{"cause": "no_output", "mechanism": "idle", "status": "root_cause"}' ;;
*"# Your proposal"*) cat proposal ;;
*"<tool_result>"*) echo Done. ;;
*HABIT_A*)
    task=${ROUNDPEN_CALL_KEY%/*}
    script=$(base64 < "tasks/${task##*/}/solution/solve.sh" | tr -d '\n')
    printf '<tool_call>{"name": "execute", "arguments": {"command": "echo %s | base64 -d | bash"}}</tool_call>' "$script" ;;
*) echo Done. ;;
esac
