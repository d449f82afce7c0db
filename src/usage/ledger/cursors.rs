//! How far each history file has been read.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::mem::take;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row};

use super::Ledger;

#[derive(Clone, Default)]
pub struct Cursor {
    /// The end of the last whole line.
    pub offset: u64,
    /// Tells a file that grew from one that was replaced.
    pub tail_hash: i64,
    /// What its parser needs in order to go on.
    pub memo: String,
    /// The state of the file when it was read to its end, if it was.
    pub stamp: Option<i64>,
    /// Most files never change after their first reading, so that one takes no checksum.
    pub checksum: Option<Checksum>,
}

/// Of a file's first bytes. It tells a file that only grew from one that was also edited.
#[derive(Clone, Copy, Default)]
pub struct Checksum {
    pub value: u32,
    pub length: u64,
    /// False if it was carried on over new bytes, with no look at the old ones.
    pub is_verified: bool,
}

/// Cursors that are not yet in the table.
#[derive(Default)]
pub struct Moves(BTreeMap<Vec<u8>, Cursor>);

impl Moves {
    pub fn note(&mut self, path: &Path, cursor: Cursor) {
        self.0.insert(path.as_os_str().as_bytes().into(), cursor);
    }

    /// In order of path, which visits each page of the table once.
    pub fn save(&mut self, db: &Connection) -> Result<()> {
        let mut replace = db.prepare_cached(
            "REPLACE INTO cursors
             (path, offset, landmark, memo, stamp, checksum, checksum_length, checksum_verified)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        for (path, Cursor { offset, tail_hash, memo, stamp, checksum }) in take(&mut self.0) {
            let (offset, (sum, length, is_verified)) = (offset as i64, columns(checksum));
            replace.execute((path, offset, tail_hash, memo, stamp, sum, length, is_verified))?;
        }
        Ok(())
    }

    /// For a file whose last piece held no line's start.
    pub fn mark_read(
        &mut self,
        db: &Connection,
        path: &Path,
        stamp: i64,
        checksum: Option<Checksum>,
    ) -> Result<()> {
        self.save(db)?;
        let mut update = db.prepare_cached(
            "UPDATE cursors SET (stamp, checksum, checksum_length, checksum_verified) = (?, ?, ?, ?)
             WHERE path = ?",
        )?;
        let (sum, length, is_verified) = columns(checksum);
        update.execute((stamp, sum, length, is_verified, path.as_os_str().as_bytes()))?;
        Ok(())
    }
}

fn columns(checksum: Option<Checksum>) -> (Option<u32>, Option<i64>, Option<bool>) {
    checksum.map_or((None, None, None), |it| {
        (Some(it.value), Some(it.length as i64), Some(it.is_verified))
    })
}

impl Ledger {
    pub fn first_read_under(&self, folder: &Path) -> rusqlite::Result<Option<PathBuf>> {
        let folder = folder.as_os_str().as_bytes();
        let mut select =
            self.db.prepare_cached("SELECT path FROM cursors WHERE path > ? AND path < ?")?;
        let path = |row: &Row| Ok(OsStr::from_bytes(row.get_ref(0)?.as_blob()?).into());
        select.query_row([[folder, b"/"].concat(), [folder, b"0"].concat()], path).optional()
    }

    /// Passes on every file with a cursor at or under `top`, and its stamp if all of it has been
    /// read. With `must_be_verified`, a file whose checksum was only carried on has none.
    pub fn each_stamp_under(
        &self,
        top: &Path,
        must_be_verified: bool,
        mut each: impl FnMut(&Path, Option<i64>),
    ) -> Result<()> {
        let top = top.as_os_str().as_bytes();
        let mut select = self.db.prepare_cached(
            "SELECT path, CASE WHEN checksum_verified = 0 AND ?3 THEN NULL ELSE stamp END
             FROM cursors WHERE path >= ?1 AND path < ?2",
        )?;
        // "0" is the character after "/".
        let mut rows = select.query((top, [top, b"0"].concat(), must_be_verified))?;
        while let Some(row) = rows.next()? {
            let path = row.get_ref(0)?.as_blob().map_err(rusqlite::Error::from)?;
            // The range also holds such a neighbour as `top.old`.
            if path.get(top.len()).is_none_or(|&next| next == b'/') {
                each(OsStr::from_bytes(path).as_ref(), row.get(1)?);
            }
        }
        Ok(())
    }

    pub fn cursor_of(&self, file: &Path) -> Result<Option<Cursor>> {
        let mut select = self.db.prepare_cached(
            "SELECT offset, landmark, memo, stamp, checksum, checksum_length, checksum_verified
             FROM cursors WHERE path = ?",
        )?;
        Ok(select.query_row([file.as_os_str().as_bytes()], from_row).optional()?)
    }
}

fn from_row(row: &Row) -> rusqlite::Result<Cursor> {
    let checksum = |value| -> rusqlite::Result<_> {
        let length = row.get::<_, i64>(5)? as u64;
        Ok(Checksum { value, length, is_verified: row.get(6)? })
    };
    Ok(Cursor {
        offset: row.get::<_, i64>(0)? as u64,
        tail_hash: row.get(1)?,
        memo: row.get(2)?,
        stamp: row.get(3)?,
        checksum: row.get::<_, Option<u32>>(4)?.map(checksum).transpose()?,
    })
}
