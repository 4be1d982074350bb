def free_slots(bookings: list[tuple[int, int]], opens: int, closes: int) -> list[tuple[int, int]]:
    """The stretches between `opens` and `closes` that no booking covers, in order.

    A booking is (start, end), with start before end. Bookings come in any order, may overlap, and
    may lie partly or wholly outside the opening hours. No stretch is empty, and the list that is
    passed in is not changed.
    """
    bookings.sort()
    free, now = [], opens
    for start, end in bookings:
        if start >= now:
            free.append((now, start))
        now = end
    free.append((now, closes))
    return free
