"""What the refactoring jobs share: source trees, control flow, effects, imports and drafts."""
