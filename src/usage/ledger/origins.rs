//! Whether a report takes in a session, going by the config folders that the session was found in.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rusqlite::{Result, Statement};

use super::{Filter, Ledger, damage};
use crate::usage::call::Origin;

/// A row for each folder that has the session. The last column says whether that is this origin's.
pub fn select_origin(filter: &Filter) -> &'static str {
    match (filter.sessions, filter.homes) {
        // The session has been found through the index already, and its folders do not matter.
        (Some(_), None) => {
            "SELECT agent, session, project, directory, x'', 1 FROM origins WHERE id = ?"
        }
        // The index has each name a second time, which shows one that has been damaged.
        _ => {
            "SELECT agent, session, project, it.directory, home, found.id = it.id
             FROM origins AS it CROSS JOIN origins AS found USING (session, agent, project)
             CROSS JOIN origin_homes ON origin = found.id WHERE it.id = ?"
        }
    }
}

impl Ledger {
    pub(super) fn selected_origin(
        &self,
        select: &mut Statement,
        id: i64,
        filter: &Filter,
    ) -> Result<Option<Origin>> {
        let (mut rows, mut own_home, mut copy) = (select.query([id])?, None, None);
        while let Some(row) = rows.next()? {
            let home = Path::new(OsStr::from_bytes(row.get_ref(4)?.as_blob()?));
            let is_own: bool = row.get(5)?;
            if filter.homes.is_none_or(|homes| homes.contains(home)) {
                let (agent, session, project) = (row.get(0)?, row.get(1)?, row.get(2)?);
                let origin = Origin { agent, session, project, directory: row.get(3)? };
                if is_own {
                    return Ok(Some(origin));
                }
                copy = Some((origin, home.to_owned()));
            } else if is_own {
                own_home = Some(home.to_owned());
            }
        }
        let own_home = own_home.ok_or_else(|| damage::found("a session has gone"))?;
        let Some((origin, home)) = copy else { return Ok(None) };
        Ok((filter.has_copies || !self.has_its_own_history(&own_home, &home)?).then_some(origin))
    }

    /// False if `home` has been moved away, or shares its transcripts with `other` through a link.
    fn has_its_own_history(&self, home: &Path, other: &Path) -> Result<bool> {
        // The folder within `it` that holds the transcripts, such as `projects`.
        let top_of = |it: &Path| -> Result<Option<PathBuf>> {
            let top = |file: PathBuf| file.strip_prefix(it).into_iter().flatten().take(1).collect();
            Ok(self.first_read_under(it)?.map(top))
        };
        let top = match top_of(home)? {
            None => top_of(other)?,
            found => found,
        };
        let Some(top) = top else { return Ok(false) };
        let [own, others] = [home, other].map(|it| it.join(&top).canonicalize().ok());
        Ok(own.is_some() && own != others)
    }
}
