-- One row: the command that made the run, and the settings that give its scores their meaning.
CREATE TABLE run (command TEXT NOT NULL, settings TEXT NOT NULL) STRICT;

-- Every answered call, in order of arrival. `request` and `reply` are JSON.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    seconds REAL NOT NULL,
    reply TEXT NOT NULL,
    request TEXT NOT NULL
) STRICT;

-- What the optimizer keeps, as JSON. A scope is one game, say, and numbers count within it.
CREATE TABLE records (
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, scope, number)
) STRICT;
