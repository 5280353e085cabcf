"""What every layer may use: errors, limits, time, phrases, and work in parts. Nothing here knows of records."""
