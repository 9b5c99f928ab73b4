"""Fetching and reading feeds, and deciding when to ask again."""
