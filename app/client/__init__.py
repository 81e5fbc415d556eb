"""Where the API sends its calls: to a database, or to a server."""
