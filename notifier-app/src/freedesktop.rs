//! `org.freedesktop.Notifications` on the session bus.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use serde::Serialize;
use tokio::sync::mpsc;
use zbus::{Connection, DynamicType, Message, MessageStream, Variant};

use crate::protocol::{Post, Request, SESSION_PREFIX};

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
const DEADLINE: Duration = Duration::from_secs(5);

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let bus = Connection::session().await.context("there is no desktop session")?;
    let rule = format!("type='signal',sender='{NAME}',interface='{NAME}'");
    let mut signals =
        MessageStream::for_match_rule(rule.as_str(), &bus, Some(1024.try_into()?)).await?;
    let (sender, mut requests) = mpsc::unbounded_channel();
    std::thread::spawn(move || crate::requests().try_for_each(|request| sender.send(request)));

    let mut server = Server { bus, shown: HashMap::new() };
    loop {
        tokio::select! {
            request = requests.recv() => match request {
                Some(Request::Post(post)) => {
                    let error = server.post(&post).await.err();
                    crate::send_receipt(post.id, error.map(|error| format!("{error:#}")));
                }
                Some(Request::Withdraw { id }) => server.withdraw(&id).await,
                None => break,
            },
            signal = signals.next() => server.handle_signal(&signal.context("the session bus has gone")??),
        }
    }
    // Nobody will be left to withdraw these, or to handle their clicks.
    for id in server.shown.clone().keys().filter(|id| id.starts_with(SESSION_PREFIX)) {
        server.withdraw(id).await;
    }
    Ok(())
}

struct Server {
    bus: Connection,
    /// The server's number for each of our ids.
    shown: HashMap<String, u32>,
}

impl Server {
    async fn post(&mut self, post: &Post) -> Result<()> {
        const SERVER_DEFAULT_TIMEOUT: i32 = -1;
        const NEVER: i32 = 0;
        let capabilities: Vec<String> =
            self.call("GetCapabilities", &()).await?.body().deserialize()?;
        let body = if capabilities.iter().any(|it| it == "body-markup") {
            post.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        } else {
            post.body.clone()
        };
        // A wait's notification is for someone who is away, and stays until the wait ends.
        let (mut actions, timeout) = match post.id.starts_with(SESSION_PREFIX) {
            true => (vec!["default", "Go to the session"], NEVER),
            false => (Vec::new(), SERVER_DEFAULT_TIMEOUT),
        };
        actions.extend(post.buttons.iter().flat_map(|button| [&*button.key, &*button.label]));
        let hints = HashMap::from([match post.sound.as_str() {
            "" => ("suppress-sound", Variant::from(true)),
            _ => ("sound-name", Variant::from("message-new-instant")),
        }]);
        let replaces = self.shown.get(&post.id).copied().unwrap_or(0);
        let notification =
            ("headsup", replaces, "utilities-terminal", &post.title, body, actions, hints, timeout);
        let number = self.call("Notify", &notification).await?.body().deserialize()?;
        self.shown.insert(post.id.clone(), number);
        Ok(())
    }

    async fn withdraw(&mut self, id: &str) {
        if let Some(number) = self.shown.remove(id) {
            let _ = self.call("CloseNotification", &number).await;
        }
    }

    fn handle_signal(&mut self, signal: &Message) {
        let (header, body) = (signal.header(), signal.body());
        match header.member().map(|member| member.as_str()) {
            Some("ActionInvoked")
                if let Ok((number, action)) = body.deserialize::<(u32, String)>() =>
            {
                self.shown
                    .iter()
                    .filter(|(_, its)| **its == number)
                    .for_each(|(id, _)| crate::clicked(id, &action));
            }
            Some("NotificationClosed")
                if let Ok((number, _)) = body.deserialize::<(u32, u32)>() =>
            {
                self.shown.retain(|_, its| *its != number);
            }
            _ => {}
        }
    }

    async fn call(
        &self,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<Message> {
        let call = self.bus.call_method(Some(NAME), PATH, Some(NAME), method, arguments);
        Ok(tokio::time::timeout(DEADLINE, call)
            .await
            .context("the notification server is not answering")??)
    }
}
