# A scripted model: it keeps each prompt, and gives turn N of every trial the file replies/N.
turn=${ROUNDPEN_CALL_KEY##*#}
mkdir -p "prompts/${ROUNDPEN_CALL_KEY%#*}"
cat >"prompts/${ROUNDPEN_CALL_KEY%#*}/$turn"
echo "$ROUNDPEN_CALL_KEY" >>asked
cat "replies/$turn" 2>/dev/null || echo Done.
