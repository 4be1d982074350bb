import sqlite3

database = sqlite3.connect("/app/club.db")
members = database.execute("SELECT id, email FROM members ORDER BY id").fetchall()
expected = [(1, "red@example.com"), (2, "green@example.com"), (4, "blue@example.com")]
assert members == expected, f"the members are {members}"
bookings = database.execute("SELECT id, member FROM bookings ORDER BY id").fetchall()
assert bookings == [(1, 1), (2, 2), (3, 4), (4, 1), (5, 1)], f"the bookings are {bookings}"
