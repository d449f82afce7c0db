-- From format 4 to 5, which can tell when the path of a session's config folder has been damaged.

-- Each path in origin_homes, a second time.
CREATE TABLE homes (home BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

INSERT INTO homes SELECT DISTINCT home FROM origin_homes;
