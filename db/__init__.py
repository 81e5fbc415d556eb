"""Models, migrations and queries. SQL is the truth about every job."""
