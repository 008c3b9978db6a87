"""What outlives an event: ledgers, counts and the fault log."""
