//! Adding another ledger's rows to this one. Doing so twice changes nothing.

use std::collections::HashMap;

use anyhow::Result;

use super::rows::{Batch, OriginRow};
use super::{WriteLock, Writer};
use crate::usage::call::{Call, CallId, Millis, Origin, Tariff};

/// Takes the batches of one ledger, in order.
pub struct Merger<'a, 'db> {
    writer: &'a mut Writer<'db>,
    write_lock: &'a WriteLock,
    /// From the other ledger's row numbers to ours.
    origins: HashMap<i64, i64>,
    tariffs: HashMap<i64, i64>,
}

impl<'a, 'db> Merger<'a, 'db> {
    pub fn new(writer: &'a mut Writer<'db>, write_lock: &'a WriteLock) -> Self {
        Self { writer, write_lock, origins: HashMap::new(), tariffs: HashMap::new() }
    }

    pub fn add(&mut self, batch: Batch) -> Result<()> {
        let db = self.writer.db;
        for OriginRow { id, agent, session, project, directory, mut home } in batch.origins {
            let origin = Origin { agent, session, project, directory };
            // With nothing better to go by, a wrong folder is better than lost calls.
            if batch.doubtful_homes.contains(&home) {
                home = self.writer.home_of(&origin)?.unwrap_or(home);
            }
            self.origins.insert(id, self.writer.origin_id(&origin, &home)?);
        }
        for (id, (model, fast, us_only)) in batch.tariffs {
            self.tariffs.insert(id, self.writer.tariff_id(&Tariff { model, fast, us_only })?);
        }
        for (id, at) in batch.miscounts {
            self.writer.remove_miscount(CallId(id), at)?;
        }
        for call in batch.calls.into_iter().map(|row| row.into_call()) {
            let is_wrong =
                !call.evidence.by_current_rules && self.is_miscount(call.id.0, call.at)?;
            // Damage may have taken a call's origin or tariff.
            if let Some(&origin) = self.origins.get(&call.origin)
                && let Some(&tariff) = self.tariffs.get(&call.tariff)
                && !is_wrong
            {
                self.writer.push(Call { origin, tariff, ..call })?;
            }
        }
        for prompt in batch.prompts {
            if !self.is_miscount(prompt.0, prompt.2)? {
                db.prepare_cached(
                    "INSERT INTO prompts VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                     SET (points, path, offset, memo) = (excluded.points, NULL, NULL, NULL)
                     WHERE points IS NULL AND excluded.points IS NOT NULL",
                )?
                .execute(prompt)?;
            }
        }
        for debit in batch.debits {
            db.prepare_cached("INSERT OR IGNORE INTO imported_debits VALUES (?, ?, ?, ?, ?)")?
                .execute(debit)?;
        }
        self.write_lock.show_progress();
        // The next batch may remove a call of this one.
        self.writer.flush()
    }

    fn is_miscount(&self, id: i64, at: Millis) -> Result<bool> {
        let query = "SELECT 1 FROM miscounts WHERE id = ? AND at = ?";
        Ok(self.writer.db.prepare_cached(query)?.exists((id, at))?)
    }
}
