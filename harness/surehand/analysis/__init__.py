"""Names, scopes and types, read from source. Nothing here runs project code."""
