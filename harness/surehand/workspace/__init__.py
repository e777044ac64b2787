"""Text, snapshots, edits and outcomes: the values that every other layer passes around."""
