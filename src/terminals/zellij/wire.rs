//! The few messages that we use of Zellij's client-server contract, version 1.

use prost::{Message, Oneof};

#[derive(Clone, PartialEq, Message)]
pub struct ToServer {
    #[prost(message, optional, tag = "9")]
    pub request: Option<Request>,
    #[prost(message, optional, tag = "11")]
    pub goodbye: Option<()>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Request {
    #[prost(message, optional, tag = "1")]
    pub action: Option<OneAction>,
    /// The client to act for, if none has had a key yet.
    #[prost(uint32, optional, tag = "3")]
    pub client: Option<u32>,
    #[prost(bool, tag = "4")]
    pub is_from_command_line: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct OneAction {
    #[prost(oneof = "Action", tags = "15, 34, 42, 75, 83, 86, 98, 99, 103, 104, 109, 126")]
    pub action: Option<Action>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Action {
    #[prost(message, tag = "15")]
    DumpScreen(DumpScreen),
    #[prost(message, tag = "34")]
    NewPane(NewPane),
    #[prost(message, tag = "42")]
    NewTab(NewTab),
    #[prost(message, tag = "75")]
    Focus(Focus),
    #[prost(message, tag = "83")]
    RenameSession(RenameSession),
    #[prost(message, tag = "86")]
    ListClients(()),
    #[prost(message, tag = "98")]
    ListPanes(List),
    #[prost(message, tag = "99")]
    Write(Write),
    #[prost(message, tag = "103")]
    RenameTab(RenameTab),
    #[prost(message, tag = "104")]
    ListTabs(List),
    #[prost(message, tag = "109")]
    Paste(Paste),
    #[prost(message, tag = "126")]
    RenamePane(RenamePane),
}

impl Action {
    /// Whether it prints something, and changes nothing.
    pub fn is_query(&self) -> bool {
        use Action::{DumpScreen, ListClients, ListPanes, ListTabs};
        matches!(self, DumpScreen(_) | ListClients(_) | ListPanes(_) | ListTabs(_))
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct NewPane {
    /// 2 is to the right, and 4 below.
    #[prost(int32, tag = "1")]
    pub direction: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct NewTab {
    #[prost(string, optional, tag = "5")]
    pub name: Option<String>,
    #[prost(bool, tag = "6")]
    pub takes_focus: bool,
    #[prost(string, optional, tag = "7")]
    pub directory: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct RenameSession {
    #[prost(string, tag = "1")]
    pub name: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct RenamePane {
    #[prost(message, optional, tag = "1")]
    pub pane: Option<Pane>,
    #[prost(string, tag = "2")]
    pub name: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Pane {
    #[prost(uint32, optional, tag = "1")]
    pub terminal: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct DumpScreen {
    #[prost(message, optional, tag = "3")]
    pub pane: Option<Pane>,
    /// Rather than to a file.
    #[prost(bool, tag = "4")]
    pub in_reply: bool,
    #[prost(bool, tag = "5")]
    pub with_styles: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Focus {
    #[prost(uint32, tag = "1")]
    pub pane: u32,
    #[prost(bool, tag = "2")]
    pub floats_if_hidden: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct List {
    #[prost(bool, tag = "6")]
    pub as_json: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Write {
    #[prost(message, optional, tag = "1")]
    pub pane: Option<Pane>,
    #[prost(string, tag = "2")]
    pub keys: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct RenameTab {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(string, tag = "2")]
    pub name: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Paste {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(message, optional, tag = "2")]
    pub pane: Option<Pane>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FromServer {
    /// Follows each action, and now and then is sent to all clients.
    #[prost(message, optional, tag = "2")]
    pub ready: Option<()>,
    #[prost(message, optional, tag = "5")]
    pub output: Option<Lines>,
    #[prost(message, optional, tag = "6")]
    pub error: Option<Lines>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Lines {
    #[prost(string, repeated, tag = "1")]
    pub lines: Vec<String>,
}
