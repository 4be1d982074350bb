#!/bin/bash
set -euo pipefail
cd /app

cat >revenue.sql <<'SQL'
SELECT name,
       COALESCE(SUM(o.cents - (SELECT COALESCE(SUM(cents), 0) FROM refunds WHERE order_id = o.id)), 0)
         AS net_cents
FROM customers c LEFT JOIN orders o ON o.customer = c.id AND o.status IS NOT 'cancelled'
GROUP BY c.id
ORDER BY net_cents DESC, name;
SQL
