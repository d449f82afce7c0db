-- From format 2 to 3, which has a second copy and can tell when it has lost rows.
--
-- In calls.evidence, 8 now marks a row of this format, and 16 one with later requests. The bits
-- from the ninth on are a checksum of the row.

-- History is read again, which corrects the calls that earlier rules got wrong.
DELETE FROM cursors;
-- A checksum of the file's first bytes, once the file has been seen to change.
ALTER TABLE cursors ADD COLUMN checksum INTEGER;
ALTER TABLE cursors ADD COLUMN checksum_length INTEGER;
ALTER TABLE cursors ADD COLUMN checksum_verified INTEGER;

-- The packed counts of a call's requests after the first.
CREATE TABLE later_requests (id INTEGER PRIMARY KEY, counts BLOB NOT NULL) STRICT;

-- The lines of those calls whose own id may not be unique.
CREATE TABLE lines (id INTEGER PRIMARY KEY, call INTEGER NOT NULL) STRICT;

-- Calls and prompts that earlier rules counted wrongly. An old backup must not bring them back.
CREATE TABLE miscounts (id INTEGER PRIMARY KEY, at INTEGER NOT NULL) STRICT;

-- One row.
CREATE TABLE state (
    hours_bytes INTEGER NOT NULL, -- the size of all hours.entries
    copy_mark   INTEGER,          -- of the second copy's file, when both last held the same calls
    copied_at   INTEGER NOT NULL, -- when that file was last written afresh
    notice      TEXT              -- a repair that no report has told of yet
) STRICT;

INSERT INTO state
SELECT coalesce(sum(length(entries)), 0), NULL, 1000 * unixepoch(), NULL FROM hours;
