"""What only the dashboard asks for. It comes with the server, so these routes may change."""
