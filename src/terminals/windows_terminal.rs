//! Windows Terminal, from WSL. Its panes go by their ttys.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::ChildStdout;
use tokio::time::timeout;

use super::detector::{Detector, Sign};
use super::tty::{self, Dialect, Texts};
use super::{Connections, Paint, Terminal, escapes};
use crate::domain::PaneId;
use crate::platform::wsl;
use crate::protocol::control::Focused;
use crate::settings::Color;

const NAME: &str = "windows-terminal";
pub const TERMINAL: &dyn Terminal = &WindowsTerminal;
pub const DETECTOR: Detector = Detector {
    sign: Sign::None,
    variables: &["WT_SESSION"],
    pane: |environment| {
        let tty = environment.get("WT_SESSION").and_then(|_| (environment.tty)())?;
        Some(PaneId::local(NAME, None, tty.to_str()?))
    },
};

/// The entry of its palette that colours the tab.
const TAB_COLOR: u16 = 264;
/// For each of the script's answers.
const DEADLINE: Duration = Duration::from_secs(4);

/// It notes the name of every tab, says `ready`, and reads a title. It finds the tab that then
/// takes that title, prints the tab's earlier name in base 64, selects it and raises its window.
const SELECT_TAB: &str = concat!(
    "$ErrorActionPreference = 'Stop'; Add-Type -AssemblyName UIAutomationClient, UIAutomationTypes; ",
    "$element = [Windows.Automation.AutomationElement]; ",
    "$isTerminal = [Windows.Automation.PropertyCondition]::new($element::ClassNameProperty, 'CASCADIA_HOSTING_WINDOW_CLASS'); ",
    "$isTab = [Windows.Automation.PropertyCondition]::new($element::ControlTypeProperty, [Windows.Automation.ControlType]::TabItem); ",
    "$tabs = @(foreach ($window in $element::RootElement.FindAll('Children', $isTerminal)) { ",
    "foreach ($item in $window.FindAll('Descendants', $isTab)) { ",
    "@{ window = $window; element = $item; name = $item.Current.Name } } }); ",
    "[Console]::WriteLine('ready'); $title = [Console]::In.ReadLine(); ",
    "foreach ($attempt in 1..20) { foreach ($tab in $tabs) { if ($tab.element.Current.Name -eq $title) { ",
    "[Console]::WriteLine([Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($tab.name))); ",
    "$frame = $tab.window.GetCurrentPattern([Windows.Automation.WindowPattern]::Pattern); ",
    "if ($frame.Current.WindowVisualState -eq 'Minimized') { $frame.SetWindowVisualState('Normal') }; ",
    "$tab.element.GetCurrentPattern([Windows.Automation.SelectionItemPattern]::Pattern).Select(); ",
    "$tab.window.SetFocus(); exit } }; Start-Sleep -Milliseconds 50 }",
);

struct WindowsTerminal;

#[async_trait]
impl Terminal for WindowsTerminal {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        super::Summary {
            shows: "Tab colour, title and progress",
            goes_to: "The tab",
            tested: "Read only",
        }
    }

    fn title(&self) -> &'static str {
        "Windows Terminal"
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(&Dialect { name: NAME, sequences, expires: false })
    }

    fn tty<'a>(&self, pane: &'a PaneId) -> Option<&'a Path> {
        Some(pane.id.as_ref())
    }

    /// Nothing outside can tell which tab has a pane, so the pane takes a unique title for a moment.
    async fn focus(
        &self,
        pane: &PaneId,
        _: Option<(&PaneId, &str)>,
        _: &dyn Connections,
    ) -> Result<Focused> {
        let device = Path::new(&pane.id);
        let mut command = tokio::process::Command::from(wsl::powershell(SELECT_TAB));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut script = command.kill_on_drop(true).spawn().context("cannot run PowerShell")?;
        let pipes = script.stdin.take().zip(script.stdout.take());
        let (mut input, output) = pipes.context("PowerShell has no pipes")?;
        let lines = &mut BufReader::new(output).lines();
        answer(lines).await.context("PowerShell cannot list the tabs of Windows Terminal")?;

        let unique = format!("headsup {:016x}", getrandom::u64()?);
        input.write_all(format!("{unique}\n").as_bytes()).await?;
        tty::write_with_retries(device, &escapes::title(&unique)).await?;
        let earlier = answer(lines).await.and_then(|line| BASE64_STANDARD.decode(line).ok());
        // An empty title brings back that of the profile.
        let title = String::from_utf8_lossy(earlier.as_deref().unwrap_or_default());
        tty::write_with_retries(device, &escapes::title(&title)).await?;
        earlier.context(
            "Windows Terminal shows no tab with this pane's title; \
             it may be renamed, or the pane may be the inactive part of a split",
        )?;
        let _ = timeout(DEADLINE, script.wait()).await;
        Ok(Focused::Shown)
    }
}

async fn answer(lines: &mut Lines<BufReader<ChildStdout>>) -> Option<String> {
    timeout(DEADLINE, lines.next_line()).await.ok()?.ok()?
}

fn sequences(paint: Option<&Paint>, Texts { title, .. }: Texts<'_>) -> String {
    let color = match paint.map(|paint| paint.color) {
        Some(Color([red, green, blue])) => {
            format!("\x1b]4;{TAB_COLOR};rgb:{red:02x}/{green:02x}/{blue:02x}\x07")
        }
        None => format!("\x1b]104;{TAB_COLOR}\x07"),
    };
    let progress = escapes::progress(paint.map(|paint| paint.state));
    color + &progress + &title.map(escapes::title).unwrap_or_default()
}
