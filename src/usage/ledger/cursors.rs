//! How far each history file has been read.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use rusqlite::Row;

use super::Ledger;

#[derive(Default)]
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

impl Ledger {
    pub fn has_read_under(&self, folder: &Path) -> Result<bool> {
        let folder = folder.as_os_str().as_bytes();
        let mut select =
            self.db.prepare_cached("SELECT 1 FROM cursors WHERE path > ? AND path < ?")?;
        Ok(select.exists([[folder, b"/"].concat(), [folder, b"0"].concat()])?)
    }

    /// The cursors of the file `top`, or of all files under the folder `top`.
    pub fn cursors_under(&self, top: &Path) -> Result<HashMap<Vec<u8>, Cursor>> {
        let top = top.as_os_str().as_bytes();
        let mut select = self.db.prepare_cached(
            "SELECT path, offset, landmark, memo, stamp, checksum, checksum_length, checksum_verified
             FROM cursors WHERE path >= ?1 AND path < ?3 AND (path = ?1 OR path > ?2)",
        )?;
        // "0" is the character after "/".
        let rows = select.query_map((top, [top, b"/"].concat(), [top, b"0"].concat()), from_row)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

fn from_row(row: &Row) -> rusqlite::Result<(Vec<u8>, Cursor)> {
    let checksum = |value| -> rusqlite::Result<_> {
        let length = row.get::<_, i64>(6)? as u64;
        Ok(Checksum { value, length, is_verified: row.get(7)? })
    };
    let cursor = Cursor {
        offset: row.get::<_, i64>(1)? as u64,
        tail_hash: row.get(2)?,
        memo: row.get(3)?,
        stamp: row.get(4)?,
        checksum: row.get::<_, Option<u32>>(5)?.map(checksum).transpose()?,
    };
    Ok((row.get(0)?, cursor))
}
