"""A team's own data: files in and out, backups, expiry, erasure, and following a change of the schema."""
