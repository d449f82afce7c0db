//! Gemini CLI. Its hooks report neither Esc, a refusal nor an approval.

mod agent;
mod chats;
mod dialogs;

const NAME: &str = "gemini";

pub struct Gemini;
