//! `headsup card`.

use anyhow::Result;

use super::dashboard::{self, PageArgs};
use super::output::Out;
use crate::platform::paths::Paths;

pub async fn run(args: PageArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    dashboard::show("/card", args, paths, out).await
}
