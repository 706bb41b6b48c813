"""A lesson as a value: its class, who sits where, and its rules. The play itself is in each table's log."""
