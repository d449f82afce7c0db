-- From format 1 to 2, which also counts prompts.

-- History is read again, for the prompts in it. No call is counted twice by that.
DELETE FROM cursors;
ALTER TABLE cursors ADD COLUMN memo TEXT NOT NULL DEFAULT '';

-- One row for each prompt that a person typed.
CREATE TABLE prompts (
    id      INTEGER PRIMARY KEY,
    agent   TEXT NOT NULL,
    at      INTEGER NOT NULL,
    is_plan INTEGER NOT NULL,
    points  REAL, -- NULL unless it has been charged
    -- Where its text can be found, for as long as it waits for a score.
    path    BLOB,
    offset  INTEGER,
    memo    TEXT
) STRICT;

CREATE INDEX prompts_by_time ON prompts (at);

-- What headroom had charged when its ledger was imported. Days are its own, at UTC+8.
CREATE TABLE imported_debits (
    event  TEXT PRIMARY KEY,
    day    TEXT NOT NULL,
    agent  TEXT NOT NULL,
    points REAL NOT NULL,
    until  INTEGER NOT NULL -- when headroom last wrote to that ledger
) STRICT, WITHOUT ROWID;

CREATE INDEX imported_debits_by_day ON imported_debits (day);

CREATE TABLE imported_ledgers (path BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
