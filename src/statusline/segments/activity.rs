//! What the session is doing, and what it has to work with.

use super::{Context, Forms, PLAIN, Text, list};
use crate::agents::vitals::{RunningAgent, RunningTool, Tally, Todos};
use crate::domain::text::counted;

pub fn tools(cx: &Context) -> Option<Forms> {
    let activity = &cx.scene.activity;
    let running = |RunningTool { name, target }: &RunningTool| {
        let target = target.as_ref().map(|target| format!(": {}", cx.clip(target, 28)));
        spinner(cx, name).then(cx.colors().label.0, target.unwrap_or_default())
    };
    let finished = (activity.tools.0.iter())
        .map(|entry| Text::new(cx.colors().good.0, cx.glyph("✓", "+")).and(&times(cx, entry)));
    let items = activity.running.iter().rev().take(2).map(running).chain(finished);
    Some(list(items, &cx.label(" | "), 6))
}

pub fn skills(cx: &Context) -> Option<Forms> {
    tally(cx, cx.word("skills", "技能"), &cx.scene.activity.skills)
}

pub fn mcp(cx: &Context) -> Option<Forms> {
    tally(cx, "MCP", &cx.scene.activity.mcp)
}

pub fn agents(cx: &Context) -> Option<Forms> {
    const MOST: usize = 3;
    let agents = Some(&cx.scene.activity.agents).filter(|agents| !agents.is_empty())?;
    let one = |RunningAgent { kind, model, task, since }: &RunningAgent, has_task: bool| {
        let model = model.as_ref().map(|model| format!(" [{model}]"));
        let task =
            task.as_ref().filter(|_| has_task).map(|task| format!(": {}", cx.clip(task, 36)));
        let time = since.map(|since| format!(" ({})", cx.span(cx.scene.now - since)));
        (spinner(cx, kind).then(cx.colors().label.0, model.unwrap_or_default()))
            .then(PLAIN, task.unwrap_or_default())
            .then(cx.colors().label.0, time.unwrap_or_default())
    };
    let several = |(most, has_task): (usize, bool)| {
        let shown = agents.iter().take(most).map(|agent| one(agent, has_task));
        let more = (agents.len() > most).then(|| cx.label(format!("+{}", agents.len() - most)));
        shown.chain(more).fold(Text::default(), |all, one| all.joined(&cx.label(" | "), &one))
    };
    let count = cx.word(counted(agents.len(), "agent"), format!("{} 个代理", agents.len()));
    let forms = [(MOST, true), (1, true), (1, false)].into_iter().map(several);
    Some(forms.chain([spinner(cx, &count)]).collect())
}

pub fn todos(cx: &Context) -> Option<Forms> {
    let Todos { current, done, total } = cx.scene.activity.todos.as_ref()?;
    let (mark, text) = match current {
        Some(text) => (Text::new(cx.colors().warn.0, cx.glyph("▸", ">")), text.as_str()),
        None => {
            (Text::new(cx.colors().good.0, cx.glyph("✓", "+")), cx.word("all done", "全部完成"))
        }
    };
    let progress = cx.label(format!("({done}/{total})"));
    let form = |columns| mark.clone().and(&Text::new(PLAIN, cx.clip(text, columns))).and(&progress);
    Some([60, 28, 14].map(form).into())
}

pub fn counts(cx: &Context) -> Option<Forms> {
    let counts = cx.scene.counts;
    let noun = |count, english, chinese| {
        (count, cx.word(counted(count, english), format!("{count} {chinese}")))
    };
    let items = [
        (counts.memories, format!("{} CLAUDE.md", counts.memories)),
        noun(counts.rules, "rule", "条规则"),
        noun(counts.mcp_servers, "MCP", "个 MCP"),
        noun(counts.hooks, "hook", "个钩子"),
    ];
    let items = items.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| cx.label(text));
    Some(list(items, &cx.label(", "), 4))
}

fn spinner(cx: &Context, name: &str) -> Text {
    Text::new(cx.colors().warn.0, cx.glyph("◐ ", "* ")).then(cx.colors().model.0, cx.clip(name, 28))
}

fn times(cx: &Context, (name, count): &(String, u32)) -> Text {
    let count = if *count > 1 { format!("{}{count}", cx.glyph("×", "x")) } else { String::new() };
    Text::new(PLAIN, cx.clip(name, 24)).and(&cx.label(count))
}

fn tally(cx: &Context, label: &str, Tally(entries): &Tally) -> Option<Forms> {
    let forms = list(entries.iter().map(|entry| times(cx, entry)), &cx.label(", "), 3);
    Some(forms.iter().map(|names| cx.label(label).and(names)).collect())
}
