case $ROUNDPEN_CALL_KEY in
  */1/refiner) cat data/misbehaving/same_cell.py ;;
  */2/refiner) echo No. ;;
  */3/refiner) cat data/checkers/ignores_taken_cells.py ;;
  */refiner) cat data/checkers/right.py ;;
  *) echo '[4]' ;;
esac
