"""One deduplication, held in memory: from files to an outcome to files. It touches no database."""
