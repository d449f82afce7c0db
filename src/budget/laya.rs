//! Scores from a Laya service on this machine.

use std::io::Read;
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};

use crate::settings::budget::Budget;

const MAX_REPLY_BYTES: u64 = 1 << 20;
const QUESTION: &str = "How much thought did it take a person to write this request?";
/// For the scores 0 to 10.
const LABELS: [&str; 11] = [
    "none",
    "trivial",
    "slight",
    "light",
    "modest",
    "moderate",
    "notable",
    "heavy",
    "very heavy",
    "severe",
    "extreme",
];

/// An error never quotes the reply, which may repeat the prompt.
pub fn score(prompt: &str, settings: &Budget) -> Result<f64, String> {
    let url = format!("http://127.0.0.1:{}/predict", settings.laya_port);
    let timeout = settings.laya_timeout;
    let question = json!({"type": "score", "instructions": QUESTION, "criteria": LABELS});
    let request = json!({"state": {"body": prompt}, "questions": {"brain_load": question}});
    let slow = format!("Laya at {url} timed out after {timeout}");
    let reply =
        post(&url, request.to_string(), timeout.0).map_err(|error| match error.status() {
            Some(status) => format!("Laya at {url} answered {status}"),
            None if error.is_timeout() => slow.clone(),
            None if error.is_connect() => format!("Laya is not reachable at {url}"),
            None => format!("Laya at {url} did not answer in HTTP"),
        })?;
    let reply: Value = serde_json::from_reader(reply).map_err(|error| match error.is_io() {
        true => slow,
        false => format!("Laya at {url} did not answer with JSON"),
    })?;
    let answer = &reply["answers"]["brain_load"];
    match answer["score"].as_f64().filter(|_| answer["type"] == "score") {
        Some(score @ 0.0..=10.0) => Ok(score),
        Some(score) => {
            Err(format!("Laya at {url} gave {score}, which is out of the range 0 to 10"))
        }
        None => Err(format!("Laya at {url} gave no score")),
    }
}

fn post(url: &str, body: String, timeout: Duration) -> reqwest::Result<impl Read + use<>> {
    // A proxy could take the prompt off this machine.
    let client = crate::platform::http::plain_client().no_proxy().build()?;
    let request =
        client.post(url).timeout(timeout).header(CONTENT_TYPE, "application/json").body(body);
    Ok(request.send()?.error_for_status()?.take(MAX_REPLY_BYTES))
}
