//! The actor that switches the dashboard on and off. While it is off, this does nothing at all.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::sync::{oneshot, watch};

use super::actor::{Mailbox, Task, Worker};
use super::settings::ActiveSettings;
use crate::domain::ServerId;
use crate::hosts::Views;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::Settings;
use crate::settings::language::Language;
use crate::web::timeline::Timeline;
use crate::web::{Address, Daemon, Inputs, Server, Switch, random_word};

/// How often a port that has been taken since the last daemon is tried again.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

pub enum Message {
    /// Serves again, if the dashboard was left on.
    Resume,
    /// Answers with the page's address.
    Start {
        port: Option<u16>,
        tmux: Option<ServerId>,
        language: Option<Language>,
        allows_answers: bool,
        reply: oneshot::Sender<Result<String>>,
    },
    /// Answers whether it was on.
    Stop(oneshot::Sender<Result<bool>>),
    SettingsChanged,
    ServerFailed,
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub timeline: watch::Receiver<Timeline>,
    pub inbox_changes: watch::Receiver<()>,
    pub daemon: Arc<dyn Daemon>,
}

pub struct Dashboard {
    setup: Setup,
    me: Mailbox<Message>,
    serving: Option<Serving>,
    answer_token: watch::Sender<Option<String>>,
    retry: Option<Task>,
}

struct Serving {
    server: Server,
    settings: watch::Sender<Settings>,
    tmux_servers: watch::Sender<BTreeSet<ServerId>>,
    _following: Task,
}

impl Worker for Dashboard {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        me.send(Message::Resume);
        Ok(Self { setup, me, serving: None, answer_token: watch::Sender::default(), retry: None })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Resume => {
                if let Err(error) = self.resume() {
                    if self.retry.is_none() {
                        tracing::warn!("cannot serve the dashboard: {error:#}");
                    }
                    self.retry = Some(self.me.after(RETRY_INTERVAL, Message::Resume));
                }
            }
            Message::Start { port, tmux, language, allows_answers, reply } => {
                let _ = reply.send(self.switch_on(port, tmux, language, allows_answers));
            }
            Message::Stop(reply) => {
                (self.serving, self.retry) = (None, None);
                let _ = reply.send(Switch::turn_off(&self.setup.paths.state_dir));
            }
            Message::SettingsChanged => {
                if let Some(serving) = &self.serving {
                    serving.settings.send_replace(self.settings());
                }
            }
            Message::ServerFailed => bail!("the dashboard's server has failed"),
        }
        Ok(())
    }

    async fn stop(&mut self) {
        self.serving = None;
    }
}

impl Dashboard {
    fn resume(&mut self) -> Result<()> {
        let Switch { on, tmux_servers, answer_token, .. } =
            Switch::load(&self.setup.paths.state_dir)?;
        self.answer_token.send_replace(answer_token);
        if let Some(address) = on.filter(|_| self.serving.is_none()) {
            self.serving = Some(self.serve(address, tmux_servers)?);
        }
        Ok(())
    }

    fn switch_on(
        &mut self,
        port: Option<u16>,
        tmux: Option<ServerId>,
        language: Option<Language>,
        allows_answers: bool,
    ) -> Result<String> {
        let Switch { on, mut tmux_servers, language: earlier, answer_token } =
            Switch::load(&self.setup.paths.state_dir)?;
        let issued = allows_answers.then(random_word).transpose()?;
        let answer_token = issued.clone().or(answer_token);
        self.answer_token.send_replace(answer_token.clone());
        tmux_servers.extend(tmux);
        tmux_servers.retain(ServerId::is_running);
        let address = match &self.serving {
            Some(Serving { server, tmux_servers: mirrored, .. })
                if port.is_none_or(|port| port == 0 || port == server.address.port) =>
            {
                mirrored.send_replace(tmux_servers.clone());
                server.address.clone()
            }
            _ => {
                let port = port.unwrap_or_else(|| self.settings().dashboard.port);
                let address = on.map_or_else(
                    || Address::with_new_token(port),
                    |on| Ok(Address { port, ..on }),
                )?;
                let serving = self.serve(address, tmux_servers.clone())?;
                self.serving.insert(serving).server.address.clone()
            }
        };
        Switch {
            on: Some(address.clone()),
            tmux_servers,
            language: language.or(earlier),
            answer_token,
        }
        .save(&self.setup.paths.state_dir)?;
        Ok(Address { token: issued.unwrap_or(address.token), port: address.port }.url())
    }

    fn serve(&self, address: Address, tmux_servers: BTreeSet<ServerId>) -> Result<Serving> {
        let Setup { paths, views, active_settings, timeline, inbox_changes, daemon } =
            self.setup.clone();
        let settings = watch::Sender::new(self.settings());
        let tmux_servers = watch::Sender::new(tmux_servers);
        let inputs = Inputs {
            paths,
            views,
            settings: settings.subscribe(),
            timeline,
            tmux_servers: tmux_servers.subscribe(),
            inbox_changes,
            answer_token: self.answer_token.subscribe(),
            daemon,
        };
        let me = self.me.clone();
        let server = Server::start(address, inputs, move || me.send(Message::ServerFailed))?;
        let _following = self.me.follow(&active_settings, || Message::SettingsChanged);
        Ok(Serving { server, settings, tmux_servers, _following })
    }

    fn settings(&self) -> Settings {
        self.setup.active_settings.borrow().settings().clone()
    }
}
