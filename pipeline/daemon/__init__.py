"""The running service: what joins the feeds, the model and the store."""
