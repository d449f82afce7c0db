//! Who and where: the account, model, project and repository, and the other sessions.

use std::path::{Component, Path};

use super::{Context, Forms, PLAIN, Text};
use crate::statusline::repo::{Repo, Status};

pub fn account(cx: &Context) -> Option<Forms> {
    let email = cx.scene.email.as_deref()?;
    let mark = if cx.is_classic() { cx.glyph("👤 ", "") } else { "" };
    let names = [email, email.split('@').next()?];
    Some(names.map(|name| cx.label(format!("{mark}{name}"))).into())
}

pub fn model(cx: &Context) -> Option<Forms> {
    let report = &cx.scene.report;
    let name = report.model.as_deref().or(report.model_id.as_deref())?;
    let styled = |name: &str| Text::new(cx.colors().model.0, name);
    let provider = cx.label(cx.scene.provider.unwrap_or_default());
    let longest = match &report.model_id {
        Some(id) if cx.is_classic() => styled(id),
        _ => styled(name).and(&cx.label(report.effort.as_deref().unwrap_or_default())),
    };
    // `Opus 5 (1M context)`.
    let bare = cx.clip(name.split(" (").next()?, 16);
    Some(vec![longest.and(&provider), styled(name).and(&provider), styled(&bare)])
}

pub fn project(cx: &Context) -> Option<Forms> {
    let dir = cx.scene.report.dir.as_deref()?;
    let from_home = cx.scene.home.as_ref().and_then(|home| dir.strip_prefix(home).ok());
    let dir = from_home.map_or_else(|| dir.to_owned(), |rest| Path::new("~").join(rest));
    let parts: Vec<Component> = dir.components().collect();
    let last = |depth: usize| {
        let tail: std::path::PathBuf = parts[parts.len().saturating_sub(depth)..].iter().collect();
        tail.to_string_lossy().into_owned()
    };
    let forms = [last(cx.settings.path_depth.max(1).into()), last(1), cx.clip(&last(1), 12)];
    Some(forms.map(|path| Text::new(cx.colors().project.0, path)).into())
}

pub fn git(cx: &Context) -> Option<Forms> {
    let Repo { status, is_detached, worktree } = cx.scene.repo.as_ref()?;
    let settings = cx.settings;
    let mark = if status.is_jujutsu { "jj:" } else { cx.glyph("⎇ ", "git:") };
    let at = if *is_detached { "@" } else { "" };
    let dirty = if status.is_dirty && settings.git_dirty { "*" } else { "" };
    let conflict = if status.has_conflict { cx.word(" conflict", " 冲突") } else { "" };
    let head = |columns| {
        Text::new(cx.colors().git.0, format!("{mark}{at}{}{dirty}", cx.clip(&status.name, columns)))
            .then(cx.colors().danger.0, conflict)
    };
    let counted = |is_wanted: bool, counts: &[(&str, u32)]| {
        let shown = counts.iter().filter(|(_, count)| is_wanted && *count > 0);
        cx.label(shown.map(|(mark, count)| format!("{mark}{count}")).collect::<Vec<_>>().join(" "))
    };
    let sync = counted(
        settings.git_ahead_behind,
        &[(cx.glyph("↑", "^"), status.ahead), (cx.glyph("↓", "v"), status.behind)],
    );
    let Status { modified, added, deleted, untracked, .. } = *status;
    let changes = [("!", modified), ("+", added), ("-", deleted), ("?", untracked)];
    let changes = counted(settings.git_counts, &changes);
    let tree = worktree.as_ref().map(|name| format!("({} {name})", cx.word("worktree", "工作树")));
    let detailed = head(60).and(&sync).and(&changes);
    let longest = detailed.clone().and(&cx.label(tree.unwrap_or_default()));
    Some(vec![longest, detailed, head(60).and(&sync), head(24), head(12)])
}

pub fn duration(cx: &Context) -> Option<Forms> {
    let length = cx.span(cx.scene.report.duration.filter(|&length| length >= 1000)?);
    Some(vec![cx.label(cx.word("up ", "时长 ")).then(PLAIN, length)])
}

pub fn changes(cx: &Context) -> Option<Forms> {
    let (added, removed) = (cx.scene.report.lines_added, cx.scene.report.lines_removed);
    (added > 0 || removed > 0).then(|| {
        let added = Text::new(cx.colors().good.0, format!("+{added}"));
        vec![added.then(cx.colors().danger.0, format!(" -{removed}"))]
    })
}

pub fn waiting(cx: &Context) -> Option<Forms> {
    const MOST_NAMES: usize = 4;
    let labels = Some(&cx.scene.waiting).filter(|labels| !labels.is_empty())?;
    let count = format!("{} {}", labels.len(), cx.word("waiting", "个等待中"));
    let form = |named: usize| {
        let mut names: Vec<_> = labels[..named].iter().map(|label| cx.clip(label, 20)).collect();
        names.extend((named < labels.len()).then(|| cx.ellipsis().to_owned()));
        let text =
            if named == 0 { count.clone() } else { format!("{count}: {}", names.join(", ")) };
        Text::new(cx.colors().waiting.0, text)
    };
    Some((0..=labels.len().min(MOST_NAMES)).rev().map(form).collect())
}
