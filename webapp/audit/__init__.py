"""The record of a deduplication: its outcome, its counts, its log and the check of that log."""
