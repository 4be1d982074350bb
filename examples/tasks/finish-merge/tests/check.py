import rates

assert rates.lesson_price(2) == 70, "the rate from main was lost"
assert not hasattr(rates, "price"), "the renaming from main was undone"
assert rates.weekend_price(2) == 78, "the weekend price is wrong"
