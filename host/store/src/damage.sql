-- The first sign of damage, if there is one. SQLite's own check does not look inside long texts.
SELECT integrity_check FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'
UNION ALL
SELECT format('the call %s is garbled', key) FROM calls
WHERE NOT (json_valid(request) AND json_valid(reply))
UNION ALL
SELECT format('%s %d of %s is garbled', kind, number, scope) FROM records WHERE NOT json_valid(body)
LIMIT 1
