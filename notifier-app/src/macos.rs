//! The UserNotifications framework, from inside a signed app bundle.

use std::collections::HashMap;
use std::ptr::NonNull;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use block2::{DynBlock, RcBlock};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{AnyObject, Bool, ProtocolObject};
use objc2::{AnyThread, MainThreadMarker, define_class, msg_send, sel};
use objc2_app_kit::{NSApplication, NSApplicationActivationPolicy};
use objc2_foundation::{NSArray, NSBundle, NSError, NSObject, NSObjectProtocol, NSSet, NSString};
use objc2_user_notifications::{
    UNAuthorizationOptions, UNMutableNotificationContent, UNNotification, UNNotificationAction,
    UNNotificationActionOptions, UNNotificationCategory, UNNotificationCategoryOptions,
    UNNotificationPresentationOptions, UNNotificationRequest, UNNotificationResponse,
    UNNotificationSound, UNUserNotificationCenter, UNUserNotificationCenterDelegate,
};

use crate::authorization;
use crate::protocol::{Button, Post, Request};

/// A click starts a stopped app with nothing on stdin, and arrives a moment later.
const LINGER: Duration = Duration::from_secs(10);

/// The buttons of each notification that has some, by its id.
type Categories = HashMap<String, Retained<UNNotificationCategory>>;

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "HeadsupNotificationDelegate"]
    struct Delegate;

    impl Delegate {
        #[unsafe(method(startWorker:))]
        fn start_worker(&self, _argument: Option<&AnyObject>) {
            std::thread::spawn(work);
        }
    }

    unsafe impl NSObjectProtocol for Delegate {}

    // SAFETY: the signatures are those of the protocol.
    unsafe impl UNUserNotificationCenterDelegate for Delegate {
        /// Without this, macOS hides a running app's own notifications.
        #[unsafe(method(userNotificationCenter:willPresentNotification:withCompletionHandler:))]
        fn will_present(
            &self,
            _center: &UNUserNotificationCenter,
            _notification: &UNNotification,
            present: &DynBlock<dyn Fn(UNNotificationPresentationOptions)>,
        ) {
            use UNNotificationPresentationOptions as Options;
            present.call((Options::Banner | Options::List | Options::Sound,));
        }

        #[unsafe(method(userNotificationCenter:didReceiveNotificationResponse:withCompletionHandler:))]
        fn did_receive(
            &self,
            _center: &UNUserNotificationCenter,
            response: &UNNotificationResponse,
            done: &DynBlock<dyn Fn()>,
        ) {
            let id = response.notification().request().identifier().to_string();
            crate::clicked(&id, &response.actionIdentifier().to_string());
            done.call(());
        }
    }
);

pub fn run() -> Result<()> {
    let main_thread = MainThreadMarker::new().context("not on the main thread")?;
    let bundle = NSBundle::mainBundle();
    // Anywhere else the notification centre throws, which would abort.
    let is_app =
        bundle.bundleIdentifier().is_some() && bundle.bundlePath().to_string().ends_with(".app");
    ensure!(is_app, "this runs only from the app that `headsup install` assembles");

    let app = NSApplication::sharedApplication(main_thread);
    app.setActivationPolicy(NSApplicationActivationPolicy::Accessory);
    // SAFETY: `init` is NSObject's. The centre holds its delegate weakly, so this binding must last.
    let delegate: Retained<Delegate> = unsafe { msg_send![Delegate::alloc(), init] };
    UNUserNotificationCenter::currentNotificationCenter()
        .setDelegate(Some(ProtocolObject::from_ref(&*delegate)));

    // Queued for the run loop, since macOS may refuse a request from an app that is still launching.
    // SAFETY: the delegate has this method, which takes one optional object.
    unsafe {
        let () = msg_send![&*delegate, performSelectorOnMainThread: sel!(startWorker:),
            withObject: None::<&AnyObject>, waitUntilDone: false];
    }
    app.run();
    Ok(())
}

fn work() {
    let mut categories = Categories::new();
    crate::requests().for_each(|request| autoreleasepool(|_| handle(request, &mut categories)));
    std::thread::sleep(LINGER);
    std::process::exit(0);
}

