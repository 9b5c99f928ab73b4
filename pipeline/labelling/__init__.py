"""Running models and turning their output into labels."""
