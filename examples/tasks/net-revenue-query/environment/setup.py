import sqlite3

sqlite3.connect("shop.db").executescript("""
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL, cents INTEGER NOT NULL,
                     status TEXT);
CREATE TABLE refunds (order_id INTEGER NOT NULL, cents INTEGER NOT NULL);
INSERT INTO customers VALUES (1, 'Ash Farm'), (2, 'Birch Yard'), (3, 'Cedar Hill'), (4, 'Ash Farm');
INSERT INTO orders VALUES (1, 1, 5000, 'paid'), (2, 1, 700, 'cancelled'), (3, 2, 1200, NULL),
                          (4, 2, 900, 'paid'), (5, 4, 300, 'paid');
INSERT INTO refunds VALUES (1, 500), (1, 250), (2, 700);
""")
