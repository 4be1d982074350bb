# A scripted model that notes each call, and repeats its key.
echo "$ROUNDPEN_CALL_KEY" >>asked
case $ROUNDPEN_CALL_PURPOSE in
  refiner) sh model.sh ;;
  *) echo "Signed in with $MY_API_KEY. <move>[4]</move>" ;;
esac
