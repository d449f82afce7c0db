-- From format 3 to 4, which can tell where a session went on after it was copied.

-- The time of the session's latest call in that folder. It is NULL until the transcript has been
-- read, since the second copy and backups do not pass it on.
ALTER TABLE origin_homes ADD COLUMN until INTEGER;
DELETE FROM cursors;
