"""Reports on the counts, on one session, and on past transcripts."""
