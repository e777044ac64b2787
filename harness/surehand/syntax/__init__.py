"""Source text and its trees. Nothing here knows what a name means."""
