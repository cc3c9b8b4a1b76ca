"""One reader a format. Each takes a `Request` and yields an `Entry` or a `Skip` at a time."""
