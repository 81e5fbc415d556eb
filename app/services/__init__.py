"""What the API and the web server do with jobs, besides running them."""
