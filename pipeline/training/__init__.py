"""Training, calibrating and evaluating models."""
