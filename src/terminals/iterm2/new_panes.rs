//! The requests that make a session. Each returns its id.

use anyhow::{Context, Result};
use serde_json::json;

use super::Client;
use super::wire::{self, reply, request};
use crate::terminals::plan::Split;

impl Client {
    /// With no `window`, in a new one.
    pub(super) async fn create_tab(&self, window: Option<&str>, directory: &str) -> Result<String> {
        let request =
            wire::CreateTab { window: window.map(Into::into), properties: starting_in(directory) };
        let session = match self.call(request::Body::CreateTab(request)).await? {
            Some(reply::Body::CreateTab(created)) => created.session,
            _ => None,
        };
        session.context("iTerm2 did not open the tab")
    }

    pub(super) async fn split_pane(
        &self,
        session: &str,
        split: Split,
        directory: &str,
    ) -> Result<String> {
        let request = wire::SplitPane {
            session: Some(session.into()),
            direction: Some(i32::from(split == Split::Stacked)),
            properties: starting_in(directory),
        };
        let made = match self.call(request::Body::SplitPane(request)).await? {
            Some(reply::Body::SplitPane(made)) => made.sessions.into_iter().next(),
            _ => None,
        };
        made.context("iTerm2 did not split the new tab; is its window too small?")
    }
}

fn starting_in(directory: &str) -> Vec<wire::Property> {
    [("Custom Directory", "Yes"), ("Working Directory", directory)]
        .into_iter()
        // iTerm2 evaluates the folder as a template.
        .filter(|_| !directory.is_empty() && !directory.contains('\\'))
        .map(|(key, value)| wire::Property {
            key: Some(key.into()),
            json: Some(json!(value).to_string()),
        })
        .collect()
}
