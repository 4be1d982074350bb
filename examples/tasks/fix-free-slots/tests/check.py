from slots import free_slots

CASES = [
    ([], [(9, 17)]),
    ([(10, 11), (11, 12)], [(9, 10), (12, 17)]),
    ([(12, 13), (10, 15)], [(9, 10), (15, 17)]),
    ([(16, 20), (5, 6)], [(9, 16)]),
    ([(18, 19), (20, 21)], [(9, 17)]),
    ([(8, 17)], []),
]
for bookings, expected in CASES:
    given = list(bookings)
    found = free_slots(given, 9, 17)
    assert found == expected, f"{bookings}: expected {expected}, got {found}"
    assert given == bookings, "the list that was passed in was changed"
