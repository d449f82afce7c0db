//! The words of the menu and the card. `{}` stands for a value.

use crate::budget::Mood;
use crate::domain::State;
use crate::settings::language::Language;
use crate::usage::quota::Window;

pub struct Words {
    pub one_waits: &'static str,
    pub many_wait: &'static str,
    pub none_wait: &'static str,
    pub unreachable: &'static str,
    pub no_sessions: &'static str,
    pub restorable: &'static str,
    pub more: &'static str,
    pub working: &'static str,
    pub daemon_down: &'static str,
    pub start_daemon: &'static str,
    pub disabled: &'static str,
    /// Of so many days, hours and minutes.
    limits: [&'static str; 3],
    pub used: &'static str,
    pub left: &'static str,
    pub resets: &'static str,
    pub full_at: &'static str,
    pub budget_left: &'static str,
    pub points: &'static str,
    pub left_today: &'static str,
    /// For a budget that is fresh, tired and drained.
    sayings: [&'static str; 3],
    pub card: &'static str,
    pub dashboard: &'static str,
    pub quit: &'static str,
    /// In the order of [`State::ALL`].
    states: [&'static str; 5],
}

const ENGLISH: Words = Words {
    one_waits: "1 session needs you",
    many_wait: "{} sessions need you",
    none_wait: "Nothing needs you",
    unreachable: "A host is unreachable",
    no_sessions: "No session is running",
    restorable: "{} can be restored: run headsup restore",
    more: "{} more…",
    working: "{} working",
    daemon_down: "The daemon is not running",
    start_daemon: "Start the daemon",
    disabled: "headsup is disabled",
    limits: ["{}-day limit", "{}-hour limit", "{}-minute limit"],
    used: ": {} used",
    left: "{} left",
    resets: "resets {}",
    full_at: "full at {}",
    budget_left: "Your budget: {} left",
    points: "{} points",
    left_today: "of you left today",
    sayings: [
        "Bright-eyed, and full of questions.",
        "Running mostly on coffee now.",
        "Wilted. The rest can wait until morning.",
    ],
    card: "Open the card",
    dashboard: "Open the dashboard",
    quit: "Quit",
    states: ["idle", "working", "needs input", "done", "failed"],
};

const CHINESE: Words = Words {
    one_waits: "1 个会话在等你",
    many_wait: "{} 个会话在等你",
    none_wait: "没有会话在等你",
    unreachable: "有主机无法连接",
    no_sessions: "没有正在运行的会话",
    restorable: "有 {} 个会话可以恢复：运行 headsup restore",
    more: "还有 {} 个…",
    working: "{} 个运行中",
    daemon_down: "守护进程未运行",
    start_daemon: "启动守护进程",
    disabled: "headsup 已停用",
    limits: ["{} 天限额", "{} 小时限额", "{} 分钟限额"],
    used: "：已用 {}",
    left: "剩余 {}",
    resets: "{} 重置",
    full_at: "预计 {} 用完",
    budget_left: "今日精力：剩余 {}",
    points: "{} 点",
    left_today: "今日剩余精力",
    sayings: ["精神饱满，还有好多想问的。", "现在全靠咖啡撑着。", "蔫了，剩下的明天再说吧。"],
    card: "打开卡片",
    dashboard: "打开仪表盘",
    quit: "退出",
    states: ["空闲", "运行中", "等待输入", "已完成", "失败"],
};

impl Words {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::English => &ENGLISH,
            Language::Chinese => &CHINESE,
        }
    }

    pub fn limit(&self, window: Window) -> String {
        let [days, hours, minutes] = self.limits;
        let length = match window.span() {
            (count, "day") => fill(days, count),
            (count, "hour") => fill(hours, count),
            (count, _) => fill(minutes, count),
        };
        window.model().map_or(length.clone(), |model| format!("{model} {length}"))
    }

    pub fn saying(&self, mood: Mood) -> &'static str {
        self.sayings[mood as usize]
    }

    pub fn state(&self, state: State) -> &'static str {
        self.states[state as usize]
    }
}

pub fn fill(phrase: &str, value: impl ToString) -> String {
    phrase.replacen("{}", &value.to_string(), 1)
}
