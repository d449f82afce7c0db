// What the server sends, as `src/web/wire.rs` and its neighbours build it. Only the type checker
// reads this file. Times are in milliseconds since 1970.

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
 * @property {string} title
 * @property {string} path
 * @property {string} command
 * @property {number | null} pid
 * @property {[left: number, top: number, width: number, height: number]} frame
 * @property {[columns: number, rows: number]} grid
 * @property {boolean} focused
 *
 * @typedef {{key: string, name: string, size: [number, number], panes: Pane[]}} Tab
 * @typedef {{key: string, terminal: string, name: string, tabs: Tab[]}} TerminalWindow
 * @typedef {{windows: TerminalWindow[], problems: string[]}} Layout
 *
 * @typedef {number | string | null} Ink A numbered colour, `#rrggbb`, or the default.
 * @typedef {[column: number, cells: number, text: string, fore: Ink, back: Ink, flags: string]} Run
 *
 * @typedef {{type: "board", sessions: Session[], notices: Session[]}
 *   | {type: "layout"} & Layout
 *   | {type: "screen", pane: string, lines: Run[][]}
 *   | {type: "pulse", now: number, version: string}} Message
 *
 * @typedef {{name: string, tokens: number, cost: number, unpriced: boolean}} Spending
 *
 * @typedef {object} Quota
 * @property {number} count The window's length, in `unit`s.
 * @property {"day" | "hour" | "minute"} unit
 * @property {string | null} model
 * @property {number} percent
 * @property {boolean} estimated
 * @property {number} startsAt
 * @property {number} resetsAt
 * @property {number | null} fullAt
 * @property {number | null} pace
 *
 * @typedef {object} Usage
 * @property {{name: string, quotas: Quota[]}[]} accounts
 * @property {Spending[]} days
 * @property {Spending[]} models
 * @property {Spending[]} projects
 * @property {Spending} total
 *
 * @typedef {"fresh" | "tired" | "drained"} Mood
 * @typedef {{label: string, prompts_today: number, spent: number, source: "ledger" | "counts",
 *   problem: string | null}} Share
 * @typedef {{cap: number, spent: number, percent_left: number, mood: Mood, resets_at: string,
 *   agents: Share[], problems: string[]}} Budget
 * @typedef {{name: string, isVideo: boolean}} Clip
 *
 * @typedef {{phase: "working" | "waiting", from: number, to: number}} Span
 * @typedef {{label: string, agent: string, spans: Span[], worked: number, waited: number}} Lane
 * @typedef {{now: number, lanes: Lane[]}} Timeline
 *
 * @typedef {{at: string, event: string, from?: State, to?: State, ignored?: string}} Step
 * @typedef {{pid: number, session_id: string | null, label: string,
 *   pane?: string, state: State, history?: Step[]}} Traced
 *
 * @typedef {object} Diagnostics
 * @property {Traced[]} sessions
 * @property {{pages: number, screens_fetched: number}} dashboard
 * @property {{pid: number, version: string, started: number, queued_events: number,
 *   restarts: Record<string, number>, latency_ms: {median: number, p99: number} | null}} daemon
 */

export {};
