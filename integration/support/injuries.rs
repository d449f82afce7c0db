//! What can happen to a file.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use fastrand::Rng;

use super::sandbox::Sandbox;

#[derive(Clone, Copy, Debug)]
pub enum Injury {
    Deleted,
    Emptied,
    Cut,
    PageZeroed,
    Scribbled,
}

impl Injury {
    pub const ALL: [Self; 5] =
        [Self::Deleted, Self::Emptied, Self::Cut, Self::PageZeroed, Self::Scribbled];

    /// Does nothing to a file that is missing.
    pub fn inflict(self, path: &Path, rng: &mut Rng) {
        let Ok(file) = File::options().write(true).open(path) else { return };
        let at = rng.u64(..file.metadata().unwrap().len().max(1));
        let noise: Vec<u8> = (0..64).map(|_| rng.u8(..)).collect();
        // The disk may be full, or the folder on its way out.
        let _ = match self {
            Self::Deleted => fs::remove_file(path),
            Self::Emptied => file.set_len(0),
            Self::Cut => file.set_len(at),
            Self::PageZeroed => file.write_all_at(&[0; 4096], at / 4096 * 4096),
            Self::Scribbled => file.write_all_at(&noise, at),
        };
    }
}

impl Sandbox {
    pub fn delete_damaged_ledgers(&self) {
        for file in fs::read_dir(self.state("")).unwrap().flatten() {
            if file.file_name().to_string_lossy().starts_with("ledger.damaged-") {
                fs::remove_file(file.path()).unwrap();
            }
        }
    }
}
