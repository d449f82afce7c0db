"""Restores the conversations of real agents. `../restore.sh` runs it."""
