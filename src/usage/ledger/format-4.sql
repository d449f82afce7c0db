-- From format 3 to 4, in which a session has a row for each config folder that it is found in.
-- A call stays with the row that had it first, so a copy's row gets only the calls made there.

CREATE TABLE new_origins (
    id        INTEGER PRIMARY KEY,
    agent     TEXT NOT NULL,
    session   TEXT NOT NULL,
    project   TEXT NOT NULL,
    directory TEXT,
    copy      INTEGER NOT NULL, -- 0 in the first folder, 1 in the next, and so on
    UNIQUE (session, agent, project, copy)
) STRICT;

INSERT INTO new_origins SELECT *, 0 FROM origins;
DROP TABLE origins;
ALTER TABLE new_origins RENAME TO origins;
