//! What a dialog asks, and the answers that fit it. The text is kept in memory only, so none of
//! these types has `Debug`, through which it could reach a log.

use serde::{Deserialize, Serialize};

/// A request with more text is cut short, and can then be answered only in its pane.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Permission,
    Question,
    Plan,
    Error,
    Done,
}

impl ItemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Permission => "permission",
            Self::Question => "question",
            Self::Plan => "plan",
            Self::Error => "error",
            Self::Done => "done",
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PendingRequest {
    pub kind: ItemKind,
    pub tool: Option<String>,
    /// All that the user would be agreeing to.
    pub text: String,
    pub questions: Vec<Question>,
    /// Whether `text` lacks a part of the request.
    pub is_cut: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// The labels. Free text is an answer too.
    pub options: Vec<String>,
    pub allows_several: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Allow,
    /// With the reason that the agent is given.
    Deny(Option<String>),
    /// A label or free text for each question.
    Text(Vec<String>),
}

impl Answer {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny(_) => "deny",
            Self::Text(_) => "text",
        }
    }
}

impl PendingRequest {
    pub fn new(kind: ItemKind, tool: Option<String>, mut text: String) -> Self {
        let is_cut = text.len() > MAX_TEXT_BYTES;
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        Self { kind, tool, text, questions: Vec::new(), is_cut }
    }

    /// The answer as the agent should get it, or why it does not fit this request.
    pub fn check(&self, answer: Answer) -> Result<Answer, String> {
        let wanted = self.questions.len();
        match answer {
            Answer::Allow if self.kind == ItemKind::Question => {
                Err("this is a question; choose an option or give free text with --text".into())
            }
            Answer::Text(_) if self.kind != ItemKind::Question => {
                Err("this is no question; answer it with allow or deny".into())
            }
            Answer::Text(texts) if texts.len() != wanted => {
                Err(format!("give one --text for each question: {wanted}, not {}", texts.len()))
            }
            Answer::Text(texts) if texts.iter().any(|text| text.trim().is_empty()) => {
                Err("an answer cannot be empty".into())
            }
            Answer::Text(texts) => {
                Ok(Answer::Text(self.questions.iter().zip(texts).map(as_label).collect()))
            }
            other => Ok(other),
        }
    }
}

/// The label that `text` spells in another letter case, if there is just one, or else `text`.
fn as_label((question, text): (&Question, String)) -> String {
    let typed = text.trim().to_lowercase();
    let mut same = question.options.iter().filter(|label| label.to_lowercase() == typed);
    match (same.next(), same.next()) {
        (Some(label), None) => label.clone(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(kind: ItemKind, answer: Answer) -> String {
        let mut request = PendingRequest::new(kind, None, String::new());
        let options = ["Red", "ab", "AB"].map(String::from).into();
        let question = Question { text: String::new(), options, allows_several: false };
        request.questions.extend((kind == ItemKind::Question).then_some(question));
        request.check(answer).map_or_else(|why| why, |it| serde_json::to_string(&it).unwrap())
    }

    #[test]
    fn an_answer_must_fit_its_request() {
        let texts = |texts: &[&str]| Answer::Text(texts.iter().map(|&it| it.into()).collect());
        for (kind, answer, expected) in [
            (ItemKind::Question, texts(&[" red"]), r#"{"text":["Red"]}"#),
            (ItemKind::Question, texts(&["Ab"]), r#"{"text":["Ab"]}"#),
            (ItemKind::Question, texts(&["a", "b"]), "give one --text for each question: 1, not 2"),
            (ItemKind::Question, texts(&[" "]), "an answer cannot be empty"),
            (ItemKind::Question, Answer::Allow, "this is a question"),
            (ItemKind::Question, Answer::Deny(None), r#"{"deny":null}"#),
            (ItemKind::Permission, texts(&["yes"]), "this is no question"),
            (ItemKind::Plan, Answer::Allow, r#""allow""#),
        ] {
            let got = check(kind, answer);
            assert!(got.starts_with(expected), "{got}");
        }
    }
}
