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
    id             INTEGER PRIMARY KEY,
    at             INTEGER NOT NULL,
    origin         INTEGER NOT NULL,
    tariff         INTEGER NOT NULL,
    input          INTEGER NOT NULL,
    output         INTEGER NOT NULL,
    cache_read     INTEGER NOT NULL,
    cache_write_5m INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL,
    web_searches   INTEGER NOT NULL,
    evidence       INTEGER NOT NULL -- 1: main thread, 2: finished, 4: unique id
) STRICT;

-- The same calls by time and session, packed for reports; see hours.rs.
CREATE TABLE hours (
    hour    INTEGER NOT NULL,
    origin  INTEGER NOT NULL,
    entries BLOB NOT NULL,
    PRIMARY KEY (hour, origin)
) STRICT;

CREATE INDEX hours_by_origin ON hours (origin);

-- How far each history file has been read.
CREATE TABLE cursors (
    path     BLOB PRIMARY KEY,
    offset   INTEGER NOT NULL,
    landmark INTEGER NOT NULL,
    stamp    INTEGER
) STRICT, WITHOUT ROWID;
