//! Qwen Code. No hook reports Esc or a refusal, but one runs each time that the prompt comes free.

mod agent;
mod chats;
mod hook;

const NAME: &str = "qwen";

pub struct Qwen;
