"""Pure decisions about headline text: folding, duplicates, stories and mentions."""
