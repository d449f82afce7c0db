-- Format 1. Times are milliseconds since the Unix epoch. No table holds message text.

CREATE TABLE origins (
    id        INTEGER PRIMARY KEY,
    agent     TEXT NOT NULL,
    session   TEXT NOT NULL,
    project   TEXT NOT NULL,
    directory TEXT,
    UNIQUE (session, agent, project)
) STRICT;

-- The config folders in which a session was found: several, once a folder is copied or moved.
CREATE TABLE origin_homes (
    origin INTEGER NOT NULL,
    home   BLOB NOT NULL,
    PRIMARY KEY (origin, home)
) STRICT, WITHOUT ROWID;

CREATE TABLE tariffs (
    id      INTEGER PRIMARY KEY,
    model   TEXT NOT NULL,
    fast    INTEGER NOT NULL,
    us_only INTEGER NOT NULL,
    UNIQUE (model, fast, us_only)
) STRICT;

-- One row for each API call.
CREATE TABLE calls (
    at             INTEGER NOT NULL,
    id             INTEGER NOT NULL UNIQUE,
    origin         INTEGER NOT NULL,
    tariff         INTEGER NOT NULL,
    input          INTEGER NOT NULL,
    output         INTEGER NOT NULL,
    cache_read     INTEGER NOT NULL,
    cache_write_5m INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL,
    web_searches   INTEGER NOT NULL,
    evidence       INTEGER NOT NULL, -- 1: main thread, 2: finished, 4: unique id
    PRIMARY KEY (at, id)
) STRICT, WITHOUT ROWID;

-- The calls of each quarter of an hour, added up in the transaction that changes them.
CREATE TABLE sums (
    quarter         INTEGER NOT NULL,
    calls           INTEGER NOT NULL,
    origin          INTEGER NOT NULL,
    tariff          INTEGER NOT NULL,
    input           INTEGER NOT NULL,
    output          INTEGER NOT NULL,
    cache_read      INTEGER NOT NULL,
    cache_write_5m  INTEGER NOT NULL,
    cache_write_1h  INTEGER NOT NULL,
    web_searches    INTEGER NOT NULL,
    first_at        INTEGER NOT NULL,
    last_at         INTEGER NOT NULL,
    shortest_prompt INTEGER NOT NULL,
    longest_prompt  INTEGER NOT NULL,
    PRIMARY KEY (quarter, origin, tariff)
) STRICT, WITHOUT ROWID;

CREATE INDEX sums_by_origin ON sums (origin);

-- How far each history file has been read.
CREATE TABLE cursors (
    path     BLOB PRIMARY KEY,
    offset   INTEGER NOT NULL,
    landmark INTEGER NOT NULL,
    stamp    INTEGER
) STRICT, WITHOUT ROWID;
