"""Runs real coding agents in tmux against a scripted model. See ../agents.sh."""
