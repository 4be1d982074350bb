import sqlite3
from pathlib import Path

database = sqlite3.connect(":memory:")
database.executescript("""
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL, cents INTEGER NOT NULL,
                     status TEXT);
CREATE TABLE refunds (order_id INTEGER NOT NULL, cents INTEGER NOT NULL);
INSERT INTO customers VALUES (1, 'Oak'), (2, 'Elm'), (3, 'Yew'), (4, 'Oak'), (5, 'Fir');
INSERT INTO orders VALUES (1, 1, 900, 'paid'), (2, 1, 900, 'paid'), (3, 2, 400, NULL),
                          (4, 3, 800, 'cancelled'), (5, 4, 100, 'sent');
INSERT INTO refunds VALUES (1, 50), (1, 50), (4, 800);
""")
cursor = database.execute(Path("/app/revenue.sql").read_text())
columns = [column[0] for column in cursor.description]
assert columns == ["name", "net_cents"], f"the columns are {columns}"
rows = cursor.fetchall()
expected = [("Oak", 1700), ("Elm", 400), ("Oak", 100), ("Fir", 0), ("Yew", 0)]
assert rows == expected, f"expected {expected}, got {rows}"
