-- Sets aside the call ?1 and the later ones of the conversation ?2. They still count as spent.
UPDATE calls SET key = key || '~' || first_id, purpose = 'superseded',
    request = json_set(request, '$.key', key || '~' || first_id, '$.purpose', 'superseded')
FROM (SELECT id AS first_id FROM calls WHERE key = ?1)
WHERE key >= ?2 || '#' AND key < ?2 || '$' AND id >= first_id AND purpose != 'superseded'
