"""What leaves the database: exports, alerts and the dashboard."""
