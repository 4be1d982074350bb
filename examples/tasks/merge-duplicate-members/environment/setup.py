import sqlite3

sqlite3.connect("club.db").executescript("""
CREATE TABLE members (id INTEGER PRIMARY KEY, email TEXT NOT NULL);
CREATE TABLE bookings (id INTEGER PRIMARY KEY, member INTEGER NOT NULL, day TEXT NOT NULL);
CREATE TRIGGER tidy AFTER DELETE ON members BEGIN DELETE FROM bookings WHERE member = old.id; END;
INSERT INTO members VALUES (1, 'Red@example.com'), (2, 'green@example.com'),
  (3, 'red@example.com '), (4, ' BLUE@example.com'), (5, 'RED@EXAMPLE.COM'),
  (6, 'blue@example.com');
INSERT INTO bookings VALUES (1, 3, 'Mon'), (2, 2, 'Mon'), (3, 6, 'Tue'), (4, 5, 'Wed'),
  (5, 1, 'Fri');
""")
