//! End-to-end tests of the real programs, each in a scratch HOME.

#[path = "../support/mod.rs"]
mod support;

mod acting;
mod agent_boundary;
mod budget;
#[cfg(target_os = "linux")]
mod busy_ttys;
mod commands;
mod conformance;
mod dashboard;
mod diagnose;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
#[cfg(target_os = "linux")]
mod gnu_screen;
mod homes;
mod hook;
mod hosts;
mod inbox;
mod install;
mod install_undo;
mod iterm2;
mod kitty;
mod layers;
#[cfg(target_os = "linux")]
mod limits;
mod manners;
mod names;
mod notifications;
mod other_agents;
mod other_terminals;
mod plain_terminals;
mod resilience;
mod restore;
mod service;
mod sessions;
mod shared_settings;
mod shells;
mod statusline;
mod telemetry;
mod tmux;
mod tmux_plugin;
mod tmux_set_up;
mod traces;
mod tracing;
mod tray;
mod update;
mod usage_alerts;
mod usage_counting;
mod usage_daemon;
mod usage_ledger;
mod usage_metrics;
mod usage_quotas;
mod usage_reports;
mod usage_survival;
mod variants;
