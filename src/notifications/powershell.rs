//! A toast through PowerShell, for WSL without our notifier. It has no click and no withdrawal.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::protocol::Post;
use super::toast;
use crate::platform::{command, wsl};

/// It reads the toast from stdin, and shows it under PowerShell's own name, which Windows knows.
const SCRIPT: &str = concat!(
    "$ErrorActionPreference = 'Stop'; ",
    "$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ",
    "$xml = [Windows.Data.Xml.Dom.XmlDocument, Windows.Data.Xml.Dom, ContentType = WindowsRuntime]::new(); ",
    "$xml.LoadXml([Console]::In.ReadToEnd()); ",
    r"$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'; ",
    "$toasts::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))",
);

pub async fn show(post: &Post, deadline: Duration) -> Result<()> {
    ensure!(wsl::is_inside(), "this is not WSL");
    command::feed(wsl::powershell(SCRIPT), &toast::xml(post), deadline).await
}
