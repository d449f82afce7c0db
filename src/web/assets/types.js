// What the server sends, as `src/web/wire.rs` and its neighbours build it. Only the type checker
// reads this file. Times are in milliseconds since 1970.

/**
 * @typedef {{label: string, value: string}} Option
 * @typedef {{text: string, options: Option[], allowsSeveral: boolean}} Question
 * @typedef {{mayAnswer: boolean, items: InboxItem[]}} Inbox
 *
 * @typedef {object} InboxItem
 * @property {string} id
 * @property {string} session
 * @property {"permission" | "question" | "plan" | "error" | "done"} kind
 * @property {string} text
 * @property {Question[]} questions
 * @property {boolean} answerable
 * @property {boolean} cut
 */

/**
 * @typedef {"idle" | "working" | "needs_input" | "done" | "error"} State
 *
 * @typedef {object} Session
 * @property {string} id
 * @property {string} agent
 * @property {string} label
 * @property {string} path
 * @property {string | null} pane The key of its pane.
 * @property {State} state
 * @property {string | null} detail
 * @property {number} since
 * @property {boolean} waits
 *
 * @typedef {object} Pane
 * @property {string} key
 * @property {string} id As its terminal knows it.
 * @property {string | null} label
 * @property {string} title
 * @property {string} path
 * @property {string} command
 * @property {number | null} pid
 * @property {[left: number, top: number, width: number, height: number]} frame
 * @property {[columns: number, rows: number]} grid
 * @property {boolean} focused
 *
 * @typedef {{key: string, name: string, size: [number, number], panes: Pane[],
 *   covered: string[]}} Tab `covered` has the keys of the panes behind a maximised one.
 * @typedef {{key: string, terminal: string, name: string, tabs: Tab[]}} TerminalWindow
 * @typedef {{windows: TerminalWindow[], problems: string[]}} Layout
 *
 * @typedef {number | string | null} Ink A numbered colour, `#rrggbb`, or the default.
 * @typedef {[column: number, cells: number, text: string, fore: Ink, back: Ink, flags: string]} Run
 *
 * @typedef {{type: "board", sessions: Session[], notices: Session[], isDisabled: boolean}
 *   | {type: "layout"} & Layout
 *   | {type: "screen", pane: string, lines: Run[][]}
 *   | {type: "tick", now: number, utcOffset: number, version: string}} Message
 *
 * @typedef {{name: string, tokens: number, cost: number,
 *   text: {tokens: string, cost: string}}} Spending
 *
 * @typedef {object} Quota
 * @property {number} count The window's length, in `unit`s.
 * @property {"day" | "hour" | "minute"} unit
 * @property {string | null} model
 * @property {number} percent
 * @property {string} text
 * @property {"good" | "warning" | "bad"} severity
 * @property {number | null} readAt `null` for an estimate.
 * @property {string} resets
 * @property {string | null} fullAt
 * @property {string | null} pace
 *
 * @typedef {object} Usage
 * @property {{name: string, quotas: Quota[], advice: string | null}[]} accounts
 * @property {string[]} warnings
 * @property {{date: string, file: string, unpriced: string}} prices
 * @property {Spending[]} days
 * @property {Spending[]} models
 * @property {Spending[]} projects
 * @property {Spending} total
 *
 * @typedef {"fresh" | "tired" | "drained"} Mood
 * @typedef {{label: string, prompts_today: number, spent: number, source: "ledger" | "counts",
 *   problem: string | null}} Share
 * @typedef {{cap: number, spent: number, percent_left: number, mood: Mood, resets_at: string,
 *   busiest_day: string | null, agents: Share[], problems: string[]}} Budget
 * @typedef {{name: string, isVideo: boolean}} Clip
 *
 * @typedef {{phase: "working" | "waiting", from: number, to: number}} Span
 * @typedef {{key: string, id: string, label: string, title: string | null, agent: string,
 *   folder: string}} Named
 * @typedef {Named & {spans: Span[], worked: number, waited: number}} Lane Totals are in seconds.
 * @typedef {{now: number, lanes: Lane[]}} Timeline
 *
 * @typedef {{at: string, event: string, from?: State, to?: State, ignored?: string,
 *   detail?: string}} Step
 * @typedef {Named & {state: State | null, steps: Step[]}} History One that has ended has no state.
 *
 * @typedef {object} Diagnostics
 * @property {History[]} sessions
 * @property {{pages: number, screens_fetched: number}} dashboard
 * @property {{pid: number, version: string, started: number, queued_events: number,
 *   restarts: Record<string, number>, latency_ms: {median: number, p99: number} | null}} daemon
 */

export {};