fn handle(request: Request, categories: &mut Categories) {
    let center = UNUserNotificationCenter::currentNotificationCenter();
    match request {
        Request::Post(post) => {
            let error = authorize(&center).or_else(|| deliver(&center, &post, categories));
            crate::send_receipt(post.id, error);
        }
        Request::Withdraw { id } => {
            categories.remove(&id);
            center.removeDeliveredNotificationsWithIdentifiers(&NSArray::from_retained_slice(&[
                NSString::from_str(&id),
            ]));
        }
    }
}

/// Returns why notifications are not allowed. Waits for as long as the permission prompt is up.
fn authorize(center: &UNUserNotificationCenter) -> Option<String> {
    let (sender, answer) = std::sync::mpsc::channel();
    let handler = RcBlock::new(move |granted: Bool, error: *mut NSError| {
        // SAFETY: the framework passes null, or an error that is valid during this call.
        let error = unsafe { error.as_ref() }.map(describe);
        let _ = sender.send(authorization::refusal(granted.as_bool(), error));
    });
    let options = UNAuthorizationOptions::Alert | UNAuthorizationOptions::Sound;
    center.requestAuthorizationWithOptions_completionHandler(options, &handler);
    answer.recv().ok().flatten()
}

fn describe(error: &NSError) -> String {
    format!("{} ({} {})", error.localizedDescription(), error.domain(), error.code())
}

/// It is named after a button's key, so that no other notification can get these buttons.
fn category(post: &Post) -> Option<Retained<UNNotificationCategory>> {
    let action = |button: &Button| {
        UNNotificationAction::actionWithIdentifier_title_options(
            &NSString::from_str(&button.key),
            &NSString::from_str(&button.label),
            // Nobody answers from the lock screen.
            UNNotificationActionOptions::AuthenticationRequired,
        )
    };
    let actions: Vec<_> = post.buttons.iter().map(action).collect();
    Some(UNNotificationCategory::categoryWithIdentifier_actions_intentIdentifiers_options(
        &NSString::from_str(&post.buttons.first()?.key),
        &NSArray::from_retained_slice(&actions),
        &NSArray::new(),
        UNNotificationCategoryOptions::empty(),
    ))
}

/// Reads them back, since registering is asynchronous and must end before a notification names one.
fn register(center: &UNUserNotificationCenter, categories: &Categories) {
    let all: Vec<_> = categories.values().cloned().collect();
    center.setNotificationCategories(&NSSet::from_retained_slice(&all));
    let (sender, registered) = std::sync::mpsc::channel();
    let handler = RcBlock::new(move |_: NonNull<NSSet<UNNotificationCategory>>| {
        let _ = sender.send(());
    });
    center.getNotificationCategoriesWithCompletionHandler(&handler);
    let _ = registered.recv();
}

/// Returns what went wrong.
fn deliver(
    center: &UNUserNotificationCenter,
    post: &Post,
    categories: &mut Categories,
) -> Option<String> {
    let content = UNMutableNotificationContent::new();
    if let Some(category) = category(post) {
        content.setCategoryIdentifier(&category.identifier());
        categories.insert(post.id.clone(), category);
        register(center, categories);
    }
    content.setTitle(&NSString::from_str(&post.title));
    content.setBody(&NSString::from_str(&post.body));
    if !post.sound.is_empty() {
        content.setSound(Some(&UNNotificationSound::soundNamed(&NSString::from_str(&post.sound))));
    }
    let request = UNNotificationRequest::requestWithIdentifier_content_trigger(
        &NSString::from_str(&post.id),
        &content,
        None,
    );
    let (sender, outcome) = std::sync::mpsc::channel();
    let handler = RcBlock::new(move |error: *mut NSError| {
        // SAFETY: the framework passes null, or an error that is valid during this call.
        let _ = sender.send(unsafe { error.as_ref() }.map(describe));
    });
    center.addNotificationRequest_withCompletionHandler(&request, Some(&handler));
    outcome.recv().ok().flatten()
}
