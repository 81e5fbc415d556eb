"""The places that hold a job's blobs: Redis, a directory, a bucket or memory."""
