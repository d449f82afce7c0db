//! Toasts, for a daemon that runs in WSL.

use std::collections::HashMap;

use anyhow::Result;
use windows::Data::Xml::Dom::XmlDocument;
use windows::Foundation::TypedEventHandler;
use windows::UI::Notifications::{
    ToastActivatedEventArgs, ToastNotification, ToastNotificationManager,
};
use windows::core::{HSTRING, IInspectable, Interface, Ref, h};
use windows_registry::CURRENT_USER;

use crate::orb::desktop::allow_raising;
use crate::protocol::{FORGET_MODE, Post, Request, SESSION_PREFIX};
use crate::toast;

const APP: &HSTRING = h!("dev.headsup.notifier");
/// A program that is in no package may show toasts once this key names it.
const APP_KEY: &str = r"Software\Classes\AppUserModelId\dev.headsup.notifier";

pub fn run() -> Result<()> {
    if std::env::args_os().nth(1).is_some_and(|mode| mode == FORGET_MODE) {
        return Ok(CURRENT_USER.remove_tree(APP_KEY)?);
    }
    CURRENT_USER.create(APP_KEY)?.set_string("DisplayName", "headsup")?;
    // A toast reports clicks only for as long as it is held.
    let mut shown = HashMap::new();
    for (number, request) in crate::requests().enumerate() {
        let (Request::Post(Post { id, .. }) | Request::Withdraw { id }) = &request;
        let _ = shown.remove(id).as_ref().map(withdraw);
        if let Request::Post(post) = request {
            let outcome = show(&post, number).map(|toast| shown.insert(post.id.clone(), toast));
            crate::send_receipt(post.id, outcome.err().map(|error| format!("{error:#}")));
        }
    }
    // Nobody will be left to withdraw these, or to handle their clicks.
    for (_, toast) in shown.iter().filter(|(id, _)| id.starts_with(SESSION_PREFIX)) {
        let _ = withdraw(toast);
    }
    Ok(())
}

fn show(post: &Post, number: usize) -> Result<ToastNotification> {
    let document = XmlDocument::new()?;
    document.LoadXml(&toast::xml(post).into())?;
    let toast = ToastNotification::CreateToastNotification(&document)?;
    // Not the id, since a tag holds at most 64 characters.
    toast.SetTag(&format!("{}-{number}", std::process::id()).into())?;
    toast.SetGroup(APP)?;
    let id = post.id.clone();
    toast.Activated(&TypedEventHandler::new(move |_, details: Ref<IInspectable>| {
        let action = details.ok()?.cast::<ToastActivatedEventArgs>()?.Arguments()?;
        allow_raising();
        crate::clicked(&id, &action.to_string_lossy());
        Ok(())
    }))?;
    ToastNotificationManager::CreateToastNotifierWithId(APP)?.Show(&toast)?;
    Ok(toast)
}

fn withdraw(toast: &ToastNotification) -> Result<()> {
    Ok(ToastNotificationManager::History()?.RemoveGroupedTagWithId(&toast.Tag()?, APP, APP)?)
}
